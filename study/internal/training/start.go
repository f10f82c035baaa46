package training

import (
	"errors"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/study/internal/protocol"
)

// A Start is the policies that a job goes on from.
type Start struct {
	stage  *protocol.Stage
	offset int // of the job's seed 0 among the stage's policies
	depth  int // as in [protocol.Origin]
	hold   float64
}

// StartOf returns what one of an agent's trainings goes on from, or nil if it starts afresh.
func StartOf(s *protocol.Study, a protocol.Agent, t protocol.Training) *Start {
	if a.Start == nil {
		return nil
	}
	origin := a.Start.Origin
	return &Start{stage: origin.StageFor(t), offset: origin.Offset(s.FirstSeed), depth: origin.Depth, hold: a.Start.Hold}
}

// earlier returns the policies of a wave, or nil if there is no start.
func (s *Start) earlier(seeds []int) (*algos.Earlier, error) {
	if s == nil {
		return nil, nil
	}
	policies := s.stage.Policies
	if policies == nil {
		return nil, errors.New("the policies that it starts from are not loaded; run the study again")
	}
	// The shift takes a seed above those of studies and searches, and differs at each link of a chain of runs.
	// It must not follow from the stage's key, which changes with prices that the stage never saw.
	const least, perRun, runs = 1 << 30, 1 << 20, 1 << 8
	e := &algos.Earlier{Hold: s.hold, Shift: least + s.depth%runs*perRun}
	for _, seed := range seeds {
		e.Policies = append(e.Policies, policies[(s.offset+seed)%len(policies)])
	}
	return e, nil
}

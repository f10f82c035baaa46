package protocol

import (
	"strings"
	"time"

	"github.com/shoal-rl/shoal/study/results"
)

// A Staged protocol trains an agent several times along a history. Each training has a search and a start of its own,
// since nothing that is known later may have a say in it.
type Staged interface {
	// Trainings lists those of a point that is valid, in the order of time. The final one comes last.
	Trainings(p Point) []Training
	// Chosen returns the point of the grid that stood for an agent in one training of a finished run.
	Chosen(run *results.Run, agent string, market int, label string) int
}

// A Training is one of those of an agent. Any other protocol than a [Staged] one has just the zero Training.
type Training struct {
	Label  string
	Until  time.Time // the end of the last bar that it learns from
	Tested time.Time // the start of the first bar that it has not seen
}

// InValidation follows the label of a training in that of its validation, on which a grid's points are chosen.
const InValidation = " validation"

// For returns the agent with the settings that it has in one training, and in that one's validation.
func (a Agent) For(label string) Agent {
	if own, ok := a.ByTraining[strings.TrimSuffix(label, InValidation)]; ok {
		return own
	}
	return a
}

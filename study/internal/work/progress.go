package work

import (
	"slices"
	"sync"
	"time"

	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/results"
)

// An Agent is the jobs that progress and times are reported for together.
type Agent struct {
	Name   string
	Jobs   []Job
	Labels []string // of the jobs, for whoever watches them; may be nil
}

// An Outcome is what a run did for one agent. Seeds count once for each job.
type Outcome struct {
	results.Times
	Computed int // seeds that needed any work
	Failed   int // seeds, in this run or an earlier one
	// Makers has the seeds that each device and version computed, in this run or an earlier one.
	Makers map[store.Maker][]bool
}

// A progress says how far one agent has come, and what that took.
type progress struct {
	name string
	Outcome
	index                     int     // of the agent
	done, total               float64 // work, in seeds
	left                      int     // unfinished jobs
	compiling                 stopwatch
	training, saving, testing []time.Duration // for each slot
}

// A stopwatch counts the time during which it has at least one user.
type stopwatch struct {
	mu      sync.Mutex
	running int
	since   time.Time
	total   time.Duration
}

// add counts one more user of the stopwatch with 1, and one fewer with -1.
func (s *stopwatch) add(users int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if s.running > 0 {
		s.total += now.Sub(s.since)
	}
	s.running += users
	s.since = now
}

func (s *scheduler) newProgress(index int, agent Agent) *progress {
	clocks := func() []time.Duration { return make([]time.Duration, len(s.slots.taken)) }
	return &progress{
		name:     agent.Name,
		Outcome:  Outcome{Makers: map[store.Maker][]bool{}},
		index:    index,
		left:     len(agent.Jobs),
		total:    float64(s.Seeds*len(agent.Jobs)) / float64(max(1, s.Shard.Count)),
		training: clocks(), saving: clocks(), testing: clocks(),
	}
}

func (p *progress) addMakers(makers map[store.Maker][]bool) {
	for maker, seeds := range makers {
		for seed, made := range p.Makers[maker] {
			seeds[seed] = seeds[seed] || made
		}
		p.Makers[maker] = seeds
	}
}

func (p *progress) outcome() Outcome {
	p.CompileSeconds = p.compiling.total.Seconds()
	p.TrainSeconds = slices.Max(p.training).Seconds()
	p.CheckpointSeconds = slices.Max(p.saving).Seconds()
	p.TestSeconds = slices.Max(p.testing).Seconds()
	return p.Outcome
}

// advance records more work, counted in seeds, and more jobs that are finished.
func (s *scheduler) advance(p *progress, work float64, finished int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p.done += work
	p.left -= finished
	switch {
	case s.Progress == nil:
	case p.left == 0:
		s.Progress(p.index, 1)
	default:
		s.Progress(p.index, min(p.done/p.total, 0.999))
	}
}

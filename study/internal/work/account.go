package work

import (
	"slices"
	"sync"
	"time"

	"github.com/shoal-rl/shoal/study/internal/store"
)

// An Agent is the jobs that progress and times are reported for together.
type Agent struct {
	Name string
	Jobs []Job
}

// A Cost is the time that an agent took, on the worker that spent longest on each
// part. Training includes Saving, which is its checkpoints.
type Cost struct {
	Compiling, Training, Saving, Testing time.Duration
}

// An Outcome is what a run did for one agent. Seeds count once for each job.
type Outcome struct {
	Cost
	Computed int // seeds that needed any work
	Failed   int // now or earlier
	// Makers has the seeds that each had a hand in, now or earlier.
	Makers map[store.Maker][]bool
}

// An account is how far one agent has come.
type account struct {
	Agent
	Outcome
	index                     int
	done, total               float64 // work, in seeds
	left                      int     // jobs
	compiling                 stopwatch
	training, saving, testing []time.Duration // for each seat
}

// A stopwatch counts the time during which anybody has it running.
type stopwatch struct {
	mu      sync.Mutex
	running int
	since   time.Time
	total   time.Duration
}

func (s *stopwatch) start() (stop func()) {
	s.change(1)
	return func() { s.change(-1) }
}

func (s *stopwatch) change(by int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if s.running > 0 {
		s.total += now.Sub(s.since)
	}
	s.running += by
	s.since = now
}

func (r *runner) newAccount(index int, agent Agent) *account {
	clocks := func() []time.Duration { return make([]time.Duration, r.seats.count()) }
	return &account{
		Agent: agent, Outcome: Outcome{Makers: map[store.Maker][]bool{}}, index: index, left: len(agent.Jobs),
		total:    float64(r.Seeds*len(agent.Jobs)) / float64(max(1, r.Shard.Count)),
		training: clocks(), saving: clocks(), testing: clocks(),
	}
}

func (a *account) addMakers(makers map[store.Maker][]bool) {
	for maker, seeds := range makers {
		for seed, made := range a.Makers[maker] {
			seeds[seed] = seeds[seed] || made
		}
		a.Makers[maker] = seeds
	}
}

func (a *account) outcome() Outcome {
	a.Cost = Cost{a.compiling.total, slices.Max(a.training), slices.Max(a.saving), slices.Max(a.testing)}
	return a.Outcome
}

// advance records more work, counted in seeds, and more jobs that are finished.
func (r *runner) advance(a *account, work float64, finished int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	a.done += work
	a.left -= finished
	switch {
	case r.Progress == nil:
	case a.left == 0:
		r.Progress(a.index, 1)
	default:
		r.Progress(a.index, min(a.done/a.total, 0.999))
	}
}

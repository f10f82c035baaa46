// Package work shares a study's jobs among an executor's workers, a wave of
// seeds at a time, and does only what the run folder does not already hold. Jobs
// do not depend on each other, and nor do seeds.
package work

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/store"
)

// A Job trains one agent with one set of settings, and tests it. It computes rows
// and is then handed rows, and need not know which are fresh and which were saved.
type Job interface {
	// Plan builds the job's modules, and says what is kept of each seed.
	Plan() Layout
	// Load compiles the modules that the loader asks for, and returns the machine
	// that limits the size of a wave.
	Load(l *Loader) graph.Machine
	// Train returns a row for each seed of the wave. Several workers call it at once.
	Train(ctx context.Context, w *Wave) ([]store.Row, error)
	// Trained takes each row once. Calls do not overlap.
	Trained(row store.Row)
	// Finish is called when every seed of the job has been taken.
	Finish(ctx context.Context, worker int) error
}

// A Tester is a job whose layout has trials: tests that each trained seed goes through.
type Tester interface {
	// Test returns a row for each of the given trials and trained seeds, in that order.
	// It sets only their Status and Words.
	Test(ctx context.Context, w *Wave, trials []int, trained []store.Row) ([][]store.Row, error)
	// Tested takes each row once. Calls overlap neither each other nor Trained.
	Tested(trial int, row store.Row)
}

// A Layout is what a job keeps of each seed.
type Layout struct {
	Training  *store.Schema // nil for an agent that learns nothing, whose rows are not kept
	State     State
	Trials    []store.Schema
	TestShare float64 // of the work, for progress only
}

// A Loader compiles a job's modules side by side.
type Loader struct {
	// These say which of Train, Test and Finish will be called.
	Training, Testing, Finishing bool

	executor  graph.Executor
	firstSeed int
	group     errgroup.Group
	machines  []*pendingMachine
	// callsHosts says that a session may start a process of its own, as Gymnasium's do.
	callsHosts bool
}

// A pendingMachine has its Machine once compiling has succeeded.
type pendingMachine struct {
	graph.Machine
	firstSeed int
}

// Start gives the executor the seeds' own numbers, where a job counts them from 0.
func (p *pendingMachine) Start(worker int, seeds []int) (graph.Session, error) {
	numbers := make([]int, len(seeds))
	for i, seed := range seeds {
		numbers[i] = p.firstSeed + seed
	}
	return p.Machine.Start(worker, numbers)
}

// Load returns a machine that can be used once the job's Load has returned. If
// compiling fails, the job is not run.
func (l *Loader) Load(m *graph.Module) graph.Machine {
	p := &pendingMachine{firstSeed: l.firstSeed}
	l.machines = append(l.machines, p)
	l.callsHosts = l.callsHosts || m.CallsHosts()
	l.group.Go(func() (err error) {
		p.Machine, err = l.executor.Load(m)
		return err
	})
	return p
}

func (l *Loader) close() (err error) {
	for _, p := range l.machines {
		if p.Machine != nil {
			err = errors.Join(err, p.Close())
		}
	}
	l.machines = nil
	return err
}

// A Wave is the seeds of one job that one worker computes together.
type Wave struct {
	Worker int
	Seeds  []int
	// Advance reports more work done, in seeds' worth.
	Advance func(seeds float64)

	scheduler *scheduler
	slot      *slot
	task      *task
	by        []store.Maker // by seed
	testing   time.Duration
	onHost    []func() error
}

// Testing calls do, whose time does not count as training.
func (w *Wave) Testing(do func() error) error {
	began := time.Now()
	defer func() { w.testing += time.Since(began) }()
	return do()
}

// OnHost queues a part of a test for the host's cores. It is done before the test's
// rows are handed over. A GPU goes on with its next wave meanwhile.
func (w *Wave) OnHost(do func() error) { w.onHost = append(w.onHost, do) }

// splitSeeds returns the fewest waves of at most widest seeds that the workers can
// share equally. They differ in size by one at most.
func splitSeeds(seeds []int, widest, workers int) [][]int {
	n := len(seeds)
	if n == 0 {
		return nil
	}
	waves := make([][]int, min(n, ((n-1)/min(widest, n)/workers+1)*workers))
	for i := range waves {
		waves[i] = seeds[i*n/len(waves) : (i+1)*n/len(waves)]
	}
	return waves
}

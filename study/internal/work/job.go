// Package work shares a study's jobs among an executor's workers, a wave of
// seeds at a time. Jobs do not depend on each other, and nor do seeds.
package work

import (
	"context"
	"errors"
	"time"

	"github.com/shoal-rl/shoal/graph"
)

// A Job is one agent with one set of settings, on every seed.
type Job interface {
	// Load compiles the job's modules, and returns the machine that limits the size of a wave.
	Load(l *Loader) graph.Machine
	// Run is called once for each wave, by several workers at once.
	Run(ctx context.Context, w *Wave) error
	// Finish is called when the last wave has returned, before the machines close.
	Finish(ctx context.Context, worker int) error
}

// A Loader compiles modules, and keeps the first error.
type Loader struct {
	executor graph.Executor
	machines []graph.Machine
	err      error
}

// Load returns nil once there is an error, and the job is then not run.
func (l *Loader) Load(m *graph.Module) graph.Machine {
	if l.err != nil {
		return nil
	}
	machine, err := l.executor.Load(m)
	if l.err = err; err != nil {
		return nil
	}
	l.machines = append(l.machines, machine)
	return machine
}

func (l *Loader) close() (err error) {
	for _, m := range l.machines {
		err = errors.Join(err, m.Close())
	}
	l.machines = nil
	return err
}

// A Wave is some seeds of one job, in the hands of one worker.
type Wave struct {
	Worker int
	Seeds  []int
	// Advance reports more work done, in seeds' worth.
	Advance func(seeds float64)

	cores   int // of the host, that are this worker's
	testing time.Duration
}

// Testing calls do, whose time does not count as training.
func (w *Wave) Testing(do func() error) error {
	began := time.Now()
	defer func() { w.testing += time.Since(began) }()
	return do()
}

// OnHost shares the calls do(0) to do(n−1) among the worker's cores. A GPU is one
// worker with all of them, and should not wait for one.
func (w *Wave) OnHost(ctx context.Context, n int, do func(i int)) error {
	return share(ctx, w.cores, n, func(_ context.Context, _, i int) error {
		do(i)
		return nil
	})
}

// countWaves returns the fewest waves that fit, and that workers share equally.
func countWaves(seeds, widest, workers int) int {
	rounds := (seeds-1)/min(widest, seeds)/workers + 1
	return min(seeds, rounds*workers)
}

// seedsOf lists the seeds of a wave. Waves differ in size by one at most.
func seedsOf(wave, waves, seeds int) []int {
	var members []int
	for seed := wave * seeds / waves; seed < (wave+1)*seeds/waves; seed++ {
		members = append(members, seed)
	}
	return members
}

package work

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shoal-rl/shoal/graph"
)

// maxLoaded is how many jobs are compiled at once, so that a grid's memory does
// not grow with its points.
const maxLoaded = 32

// An Agent is the jobs that progress and times are reported for together.
type Agent struct {
	Name string
	Jobs []Job
}

// A Cost is the time that an agent took, on the worker that spent longest on each part.
type Cost struct {
	Compiling, Training, Testing time.Duration
}

type runner struct {
	executor graph.Executor
	seeds    int
	cores    int

	mu       sync.Mutex // guards progress, and the accounts' done and left
	progress func(agent int, done float64)
}

// An account is how far one agent has come.
type account struct {
	Agent
	index                        int
	done                         float64         // work, in seeds
	left                         int             // jobs
	compiling, training, testing []time.Duration // for each worker
}

// A task is a job on its way.
type task struct {
	Job
	account          *account
	loader           Loader
	firstWave, waves int // in the queue of all loaded jobs' waves
	returned         atomic.Int64
}

// Run does every job, with at most so many of the host's cores beside the executor.
// Progress, unless nil, is told each agent's share that is done:
// 1 once only, and never in overlapping calls.
func Run(ctx context.Context, executor graph.Executor, agents []Agent, seeds, cores int, progress func(agent int, done float64)) ([]Cost, error) {
	r := &runner{executor: executor, seeds: seeds, cores: max(1, cores/executor.Workers()), progress: progress}
	clocks := func() []time.Duration { return make([]time.Duration, executor.Workers()) }
	var (
		accounts []*account
		tasks    []*task
	)
	for i, agent := range agents {
		a := &account{Agent: agent, index: i, left: len(agent.Jobs), compiling: clocks(), training: clocks(), testing: clocks()}
		accounts = append(accounts, a)
		for _, job := range agent.Jobs {
			tasks = append(tasks, &task{Job: job, account: a, loader: Loader{executor: executor}})
		}
	}
	for batch := range slices.Chunk(tasks, max(maxLoaded, executor.Workers())) {
		if err := r.runBatch(ctx, batch); err != nil {
			return nil, err
		}
	}
	costs := make([]Cost, len(agents))
	for i, a := range accounts {
		costs[i] = Cost{slices.Max(a.compiling), slices.Max(a.training), slices.Max(a.testing)}
	}
	return costs, nil
}

func (r *runner) runBatch(ctx context.Context, tasks []*task) (err error) {
	defer func() {
		for _, t := range tasks {
			err = errors.Join(err, t.loader.close())
		}
	}()
	workers := r.executor.Workers()
	err = share(ctx, workers, len(tasks), func(_ context.Context, worker, i int) error {
		t, began := tasks[i], time.Now()
		if limit := t.Load(&t.loader); t.loader.err == nil {
			t.waves = countWaves(r.seeds, limit.Wave(), workers)
		}
		t.account.compiling[worker] += time.Since(began)
		return t.blame(t.loader.err)
	})
	if err != nil {
		return err
	}

	// One queue holds every job's waves, so no worker waits for a job to end.
	waves := 0
	for _, t := range tasks {
		t.firstWave, waves = waves, waves+t.waves
	}
	return share(ctx, workers, waves, func(ctx context.Context, worker, wave int) error {
		t := tasks[sort.Search(len(tasks), func(i int) bool { return tasks[i].firstWave > wave })-1]
		return t.blame(r.runWave(ctx, worker, t, wave-t.firstWave))
	})
}

func (t *task) blame(err error) error {
	if err != nil {
		return fmt.Errorf("agent %s: %w", t.account.Name, err)
	}
	return nil
}

func (r *runner) runWave(ctx context.Context, worker int, t *task, wave int) error {
	a, began := t.account, time.Now()
	w := &Wave{Worker: worker, Seeds: seedsOf(wave, t.waves, r.seeds), cores: r.cores, Advance: func(seeds float64) { r.advance(a, seeds, 0) }}
	if err := t.Run(ctx, w); err != nil {
		return err
	}
	a.training[worker] += time.Since(began) - w.testing
	if int(t.returned.Add(1)) == t.waves {
		if err := w.Testing(func() error { return t.Finish(ctx, worker) }); err != nil {
			return err
		}
		r.advance(a, 0, 1)
	}
	a.testing[worker] += w.testing
	return nil
}

// advance records more work, counted in seeds, and more jobs that are finished.
func (r *runner) advance(a *account, work float64, finished int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	a.done += work
	a.left -= finished
	switch {
	case r.progress == nil:
	case a.left == 0:
		r.progress(a.index, 1)
	default:
		r.progress(a.index, min(a.done/float64(r.seeds*len(a.Jobs)), 0.999))
	}
}

package work

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/store"
)

// maxLoaded is how many jobs are compiled at once, so that a grid's memory does
// not grow with its points.
const maxLoaded = 32

// Options say what to compute, with what, and where to keep it.
type Options struct {
	Executor graph.Executor
	Version  string // of the program
	Cores    int    // of the host, at most, beside the executor
	Seeds    int
	Shard    store.Shard // jobs are finished only in the whole study
	Dir      *store.Dir  // nil keeps nothing; otherwise it is locked for the shard

	// Progress, unless nil, is told each agent's share that is done:
	// 1 once only, and never in overlapping calls.
	Progress func(agent int, done float64)
	// Notice, unless nil, is told of a setback that the run has got over.
	Notice func(sentence string)
}

type runner struct {
	Options
	maker     store.Maker
	began     time.Time
	compiling chan struct{}

	crew  *crew
	aside errgroup.Group // the host's work, where it has cores to spare

	mu sync.Mutex // guards Progress, and the accounts but for their clocks
}

// shardOf deals seeds out in turn, so that more seeds are shared as evenly as the
// first. Each job starts one further on, for when the shards outnumber the seeds.
func shardOf(job, seed, shards int) int { return (job + seed) % max(1, shards) }

// Run does what is left of every job. When it is cancelled or fails, it first
// saves what it can. It returns an outcome for each agent in any case.
func Run(ctx context.Context, agents []Agent, o Options) (outcomes []Outcome, err error) {
	r := &runner{Options: o, maker: store.Maker{Device: o.Executor.Name(), Version: o.Version}, began: time.Now(), compiling: make(chan struct{}, o.Cores)}
	r.aside.SetLimit(o.Executor.Workers())
	var (
		accounts []*account
		tasks    []*task
	)
	for i, agent := range agents {
		accounts = append(accounts, r.newAccount(i, agent))
		for _, job := range agent.Jobs {
			tasks = append(tasks, &task{Job: job, account: accounts[i], number: len(tasks)})
		}
	}
	for batch := range slices.Chunk(tasks, max(maxLoaded, o.Executor.Workers())) {
		if err = r.runBatch(ctx, batch); err != nil {
			break
		}
		clear(batch)
	}
	for _, a := range accounts {
		outcomes = append(outcomes, a.outcome())
	}
	return outcomes, err
}

func (r *runner) runBatch(ctx context.Context, tasks []*task) (err error) {
	defer func() {
		for _, t := range tasks {
			err = errors.Join(err, t.loader.close())
		}
	}()
	err = share(ctx, r.Cores, len(tasks), func(_ context.Context, core, i int) error {
		began := time.Now()
		defer func() { tasks[i].account.compiling[core] += time.Since(began) }()
		return tasks[i].blame(r.prepare(tasks[i]))
	})
	if err != nil {
		return err
	}
	if err := r.runWaves(ctx, tasks); err != nil || !r.Shard.Whole() {
		return err
	}
	return share(ctx, r.Executor.Workers(), len(tasks), func(ctx context.Context, worker, i int) error {
		t, began := tasks[i], time.Now()
		if err := t.Finish(ctx, worker); err != nil {
			return t.blame(err)
		}
		t.account.testing[worker] += time.Since(began)
		r.mu.Lock()
		t.account.addMakers(t.ledger.makers)
		r.mu.Unlock()
		return t.ledger.each((*store.Table).Compact)
	})
}

// runWaves has one queue for every job's waves, so no worker waits for a job to end.
func (r *runner) runWaves(ctx context.Context, tasks []*task) error {
	var queue []wave
	for _, t := range tasks {
		queue, t.waves = append(queue, t.waves...), nil
	}
	flush := func(age time.Duration) {
		for _, t := range tasks {
			r.crew.fail(t.ledger.flush(age))
		}
	}
	r.crew = newCrew(ctx)
	var saver sync.WaitGroup
	saver.Go(func() {
		// Finished seeds must not wait for a worker that is slow to stop.
		defer flush(0)
		for ticks := time.Tick(shortestPeriod / 4); ; flush(r.period()) {
			select {
			case <-r.crew.ctx.Done():
				return
			case <-ticks:
			}
		}
	})
	r.crew.fail(share(r.crew.ctx, r.Executor.Workers(), len(queue), func(ctx context.Context, worker, i int) error {
		return queue[i].blame(r.runWave(ctx, worker, queue[i]))
	}))
	r.crew.fail(r.aside.Wait())
	r.crew.cancel()
	saver.Wait()
	flush(0)
	return r.crew.err
}

func (t *task) blame(err error) error {
	if err != nil {
		return fmt.Errorf("agent %s: %w", t.account.Name, err)
	}
	return nil
}

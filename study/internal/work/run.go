package work

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/store"
)

// maxLoaded is how many jobs are in hand at once, unless the executor has more seats.
// A grid's memory then does not grow with its points.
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
	maker store.Maker
	began time.Time
	seats *seats

	crew  *crew
	aside chan struct{} // limits the host's work beside the executor's

	mu sync.Mutex // guards Progress, and the accounts but for their clocks
}

// shardOf deals seeds out in turn, so that more seeds are shared as evenly as the
// first. Each job starts one further on, for when the shards outnumber the seeds.
func shardOf(job, seed, shards int) int { return (job + seed) % max(1, shards) }

// Run does what is left of every job. When it is cancelled or fails, it first
// saves what it can. It returns an outcome for each agent in any case.
func Run(ctx context.Context, agents []Agent, o Options) (outcomes []Outcome, err error) {
	r := &runner{
		Options: o, maker: store.Maker{Device: o.Executor.Name(), Version: o.Version}, began: time.Now(),
		seats: newSeats(o.Executor),
		crew:  newCrew(ctx), aside: make(chan struct{}, o.Executor.Workers()),
	}
	defer r.crew.cancel()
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
	r.runTasks(tasks)
	for _, a := range accounts {
		outcomes = append(outcomes, a.outcome())
	}
	return outcomes, r.crew.err
}

// runTasks prepares the tasks in order, one on each core. Each goes on by itself from
// there, so that some are compiled while others train.
func (r *runner) runTasks(tasks []*task) {
	loaded := make(chan struct{}, max(maxLoaded, r.seats.count()))
	cores := make(chan struct{}, r.Cores)
	var running sync.WaitGroup
	defer running.Wait()
	for i, t := range tasks {
		tasks[i] = nil // so that a finished one can be collected
		loaded <- struct{}{}
		cores <- struct{}{}
		if r.crew.stopped() {
			return
		}
		running.Go(func() {
			defer func() { <-loaded }()
			r.runTask(t, sync.OnceFunc(func() { <-cores }))
		})
	}
}

func (r *runner) runTask(t *task, releaseCore func()) {
	stop := t.account.compiling.start()
	limit, err := r.prepare(t)
	if r.seats.perWorker > 1 {
		// The points of a grid all wait for one kernel. Meanwhile the core prepares the
		// next, so that they can start together.
		releaseCore()
	}
	if err == nil {
		err = t.loader.wait()
	}
	if err == nil {
		err = r.cutWaves(t, limit)
	}
	stop()
	r.crew.fail(t.blame(err))
	place := r.seats.queue(t.number)
	releaseCore()

	r.runWaves(t, place)
	r.crew.fail(t.blame(r.conclude(t)))
	r.crew.fail(t.loader.close())
}

// runWaves runs each of a task's waves as soon as it has a seat, and then leaves the queue.
func (r *runner) runWaves(t *task, place *place) {
	if len(t.waves) == 0 {
		place.leave()
		return
	}
	defer r.keepSaving(t)()
	for _, w := range t.waves {
		seat := place.take(w.share)
		if r.crew.stopped() {
			seat.release()
			break
		}
		t.running.Go(func() {
			defer seat.release()
			r.crew.fail(t.blame(r.runWave(r.crew.ctx, seat, w)))
		})
	}
	place.leave()
	t.waves = nil
	t.running.Wait()
}

// keepSaving writes a task's finished seeds to the folder from time to time, and a
// last time when stop is called.
func (r *runner) keepSaving(t *task) (stop func()) {
	ctx, cancel := context.WithCancel(r.crew.ctx)
	var saver sync.WaitGroup
	saver.Go(func() {
		ticks := time.Tick(shortestPeriod / 4)
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
				// Finished seeds must not wait for a worker that is slow to stop.
				r.crew.fail(t.ledger.flush(0))
			case <-ticks:
				r.crew.fail(t.ledger.flush(r.period()))
			}
		}
	})
	return func() {
		cancel()
		saver.Wait()
		r.crew.fail(t.ledger.flush(0))
	}
}

// conclude finishes a job whose every seed has been taken.
func (r *runner) conclude(t *task) error {
	if !r.Shard.Whole() || r.crew.stopped() {
		return nil
	}
	seat := r.seats.take(t.number, 0)
	defer seat.release()
	began := time.Now()
	if err := t.Finish(r.crew.ctx, seat.worker); err != nil {
		return err
	}
	t.account.testing[seat.index] += time.Since(began)
	r.mu.Lock()
	t.account.addMakers(t.ledger.makers)
	r.mu.Unlock()
	return t.ledger.each((*store.Table).Compact)
}

func (t *task) blame(err error) error {
	if err != nil {
		return fmt.Errorf("agent %s: %w", t.account.Name, err)
	}
	return nil
}

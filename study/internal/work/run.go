package work

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/results"
)

// Options say what to compute, with what, and where to keep it.
type Options struct {
	Executor graph.Executor
	Version  string // of the program
	Cores    int    // of the host, at most, beside the executor
	Seeds    int
	// FirstSeed is the seed that jobs know as 0. Only the executor and the folder see its own number.
	FirstSeed int
	Shard     store.Shard // jobs are finished only in the whole study
	Dir       *store.Dir  // nil keeps nothing; otherwise it is locked for the shard

	// Progress, unless nil, is told each agent's share that is done:
	// 1 once only, and never in overlapping calls.
	Progress func(agent int, done float64)
	// Solving, unless nil, is told how many of the environments that lacked their optima are solved, from
	// none up to all. That comes before any job, and not at all if none lacked them. Calls do not overlap.
	Solving func(solved, all int)
	// Watch, unless nil, is told what a job has found whenever there is more. Calls do not overlap each other.
	Watch func(results.Interim)
	// Notice, unless nil, is told of a problem that the run has worked around.
	Notice func(sentence string)
}

type scheduler struct {
	Options
	maker store.Maker
	began time.Time
	slots *slots

	hostWork chan struct{} // limits the host's work beside the executor's

	ctx    context.Context // ends with the first error
	cancel context.CancelFunc

	mu   sync.Mutex // guards err, news, the calls of Progress and Solving, and each progress but for its clocks
	err  error
	news map[*task]bool // the tasks with more to show
}

// fail stops all work, unless err is nil. A cancellation gives way to a later error,
// which says more: a disk may turn out to be full after Ctrl-C.
func (s *scheduler) fail(err error) {
	if err == nil {
		return
	}
	s.cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil || errors.Is(s.err, context.Canceled) {
		s.err = err
	}
}

// stopped progresses whether the run is cancelled, and records that as its error if it has no other.
func (s *scheduler) stopped() bool {
	err := s.ctx.Err()
	s.fail(err)
	return err != nil
}

// parallel calls do(0) to do(n-1), at most limit at once, and starts no more after an error.
func parallel(ctx context.Context, limit, n int, do func(i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for i := range n {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return do(i)
		})
	}
	return group.Wait()
}

// shardOf deals seeds out in turn, so that more seeds are shared as evenly as the
// first. Each job starts one further on, for when the shards outnumber the seeds.
func shardOf(job, seed, shards int) int { return (job + seed) % max(1, shards) }

// Run solves the environments, and then does what is left of every job. When it is cancelled or
// fails, it first saves what it can. It returns an outcome for each agent in any case.
func Run(ctx context.Context, agents []Agent, o Options) (outcomes []Outcome, err error) {
	o.Dir = o.Dir.From(o.FirstSeed)
	s := &scheduler{
		Options:  o,
		maker:    store.Maker{Device: o.Executor.Name(), Version: o.Version},
		began:    time.Now(),
		slots:    newSlots(o.Executor),
		hostWork: make(chan struct{}, o.Executor.Workers()),
	}
	s.ctx, s.cancel = context.WithCancel(ctx)
	defer s.cancel()
	var (
		progresses []*progress
		tasks      []*task
	)
	for i, agent := range agents {
		progresses = append(progresses, s.newProgress(i, agent))
		for n, job := range agent.Jobs {
			tasks = append(tasks, &task{Job: job, label: agent.label(n), progress: progresses[i], number: len(tasks)})
		}
	}
	s.fail(s.solve(solversOf(agents)))
	stopShowing := s.keepShowing()
	s.runTasks(tasks)
	stopShowing()
	for _, p := range progresses {
		outcomes = append(outcomes, p.outcome())
	}
	return outcomes, s.err
}

// mostLoaded is how many jobs are loaded at once, so that memory does not grow with a grid's points or a history's
// folds. Cores need only their next job to be ready. A GPU runs many jobs together, and compiles for longer.
func (s *scheduler) mostLoaded() int {
	const onGPU = 32
	if s.slots.perWorker == 1 {
		return 2*len(s.slots.taken) + 1
	}
	return max(onGPU, len(s.slots.taken))
}

// runTasks prepares the tasks in order, one on each core. Each goes on by itself from
// there, so that some are compiled while others train.
func (s *scheduler) runTasks(tasks []*task) {
	loaded := make(chan struct{}, s.mostLoaded())
	cores := make(chan struct{}, s.Cores)
	var running sync.WaitGroup
	defer running.Wait()
	for i, t := range tasks {
		tasks[i] = nil // so that a finished one can be collected
		loaded <- struct{}{}
		cores <- struct{}{}
		if s.stopped() {
			return
		}
		running.Go(func() {
			defer func() { <-loaded }()
			s.runTask(t, sync.OnceFunc(func() { <-cores }))
		})
	}
}

func (s *scheduler) runTask(t *task, releaseCore func()) {
	t.progress.compiling.add(1)
	limit, err := s.prepare(t)
	if s.slots.perWorker > 1 {
		// The points of a grid all wait for one kernel. Meanwhile the core prepares the
		// next, so that they can start together.
		releaseCore()
	}
	if err == nil {
		err = t.loader.group.Wait()
	}
	if err == nil {
		err = s.cutWaves(t, limit)
	}
	t.progress.compiling.add(-1)
	s.fail(t.wrap(err))
	ticket := s.slots.queue(t.number)
	releaseCore()

	s.runWaves(t, ticket)
	s.fail(t.wrap(s.finishJob(t)))
	s.fail(t.loader.close())
}

// runWaves runs each of a task's waves as soon as it has a slot, and then leaves the queue.
func (s *scheduler) runWaves(t *task, ticket *ticket) {
	if len(t.waves) == 0 {
		ticket.leave()
		return
	}
	defer s.keepSaving(t)()
	for _, w := range t.waves {
		slot := ticket.take(w.share)
		if s.stopped() {
			slot.release()
			break
		}
		t.running.Go(func() {
			defer slot.release()
			s.fail(t.wrap(s.runWave(slot, w)))
		})
	}
	ticket.leave()
	t.waves = nil
	t.running.Wait()
}

// keepSaving writes a task's finished seeds to the folder from time to time, and a
// last time when stop is called.
func (s *scheduler) keepSaving(t *task) (stop func()) {
	ctx, cancel := context.WithCancel(s.ctx)
	var saver sync.WaitGroup
	saver.Go(func() {
		ticks := time.Tick(shortestPeriod / 4)
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
				// Finished seeds must not wait for a worker that is slow to stop.
				s.fail(t.rows.flush(0))
			case <-ticks:
				s.fail(t.rows.flush(s.savePeriod()))
			}
		}
	})
	return func() {
		cancel()
		saver.Wait()
		s.fail(t.rows.flush(0))
	}
}

// finishJob finishes a job whose every seed has been taken.
func (s *scheduler) finishJob(t *task) error {
	if !s.Shard.Whole() || s.stopped() {
		return nil
	}
	slot := s.slots.take(t.number, 0)
	defer slot.release()
	began := time.Now()
	if err := t.Finish(s.ctx, slot.worker); err != nil {
		return err
	}
	t.progress.testing[slot.index] += time.Since(began)
	s.mu.Lock()
	t.progress.addMakers(t.rows.makers)
	s.mu.Unlock()
	return t.rows.each((*store.Table).Compact)
}

// wrap adds the agent's name to an error.
func (t *task) wrap(err error) error {
	if err != nil {
		return fmt.Errorf("agent %s: %w", t.progress.name, err)
	}
	return nil
}

package study

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/graph"
)

// Progress is told what share of an agent's work is done, from 0 to 1. It is
// told 1 once for each agent, when its last test has ended. Calls do not overlap.
type Progress func(agent int, done float64)

// Run trains and tests every agent on every seed. A seed that fails is marked in
// the results, and is no error. Cancelling the context ends the run promptly.
// Progress may be nil.
func Run(ctx context.Context, c *Config, executor graph.Executor, progress Progress) (_ *Results, err error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	r := &runner{config: c, executor: executor, progress: progress, results: newResults(c), jobs: make([]*job, len(c.Agents))}
	defer func() {
		for _, j := range r.jobs {
			err = errors.Join(err, j.close())
		}
	}()

	err = share(ctx, executor.Workers(), len(c.Agents), func(_ context.Context, _, agent int) (err error) {
		r.jobs[agent], err = compile(c, agent, executor)
		return r.blame(agent, err)
	})
	if err != nil {
		return nil, err
	}

	// One queue holds every agent's waves, so no worker waits for an agent to end.
	waves := 0
	for _, j := range r.jobs {
		j.firstWave, waves = waves, waves+j.waves
	}
	err = share(ctx, executor.Workers(), waves, func(ctx context.Context, worker, wave int) error {
		j := r.jobOf(wave)
		return r.blame(j.agent, r.runWave(ctx, worker, j, j.seedsOf(wave-j.firstWave)))
	})
	if err != nil {
		return nil, err
	}

	r.results.Device, r.results.Workers = executor.Name(), executor.Workers()
	for i, j := range r.jobs {
		r.results.Work[i] = j.work()
	}
	return r.results, nil
}

type runner struct {
	config   *Config
	executor graph.Executor
	results  *Results
	jobs     []*job

	mu       sync.Mutex // guards progress, and the jobs' queues and counts
	progress Progress
}

func (r *runner) jobOf(wave int) *job {
	i := 0
	for wave >= r.jobs[i].firstWave+r.jobs[i].waves {
		i++
	}
	return r.jobs[i]
}

func (r *runner) blame(agent int, err error) error {
	if err != nil {
		return fmt.Errorf("agent %s: %w", r.config.Agents[agent].Name, err)
	}
	return nil
}

func (r *runner) runWave(ctx context.Context, worker int, j *job, seeds []int) error {
	began := time.Now()
	trained, err := r.train(ctx, worker, j, seeds)
	if err != nil {
		return err
	}
	j.training[worker] += time.Since(began)

	r.mu.Lock()
	batch := j.enqueue(trained)
	r.mu.Unlock()
	if len(batch) == 0 {
		return nil
	}

	began = time.Now()
	for test := range j.tests {
		if err := r.test(ctx, worker, j, test, batch); err != nil {
			return err
		}
	}
	j.testing[worker] += time.Since(began)
	r.advance(j, 0, len(batch))
	return nil
}

func (r *runner) train(ctx context.Context, worker int, j *job, seeds []int) ([]algos.Trained, error) {
	if j.trainer == nil {
		return algos.Untrained(seeds), nil
	}
	return j.plan.Training.Run(ctx, j.trainer, worker, seeds, func(share float64) {
		r.advance(j, share*float64(len(seeds))*(1-j.testShare), 0)
	})
}

func (r *runner) test(ctx context.Context, worker int, j *job, test int, batch []algos.Trained) error {
	var sound []algos.Trained
	for _, t := range batch {
		if t.Finite {
			sound = append(sound, t)
		} else {
			r.results.at(j.agent, t.Seed, test).Status = Diverged
		}
	}
	for tester := j.testers[test]; len(sound) > 0; {
		wave := sound[:min(len(sound), tester.Wave())]
		sound = sound[len(wave):]
		returns, err := j.tests[test].Run(ctx, tester, worker, wave, func(share float64) {
			r.advance(j, share*float64(len(wave))*j.testShare/float64(len(j.tests)), 0)
		})
		if err != nil {
			return err
		}
		for i, t := range wave {
			*r.results.at(j.agent, t.Seed, test) = score(returns[i])
		}
	}
	return nil
}

// advance records more work, counted in seeds, and more seeds that are finished.
func (r *runner) advance(j *job, work float64, finished int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	j.done += work
	j.finished += finished
	switch {
	case r.progress == nil:
	case j.finished == j.seeds:
		r.progress(j.agent, 1)
	default:
		r.progress(j.agent, min(j.done/float64(j.seeds), 0.999))
	}
}

package trade

import (
	"context"
	"slices"
	"sync"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/work"
)

// A snapshot is one seed's policy at one stop of its learning curve.
type snapshot struct {
	algos.Trained
	stop int
}

// sound leaves out the policies that diverged.
func sound(batch []snapshot) []snapshot {
	return slices.DeleteFunc(slices.Clone(batch), func(s snapshot) bool { return !s.Finite })
}

func bare(wave []snapshot) []algos.Trained {
	trained := make([]algos.Trained, len(wave))
	for i, s := range wave {
		trained[i] = s.Trained
	}
	return trained
}

// A test runs the same few operations for every policy, so testing them one by
// one would waste vector lanes. They wait until there are this many, or until
// their weights take this many words.
const (
	batchPolicies = 32
	batchWords    = 4 << 20
)

// A queue gathers policies from all workers.
type queue struct {
	mu               sync.Mutex
	waiting          []snapshot
	left, parameters int
}

func (q *queue) expect(policies, parameters int) { q.left, q.parameters = policies, parameters }

// add returns all that are waiting, if it is time to test them.
func (q *queue) add(wave []algos.Trained, stop int) (batch []snapshot) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, t := range wave {
		q.waiting = append(q.waiting, snapshot{t, stop})
	}
	q.left -= len(wave)
	if n := len(q.waiting); n >= batchPolicies || n*q.parameters >= batchWords || q.left == 0 || q.parameters == 0 {
		batch, q.waiting = q.waiting, nil
	}
	return batch
}

// A tester is an evaluation with its machine.
type tester struct {
	*algos.Evaluation
	machine graph.Machine
}

func newTester(l *work.Loader, policy algos.Policy, env envs.Env, path string, steps int) tester {
	e := algos.NewEvaluation(policy, env, path, steps)
	return tester{e, l.Load(e.Module)}
}

// run tests the sound policies of a batch. Report is told each further policy's worth of work.
func (t tester) run(ctx context.Context, worker int, batch []snapshot, report func(float64), keep func(snapshot, algos.Rewards)) error {
	for wave := range slices.Chunk(sound(batch), t.machine.Wave()) {
		rewards, err := t.Run(ctx, t.machine, worker, bare(wave), func(share float64) { report(share * float64(len(wave))) })
		if err != nil {
			return err
		}
		for i, s := range wave {
			keep(s, rewards[i])
		}
	}
	return nil
}

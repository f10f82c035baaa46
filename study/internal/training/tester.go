package training

import (
	"context"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/work"
)

// A tester is one of two modules, with its machine.
type tester struct {
	evaluation *algos.Evaluation
	responses  *algos.Responses
	machine    graph.Machine
}

func newTester(l *work.Loader, policy algos.Policy, env envs.Env, path string, steps int) tester {
	e := algos.NewEvaluation(policy, env, path, steps)
	return tester{evaluation: e, machine: l.Load(e.Module)}
}

// score tests the sound policies of a batch. Report is told each further policy's worth of work.
func (t tester) score(ctx context.Context, worker int, batch []algos.Trained, report func(float64), keep func(at int, r algos.Rewards)) error {
	return inWaves(t.machine, batch, keep, func(wave []algos.Trained) ([]algos.Rewards, error) {
		return t.evaluation.Run(ctx, t.machine, worker, wave, func(share float64) { report(share * float64(len(wave))) })
	})
}

// ask is score for a policy's responses.
func (t tester) ask(ctx context.Context, worker int, batch []algos.Trained, report func(float64), keep func(at int, responses []byte)) error {
	return inWaves(t.machine, batch, keep, func(wave []algos.Trained) ([][]byte, error) {
		return t.responses.Run(ctx, t.machine, worker, wave, func(share float64) { report(share * float64(len(wave))) })
	})
}

// inWaves runs the policies that did not diverge, as many at once as a machine
// holds. It hands over each result with the policy's place in the batch.
func inWaves[T any](machine graph.Machine, batch []algos.Trained, keep func(at int, result T), run func([]algos.Trained) ([]T, error)) error {
	var sound []int
	for at, t := range batch {
		if t.Finite {
			sound = append(sound, at)
		}
	}
	for places := range slices.Chunk(sound, machine.Wave()) {
		wave := make([]algos.Trained, len(places))
		for i, at := range places {
			wave[i] = batch[at]
		}
		results, err := run(wave)
		if err != nil {
			return err
		}
		for i, at := range places {
			keep(at, results[i])
		}
	}
	return nil
}

package training

import (
	"context"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/evaluation"
	"github.com/shoal-rl/shoal/study/internal/work"
)

// A tester is one of two modules, with its machine.
type tester struct {
	test      *evaluation.Test
	responses *evaluation.Responses
	machine   graph.Machine
}

func newTester(l *work.Loader, policy algos.Policy, env envs.Env, metrics Scoring, path string, steps int) tester {
	test := evaluation.NewTest(policy, env, metrics.definedBy(env), path, steps)
	return tester{test: test, machine: l.Load(test.Module)}
}

// measure tests the sound policies of a batch, and hands over each one's place there and its
// metrics. Those are nil if its rewards were not finite.
func (t tester) measure(ctx context.Context, worker int, batch []algos.Trained, report func(float64), keep func(int, []float64)) error {
	return inWaves(t.machine, worker, batch, report, func(wave evaluation.Wave, places []int) error {
		values, err := t.test.Run(ctx, wave)
		for i := 0; err == nil && i < len(places); i++ {
			keep(places[i], values[i])
		}
		return err
	})
}

// inWaves runs the policies that did not diverge, as many at once as a machine holds, with their
// places in the batch. Report, unless nil, is told each further policy's worth of work.
func inWaves(m graph.Machine, worker int, batch []algos.Trained, report func(float64), run func(evaluation.Wave, []int) error) error {
	var sound []int
	for at, t := range batch {
		if t.Finite {
			sound = append(sound, at)
		}
	}
	for places := range slices.Chunk(sound, m.Wave()) {
		wave := evaluation.Wave{Machine: m, Worker: worker}
		for _, at := range places {
			wave.Seeds = append(wave.Seeds, batch[at])
		}
		if report != nil {
			wave.Report = func(share float64) { report(share * float64(len(places))) }
		}
		if err := run(wave, places); err != nil {
			return err
		}
	}
	return nil
}

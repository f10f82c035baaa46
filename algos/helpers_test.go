package algos

import (
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// train runs a whole training on the CPU, and leaves its session open.
func train(t *testing.T, training *Training) testutil.Session {
	t.Helper()
	return testutil.Start(t, cpu.New(1), training.Module, 0).Run(training.Start, 1).Run(training.Iterate, training.Iterations)
}

// meanReward follows a policy along one path.
func meanReward(t *testing.T, policy Policy, trained Trained, env envs.Env, steps int) float64 {
	t.Helper()
	m := graph.NewModule()
	actor, total := policy(m), m.Float("total", 1)
	vector := envs.NewVector(m, "test", actor.Filter.Wrap(env), 1, envs.Testing)
	test := m.Program("test", func(s *graph.Steps) {
		s.Block(vector.Reset)
		s.Loop(steps, func(*graph.Buffer) {
			s.Block(func(b *graph.Block) {
				b.Set(total, b.Get(total).Add(vector.Step(b, actor.Act(vector.Observe(b))).Reward))
			})
		})
	})
	session := testutil.Start(t, cpu.New(1), m, 0)
	for i, buffer := range actor.Weights {
		session.Set(buffer.Name, graph.Floats(trained.Weights[i])...)
	}
	return float64(session.Run(test, 1).Get("total")[0]) / float64(steps)
}

func learn(t testing.TB, plan Plan) Trained {
	t.Helper()
	trained, err := plan.Training.Run(t.Context(), testutil.Load(t, cpu.New(1), plan.Training.Module), 0, []int{0}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return trained[0]
}

func vector(b *graph.Block, values ...float32) graph.Expr { return b.Const(values, len(values)) }

// limited is the OU market with a time limit.
func limited(episode int) *spread.OU {
	market := spread.NewOU(0.9, 0.1)
	market.Episode = episode
	return market
}

func sine(change func(*spread.Sine)) *spread.Sine { return testutil.With(change) }

// agreesWithTheReference holds some buffers on the CPU to those on the reference executor, after some iterations.
func agreesWithTheReference(t *testing.T, name string, training *Training, iterations int, buffers []*graph.Buffer) {
	t.Helper()
	run := func(e graph.Executor) testutil.Session {
		return testutil.Start(t, e, training.Module, 3).Run(training.Start, 1).Run(training.Iterate, iterations)
	}
	got, reference := run(cpu.New(1)), run(graph.Reference(1))
	for _, buffer := range buffers {
		var want []float64
		for _, w := range reference.Get(buffer.Name) {
			want = append(want, float64(w))
		}
		testutil.Near(t, name+": "+buffer.Name, got.Get(buffer.Name), 1e-4, want...)
	}
}

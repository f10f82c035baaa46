package algos

import (
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// train runs a whole training on the CPU, and leaves its session open.
func train(t *testing.T, training *Training) testutil.Session {
	t.Helper()
	return testutil.Start(t, cpu.New(1), training.Module, 0).Run(training.Start, 1).Run(training.Iterate, training.Iterations)
}

// test follows a policy for some steps on the CPU.
func test(t *testing.T, policy Policy, trained Trained, env envs.Env, steps int) Rewards {
	t.Helper()
	e := NewEvaluation(policy, env, "test", steps)
	rewards, err := e.Run(t.Context(), testutil.Load(t, cpu.New(1), e.Module), 0, []Trained{trained}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return rewards[0]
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
func limited(episode int) *envs.OU {
	market := envs.NewOU(0.9, 0.1)
	market.Episode = episode
	return market
}

// longTest trades a million days as 32 paths side by side, which is quicker than one.
func longTest(t *testing.T, policy Policy, trained Trained, market *envs.OU) Rewards {
	t.Helper()
	cut := *market
	cut.Episode = 31250
	return test(t, policy, trained, &cut, 1_000_000)
}

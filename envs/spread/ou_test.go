package spread

import (
	"math"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func TestOUStepByHand(t *testing.T) {
	market := NewOU(0.9, 0.05)
	got := testutil.Eval(t, func(b *graph.Block) graph.Expr {
		// From a long at x = 2, go short, flat and long. The shock is 0.5, so x' is 2.3.
		step := market.Step(envs.State{b.Float(2), b.Float(1)}, b.Iota(3), agenttest.Scripted{Value: b.Float(0.5)})
		return graph.Concat(0, step.Next[envs.Spread].Reshape(1), step.Next[envs.Position], step.Reward)
	})
	testutil.Near(t, "spread, positions and rewards", got, 1e-6, 2.3, -1, 0, 1, -0.3-0.1, -0.05, 0.3)
}

func TestRoundTripAtAConstantPriceLosesExactlyItsCosts(t *testing.T) {
	market := NewOU(1, 0.25)
	got := testutil.Eval(t, func(b *graph.Block) graph.Expr {
		state, rewards := envs.State{b.Float(37.3), b.Float(0)}, []graph.Expr{}
		for _, action := range []int{envs.Long, envs.Long, envs.Short, envs.Flat, envs.Flat} {
			step := market.Step(state, b.Int(action), agenttest.Scripted{Value: b.Float(0)})
			state, rewards = step.Next, append(rewards, step.Reward)
		}
		return graph.Stack(rewards...)
	})
	testutil.Near(t, "the rewards", got, 0, -0.25, 0, -0.5, -0.25, 0)
}

func TestOUTrainsFromItsStationaryLawAndTestsFromZero(t *testing.T) {
	const episodes = 20000
	deviation := 1 / math.Sqrt(1-0.97*0.97)
	for use, want := range map[envs.Use]float64{envs.Training: deviation, envs.Testing: 0} {
		m := graph.NewModule()
		v := envs.NewVector(m, "v", NewOU(0.97, 0), episodes, use)
		reset := m.Program("reset", func(s *graph.Steps) { s.Block(v.Reset) })
		sizes := testutil.Output(m, "sizes", func(b *graph.Block) graph.Expr {
			return graph.Stack(v.Observe(b)...).Square().Mean(0).Sqrt()
		})
		got := testutil.Start(t, graph.Reference(1), m, 0).Run(reset, 1).Run(sizes, 1).Get("sizes")
		testutil.Near(t, "the size of spread and position", got, 4*want/math.Sqrt(2*episodes), want, 0)
	}
}

func TestOUScaleIsCapped(t *testing.T) {
	for phi, want := range map[float64]float64{0: 1, 0.6: 1.25, 0.9999999: 100, 1: 100} {
		if got := (NewOU(phi, 0)).Scale(); math.Abs(got-want) > 1e-12 {
			t.Errorf("the scale at phi %v is %v; want %v", phi, got, want)
		}
	}
}

package spread

import (
	"math"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// play takes some actions from a test's start, with every draw 1. It returns the
// rewards, and then the last observation.
func play(t *testing.T, env envs.Env, actions ...int) []float32 {
	return testutil.Eval(t, func(b *graph.Block) graph.Expr {
		noise, rewards := agenttest.Scripted{Value: b.Float(1)}, []graph.Expr{}
		state := env.Reset(b, noise, envs.Testing)
		for _, action := range actions {
			step := env.Step(state, b.Int(action), noise)
			state, rewards = step.Next, append(rewards, step.Reward)
		}
		if spec := env.Spec(); len(state) != len(spec.State) || len(env.Observe(state)) != len(spec.Features) {
			t.Errorf("%+v does not match its Spec", env)
		}
		return graph.Stack(append(rewards, env.Observe(state)...)...)
	})
}

func TestWindowShowsThePastAndNoiseIsNotEarned(t *testing.T) {
	// The spread goes 0, 2, 3, 3.5, and is seen 10 too high.
	market := &OU{Phi: 0.5, Shock: 2, Noise: 10, Trading: envs.Trading{Window: 4}}
	got := play(t, market, envs.Long, envs.Long, envs.Short)
	testutil.Near(t, "the rewards", got[:3], 0, 2, 1, -0.5)
	testutil.Near(t, "spread, position, earlier spreads and changes", got[3:], 0, 13.5, -1, 13, 12, 10, 0.5, 1, 2, 0)
}

func TestCostsAreOnTheTruePriceWhateverItsSign(t *testing.T) {
	// The price goes −4, −2.
	market := &OU{Phi: 1, Shock: 2, Noise: 10, Trading: envs.Trading{Mean: -4, Cost: 0.5, Proportional: 0.25, Impact: 0.125}}
	testutil.Near(t, "the rewards", play(t, market, envs.Long, envs.Short)[:2], 0, 2-0.5-1-0.125, -2-1-1-0.5)
}

func TestADelayedOrderIsFilledLater(t *testing.T) {
	// The spread goes 0, 2, 3, 3.5, 3.75. Nothing can be filled in the first two steps.
	market := &OU{Phi: 0.5, Shock: 2, Trading: envs.Trading{Delay: 2, Window: 1, Proportional: 0.125}}
	got := play(t, market, envs.Long, envs.Long, envs.Long, envs.Short)
	testutil.Near(t, "the rewards", got[:4], 0, 0, 0, 0.5-3.0/8, -0.25-2*3.5/8)
	testutil.Near(t, "the spread of two steps ago, the last order and that step's change", got[4:], 0, 3, -1, 1)
}

func TestSineStepByHand(t *testing.T) {
	market := &Sine{K: 0.25, Amplitude: 8, Damping: 0.5, MomentumNoise: 1, PriceNoise: 4.5, Trading: envs.Trading{Window: 1}}
	// The momentum goes to (0 − 2 + 1)/2, and the spread to 12; then to (−0.5 − 3 + 1)/2.
	testutil.Near(t, "rewards and observation", play(t, market, envs.Short, envs.Long), 0, -4, 3.25, 15.25, 1, 3.25)
}

func TestFeaturesHaveTheSizeOfTheirScales(t *testing.T) {
	window := envs.Trading{Window: 1, Episode: 300}
	for _, env := range []envs.Env{
		&Sine{K: 1e-3, Amplitude: 2, Trading: window},
		&Sine{K: 0.01, Damping: 0.02, MomentumNoise: 0.02, PriceNoise: 0.1, Trading: window},
		&OU{Phi: 0.8, Shock: 0.2, Noise: 0.3, Trading: window},
	} {
		m := graph.NewModule()
		v, sums := envs.NewVector(m, "v", env, 200, envs.Training), m.Float("sums", 3)
		p := m.Program("episode", func(s *graph.Steps) {
			s.Block(v.Reset)
			s.Loop(300, func(*graph.Buffer) {
				s.Block(func(b *graph.Block) {
					b.Set(sums, b.Get(sums).Add(graph.Stack(v.Step(b, b.Int(envs.Long)).Next...).Square().Mean(0)))
				})
			})
		})
		got := testutil.Start(t, graph.Reference(1), m, 0).Run(p, 1).Get("sums")
		for i, f := range env.Spec().Features {
			if size := math.Sqrt(float64(got[i]) / 300); f.Levels == 0 && math.Abs(size/f.Scale-1) > 0.05 {
				t.Errorf("%+v: %s has the size %v, and the scale %v", env, f.Name, size, f.Scale)
			}
		}
	}
}

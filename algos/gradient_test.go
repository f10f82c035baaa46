package algos

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func TestA2CReachesFromOneStepToMonteCarlo(t *testing.T) {
	// The states are 3, 2, 1 | 3, 2, and then 1. The critic is V(x) = 2x + 1.
	for lambda, returns := range map[float64][]float64{
		0: {1 + 5.0/2, 1 + 3.0/2, 1, 1 + 5.0/2, 1 + 3.0/2},
		1: {1.75, 1.5, 1, 1.5 + 3.0/4, 1 + 3.0/2},
	} {
		a := testutil.With(func(a *A2C) { a.Envs, a.Horizon, a.Hidden, a.Gamma, a.Lambda = 1, 5, nil, 0.5, lambda })
		training := a.Plan(&envs.CountdownProbe{Length: 3}).Training
		r := testutil.Start(t, graph.Reference(1), training.Module, 0).Run(training.Start, 1).Set("critic.0.weight", 2).Set("critic.0.bias", 1)
		got := r.Run(training.Iterate, 1).Get("rollout.advantages")
		for i, value := range []float32{7, 5, 3, 7, 5} {
			got[i] += value
		}
		testutil.Near(t, fmt.Sprint("the returns with λ ", lambda), got, 1e-6, returns...)
	}
}

func TestA2CLearnsFromSingleSteps(t *testing.T) {
	plan := testutil.With(func(a *A2C) { a.Steps, a.Envs, a.Horizon = 5000, 1, 1 }).Plan(&envs.CueProbe{})
	if got := meanReward(t, plan.Policy, learn(t, plan), &envs.CueProbe{}, 100); got != 1 {
		t.Errorf("it earns %v", got)
	}
}

func TestReinforceUpdateByHand(t *testing.T) {
	p := testutil.With(func(p *Reinforce) { p.Envs, p.Horizon, p.Hidden, p.Gamma, p.Method, p.Rate = 1, 3, nil, 0.5, "sgd", 1 })
	training := p.Plan(&envs.CountdownProbe{Length: 3}).Training
	r := testutil.Start(t, graph.Reference(1), training.Module, 0).Run(training.Start, 1).Set("actor.0.weight", 0, 0).Run(training.Iterate, 1)
	testutil.Near(t, "the returns", r.Get("rollout.advantages"), 0, 1.75, 1.5, 1)

	// The returns standardise to 4, 1 and −5 over √14. Each logit's gradient is ±1/2.
	want, steps := 0.0, slices.Collect(slices.Chunk(r.Get("rollout"), 7))
	for i, weight := range []float64{4, 1, -5} {
		want += weight / math.Sqrt(14) * (float64(steps[i][0]) - 0.5) / 3
	}
	if want == 0 {
		t.Fatal("this seed took one action three times, which shows nothing")
	}
	testutil.Near(t, "the biases", r.Get("actor.0.bias"), 1e-6, -want, want)
}

func TestReinforceUpdatesOnceAnEpisode(t *testing.T) {
	p := testutil.With(func(p *Reinforce) { p.Steps, p.Envs = 2000*1256, 1 })
	if got := p.Plan(sine(func(*spread.Sine) {})).Training.Iterations; got != 2000 {
		t.Errorf("2,000 episodes make %d updates", got)
	}
}

// startTRPO also returns a function that gives the mean KL divergence of the latest step.
func startTRPO(t *testing.T, p *TRPO, env envs.Env, seed int) (testutil.Session, *Training, func() float64) {
	m := graph.NewModule()
	a := newTRPO(m, p, env)
	training := a.rollout.training(m, a.iterate, nil, a.measure)
	program := testutil.Output(m, "divergence", func(b *graph.Block) graph.Expr {
		return a.oldPolicy(b).KL(a.rollout.policy(a.rollout.all(b))).Mean()
	})
	r := testutil.Start(t, cpu.New(1), m, seed).Run(training.Start, 1)
	return r, training, func() float64 { return float64(r.Run(program, 1).Get("divergence")[0]) }
}

func TestTRPOStepsRespectTheBound(t *testing.T) {
	// A loose bound, little damping and few tries make many steps overshoot.
	for _, bound := range []float64{0.001, 0.3} {
		var taken, refused, longest float64
		for seed := range 3 {
			r, training, divergence := startTRPO(t, testutil.With(func(p *TRPO) {
				p.Envs, p.MaxKL, p.CGDamping, p.Backtracks, p.Schedule = 8, bound, 1e-3, 2, "constant"
			}), limited(20), seed)
			for range 40 {
				before := r.Get("actor.1.weight")
				r.Run(training.Iterate, 1)
				kl := divergence()
				if longest = max(longest, kl); r.Get("accepted")[0] == 1 {
					taken++
				} else if refused++; !slices.Equal(before, r.Get("actor.1.weight")) {
					t.Error("a refused step moved the policy")
				}
			}
		}
		if !(longest <= bound+1e-6) || longest < 0.9*bound || taken == 0 || bound > 0.1 && refused == 0 {
			t.Errorf("within %v, %v steps were taken and %v refused, and the longest was %v", bound, taken, refused, longest)
		}
	}
}

// A short step's divergence is β²·xᵀFx/2, so it meets its bound only if the Fisher products are right.
func TestTRPOCurvatureIsThatOfTheDivergence(t *testing.T) {
	const bound = 1e-4
	for _, c := range []struct {
		keys string
		env  envs.Env
	}{
		{"activation: tanh", limited(20)},
		{"activation: relu", limited(20)},
		{"", &envs.ChoicesProbe{}},
		{"distribution: gaussian", &envs.TargetProbe{}},
		{"distribution: squashed", &envs.EchoProbe{Width: 3}},
	} {
		keys := fmt.Sprint("kind: trpo, envs: 8, cg_damping: 1e-6, cg_iterations: 3, schedule: constant, max_kl: ", bound, ", ", c.keys)
		r, training, divergence := startTRPO(t, agent(t, keys).(*TRPO), c.env, 0)
		// A last layer of ordinary size gives the earlier ones their part in the curvature.
		last := r.Get("actor.2.weight")
		for i := range last {
			last[i] *= 100
		}
		r.Set("actor.2.weight", last...).Run(training.Iterate, 1)
		share := divergence() / bound
		if math.Abs(share-1) > 0.02 && math.Abs(share/(backtrackRatio*backtrackRatio)-1) > 0.02 {
			t.Errorf("with {%s} on %T the step has %v of its bound", c.keys, c.env, share)
		}
	}
}

func TestConjugateGradientSolvesAndThenRests(t *testing.T) {
	m := graph.NewModule()
	c := newConjugate(m, []*graph.Buffer{m.Float("w", 1, 2)})
	p := m.Program("solve", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) { c.start([]graph.Expr{b.Const([]float32{1, 2}, 1, 2)}) })
		s.Loop(30, func(*graph.Buffer) {
			s.Block(func(b *graph.Block) {
				c.step([]graph.Expr{b.Get(c.direction[0]).MatMul(b.Const([]float32{3, 1, 1, 2}, 2, 2))}, 1)
			})
		})
	})
	r := testutil.Start(t, graph.Reference(1), m, 0).Run(p, 1)
	testutil.Near(t, "the solution and xᵀAx", append(r.Get("w.step"), r.Get("curvature")...), 1e-6, 1.0/11, 7.0/11, 15.0/11)
}

package algos

import (
	"math"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/rig"
)

func TestStepsRoundToWholeIterations(t *testing.T) {
	for steps, want := range map[int]int{1: 8192, 250000: 31 * 8192, 20480: 2 * 8192} {
		if got := with(func(p *PPO) { p.Steps, p.Horizon = steps, 128 }).Plan(envs.NewOU(0, 0)).Training.Steps; got != want {
			t.Errorf("%d steps became %d; want %d", steps, got, want)
		}
	}
}

func TestNaNOutsideThePolicyFailsTheSeed(t *testing.T) {
	training := with(func(p *PPO) { p.Steps = 1 }).Plan(envs.NewOU(0, 0)).Training
	r := train(t, training)
	rig.Near(t, "the count of broken values", r.Run(training.inspect, 1).Get("broken"), 0, 0)
	r.Set("critic.2.bias", float32(math.NaN())).Set("critic.2.bias.v", float32(math.Inf(1)))
	rig.Near(t, "the count of broken values", r.Run(training.inspect, 1).Get("broken"), 0, 2)
}

// Run cuts the iterations into chunks by the clock, so they must not matter.
func TestChunksDoNotChangeTraining(t *testing.T) {
	for name, a := range probeLearners() {
		plan := a.Plan(limited(50))
		whole := train(t, plan.Training)
		for i, words := range learn(t, plan).Weights {
			if !slices.Equal(graph.Floats(words), whole.Get(plan.Training.weights[i].Name)) {
				t.Errorf("%s: %s differs", name, plan.Training.weights[i].Name)
			}
		}
	}
}

func TestCPUAgreesWithTheReferenceOverOneIteration(t *testing.T) {
	// Adam's first step is the gradient's sign, which rounding can flip.
	for name, a := range map[string]Algorithm{
		"tabular": with(func(*Tabular) {}),
		"dqn":     with(func(d *DQN) { d.Steps, d.Double, d.Method, d.Rate = 160, true, "sgd", 0.1 }),
		"ppo":     with(func(p *PPO) { p.Envs, p.Horizon, p.Bands, p.Method, p.Rate = 6, 10, 5, "sgd", 0.1 }),
	} {
		training := a.Plan(limited(4)).Training
		run := func(e graph.Executor) rig.Rig {
			return rig.Start(t, e, training.Module, 3).Run(training.Start, 1).Run(training.Iterate, 1)
		}
		got, reference := run(cpu.New(1)), run(graph.Reference(1))
		for _, buffer := range training.weights {
			var want []float64
			for _, w := range reference.Get(buffer.Name) {
				want = append(want, float64(w))
			}
			rig.Near(t, name+": "+buffer.Name, got.Get(buffer.Name), 1e-4, want...)
		}
	}
}

// steady pays 0.1 at every step.
type steady struct{ envs.ConstantProbe }

func (*steady) Step(s envs.State, action graph.Expr, _ envs.Noise) envs.Transition {
	return envs.Transition{Next: s, Reward: action.Block().Float(0.1)}
}

// A plain float32 sum of these rewards is 1% too large.
func TestLongPathsLoseNoProfit(t *testing.T) {
	idle := fixed(func(seen envs.Observation) graph.Expr { return seen[0].Int() })
	if got := test(t, idle.Policy, Trained{}, &steady{}, 1_000_000); math.Abs(got.Mean-0.1) > 1e-8 || got.Deviation != 0 {
		t.Errorf("got %+v; want a mean of 0.1 and no deviation", got)
	}
}

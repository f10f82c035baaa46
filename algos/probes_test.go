package algos

import (
	"fmt"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/rig"
)

const probeGamma = 0.8

func probeLearners() map[string]Algorithm {
	dqn := func(double bool) *DQN {
		return with(func(d *DQN) { d.Steps, d.Gamma, d.TargetEvery, d.Rate, d.Double = 60000, probeGamma, 50, 0.01, double })
	}
	return map[string]Algorithm{
		"tabular":    with(func(a *Tabular) { a.Steps, a.Gamma = 20000, probeGamma }),
		"dqn":        dqn(false),
		"double dqn": dqn(true),
		"ppo":        with(func(p *PPO) { p.Steps, p.Envs, p.Gamma, p.Rate = 60000, 16, probeGamma, 0.01 }),
	}
}

// values trains a learner, and returns what it thinks the states are worth.
func values(t *testing.T, a Algorithm, env envs.Env, states []float32) []float32 {
	training := a.Plan(env).Training
	m := training.Module
	evaluate := func(b *graph.Block, d Deep, name string) graph.Expr {
		x := vector(b, states...).Unsqueeze()
		for layer := range len(d.Hidden) + 1 {
			if layer > 0 {
				x = map[string]graph.Expr{"relu": x.ReLU(), "tanh": x.Tanh()}[d.Activation]
			}
			prefix := fmt.Sprintf("%s.%d.", name, layer)
			x = x.MatMul(b.Get(m.Buffer(prefix + "weight"))).Add(b.Get(m.Buffer(prefix + "bias")))
		}
		return x
	}
	p := rig.Output(m, "values", func(b *graph.Block) graph.Expr {
		switch a := a.(type) {
		case *DQN:
			return evaluate(b, a.Deep, "q").MaxLast()
		case *PPO:
			return evaluate(b, a.Deep, "critic")
		}
		return b.Get(m.Buffer("q")).At(vector(b, states...).Int()).MaxLast()
	})
	return train(t, training).Run(p, 1).Get("values")
}

func TestLearnersFindTheProbesValues(t *testing.T) {
	const forever = 1 / (1 - probeGamma)
	for probe, c := range map[string]struct {
		env    envs.Env
		states []float32
		want   []float64
	}{
		"constant reward under a time limit": {&envs.ConstantProbe{Limit: 3}, []float32{0}, []float64{forever}},
		"final observation":                  {&envs.LatchProbe{}, []float32{0, 1}, []float64{probeGamma * forever, forever}},
		"real ending":                        {&envs.CountdownProbe{Length: 3}, []float32{1, 2, 3}, []float64{1, 1.8, 2.44}},
	} {
		for name, a := range probeLearners() {
			t.Run(probe+"/"+name, func(t *testing.T) {
				rig.Near(t, "the value", values(t, a, c.env, c.states), 0.02, c.want...)
			})
		}
	}
}

func TestLearnersFollowTheCue(t *testing.T) {
	for name, a := range probeLearners() {
		plan := a.Plan(&envs.CueProbe{})
		if got := test(t, plan.Policy, learn(t, plan), &envs.CueProbe{}, 1000); got != (Rewards{Mean: 1}) {
			t.Errorf("%s earns %+v", name, got)
		}
	}
}

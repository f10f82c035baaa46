package algos

import (
	"fmt"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

const probeGamma = 0.8

// With one input that is never negative, a small ReLU network can stay a straight
// line, which fits no probe. So some of these use tanh.
func probeLearners() map[string]Algorithm {
	table := func(change func(*Tabular)) *Tabular {
		return testutil.With(func(a *Tabular) { a.Steps, a.Gamma = 20000, probeGamma; change(a) })
	}
	dqn := func(change func(*DQN)) *DQN {
		return testutil.With(func(d *DQN) { d.Steps, d.Gamma, d.TargetEvery, d.Rate = 60000, probeGamma, 50, 0.01; change(d) })
	}
	a2c := func(lambda float64) *A2C {
		return testutil.With(func(a *A2C) { a.Steps, a.Gamma, a.Lambda, a.Rate = 100000, probeGamma, lambda, 0.01 })
	}
	return map[string]Algorithm{
		"tabular":      table(func(*Tabular) {}),
		"sarsa":        table(func(a *Tabular) { a.Update, a.EpsilonEnd = "sarsa", 0.05 }),
		"n-step table": table(func(a *Tabular) { a.NStep = 4 }),
		"n-step sarsa": table(func(a *Tabular) { a.NStep, a.Update = 4, "sarsa" }),
		"q(λ)":         table(func(a *Tabular) { a.Lambda = 0.8 }),
		"sarsa(λ)":     table(func(a *Tabular) { a.Lambda, a.Update = 0.8, "sarsa" }),
		"dqn":          dqn(func(*DQN) {}),
		"double dqn":   dqn(func(d *DQN) { d.Double = true }),
		"dueling dqn":  dqn(func(d *DQN) { d.Dueling = true }),
		"n-step dqn":   dqn(func(d *DQN) { d.NStep, d.Replay, d.Activation = 4, 160, "tanh" }),
		"ppo":          testutil.With(func(p *PPO) { p.Steps, p.Envs, p.Gamma, p.Rate = 60000, 16, probeGamma, 0.01 }),
		"one-step a2c": a2c(0),
		"n-step a2c":   a2c(1),
		"trpo":         testutil.With(func(p *TRPO) { p.Steps, p.Envs, p.Horizon, p.Gamma, p.Rate = 20000, 8, 16, probeGamma, 0.01 }),
		"with baseline": testutil.With(func(p *Reinforce) {
			p.Steps, p.Horizon, p.Gamma, p.Rate, p.Baseline, p.Activation = 60000, 16, probeGamma, 0.01, true, "tanh"
		}),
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
	p := testutil.Output(m, "values", func(b *graph.Block) graph.Expr {
		switch a := a.(type) {
		case *DQN:
			q := evaluate(b, a.Deep, "q")
			if a.Dueling {
				advantages := q.Slice(1, 0, 2)
				return q.Column(2).Add(advantages.MaxLast()).Sub(advantages.Mean(1))
			}
			return q.MaxLast()
		case *A2C:
			return evaluate(b, a.Deep, "critic")
		case *TRPO:
			return evaluate(b, a.Deep, "critic")
		case *Reinforce:
			return evaluate(b, a.Deep, "critic")
		case *PPO:
			return evaluate(b, a.Deep, "critic")
		}
		return b.Get(m.Buffer("q")).At(vector(b, states...).Int()).MaxLast()
	})
	return train(t, training).Run(p, 1).Get("values")
}

// A valueProbe has the true values of some of a probe's states, at probeGamma.
type valueProbe struct {
	env    envs.Env
	states []float32
	want   []float64
}

func valueProbes() map[string]valueProbe {
	const forever = 1 / (1 - probeGamma)
	return map[string]valueProbe{
		"constant reward under a time limit": {&envs.ConstantProbe{Limit: 3}, []float32{0}, []float64{forever}},
		"final observation":                  {&envs.LatchProbe{}, []float32{0, 1}, []float64{probeGamma * forever, forever}},
		"real ending":                        {&envs.CountdownProbe{Length: 3}, []float32{1, 2, 3}, []float64{1, 1.8, 2.44}},
	}
}

func TestLearnersFindTheProbesValues(t *testing.T) {
	for probe, c := range valueProbes() {
		for name, a := range probeLearners() {
			t.Run(probe+"/"+name, func(t *testing.T) {
				testutil.Near(t, "the value", values(t, a, c.env, c.states), 0.02, c.want...)
			})
		}
	}
}

func TestLearnersFollowTheCue(t *testing.T) {
	learners := probeLearners()
	learners["reinforce"] = testutil.With(func(p *Reinforce) { p.Steps, p.Horizon = 20000, 16 })
	for name, a := range learners {
		plan := a.Plan(&envs.CueProbe{})
		if got := meanReward(t, plan.Policy, learn(t, plan), &envs.CueProbe{}, 1000); got != 1 {
			t.Errorf("%s earns %+v", name, got)
		}
	}
}

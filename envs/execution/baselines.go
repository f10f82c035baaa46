package execution

import (
	"math"
	"sync"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Baselines implements [envs.Benchmarked].
func (m *Market) Baselines() []envs.Baseline {
	solution := sync.OnceValue(m.solve)
	return []envs.Baseline{{
		Name:    "twap",
		Summary: "Sells the same number of shares at every step.",
		Always:  true,
		Act:     func(obs envs.Observation) graph.Expr { return obs[left].Block().Zeros(obs[left].Dim(0), 1) },
	}, {
		Name:    "almgren-chriss",
		Summary: "Follows Almgren and Chriss's schedule, which knows of no signal, and of no impact that decays or grows as a square root.",
		Act:     m.almgrenChriss,
	}, {
		Name:     "optimal",
		Summary:  "The best sales on the training market, by a Riccati recursion, clipped so that it never buys.",
		Check:    m.checkSolvable,
		Always:   true,
		Unranked: true,
		Act:      func(obs envs.Observation) graph.Expr { return m.follow(solution().rules, obs) },
	}}
}

// stepOf is the nearest step but the last, since a test may have other steps, and its own last sells the rest.
func (m *Market) stepOf(obs envs.Observation) graph.Expr {
	return obs[clock].Mul(m.Episode).Add(0.5).Floor().Clip(0, max(m.Episode-2, 0))
}

// urgency is the action that sells and keeps two amounts, or any in that ratio. One that is below 0 counts as 0.
func (m *Market) urgency(step, sold, kept graph.Expr) graph.Expr {
	const least = 1e-20
	later := step.Neg().Add(m.Episode - 1).Max(1)
	return sold.Max(least).Log().Sub(kept.Max(least).Log()).Add(later.Log()).Unsqueeze()
}

// almgrenChriss keeps sinh(κ·later)/sinh(κ·(later + 1)) of what is left, with so many later steps.
func (m *Market) almgrenChriss(obs envs.Observation) graph.Expr {
	step, kappa := m.stepOf(obs), m.kappa()
	later := step.Neg().Add(m.Episode - 1)
	// The ratio of sold to kept, written so that it neither overflows nor cancels.
	decayed := later.Mul(graph.Input("−2 kappa", -2*kappa))
	sold := decayed.Sub(graph.Input("kappa", kappa)).Exp().Add(1).Mul(graph.Input("growth", math.Expm1(kappa)))
	return m.urgency(step, sold, decayed.Expm1().Neg())
}

func (m *Market) follow(rules []rule, obs envs.Observation) graph.Expr {
	var table []float32
	for _, r := range rules {
		weights := [...]float64{left: r.left, signal: r.signal, pressure: r.pressure}
		for _, w := range weights {
			table = append(table, float32(w))
		}
	}
	step := m.stepOf(obs)
	weights := step.Block().Const(table, len(rules), pressure+1).At(step.Int())
	sold := step.Block().Float(0)
	for i, entry := range m.shown() {
		sold = sold.Add(obs[i].Mul(weights.Column(entry)))
	}
	return m.urgency(step, sold, obs[left].Sub(sold))
}

package execution

import (
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Baselines implements [envs.Benchmarked].
func (m *Market) Baselines() []envs.Baseline {
	return []envs.Baseline{{
		Name:    "twap",
		Summary: "Sells the same number of shares at every step.",
		Always:  true,
		Act:     func(obs envs.Observation) graph.Expr { return obs[left].Block().Zeros(obs[left].Dim(0), 1) },
	}, {
		Name:    "almgren-chriss",
		Summary: "Follows Almgren and Chriss's schedule, which knows of no signal, and of no impact that decays or grows as a square root.",
		Act:     func(obs envs.Observation) graph.Expr { return m.follow(m.almgrenChriss(), obs) },
	}, {
		Name:     "optimal",
		Summary:  "The best sales on the training market, by a Riccati recursion, clipped so that it never buys.",
		Check:    m.checkSolvable,
		Always:   true,
		Unranked: true,
		Act:      func(obs envs.Observation) graph.Expr { return m.follow(m.solved().rules, obs) },
	}}
}

// kappa is the rate, for each step, at which Almgren and Chriss's holdings decay. Their model has
// only linear impact that is gone by the next step, and where that costs nothing they sell at once.
func (m *Market) kappa() float64 {
	const slowest, fastest = 1e-9, 30
	c := m.costs()
	curvature := c.temporary - c.permanent/2
	if curvature <= 0 {
		return fastest
	}
	return min(max(math.Acosh(1+c.risk/(2*curvature)), slowest), fastest)
}

// almgrenChriss keeps sinh(κ·later)/sinh(κ·(later + 1)) of what is left, where so many later steps remain.
func (m *Market) almgrenChriss() (rules []rule) {
	kappa := m.kappa()
	for later := float64(m.Episode - 1); later >= 0; later-- {
		kept := math.Exp(-kappa) * math.Expm1(-2*kappa*later) / math.Expm1(-2*kappa*(later+1)) // sinh would overflow
		rules = append(rules, rule{left: 1 - kept})
	}
	return rules
}

// follow returns the urgency that makes a rule's sale, or as much of it as lies between 0 and what is left.
func (m *Market) follow(rules []rule, obs envs.Observation) graph.Expr {
	var table []float32
	for _, r := range rules {
		weights := [...]float64{left: r.left, signal: r.signal, pressure: r.pressure}
		for _, w := range weights {
			table = append(table, float32(w))
		}
	}
	// A test may have other steps. It takes the nearest but the last, since its own last sells the rest.
	step := obs[clock].Mul(m.Episode).Add(0.5).Floor().Clip(0, max(m.Episode-2, 0))
	weights := step.Block().Const(table, len(rules), pressure+1).At(step.Int())
	sold := step.Block().Float(0)
	for i, entry := range m.shown() {
		sold = sold.Add(obs[i].Mul(weights.Column(entry)))
	}
	const least = 1e-30
	odds := sold.Max(least).Log().Sub(obs[left].Sub(sold).Max(least).Log())
	later := step.Neg().Add(m.Episode - 1).Max(1)
	return odds.Add(later.Log()).Unsqueeze()
}

package execution

import (
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Reset starts with the whole order, and the signal at its stationary law.
func (m *Market) Reset(b *graph.Block, noise envs.Noise, _ envs.Use) envs.State {
	return envs.State{b.Float(1), b.Float(0), noise.Normal("signal"), b.Float(0)}
}

// Observe implements [envs.Env].
func (m *Market) Observe(s envs.State) (obs envs.Observation) {
	for _, entry := range m.shown() {
		obs = append(obs, s[entry])
	}
	obs[clock] = obs[clock].Div(m.Episode)
	return obs
}

// Step sells exp(urgency) times as much as each later step would, if those shared the rest evenly.
// So an urgency of 0 is TWAP, whatever the size of the order and the number of steps.
func (m *Market) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	c := m.costs()
	later := s[clock].Neg().Add(m.Episode - 1)
	last := later.Le(0)
	share := last.Select(1, action.Column(0).Sub(later.Max(1).Log()).Sigmoid())
	sold := s[left].Mul(share)
	kept := s[left].Sub(sold)

	impact := c.impact(sold, kept, s[pressure])
	drift := s[signal].Mul(graph.Input("drift", c.drift))
	move := drift.Add(noise.Normal("price").Mul(graph.Input("shock", c.shock)))
	shortfall := impact.Sub(kept.Mul(move))
	penalty := kept.Square().Mul(graph.Input("risk", c.risk))

	// A fixed schedule gains nothing from the signal on average. Leaving out what one
	// would gain, and the price's noise, keeps the mean and removes most of the variance.
	expected := impact.Sub(kept.Sub(m.scheduled(later)).Mul(drift))
	objective := expected.Add(penalty).Neg()

	// Valuing what is left at the cost of selling it evenly adds a constant to the
	// episode's sum, and tells a learner at once whether a sale was better than TWAP's.
	reward := objective.Add(c.evenly(s[left], later.Add(1))).Sub(c.evenly(kept, later.Max(1)))
	if m.Feedback == "realised" {
		reward = shortfall.Add(penalty).Neg()
	}
	pressed := s[pressure].Add(sold).Mul(graph.Input("resilience", c.resilience))
	return envs.Transition{
		Next:       envs.State{kept, s[clock].Add(1), m.nextSignal(s[signal], noise), pressed},
		Reward:     reward,
		Terminated: last,
		Info: envs.Info{
			"expected": objective, "shortfall-less-noise": expected,
			"shortfall": shortfall, "penalty": penalty, "sold": sold, "kept": kept,
		},
	}
}

// impact is what a sale costs by moving the price, with its fees.
func (c costs) impact(sold, kept, pressure graph.Expr) graph.Expr {
	each := sold.Mul(graph.Input("temporary", c.temporary)).Add(graph.Input("fixed", c.fixed))
	each = each.Add(kept.Mul(graph.Input("permanent", c.permanent)))
	if c.root > 0 {
		root := sold.Max(1e-12).Sqrt() // at 0 its slope would be infinite
		each = each.Add(root.Mul(graph.Input("root", c.root)))
	}
	if c.transient > 0 {
		each = each.Add(pressure.Add(sold.Div(2)).Mul(graph.Input("transient", c.transient)))
	}
	return sold.Mul(each)
}

// evenly is the cost of selling x in equal parts over some steps, without the transient impact.
func (c costs) evenly(x, steps graph.Expr) graph.Expr {
	each := x.Div(steps)
	meanKept := x.Sub(each).Div(2)
	squares := meanKept.Mul(x).Mul(steps.Mul(2).Sub(1)).Div(3) // the sum of the squares of what is kept
	c.transient = 0
	return c.impact(each, meanKept, graph.Expr{}).Mul(steps).Add(squares.Mul(graph.Input("risk", c.risk)))
}

func (m *Market) nextSignal(z graph.Expr, noise envs.Noise) graph.Expr {
	news := noise.Normal("signal").Mul(graph.Input("news", m.news()))
	return z.Mul(graph.Input("persistence", m.Persistence)).Add(news)
}

// news is the deviation of what a step adds to the signal.
func (m *Market) news() float64 { return math.Sqrt(1 - m.Persistence*m.Persistence) }

// scheduled is about what Almgren and Chriss hold with some steps to go: sinh(κ·steps)/sinh(κ·Episode).
func (m *Market) scheduled(steps graph.Expr) graph.Expr {
	all := float64(m.Episode)
	kappa := max(m.kappa(), 0.1/all) // or else the difference below would lose its digits
	rate := graph.Input("kappa", kappa)
	sinh := steps.Sub(all).Mul(rate).Exp().Sub(steps.Add(all).Mul(rate).Neg().Exp())
	return sinh.Div(graph.Input("whole schedule", -math.Expm1(-2*kappa*all)))
}

package portfolio

import (
	"cmp"
	"errors"
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Baselines implements [envs.Benchmarked]. Each ignores limits and proportional costs, to which the market then holds it.
func (m *Market) Baselines() []envs.Baseline {
	follow := func(solve func() rule) func(envs.Observation) graph.Expr {
		return func(obs envs.Observation) graph.Expr {
			r := solve()
			gap := m.aim(r, obs[signals]).Sub(obs[holdings])
			return obs[holdings].Add(gap.Mul(graph.Input("rate", r.rate)))
		}
	}
	return []envs.Baseline{
		{Name: "myopic", Summary: "Maximises one step's expected reward.", Always: true, Act: follow(m.myopic)},
		{Name: "markowitz", Summary: "Holds the best portfolio for one step, whatever that costs.", Act: follow(m.markowitz)},
		{Name: "aim", Summary: "Gârleanu and Pedersen's rule, for markets in which it is not the optimum.", Act: follow(m.optimal)},
		{
			Name: "optimal", Summary: "Trades part of the way towards an aim that favours slow signals, solved and not learnt.",
			Always: true, Unranked: true, Check: m.checkSolved, Act: follow(m.optimal),
		},
	}
}

// A rule trades a share of the way towards its aim, which is the Markowitz portfolio of weighted signals:
//
//	h′ = h + rate·(aim − h)    aim = (risk_aversion·Σ)⁻¹·signal·(weight∘z)
type rule struct {
	rate float64
	// foresight is the weight of tomorrow's aim in today's, which discounts a signal that will have faded.
	foresight float64
}

func (r rule) weight(persistence float64) float64 {
	return (1 - r.foresight) / (1 - r.foresight*persistence)
}

func (m *Market) markowitz() rule { return rule{rate: 1} }

func (m *Market) myopic() rule { return rule{rate: m.RiskAversion / (m.RiskAversion + m.Cost)} }

// optimal solves the Riccati equation. Risk and costs share Σ, which leaves one
// quadratic: cost·rate² + risk_aversion·rate − risk_aversion = 0.
func (m *Market) optimal() rule {
	rate := 2 / (1 + math.Sqrt(1+4*m.Cost/m.RiskAversion))
	return rule{rate: rate, foresight: 1 - rate}
}

// checkSolved names a key under which [Market.optimal] is not the optimum.
func (m *Market) checkSolved() error {
	const remedy = "; the baseline aim follows the same rule in any market"
	switch {
	case m.Proportional > 0:
		return errors.New("kind: optimal is not solved with a proportional_cost" + remedy)
	case m.LongOnly:
		return errors.New("kind: optimal is not solved with long_only" + remedy)
	case m.Leverage > 0:
		return errors.New("kind: optimal is not solved with a leverage limit" + remedy)
	}
	return nil
}

// weighted applies a rule's weights to the signals.
func (m *Market) weighted(r rule, z graph.Expr) graph.Expr {
	faded := m.persistences(z.Block()).Mul(graph.Input("−foresight", -r.foresight)).Add(1)
	return z.Mul(graph.Input("1 − foresight", 1-r.foresight)).Div(faded)
}

func (m *Market) aim(r rule, z graph.Expr) graph.Expr {
	return m.timesCovariance(-1, m.weighted(r, z)).Mul(graph.Input("signal/risk_aversion", m.Signal/m.RiskAversion))
}

// The optimum earns the mean of signal²/(2·risk_aversion)·yᵀΣ⁻¹y a step, where y holds the signals under its weights.

// best is that mean.
func (m *Market) best() (mean float64) {
	for i := range m.Assets {
		y := m.Signal * m.optimal().weight(m.persistence(i))
		mean += y * y * m.covariance(-1, i, i) / (2 * m.RiskAversion)
	}
	return mean
}

// luck is how far a step's signals lift that figure above its mean. No action changes it and
// its own mean is 0, so the objective leaves it out, and with it most of a good policy's path noise.
func (m *Market) luck(z graph.Expr) graph.Expr {
	r := m.optimal()
	earned := m.weighted(r, z).Mul(m.aim(r, z)).Sum(-1).Mul(graph.Input("signal/2", m.Signal/2))
	return earned.Sub(graph.Input("best", m.best()))
}

// typical returns the scales that learners work in: the deviation of each holding under Gârleanu
// and Pedersen's rule, and its earnings a step. A market with no signal takes those of a weak one.
func (m *Market) typical() (sizes []float64, earnings float64) {
	scaled := *m
	scaled.Signal = max(m.Signal, 1e-3)
	r := m.optimal()
	for i := range m.Assets {
		variance := 0.0
		for j := range m.Assets {
			aim := m.covariance(-1, i, j) * r.weight(m.persistence(j)) * scaled.Signal / m.RiskAversion
			lag := (1 - r.rate) * m.persistence(j)
			variance += aim * aim * r.rate / (2 - r.rate) * (1 + lag) / (1 - lag)
		}
		sizes = append(sizes, min(math.Sqrt(variance), cmp.Or(m.Leverage/2, math.Inf(1))))
	}
	return sizes, scaled.best()
}

package making

import (
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Reset implements [envs.Env].
func (m *Market) Reset(b *graph.Block, _ envs.Noise, _ envs.Use) envs.State {
	flow := b.Input("arrivals", m.Arrivals)
	return envs.State{b.Float(0), b.Float(0), flow, flow}
}

// Observe implements [envs.Env].
func (m *Market) Observe(s envs.State) envs.Observation {
	obs := envs.Observation{s[inventory], s[clock].Div(m.Episode)}
	if m.showsFlow() {
		obs = append(obs, s[bidFlow], s[askFlow])
	}
	return obs
}

// Step fills the quotes, moves the mid, and charges the penalty on the new inventory.
func (m *Market) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	q := s[inventory]
	buy := m.quote(action.Column(bid), q.Lt(m.Limit), s[bidFlow], noise.Uniform("bid"))
	sell := m.quote(action.Column(ask), q.Gt(-m.Limit), s[askFlow], noise.Uniform("ask"))
	net := buy.filled.Sub(sell.filled)
	held := q.Add(net)

	adverse := graph.Input("adverse", m.Adverse)
	shock := noise.Normal("mid").Mul(graph.Input("step volatility", m.Volatility/math.Sqrt(float64(m.Episode))))
	move := shock.Sub(net.Mul(adverse))
	pnl := buy.filled.Mul(buy.depth).Add(sell.filled.Mul(sell.depth)).Add(held.Mul(move))

	last := s[clock].Ge(m.Episode - 1)
	running := graph.Input("running penalty", m.RunningPenalty/float64(m.Episode))
	rate := last.Mul(graph.Input("terminal penalty", m.TerminalPenalty)).Add(running)
	penalty := held.Square().Mul(rate)

	// The mean of pnl − penalty over this step's draws has the same sum on average, with far less noise.
	drift := buy.chance.Sub(sell.chance)                                          // E[net]
	square := buy.chance.Add(sell.chance).Sub(buy.chance.Mul(sell.chance).Mul(2)) // E[net²]
	income := buy.chance.Mul(buy.depth).Add(sell.chance.Mul(sell.depth))
	selection := q.Mul(drift).Add(square).Mul(adverse)
	expected := income.Sub(selection).Sub(q.Square().Add(q.Mul(drift).Mul(2)).Add(square).Mul(rate))

	reward := pnl.Sub(penalty)
	if m.Feedback == "expected" {
		// Less a constant, values stay near 0 and do not grow with the time left.
		reward = expected.Sub(graph.Input("typical income", m.typicalIncome()))
	}
	return envs.Transition{
		Next:       envs.State{held, s[clock].Add(1), buy.nextFlow, sell.nextFlow},
		Reward:     reward,
		Terminated: last,
		Info: envs.Info{
			"expected": expected, "pnl": pnl, "penalty": penalty, "held": held,
			"bought": buy.filled, "sold": sell.filled, "fills": buy.filled.Add(sell.filled),
		},
	}
}

// A side is what becomes of one quote in a step.
type side struct {
	depth, chance, filled graph.Expr
	nextFlow              graph.Expr
}

// quote draws both the arrival of an order and the fill from one uniform number, so that every fill is an arrival.
func (m *Market) quote(depth, allowed, flow, uniform graph.Expr) side {
	arrival := flow.Div(m.Episode)
	chance := depth.Mul(graph.Input("−decay", -m.Decay)).Exp().Mul(arrival).Mul(allowed)
	return side{depth: depth, chance: chance, filled: uniform.Lt(chance), nextFlow: m.excite(flow, uniform.Lt(arrival))}
}

// excite is a step of a Hawkes process in discrete time. The rate is a mix of the
// base rate and a moving average of the arrivals, so its mean is Arrivals.
func (m *Market) excite(flow, arrived graph.Expr) graph.Expr {
	if m.Clustering == 0 {
		return flow
	}
	excited := arrived.Mul(graph.Input("excitement", m.Clustering*float64(m.Episode)))
	target := excited.Add(graph.Input("base rate", (1-m.Clustering)*m.Arrivals))
	return flow.Add(target.Sub(flow).Mul(graph.Input("forgetting", m.forgetting())))
}

// forgetting is the weight of the latest step in the moving average of arrivals.
func (m *Market) forgetting() float64 { return -math.Expm1(-1 / (m.Memory * float64(m.Episode))) }

// flowDeviation is the stationary deviation of a side's rate, but at least a hundredth of its mean.
func (m *Market) flowDeviation() float64 {
	p, jump, kept := m.arrival(), m.forgetting()*m.Clustering, 1-m.forgetting()*(1-m.Clustering)
	variance := jump * jump * p * (1 - p) / max(1-kept*kept+jump*jump, 1e-12)
	return max(math.Sqrt(variance)*float64(m.Episode), m.Arrivals/100)
}

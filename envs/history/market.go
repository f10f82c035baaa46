package history

import (
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A Market replays a history from read-only tables. Its state is a bar and the last
// order. A step's reward is what its order will earn and cost once it is filled.
type Market struct {
	*History
	Terms
	Calibration Calibration

	episode int // 0 for one path from the first bar, which stays at the last
}

// The entries of a market's state.
const (
	atBar = iota
	ordered
)

func (m *Market) trading() *envs.Trading { return &envs.Trading{Window: m.Window, Episode: m.episode} }

// Spec implements [envs.Env]. The features follow the window.
func (m *Market) Spec() envs.Spec {
	spec := m.trading().Market(m.Calibration.Sizes)
	spec.State = []string{atBar: "bar", ordered: "position"}
	for _, f := range m.Calibration.Features {
		spec.Features = append(spec.Features, envs.Feature{Name: f.Name, Scale: f.Scale})
	}
	return spec
}

// decisions is the number of bars whose orders are filled, and held for a bar, within the history.
func (m *Market) decisions() int { return max(1, m.Len()-m.Delay-1) }

// Reset starts flat: at the first bar in a test, and at any in training.
func (m *Market) Reset(b *graph.Block, noise envs.Noise, use envs.Use) envs.State {
	if use == envs.Testing {
		return envs.State{b.Float(0), b.Float(0)}
	}
	return envs.State{noise.Uniform("bar").Mul(m.decisions()).Floor().Min(m.decisions() - 1), b.Float(0)}
}

// Step implements [envs.Env].
func (m *Market) Step(s envs.State, action graph.Expr, _ envs.Noise) envs.Transition {
	bar := s[atBar]
	atFill := func(value func(bar int) float64) graph.Expr { return m.atFill(bar, value) }
	position := action.Float().Sub(envs.Flat)
	traded := position.Sub(s[ordered]).Abs()
	cost := traded.Mul(atFill(m.fee))
	if m.Borrow > 0 {
		long := atFill(func(bar int) float64 { return m.borrowCost(bar, 1) })
		short := atFill(func(bar int) float64 { return m.borrowCost(bar, -1) })
		cost = cost.Add(position.Gt(0).Select(long, short).Mul(position.Abs()))
	}
	price := atFill(m.Spread).Add(graph.Input("centre", m.Calibration.Centre))
	trade := envs.Trade{Price: price, Position: position, Traded: traded, Cost: cost}
	t := envs.Transition{Next: envs.State{bar.Add(1), position}, Reward: trade.PnL(m.Gain(bar)), Trade: trade}
	if m.episode > 0 {
		t.Truncated = bar.Add(1).Ge(m.decisions())
	}
	return t
}

// Gain is the move that a long position, ordered at a bar, earns once it is filled.
func (m *Market) Gain(bar graph.Expr) graph.Expr { return m.atFill(bar, m.Move) }

func (m *Market) atFill(bar graph.Expr, value func(bar int) float64) graph.Expr {
	return table(bar.Block(), m.decisions(), func(bar int) float64 { return value(min(bar+m.Delay, m.Len()-2)) }).At(bar.Int())
}

// Observe implements [envs.Env]. Before the first bar the price had not moved.
func (m *Market) Observe(s envs.State) envs.Observation {
	b := s[atBar].Block()
	bar := s[atBar].Int()
	spread := table(b, m.Len(), m.Spread)
	spreads := make([]graph.Expr, m.Window+1)
	for lag := range spreads {
		spreads[lag] = spread.At(bar.Sub(lag))
	}
	obs := slices.Clip(m.trading().Show(spreads, s[ordered]))
	for i := range m.Features {
		obs = append(obs, table(b, m.Len(), func(bar int) float64 { return m.Feature(i, bar) }).At(bar))
	}
	return obs
}

// Feature is what the agent sees of one of the user's features.
func (m *Market) Feature(i, bar int) float64 {
	return m.Features[i].Values[bar] - m.Calibration.Features[i].Centre
}

func table(b *graph.Block, bars int, value func(bar int) float64) graph.Expr {
	values := make([]float32, bars)
	for bar := range values {
		values[bar] = float32(value(bar))
	}
	return b.Const(values, bars)
}

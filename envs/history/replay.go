package history

import (
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// This file makes a [Market] an environment, which replays its bars from read-only tables. Its state is a
// row of those and the last order. A step's reward is what its order will earn and cost once it is filled.

// The entries of a market's state. Only one of several instruments has the last.
const (
	atRow = iota
	ordered
	endRow // the first row at which the episode's instrument allows no more decisions
)

// Spec implements [envs.Env].
func (m *Market) Spec() envs.Spec {
	spec := (&envs.Trading{Episode: m.episode}).Market(m.Calibration.Sizes)
	spec.Features = m.features()
	spec.State = []string{atRow: "bar", ordered: "position"}
	if len(m.Instruments) > 1 {
		spec.State = append(spec.State, "end")
	}
	spec.Actions = m.Levels()
	if m.Sizes == 0 {
		spec.Actions = 0
		spec.Controls = []envs.Control{{Name: "position", Low: float64(m.Lowest()), High: 1}}
	}
	return spec
}

// decisions is the number of a span's bars whose orders are filled, and held for a bar, within it.
func (m *Market) decisions(s span) int { return max(1, s.Len()-m.Delay-1) }

// Decisions is the number of all the instruments' bars at which an order earns a reward.
func (m *Market) Decisions() (total int) {
	for _, s := range m.rows.spans {
		total += m.decisions(s)
	}
	return total
}

// Reset starts flat: at any bar of any instrument if there are episodes, and otherwise at the first.
func (m *Market) Reset(b *graph.Block, noise envs.Noise, _ envs.Use) envs.State {
	draw := func(choices int) graph.Expr {
		if m.episode == 0 {
			return b.Float(0)
		}
		return noise.Uniform("bar").Mul(choices).Floor().Min(choices - 1)
	}
	if len(m.Instruments) == 1 {
		return envs.State{draw(m.Decisions()).Add(m.rows.spans[0].row), b.Float(0)}
	}
	starts, ends := m.starts()
	drawn := draw(len(starts)).Int()
	return envs.State{b.Const(starts, len(starts)).At(drawn), b.Float(0), b.Const(ends, len(ends)).At(drawn)}
}

// starts lists the rows at which an episode may start, evenly spread over all the decisions, each with its endRow.
func (m *Market) starts() (starts, ends []float32) {
	const most = 1 << 16
	every := min((m.Decisions()-1)/most+1, max(1, m.episode))
	passed := 0
	for _, s := range m.rows.spans {
		for row := s.row; row < s.row+m.decisions(s); row++ {
			if passed%every == 0 {
				starts = append(starts, float32(row))
				ends = append(ends, float32(s.row+m.decisions(s)))
			}
			passed++
		}
	}
	return starts, ends
}

// Step implements [envs.Env].
func (m *Market) Step(s envs.State, action graph.Expr, _ envs.Noise) envs.Transition {
	row := s[atRow]
	position := m.positionOf(action)
	traded := position.Sub(s[ordered]).Abs()
	cost := traded.Mul(m.atFill(row, "fee", func(f fill) float64 { return m.fee(f.Instrument, f.bar, f.units) }))
	if m.Borrow > 0 || m.Calibration.Returns || m.HedgeLookback > 0 || m.VolatilityTarget > 0 {
		long := m.atFill(row, "long upkeep", func(f fill) float64 { return m.upkeep(f, 1) })
		short := m.atFill(row, "short upkeep", func(f fill) float64 { return m.upkeep(f, -1) })
		cost = cost.Add(position.Gt(0).Select(long, short).Mul(position.Abs()))
	}
	price := m.atFill(row, "price", func(f fill) float64 { return f.Spread(f.bar, f.RatioAt(f.bar)) })
	trade := envs.Trade{Price: price, Position: position, Traded: traded, Cost: cost}

	next := slices.Clone(s)
	next[atRow], next[ordered] = row.Add(1), position
	t := envs.Transition{Next: next, Reward: trade.PnL(m.Gain(row)), Trade: trade}
	switch first := m.rows.spans[0]; {
	case m.episode > 0 && len(s) > endRow:
		t.Truncated = row.Add(1).Ge(s[endRow])
	case m.episode > 0:
		t.Truncated = row.Add(1).Ge(first.row + m.decisions(first))
	}
	return t
}

func (m *Market) positionOf(action graph.Expr) graph.Expr {
	if m.Sizes == 0 {
		return action.Column(0)
	}
	return action.Float().Add(m.Lowest() * m.Sizes).Div(m.Sizes)
}

// actionOf undoes positionOf.
func (s Sizing) actionOf(position graph.Expr) graph.Expr {
	position = position.Max(s.Lowest())
	if s.Sizes == 0 {
		return position.Unsqueeze()
	}
	return position.Sub(s.Lowest()).Mul(s.Sizes).Int()
}

// A fill is an order of 1 that has been filled.
type fill struct {
	*Instrument
	at           int // the instrument's place in the market
	decided, bar int
	units        Legs
}

func (m *Market) fill(at, decided, bar int) fill {
	i := m.Instruments[at]
	return fill{i, at, decided, bar, i.Holdings(bar, m.Scale(at, decided), i.RatioAt(decided), m.Calibration.Returns)}
}

// atFill looks up a value of the order that is decided at a row. Rows too late for a fill have the last one's.
func (m *Market) atFill(row graph.Expr, name string, value func(fill) float64) graph.Expr {
	return m.rows.table(row.Block(), name, func() func(int, int) float64 {
		return func(at, decided int) float64 {
			return value(m.fill(at, decided, min(decided+m.Delay, m.rows.spans[at].End-2)))
		}
	}).At(row.Int())
}

// upkeep is the cost of keeping a position of 1 or −1 for a bar: that of borrowing, and
// that of the small trade which restores its size and its hedge after the move.
func (m *Market) upkeep(f fill, side float64) float64 {
	held := f.units.Times(side)
	cost := m.borrowCost(f.Instrument, f.bar, held)
	if growth := 1 + f.gain(f.bar, held); m.Calibration.Returns && growth > 0 {
		held = held.Times(1 / growth)
	}
	wanted := m.fill(f.at, min(f.decided+1, f.bar+1), f.bar+1).units.Times(side)
	return cost + m.fee(f.Instrument, f.bar+1, wanted.Less(held))
}

// Gain is what a long position, ordered at a row, earns once it is filled. In an allocation
// that is its lead over the mean asset, since capital that one asset gets is taken from the others.
func (m *Market) Gain(row graph.Expr) graph.Expr {
	var means []float64
	return m.atFill(row, "gain", func(f fill) float64 {
		if m.Trade != Allocate {
			return f.gain(f.bar, f.units)
		}
		if means == nil {
			means = m.meanMoves()
		}
		return f.gain(f.bar, f.units) - means[f.Bars[f.bar+1]]
	})
}

// meanMoves has the mean over the instruments of the move into each of the panel's bars.
func (m *Market) meanMoves() []float64 {
	means := make([]float64, m.Part.End)
	counts := make([]float64, m.Part.End)
	for _, i := range m.Instruments {
		for bar := 1; bar < i.Within(m.Part).End; bar++ {
			at := i.Bars[bar]
			counts[at]++
			means[at] += (i.Move(bar-1, m.Calibration.Returns) - means[at]) / counts[at]
		}
	}
	return means
}

// Observe implements [envs.Env]. Before an instrument's first bar its price had not moved.
func (m *Market) Observe(s envs.State) envs.Observation {
	row := s[atRow].Int()
	return m.Show(s[ordered], func(input Input, lag int) graph.Expr {
		name := fmt.Sprint("input ", input.Name, input.Feature, input.Relative)
		return m.rows.table(row.Block(), name, func() func(int, int) float64 {
			values := m.Values(input)
			return func(at, bar int) float64 { return values[at][bar] }
		}).At(row.Sub(lag))
	})
}

// Show is the observation of a position, given each input as it was some bars ago.
func (m *Market) Show(position graph.Expr, value func(input Input, lag int) graph.Expr) envs.Observation {
	inputs := m.Inputs()
	spreads := make([]graph.Expr, m.Window+1)
	for lag := range spreads {
		spreads[lag] = value(inputs[0], lag)
	}
	level := position.Mul(m.Steps()).Add(0.5).Floor()
	obs := slices.Clip((&envs.Trading{Window: m.Window}).Show(spreads, level))
	if m.Centre != FixedCentre { // a z-score's own changes would shrink as its window fills
		for lag := range m.Window {
			obs[len(obs)-m.Window+lag] = value(Change, lag)
		}
	}
	for _, input := range inputs[1:] {
		obs = append(obs, value(input, 0))
	}
	return obs
}

// EveryBar returns an environment that has one episode for each instrument, in their order, and the
// most bars that any has. An episode goes through its instrument's bars, and pays nothing.
func (m *Market) EveryBar() (env envs.Env, bars int) {
	for _, s := range m.rows.spans {
		bars = max(bars, s.Len())
	}
	return everyBar{m}, bars
}

type everyBar struct{ *Market }

func (e everyBar) Spec() envs.Spec {
	spec := e.Market.Spec()
	spec.State, spec.Limit, spec.Market = spec.State[:endRow], 0, false
	return spec
}

func (e everyBar) Reset(b *graph.Block, _ envs.Noise, _ envs.Use) envs.State {
	return envs.State{e.rows.bySpan(b, func(s span) int { return s.row }), b.Float(0)}
}

func (everyBar) Step(s envs.State, _ graph.Expr, _ envs.Noise) envs.Transition {
	return envs.Transition{Next: envs.State{s[atRow].Add(1), s[ordered]}, Reward: s[atRow].Block().Float(0)}
}

// fewestScoredEpisodes keeps a long episode from taking all the steps of a score.
const fewestScoredEpisodes = 64

// Scored returns an environment to score a policy on while it trains, and the steps that this takes. It goes
// through all the bars of a lone instrument if they are at most so many, and otherwise through episodes drawn at random.
func (m *Market) Scored(most int) (env envs.Env, steps int) {
	scored := *m
	if len(m.Instruments) == 1 && m.Decisions() <= most {
		scored.episode = 0
		return &scored, m.Decisions()
	}
	// An episode that meets the end of its instrument is shorter, and draws overlap.
	scored.episode = min(m.episode, most/fewestScoredEpisodes)
	return &scored, max(min(4*m.Decisions(), most), scored.episode)
}

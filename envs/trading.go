package envs

import (
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/graph"
)

// The actions of a market. The position that one leads to is the action less Flat.
const (
	Short = iota
	Flat
	Long
)

// The first entries of a market's observation. With a window of W, the W − 1
// earlier spreads follow, and then the last W changes, both from the latest back.
const (
	Spread = iota // the price less its mean, as the agent sees it
	Position
)

// Trading holds the keys that every market has, and all of a market but its prices.
// A market embeds it, and writes Spec, Reset and Step with Market, Start and Trade.
//
// The agent picks its next position from −1, 0 and 1. It earns the position
// times the price's move, and for a change of position Δ pays
// (Cost + Proportional·|price|)·|Δ| + Impact·Δ².
//
// To fill an order Delay steps late is to show the market Delay steps late, and fill
// at once. The trades are the same, and this way each reward goes to the order that earned it.
type Trading struct {
	Mean         float64 `key:"mean" default:"0" range:"[-1e6, 1e6]" help:"Level that the price moves about. The agent sees the spread, which is the price less this."`
	Cost         float64 `key:"cost" default:"0.05" range:"[0, 100]" help:"Cost of changing the position by one."`
	Proportional float64 `key:"proportional_cost" default:"0" range:"[0, 1]" help:"Further cost, as a share of the value traded: 0.001 is ten basis points."`
	Impact       float64 `key:"impact" default:"0" range:"[0, 100]" help:"Further cost for each squared change of position, so that a reversal pays it four times."`
	Delay        int     `key:"delay" default:"0" range:"[0, 256]" unit:"steps" help:"How long after its signal an order is filled. The agent sees the position that it last ordered."`
	Window       int     `key:"window" default:"0" range:"[0, 256]" unit:"steps" help:"How many of the latest spreads, and of the latest changes, the agent sees; with 0 it sees just the spread."`
	BarsPerYear  float64 `key:"bars_per_year" default:"252" range:"(0, 1e12]" unit:"steps" help:"Length of a year, by which Sharpe ratios are annualised."`
	Episode      int     `key:"episode" default:"0" range:"[0, 2e9]" unit:"steps" help:"Time limit after which a path starts afresh, in training and in tests; 0 means never."`
	FreeClose    bool    `key:"free_close" default:"false" help:"Let a test drop its position at no cost where an episode or its path ends, which flatters short ones."`
}

// A tradingState is a market's State, with its parts named.
type tradingState struct {
	spreads  []graph.Expr // Delay + Window + 1 spreads as they are shown, the latest first
	position graph.Expr
	wait     State // with a delay, one entry: the steps until the first order is filled
	hidden   State // the market's own entries
}

// past is the number of earlier spreads that a state keeps.
func (t *Trading) past() int { return t.Delay + t.Window }

func (t *Trading) unpack(s State) tradingState {
	history, rest := s[2:2+t.past()], s[2+t.past():]
	waits := min(t.Delay, 1)
	return tradingState{append([]graph.Expr{s[Spread]}, history...), s[Position], rest[:waits], rest[waits:]}
}

func (state tradingState) pack() State {
	return slices.Concat(State{state.spreads[0], state.position}, state.spreads[1:], state.wait, state.hidden)
}

// Hidden returns the entries of a state that the market keeps for itself.
func (t *Trading) Hidden(s State) State { return t.unpack(s).hidden }

// Sizes are the typical sizes of a market's numbers, such as their deviations.
type Sizes struct {
	Spread, Change float64 // as the agent sees them
	Reward         float64
}

// Market is the Spec of a market whose own entries of the state have these names.
func (t *Trading) Market(size Sizes, hidden ...string) Spec {
	spec := Spec{
		State: []string{Spread: "spread", Position: "position"},
		Features: []Feature{
			Spread:   {Name: "spread", Scale: size.Spread, Windowed: t.Window > 0},
			Position: {Name: "position", Lowest: -1, Levels: 3},
		},
		Actions: 3, Market: true, Limit: t.Episode, RewardScale: size.Reward, BarsPerYear: t.BarsPerYear, Delay: t.Delay,
	}
	for lag := 1; lag <= t.past(); lag++ {
		name := fmt.Sprint("spread-", lag)
		spec.State = append(spec.State, name)
		if lag < t.Window {
			spec.Features = append(spec.Features, Feature{Name: name, Scale: size.Spread, Windowed: true, Lag: lag})
		}
	}
	for lag := range t.Window {
		spec.Features = append(spec.Features, Feature{Name: fmt.Sprint("change-", lag), Scale: size.Change, Windowed: true, Lag: lag})
	}
	if t.Delay > 0 {
		spec.State = append(spec.State, "wait")
	}
	spec.State = append(spec.State, hidden...)
	return spec
}

// Start is flat, with a window in which the price has not moved.
func (t *Trading) Start(seen graph.Expr, hidden ...graph.Expr) State {
	state := tradingState{spreads: slices.Repeat([]graph.Expr{seen}, t.past()+1), position: seen.Block().Float(0), hidden: hidden}
	if t.Delay > 0 {
		state.wait = State{seen.Block().Float(float64(t.Delay))}
	}
	return state.pack()
}

// A Tick is one step of a market's prices.
type Tick struct {
	Spread, Move graph.Expr // the true spread before it, and its change
	Seen         graph.Expr // the spread that is shown after it
	Hidden       State      // after it
}

// Trade fills an order at the price before a tick.
func (t *Trading) Trade(s State, action graph.Expr, tick Tick) Transition {
	before := t.unpack(s)
	position := action.Float().Sub(Flat)
	price := tick.Spread.Add(graph.Input("mean", t.Mean))
	var wait State
	if t.Delay > 0 {
		position = before.wait[0].Select(0, position)
		wait = State{before.wait[0].Sub(1).Max(0)}
	}
	traded := position.Sub(before.position).Abs()
	trade := Trade{Price: price, Position: position, Traded: traded, Cost: t.costOf(traded, price)}
	if !t.FreeClose {
		trade.Closing = t.costOf(position.Abs(), price.Add(tick.Move))
	}
	after := tradingState{append([]graph.Expr{tick.Seen}, before.spreads[:t.past()]...), position, wait, tick.Hidden}
	return Transition{Next: after.pack(), Reward: trade.PnL(tick.Move), Trade: trade}
}

// costOf is what a change of position of that size pays at a price.
func (t *Trading) costOf(traded, price graph.Expr) graph.Expr {
	cost := traded.Mul(graph.Input("cost", t.Cost))
	if t.Proportional > 0 {
		cost = cost.Add(traded.Mul(price.Abs()).Mul(graph.Input("proportional cost", t.Proportional)))
	}
	if t.Impact > 0 {
		cost = cost.Add(traded.Square().Mul(graph.Input("impact", t.Impact)))
	}
	return cost
}

// Observe implements [Env].
func (t *Trading) Observe(s State) Observation {
	state := t.unpack(s)
	return t.Show(state.spreads[t.Delay:], state.position)
}

// Show is the observation of Window + 1 spreads, the latest first, and a position.
func (t *Trading) Show(spreads []graph.Expr, position graph.Expr) Observation {
	obs := slices.Concat(Observation{spreads[0], position}, spreads[1:max(1, t.Window)])
	for lag := range t.Window {
		obs = append(obs, spreads[lag].Sub(spreads[lag+1]))
	}
	return obs
}

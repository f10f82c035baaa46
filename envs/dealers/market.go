// Package dealers is a market in which several market makers quote on a grid of spreads. The narrowest
// quote gets the trade, and some traders know the asset's value, as in Glosten and Milgrom (1985).
package dealers

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/graph"
)

func init() {
	envs.Kinds.Register("dealers", "Two to eight market makers quote spreads, the narrowest gets the trade, and some traders are informed.",
		&Market{})
}

// A Market has one trader in each step, and no ending. Dealers who tie for the narrowest spread share the trade evenly.
type Market struct {
	Dealers     int     `key:"dealers" default:"2" range:"[2, 8]" help:"Number of market makers."`
	Spreads     int     `key:"spreads" default:"10" range:"[2, 256]" unit:"ticks" help:"Widest spread. A dealer quotes any whole number of ticks from 1 to this, around the mid."`
	Tick        float64 `key:"tick" default:"0.1" range:"[1e-6, 1e6]" unit:"price units" help:"Step between spreads."`
	Informed    float64 `key:"informed" default:"0.2" range:"[0, 1)" help:"Share of the traders who know the asset's value. They trade whenever half the spread is less than move."`
	Move        float64 `key:"move" default:"0.5" range:"[0, 1e6]" unit:"price units" help:"Distance of that value from the mid."`
	Reservation float64 `key:"reservation" default:"1" range:"[1e-6, 1e6]" unit:"price units" help:"Any other trader accepts the spread s with probability 1 − s/reservation."`
	Feedback    string  `key:"feedback" default:"expected" oneof:"expected realised" help:"Whether dealers are paid what their quotes earn on average, or what they happened to earn. The best policy is the same."`
}

// What a dealer sees, in ticks: its own last spread, and the narrowest of its rivals'.
const (
	own = iota
	rivals
)

func numbered(name string, dealer int) string { return fmt.Sprint(name, "-", dealer+1) }

// Check implements [envs.Checker].
func (m *Market) Check() error {
	if competitive := m.competitive(); competitive == 0 || m.income(m.cartel()) <= m.income(competitive) {
		return errors.New("spreads: no spread on the grid earns more than the narrowest that loses nothing, so there is nothing " +
			"to compete for; allowed: more spreads, another tick, or fewer informed traders")
	}
	return nil
}

// Defaults implements the optional method of [envs.Env].
func (m *Market) Defaults() envs.Defaults { return envs.Defaults{Gamma: 0.95} }

// Seats implements [envs.Game].
func (m *Market) Seats() (seats []envs.Seat) {
	for i := range m.Dealers {
		seats = append(seats, envs.Seat{
			Sees: []string{numbered("own", i), numbered("rivals", i)}, Reward: numbered("profit", i), MeanRewards: m.meanProfits(),
		})
	}
	return seats
}

// Spec implements [envs.Env].
func (m *Market) Spec() envs.Spec {
	const money = "price units"
	competitive, cartel := m.Tick*float64(m.competitive()), m.Tick*float64(m.cartel())
	spec := envs.Spec{
		Choices:     slices.Repeat([]int{m.Spreads}, m.Dealers),
		RewardScale: m.income(m.cartel()),
		Metrics: []envs.Metric{
			{Name: "profit_gain", Label: "profit gain", Role: envs.Score, Of: "gain", Decimals: 3},
			{Name: "own_profit", Label: "first dealer's profit", Unit: money, Role: envs.Score, Decimals: 4},
			{Name: "best_spread", Label: "best spread", Unit: money, Of: "best-spread", Decimals: 3, OnCurves: true},
			{Name: "own_spread", Label: "first dealer's spread", Unit: money, Of: "own-spread", Decimals: 3},
			{Name: "price_changes", Label: "share of steps with a new best spread", Of: "changed", Decimals: 2},
		},
		Benchmarks: []envs.Benchmark{
			{Metric: "profit_gain", Competitive: 0, Cartel: 1},
			{Metric: "best_spread", Competitive: competitive, Cartel: cartel},
		},
		Pictures: []envs.Picture{envs.ForcedMove{
			Title: "A forced price cut",
			Caption: "At step 0 the first dealer is made to quote one tick inside the best spread. Then all play as they like. " +
				"Rivals that punish narrow their spreads too, and all later return. Those that have not learnt to do not react, or never return.",
			Move:   undercut,
			Series: []envs.Series{{Of: "own-spread", Label: "first dealer's spread"}, {Of: "rivals-spread", Label: "rivals' best spread"}},
			Levels: figure.Marks{{Label: "competition", At: competitive}, {Label: "the cartel", At: cartel}},
		}.Picture()},
	}
	for i := range m.Dealers {
		spec.State = append(spec.State, numbered("own", i))
		for _, name := range []string{"own", "rivals"} {
			spec.Features = append(spec.Features, envs.Feature{Name: numbered(name, i), Lowest: 1, Levels: m.Spreads, Unordered: true})
		}
	}
	if m.Feedback == "expected" {
		spec.StandIn = "set env.feedback to realised"
	}
	return spec
}

// undercut is the action one tick inside the narrowest of all.
func undercut(chosen graph.Expr) graph.Expr {
	return chosen.Float().Neg().MaxLast().Neg().Sub(1).Max(0).Int().Unsqueeze()
}

// Reset implements [envs.Env]. The state is each dealer's last spread in ticks, and is drawn at random.
func (m *Market) Reset(_ *graph.Block, noise envs.Noise, _ envs.Use) (quotes envs.State) {
	for i := range m.Dealers {
		quotes = append(quotes, noise.Uniform(numbered("own", i)).Mul(m.Spreads).Floor().Add(1).Min(m.Spreads))
	}
	return quotes
}

// Observe implements [envs.Env].
func (m *Market) Observe(quotes envs.State) (obs envs.Observation) {
	for i, quote := range quotes {
		obs = append(obs, quote, narrowest(slices.Concat(quotes[:i], quotes[i+1:])))
	}
	return obs
}

func narrowest(quotes envs.State) graph.Expr {
	best := quotes[0]
	for _, quote := range quotes[1:] {
		best = best.Min(quote)
	}
	return best
}

// Step implements [envs.Env]. The action 0 is a spread of one tick.
func (m *Market) Step(last envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	ticks := action.Float().Add(1)
	var quotes envs.State
	for i := range m.Dealers {
		quotes = append(quotes, ticks.Column(i))
	}
	best, tick := narrowest(quotes), graph.Input("tick", m.Tick)
	expected, realised := m.trade(best.Mul(tick), noise)
	paid := expected
	if m.Feedback == "realised" {
		paid = realised
	}
	floor, ceiling := m.income(m.competitive()), m.income(m.cartel())
	gain := expected.Sub(graph.Input("competitive income", floor)).Div(graph.Input("gap", ceiling-floor))
	competes := best.Eq(graph.Input("competitive spread", float64(m.competitive())))
	info := envs.Info{
		"best-spread":   best.Mul(tick),
		"own-spread":    quotes[0].Mul(tick),
		"rivals-spread": narrowest(quotes[1:]).Mul(tick),
		"gain":          competes.Select(0, gain), // which is 0 there, but for rounding
		"changed":       best.Ne(narrowest(last)),
	}
	each := paid.Div(ticks.Eq(best.Unsqueeze()).Sum(-1))
	for i, quote := range quotes {
		info[numbered("profit", i)] = quote.Eq(best).Select(each, 0)
	}
	return envs.Transition{Next: quotes, Reward: info["profit-1"], Info: info}
}

// trade returns what the best spread earns from one trader on average, and what it happens to earn.
func (m *Market) trade(spread graph.Expr, noise envs.Noise) (expected, realised graph.Expr) {
	informed := spread.Block().Input("informed", m.Informed)
	half := spread.Div(2)
	fromInformed := half.Sub(graph.Input("move", m.Move)).Min(0)
	accepts := spread.Div(graph.Input("reservation", m.Reservation)).Neg().Add(1).Max(0)
	expected = fromInformed.Mul(informed).Add(half.Mul(accepts).Mul(informed.Neg().Add(1)))
	fromOthers := noise.Uniform("accepts").Lt(accepts).Select(half, 0)
	return expected, noise.Uniform("informed").Lt(informed).Select(fromInformed, fromOthers)
}

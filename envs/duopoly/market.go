// Package duopoly is the market of Calvano, Calzolari, Denicolò and Pastorello (2020): two firms
// set prices at once, for ever, and each sees the last prices of both.
package duopoly

import (
	"fmt"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/graph"
)

func init() {
	envs.Kinds.Register("duopoly", "Two firms set prices at once, for ever, and share the buyers by a logit demand.", &Market{})
}

// A Market gives firm i the share eᵢ/(e₁ + e₂ + 1) of the buyers, where eᵢ = exp((quality − pᵢ)/differentiation).
type Market struct {
	Prices          int     `key:"prices" default:"15" range:"[2, 256]" help:"Number of evenly spaced prices that a firm chooses among."`
	Margin          float64 `key:"margin" default:"0.1" range:"[0, 1]" help:"How far the prices reach below the one-shot Nash price and above the cartel's, as a share of the gap between them."`
	Quality         float64 `key:"quality" default:"2" range:"[0, 1e6]" unit:"price units" help:"Price at which a firm's product is as attractive as buying nothing."`
	Cost            float64 `key:"cost" default:"1" range:"[0, 1e6]" unit:"price units" help:"Cost of each unit sold."`
	Differentiation float64 `key:"differentiation" default:"0.25" range:"[1e-6, 1e6]" unit:"price units" help:"Rise in price that makes a product less attractive by a factor of e."`

	envs.FullyObserved
}

// What a firm sees: the last prices, as places on the grid.
const (
	own = iota
	rival
)

// Check implements [envs.Checker].
func (m *Market) Check() error {
	const most = 40 // beyond which demand overflows
	if appeal := (m.Quality - m.Cost) / m.Differentiation; appeal < 0 || appeal > most {
		return fmt.Errorf("quality: it lies %.3g times differentiation above cost; allowed: from 0 to %d times", appeal, most)
	}
	return nil
}

// Defaults has the paper's discount.
func (m *Market) Defaults() envs.Defaults { return envs.Defaults{Gamma: 0.95} }

// Seats implements [envs.Game].
func (m *Market) Seats() []envs.Seat {
	means := m.solve().meanProfits()
	return []envs.Seat{
		{Sees: []string{"last-1", "last-2"}, Reward: "profit-1", MeanRewards: means},
		{Sees: []string{"last-2", "last-1"}, Reward: "profit-2", MeanRewards: means},
	}
}

// Spec implements [envs.Env].
func (m *Market) Spec() envs.Spec {
	s := m.solve()
	const money = "price units"
	return envs.Spec{
		State:    []string{"last-1", "last-2"},
		Features: []envs.Feature{{Name: "last-1", Levels: m.Prices, Unordered: true}, {Name: "last-2", Levels: m.Prices, Unordered: true}},
		Choices:  []int{m.Prices, m.Prices},
		Metrics: []envs.Metric{
			{Name: "profit_gain", Label: "profit gain", Role: envs.Score, Of: "gain", Decimals: 3},
			{Name: "own_profit", Label: "first firm's profit", Unit: money, Role: envs.Score, Decimals: 4},
			{Name: "rival_profit", Label: "rival's profit", Unit: money, Of: "profit-2", Decimals: 4},
			{Name: "mean_price", Label: "mean price", Unit: money, Of: "price", Decimals: 3, OnCurves: true},
			{Name: "price_changes", Label: "share of steps with a new price", Of: "changed", Decimals: 2},
		},
		Benchmarks: []envs.Benchmark{
			{Metric: "profit_gain", Competitive: 0, Cartel: 1},
			{Metric: "mean_price", Competitive: s.nash, Cartel: s.cartel},
		},
		Pictures: []envs.Picture{envs.ForcedMove{
			Title: "A forced price cut",
			Caption: "At step 0 the first firm is made to charge the price that earns most in that step, and at least one notch less " +
				"than it chose. Then both play as they like. A rival that punishes cuts its price too, and both later return. " +
				"One that has not learnt to does not react, or never returns.",
			Move:   s.cut,
			Series: []envs.Series{{Of: "price-1", Label: "first firm's price"}, {Of: "price-2", Label: "rival's price"}},
			Levels: figure.Marks{{Label: "competition", At: s.nash}, {Label: "the cartel", At: s.cartel}},
		}.Picture()},
	}
}

// Reset implements [envs.Env]. The last prices are drawn at random.
func (m *Market) Reset(_ *graph.Block, noise envs.Noise, _ envs.Use) envs.State {
	draw := func(name string) graph.Expr { return noise.Uniform(name).Mul(m.Prices).Floor().Min(m.Prices - 1) }
	return envs.State{draw("last-1"), draw("last-2")}
}

// Step implements [envs.Env].
func (m *Market) Step(last envs.State, action graph.Expr, _ envs.Noise) envs.Transition {
	s := m.solve()
	chosen := action.Float()
	prices := chosen.Mul(graph.Input("notch", s.notch)).Add(graph.Input("lowest price", s.lowest))
	appeal := prices.Sub(graph.Input("quality", m.Quality)).Mul(graph.Input("−1 / differentiation", -1/m.Differentiation)).Exp()
	shares := appeal.Div(appeal.Sum(-1).Add(1).Unsqueeze())
	profits := prices.Sub(graph.Input("cost", m.Cost)).Mul(shares)

	nashProfit, cartelProfit := m.profit(s.nash, s.nash), m.profit(s.cartel, s.cartel)
	next := envs.State{chosen.Column(0), chosen.Column(1)}
	return envs.Transition{Next: next, Reward: profits.Column(0), Info: envs.Info{
		"price-1":  prices.Column(0),
		"price-2":  prices.Column(1),
		"profit-1": profits.Column(0),
		"profit-2": profits.Column(1),
		"price":    prices.Mean(-1),
		"gain":     profits.Mean(-1).Sub(graph.Input("Nash profit", nashProfit)).Div(graph.Input("gap", cartelProfit-nashProfit)),
		"changed":  next[0].Ne(last[0]).Max(next[1].Ne(last[1])),
	}}
}

// Baselines implements [envs.Benchmarked].
func (m *Market) Baselines() []envs.Baseline {
	return []envs.Baseline{{
		Name: "nash", Summary: "Always charges the price that is nearest to the one-shot Nash price.", Unranked: true,
		Act: func(obs envs.Observation) graph.Expr { return m.solve().nearest(obs[own].Block(), m.solve().nash) },
	}, {
		Name: "cartel", Summary: "Always charges the price that is nearest to the cartel's.", Unranked: true,
		Act: func(obs envs.Observation) graph.Expr { return m.solve().nearest(obs[own].Block(), m.solve().cartel) },
	}, {
		Name: "best-reply", Summary: "Charges what would earn most in one step if the rival kept its last price.", Unranked: true,
		Act: func(obs envs.Observation) graph.Expr { return m.solve().bestReply(obs[rival].Int()) },
	}, {
		Name: "match", Summary: "Charges the rival's last price.", Unranked: true,
		Act: func(obs envs.Observation) graph.Expr { return obs[rival].Int() },
	}}
}

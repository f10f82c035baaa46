package history

import (
	"errors"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// The kinds of baseline.
const (
	Flat              = "flat"
	BuyAndHold        = "buy-and-hold"
	EqualWeight       = "equal-weight"
	InverseVolatility = "inverse-volatility"
	Rule              = "rule"
	Momentum          = "momentum"
)

// Benchmarks lists the kinds of agent that take no view, and that all others are compared with. The first never trades.
func (t *Terms) Benchmarks() []string {
	if t.Trade == Allocate {
		return []string{Flat, EqualWeight, InverseVolatility}
	}
	return []string{Flat, BuyAndHold}
}

type momentumKeys struct {
	Horizon int `key:"horizon" default:"60" range:"[1, 100000]" unit:"bars" help:"Length of the return whose side it takes."`
}

// Baselines implements [envs.Benchmarked]. Each acts in the market that [Prices.For] gives it.
func (t *Terms) Baselines() []envs.Baseline {
	sizing := t.sizing()
	hold := func(position float64) func(envs.Observation) graph.Expr {
		return func(obs envs.Observation) graph.Expr {
			return sizing.actionOf(obs[envs.Spread].Block().Float(position).Broadcast(obs[envs.Spread].Shape()...))
		}
	}
	allocates := func(wanted bool, otherwise string) func() error {
		return func() error {
			if (t.Trade == Allocate) != wanted {
				return errors.New("kind: " + otherwise)
			}
			return nil
		}
	}
	return []envs.Baseline{
		{Name: Flat, Summary: "Never trades.", Act: hold(0)},
		{
			Name: BuyAndHold, Summary: "Always long; in a pair, long the spread.", Act: hold(1),
			Check: allocates(false, "an allocation has equal-weight in the place of buy-and-hold"),
		},
		{
			Name: EqualWeight, Summary: "Allocates equally among all the assets.", Act: hold(1),
			Check: allocates(true, "equal-weight is for trade: allocate"),
		},
		{
			Name: InverseVolatility, Summary: "Allocates among all the assets, to each by one over its latest volatility.", Act: hold(1),
			Check: allocates(true, "inverse-volatility is for trade: allocate"),
		},
		{
			Name: Momentum, Summary: "Takes the side of the latest return; in an allocation, the assets that beat the mean.",
			Keys: new(momentumKeys),
			Act:  func(obs envs.Observation) graph.Expr { return sizing.actionOf(obs[len(obs)-1].Sign()) },
		},
	}
}

// Baselines implements [envs.Benchmarked]. It adds the rule, which needs the spread's scale.
func (m *Market) Baselines() []envs.Baseline {
	return append(m.Terms.Baselines(), envs.Rule(func() envs.Feature { return m.features()[envs.Spread] }, m.sizing().actionOf))
}

// Baselines implements [envs.Benchmarked].
func (p *Prices) Baselines() []envs.Baseline {
	spread := func() envs.Feature { return p.Spec().Features[envs.Spread] }
	return append(p.Terms.Baselines(), envs.Rule(spread, p.sizing().actionOf))
}

func (t *Terms) sizing() Sizing { return Sizing{t.Sizes, t.LongOnly || t.Trade == Allocate} }

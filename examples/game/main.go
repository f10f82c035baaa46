// Game is shoal with one more environment, for several players: Cournot's firms, which each
// choose how much to make. The more they make together, the lower the price.
package main

import (
	"fmt"
	"os"

	"github.com/shoal-rl/shoal/cli"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Cournot is written as if one agent chose every firm's output. Seats divides it among the players.
type Cournot struct {
	Firms int `key:"firms" default:"2" range:"[2, 8]" help:"Number of firms."`

	envs.FullyObserved
}

func profitOf(firm int) string { return fmt.Sprint("profit-", firm+1) }

// Seats shows every firm the last price, and pays it its own profit.
func (c *Cournot) Seats() (seats []envs.Seat) {
	for firm := range c.Firms {
		seats = append(seats, envs.Seat{Sees: []string{"price"}, Reward: profitOf(firm)})
	}
	return seats
}

// Spec has one real action for each firm, in the order of the seats.
func (c *Cournot) Spec() envs.Spec {
	spec := envs.Spec{
		State:       []string{"price"},
		Features:    []envs.Feature{{Name: "price", Centre: 0.4, Scale: 0.2}},
		RewardScale: 0.1,
		Metrics: []envs.Metric{
			{Name: "own_profit", Label: "first firm's profit", Role: envs.Score, Decimals: 4},
			{Name: "price", Of: "price", OnCurves: true, Decimals: 3},
		},
		Benchmarks: []envs.Benchmark{{Metric: "price", Competitive: 1 / float64(c.Firms+1), Cartel: 0.5}},
	}
	for firm := range c.Firms {
		spec.Controls = append(spec.Controls, envs.Control{Name: fmt.Sprint("output-", firm+1), High: 1 / float64(c.Firms)})
	}
	return spec
}

// Reset starts at the price of an empty market.
func (c *Cournot) Reset(b *graph.Block, _ envs.Noise, _ envs.Use) envs.State {
	return envs.State{b.Float(1)}
}

// Step is given a row of outputs for each episode, and puts every seat's reward into its Info.
func (c *Cournot) Step(_ envs.State, outputs graph.Expr, _ envs.Noise) envs.Transition {
	price := outputs.Sum(-1).Neg().Add(1)
	info := envs.Info{"price": price}
	for firm := range c.Firms {
		info[profitOf(firm)] = outputs.Column(firm).Mul(price)
	}
	return envs.Transition{Next: envs.State{price}, Reward: info[profitOf(0)], Info: info}
}

// Baselines act for one seat, whichever it is.
func (c *Cournot) Baselines() []envs.Baseline {
	return []envs.Baseline{{
		Name: "quota", Summary: "Makes its share of what a cartel would.", Unranked: true,
		Act: func(obs envs.Observation) graph.Expr {
			return obs[0].Block().Float(0.5/float64(c.Firms)).Broadcast(obs[0].Dim(0), 1)
		},
	}}
}

func main() {
	envs.Kinds.Register("cournot", "Firms choose their outputs at once, and all sell at one price.", &Cournot{})
	os.Exit(cli.Main())
}

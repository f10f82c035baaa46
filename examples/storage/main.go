// Storage is shoal with a market of another kind, with real-valued actions and its own
// metrics, baseline and picture: a battery that buys and sells power through a day.
package main

import (
	"math"
	"os"

	"github.com/shoal-rl/shoal/cli"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/graph"
)

// Battery holds up to one unit. The price follows the time of day, with shocks that fade.
type Battery struct {
	Swing float64 `key:"swing" default:"20" range:"[0, 100]" help:"How far the usual price moves from its mean of 50 in a day."`
	Shock float64 `key:"shock" default:"8" range:"(0, 100]" help:"Deviation of an hour's shock to the price."`
	Wear  float64 `key:"wear" default:"30" range:"[0, 1000]" help:"Cost of each squared unit that is moved in an hour."`

	envs.FullyObserved
}

// The entries of the state, all of which the agent sees.
const (
	hour     = iota
	surprise // the price less its usual level at that hour
	charge
)

const hours, fastest = 24, 0.25

// Spec declares all that shoal needs to know. The first score is the objective.
func (b *Battery) Spec() envs.Spec {
	return envs.Spec{
		State: []string{"hour", "surprise", "charge"},
		Features: []envs.Feature{
			{Name: "hour", Centre: 12, Scale: 7}, {Name: "surprise", Scale: 1.7 * b.Shock}, {Name: "charge", Centre: 0.5, Scale: 0.4},
		},
		Controls:   []envs.Control{{Name: "buy", Low: -fastest, High: fastest}},
		Terminates: true, Limit: hours, RewardScale: 10,
		Metrics: []envs.Metric{
			{Name: "profit", Label: "daily profit", Unit: "€", Role: envs.Score, Over: envs.EpisodeSum},
			{Name: "bad_days", Label: "worst-5% profit", Unit: "€", Role: envs.Score, Over: envs.EpisodeSum, Statistic: envs.Shortfall(0.05)},
		},
		Pictures: []envs.Picture{{Title: "Three days", Caption: "The price and the charge.", OfPaths: draw, Paths: 1, Steps: 3 * hours}},
	}
}

// Defaults says that a day's profit is not discounted.
func (*Battery) Defaults() envs.Defaults { return envs.Defaults{Gamma: 1} }

// Reset starts empty, at midnight.
func (b *Battery) Reset(block *graph.Block, noise envs.Noise, _ envs.Use) envs.State {
	return envs.State{block.Float(0), noise.Normal("surprise").Mul(1.7 * b.Shock), block.Float(0)}
}

// Step is given a row of controls for each episode. What is left at midnight is lost.
func (b *Battery) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	price := s[surprise].Add(season(s[hour]).Mul(b.Swing)).Add(50)
	filled := s[charge].Add(action.Column(0)).Clip(0, 1)
	bought := filled.Sub(s[charge])
	return envs.Transition{
		Next:       envs.State{s[hour].Add(1), s[surprise].Mul(0.8).Add(noise.Normal("shock").Mul(b.Shock)), filled},
		Reward:     bought.Mul(price).Add(bought.Square().Mul(b.Wear)).Neg(),
		Terminated: s[hour].Eq(hours - 1),
		Info:       envs.Info{"price": price},
	}
}

// season is lowest at 6 in the morning, and highest at 6 in the evening.
func season(hour graph.Expr) graph.Expr { return hour.Mul(2 * math.Pi / hours).Sin().Neg() }

// Baselines are agents that a config can name, and that learners are compared with.
func (*Battery) Baselines() []envs.Baseline {
	return []envs.Baseline{{
		Name:    "timer",
		Summary: "Buys in the morning and sells in the evening, whatever the price.",
		Act:     func(obs envs.Observation) graph.Expr { return season(obs[hour]).Mul(-0.13).Unsqueeze() },
	}}
}

func draw(paths []envs.Path) figure.Figure {
	path := paths[0]
	return figure.Figure{X: "hour", Panes: []figure.Pane{
		{Y: "price (€)", Lines: []figure.Line{{X: path.Steps(), Y: path.Info["price"], Style: figure.Context}}},
		{Y: "charge", Lines: []figure.Line{{X: path.Steps(), Y: path.Obs["charge"]}}},
	}}
}

func main() {
	envs.Kinds.Register("battery", "A battery that buys and sells power.", &Battery{})
	os.Exit(cli.Main())
}

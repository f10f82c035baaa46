// Market is shoal with one more market, written as a graph: a spread that reverts,
// whose shocks follow the day of the week and now and then jump.
package main

import (
	"math"
	"os"

	"github.com/shoal-rl/shoal/cli"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Jumpy gets the position, the costs, the window and their keys from envs.Trading.
type Jumpy struct {
	Phi    float64 `key:"phi" default:"0.95" range:"[0, 1)" help:"Share of the spread that is left after a day."`
	Chance float64 `key:"chance" default:"0.02" range:"[0, 1]" help:"Probability of a jump on any day."`
	Jump   float64 `key:"jump" default:"5" range:"[0, 100]" help:"Deviation of a jump."`
	envs.Trading
}

// volatility is a table that stays on the device, and that all seeds share.
var volatility = []float32{1.3, 0.9, 0.8, 0.9, 1.1}

// Spec names the market's own state, and gives the sizes by which agents scale what they see.
func (j *Jumpy) Spec() envs.Spec {
	change := math.Sqrt(1 + j.Chance*j.Jump*j.Jump)
	return j.Market(envs.Sizes{Spread: change / math.Sqrt(1-j.Phi*j.Phi), Change: change, Reward: change}, "weekday")
}

// Reset starts at a spread of 0, on any day.
func (j *Jumpy) Reset(b *graph.Block, noise envs.Noise, _ envs.Use) envs.State {
	return j.Start(b.Float(0), noise.Uniform("weekday").Mul(len(volatility)).Floor())
}

// Step moves the prices of all episodes at once: each expression has an entry for each.
func (j *Jumpy) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	spread, weekday := s[envs.Spread], j.Hidden(s)[0].Int()
	shock := noise.Normal("shock").Mul(action.Block().Const(volatility, len(volatility)).At(weekday))
	jump := noise.Uniform("chance").Lt(j.Chance).Select(noise.Normal("jump").Mul(j.Jump), 0)
	move := shock.Add(jump).Sub(spread.Mul(1 - j.Phi))
	tomorrow := weekday.Add(1).Mod(len(volatility)).Float()
	return j.Trade(s, action, envs.Tick{Spread: spread, Move: move, Seen: spread.Add(move), Hidden: envs.State{tomorrow}})
}

func main() {
	envs.Kinds.Register("jumpy", "A reverting spread with weekly volatility and jumps.", &Jumpy{})
	os.Exit(cli.Main())
}

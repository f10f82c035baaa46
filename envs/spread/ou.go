package spread

import (
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
)

func init() {
	envs.Kinds.Register("ou", "A mean-reverting spread, x' = phi·x + shock·N(0, 1), traded short, flat or long.", &OU{})
}

// OU is a spread that follows x' = Phi·x + Shock·N(0, 1). The agent sees
// x + Noise·N(0, 1), and trades and earns on x itself.
type OU struct {
	Phi   float64 `key:"phi" default:"0.97" range:"[0, 1]" help:"Share of the spread that is left after a day; 1 is a random walk."`
	Shock float64 `key:"shock" default:"1" range:"[1e-6, 1e6]" help:"Deviation of a day's shock."`
	Noise float64 `key:"noise" default:"0" range:"[0, 1e6]" help:"Deviation of the observation noise: an error in the spread that the agent sees, but not in the one that it trades."`

	envs.Trading
}

// NewOU returns the market with its other keys at their defaults.
func NewOU(phi, cost float64) *OU {
	o := new(OU)
	settings.SetDefaults(o)
	o.Phi, o.Cost = phi, cost
	return o
}

// maxScale is the deviation of a random walk after 10,000 days, in shocks. It
// stands in for the stationary deviation where that is larger, or does not exist.
const maxScale = 100

// Scale is the spread's stationary deviation, Shock/√(1 − Phi²), up to 100 shocks.
func (o *OU) Scale() float64 { return o.Shock * min(1/math.Sqrt(1-o.Phi*o.Phi), maxScale) }

// Spec implements [envs.Env].
func (o *OU) Spec() envs.Spec {
	change := o.Shock * math.Sqrt(2/(1+o.Phi))
	size := envs.Sizes{Spread: math.Hypot(o.Scale(), o.Noise), Change: math.Hypot(change, math.Sqrt2*o.Noise), Reward: o.Shock}
	if o.Noise > 0 {
		return o.Market(size, "true-spread")
	}
	spec := o.Market(size)
	if o.hasExactScores() {
		s := &scorer{market: o, annualiser: spec.Annualiser()}
		spec.Exact, spec.Optima = s.exact, s.optima
	}
	return spec
}

// Reset starts flat: at 0 in a test, and from the stationary law in training.
func (o *OU) Reset(b *graph.Block, noise envs.Noise, use envs.Use) envs.State {
	spread := b.Float(0)
	if use != envs.Testing {
		spread = noise.Normal("spread").Mul(graph.Input("scale", o.Scale()))
	}
	seen, hidden := o.show(spread, noise)
	return o.Start(seen, hidden...)
}

// Step implements [envs.Env].
func (o *OU) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	spread, shock := s[envs.Spread], noise.Normal("shock")
	if o.Noise > 0 {
		spread = o.Hidden(s)[0]
	}
	if o.Shock != 1 {
		shock = shock.Mul(graph.Input("shock", o.Shock))
	}
	// Taking the move first keeps its digits when the spread has wandered far.
	move := shock.Sub(spread.Mul(graph.Input("1 − phi", 1-o.Phi)))
	seen, hidden := o.show(spread.Add(move), noise)
	return o.Trade(s, action, envs.Tick{Spread: spread, Move: move, Seen: seen, Hidden: hidden})
}

// show returns what the agent sees of a spread, and the spread itself if that differs.
func (o *OU) show(spread graph.Expr, noise envs.Noise) (graph.Expr, envs.State) {
	if o.Noise == 0 {
		return spread, nil
	}
	return spread.Add(noise.Normal("noise").Mul(graph.Input("noise", o.Noise))), envs.State{spread}
}

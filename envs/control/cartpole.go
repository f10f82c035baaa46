package control

import (
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

func init() {
	envs.Kinds.Register("cartpole", "A pole to balance on a cart, equal to Gymnasium's CartPole-v1.", &CartPole{})
}

// CartPole is the pole-balancing task of Barto, Sutton and Anderson (1983), with the
// constants, the Euler steps and the endings of Gymnasium's CartPole-v1. Action 0
// pushes the cart to the left, and 1 to the right. Every step pays 1.
type CartPole struct {
	Gravity    float64 `key:"gravity" default:"9.8" range:"[0, 1000]" unit:"m/s²" help:"Acceleration of a falling body."`
	Force      float64 `key:"force" default:"10" range:"(0, 1000]" unit:"N" help:"Strength of a push."`
	CartMass   float64 `key:"cart_mass" default:"1" range:"[0.01, 1000]" unit:"kg" help:"Mass of the cart."`
	PoleMass   float64 `key:"pole_mass" default:"0.1" range:"[0.001, 1000]" unit:"kg" help:"Mass of the pole."`
	HalfLength float64 `key:"half_length" default:"0.5" range:"[0.01, 100]" unit:"m" help:"Distance from the hinge to the middle of the pole."`
	Episode    int     `key:"episode" default:"500" range:"[1, 1e6]" unit:"steps" help:"Time limit, and so the highest return."`

	envs.FullyObserved
}

// The entries of CartPole's state, all of which the agent sees.
const (
	CartPosition = iota
	CartVelocity
	PoleAngle // from upright, in radians
	PoleSpin  // its rate of change
)

const (
	cartStep  = 0.02 // seconds
	cartTrack = 2.4  // metres on either side
	poleFall  = 12 * math.Pi / 180
)

// Spec implements [envs.Env].
func (c *CartPole) Spec() envs.Spec {
	spec := envs.Spec{
		Features: []envs.Feature{
			{Name: "position", Scale: 1}, {Name: "velocity", Scale: 1}, {Name: "angle", Scale: 0.1}, {Name: "spin", Scale: 1},
		},
		Actions: 2, Terminates: true, Limit: c.Episode,
		// Rewards that are all of one sign add up to values far larger than a market's.
		RewardScale: 20,
	}
	for _, f := range spec.Features {
		spec.State = append(spec.State, f.Name)
	}
	return spec
}

// Reset draws every entry uniformly from ±0.05.
func (c *CartPole) Reset(_ *graph.Block, noise envs.Noise, _ envs.Use) (s envs.State) {
	for _, name := range c.Spec().State {
		s = append(s, noise.Uniform(name).Mul(0.1).Sub(0.05))
	}
	return s
}

// Step implements [envs.Env].
func (c *CartPole) Step(s envs.State, action graph.Expr, _ envs.Noise) envs.Transition {
	mass, moment := c.CartMass+c.PoleMass, c.PoleMass*c.HalfLength
	sin, cos := s[PoleAngle].Sin(), s[PoleAngle].Cos()
	push := action.Float().Mul(2).Sub(1).Mul(c.Force).Add(s[PoleSpin].Square().Mul(sin).Mul(moment)).Div(mass)
	inertia := cos.Square().Mul(-c.PoleMass / mass).Add(4.0 / 3).Mul(c.HalfLength)
	turning := sin.Mul(c.Gravity).Sub(cos.Mul(push)).Div(inertia)
	speeding := push.Sub(turning.Mul(cos).Mul(moment / mass))

	next := make(envs.State, len(s))
	for i, rate := range []graph.Expr{s[CartVelocity], speeding, s[PoleSpin], turning} {
		next[i] = s[i].Add(rate.Mul(cartStep))
	}
	fallen := next[CartPosition].Abs().Gt(cartTrack).Max(next[PoleAngle].Abs().Gt(poleFall))
	return envs.Transition{Next: next, Reward: action.Block().Float(1), Terminated: fallen}
}

// Baselines implements [envs.Benchmarked].
func (*CartPole) Baselines() []envs.Baseline {
	return []envs.Baseline{{
		Name:    "lean",
		Summary: "Pushes the cart under the pole: to the side of the sum of its angle and its spin.",
		Act:     func(obs envs.Observation) graph.Expr { return obs[PoleAngle].Add(obs[PoleSpin]).Gt(0).Int() },
	}}
}

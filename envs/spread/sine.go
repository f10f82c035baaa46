package spread

import (
	"cmp"
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

func init() {
	envs.Kinds.Register("sine", "A price on a spring, with noise and damping as options, traded short, flat or long.", &Sine{})
}

// Sine is a price on a spring. With x the price less its mean, each step is
//
//	momentum' = (momentum − K·x + MomentumNoise·N(0, 1))·(1 − Damping)
//	x'        = x + momentum' + PriceNoise·N(0, 1)
//
// The agent never sees the momentum, so it needs a window.
type Sine struct {
	K             float64 `key:"k" default:"1e-4" range:"(0, 1]" help:"Stiffness of the spring: each step takes k times the spread from the momentum. A cycle lasts 2π/√k steps."`
	Amplitude     float64 `key:"amplitude" default:"2" range:"[-1e6, 1e6]" help:"How far above the mean the price starts, at rest."`
	Damping       float64 `key:"damping" default:"0" range:"[0, 1]" help:"Share of the momentum that each step loses."`
	MomentumNoise float64 `key:"momentum_noise" default:"0" range:"[0, 1e6]" help:"Deviation of a shock to the momentum in each step."`
	PriceNoise    float64 `key:"price_noise" default:"0" range:"[0, 1e6]" help:"Deviation of a shock to the price in each step, which stays in it."`

	envs.Trading `defaults:"mean=100 cost=0 window=16 episode=1256"`
}

// Spec implements [envs.Env].
func (s *Sine) Spec() envs.Spec { return s.Market(s.sizes(), "momentum") }

// sizes are root mean squares over an episode, or over its first 10,000 steps.
func (s *Sine) sizes() envs.Sizes {
	const longest = 10_000
	steps := min(cmp.Or(s.Episode, longest), longest)
	keep := 1 - s.Damping
	xx, xm, mm := s.Amplitude*s.Amplitude, 0.0, 0.0 // second moments of spread and momentum
	var spreads, changes float64
	for range steps {
		mm, xm = keep*keep*(mm-2*s.K*xm+s.K*s.K*xx+s.MomentumNoise*s.MomentumNoise), keep*(xm-s.K*xx)
		change := mm + s.PriceNoise*s.PriceNoise
		xx, xm = xx+2*xm+change, xm+mm
		spreads += xx
		changes += change
	}
	// A price that barely moves still needs a scale to be divided by.
	root := func(sum float64) float64 { return math.Sqrt(max(sum/float64(steps), 1e-24)) }
	return envs.Sizes{Spread: root(spreads), Change: root(changes), Reward: root(changes)}
}

// Reset starts flat and at rest, in training and in tests.
func (s *Sine) Reset(b *graph.Block, _ envs.Noise, _ envs.Use) envs.State {
	return s.Start(b.Input("amplitude", s.Amplitude), b.Float(0))
}

// Step implements [envs.Env].
func (s *Sine) Step(state envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	shocked := func(x graph.Expr, name string, deviation float64) graph.Expr {
		if deviation == 0 {
			return x
		}
		return x.Add(noise.Normal(name).Mul(graph.Input(name+" noise", deviation)))
	}
	spread := state[envs.Spread]
	// A momentum that is damped for ever would decay into denormals, which are slow.
	pulled := s.Hidden(state)[0].Sub(spread.Mul(graph.Input("k", s.K)))
	momentum := shocked(pulled, "momentum", s.MomentumNoise).Mul(graph.Input("1 − damping", 1-s.Damping)).Flush()
	move := shocked(momentum, "price", s.PriceNoise)
	return s.Trade(state, action, envs.Tick{Spread: spread, Move: move, Seen: spread.Add(move), Hidden: envs.State{momentum}})
}

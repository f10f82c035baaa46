package envs

import (
	"math"

	"github.com/shoal-rl/shoal/graph"
)

// The actions of a market. The position that one leads to is the action less Flat.
const (
	Short = iota
	Flat
	Long
)

// The entries of the OU market's state and of its observation.
const (
	Spread = iota
	Position
)

// OU is a spread that follows x' = Phi·x + N(0, 1). The agent sees x and its
// position, picks the next position from −1, 0 and 1, and earns
// position·(x' − x) − Cost·|change of position|.
type OU struct {
	Phi     float64 `key:"phi" default:"0.97" range:"[0, 1]" help:"Share of the spread that is left after a day; 1 is a random walk."`
	Cost    float64 `key:"cost" default:"0.05" range:"[0, 100]" unit:"daily shocks" help:"Cost of changing the position by one."`
	Episode int     `key:"episode" default:"0" range:"[0, 2e9]" unit:"days" help:"Time limit after which a path starts afresh, in training and in tests; 0 means never."`
}

// maxScale is the deviation of a random walk after 10,000 days. It stands in for
// the stationary deviation where that is larger, or does not exist.
const maxScale = 100

// Scale is the spread's stationary deviation, 1/√(1 − Phi²), up to 100.
func (o *OU) Scale() float64 { return min(1/math.Sqrt(1-o.Phi*o.Phi), maxScale) }

// Spec implements [Env].
func (o *OU) Spec() Spec {
	return Spec{
		State:    []string{Spread: "spread", Position: "position"},
		Features: []Feature{Spread: {Name: "spread", Scale: o.Scale()}, Position: {Name: "position", Lowest: -1, Levels: 3}},
		Actions:  3,
		Market:   true,
		Limit:    o.Episode,
	}
}

// Reset starts flat: at 0 in a test, and from the stationary law in training.
func (o *OU) Reset(b *graph.Block, noise Noise, use Use) State {
	if use == Testing {
		return State{b.Float(0), b.Float(0)}
	}
	return State{noise.Normal("spread").Mul(o.Scale()), b.Float(0)}
}

// Step implements [Env].
func (o *OU) Step(s State, action graph.Expr, noise Noise) Transition {
	position := action.Float().Sub(Flat)
	// Taking the move first keeps its digits when the spread has wandered far.
	move := noise.Normal("shock").Sub(s[Spread].Mul(1 - o.Phi))
	traded := position.Sub(s[Position]).Abs()
	return Transition{
		Next:   State{s[Spread].Add(move), position},
		Reward: position.Mul(move).Sub(traded.Mul(o.Cost)),
		Trade:  Trade{s[Spread], position, traded, traded.Mul(o.Cost)},
	}
}

// Observe shows the whole state.
func (o *OU) Observe(s State) Observation { return Observation(s) }

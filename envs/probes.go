package envs

import (
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/graph"
)

// A probe's state is one whole number, which the agent sees. It has two actions.
func probeSpec(levels int) Spec {
	return Spec{State: []string{"x"}, Features: []Feature{{Name: "x", Levels: levels}}, Actions: 2}
}

// ConstantProbe pays 1 at every step, and is cut short after Limit steps. Its
// value is 1/(1 − γ); a learner that takes the limit for an ending finds less.
type ConstantProbe struct {
	FullyObserved
	Limit int
}

// Spec implements [Env].
func (p *ConstantProbe) Spec() Spec {
	spec := probeSpec(1)
	spec.Limit = p.Limit
	return spec
}

// Reset implements [Env].
func (*ConstantProbe) Reset(b *graph.Block, _ Noise, _ Use) State { return State{b.Float(0)} }

// Step implements [Env].
func (*ConstantProbe) Step(s State, action graph.Expr, _ Noise) Transition {
	return Transition{Next: s, Reward: action.Block().Float(1)}
}

// LatchProbe starts at 0, moves to 1 and stays, pays the state that it leaves,
// and is cut short after two steps. State 1 is worth 1/(1 − γ) and state 0 γ
// times that; a learner that bootstraps from the observation after a reset, and
// not from the final one, finds less.
type LatchProbe struct{ FullyObserved }

// Spec implements [Env].
func (*LatchProbe) Spec() Spec {
	spec := probeSpec(2)
	spec.Limit = 2
	return spec
}

// Reset implements [Env].
func (*LatchProbe) Reset(b *graph.Block, _ Noise, _ Use) State { return State{b.Float(0)} }

// Step implements [Env].
func (*LatchProbe) Step(s State, action graph.Expr, _ Noise) Transition {
	return Transition{Next: State{action.Block().Float(1)}, Reward: s[0]}
}

// CountdownProbe counts from Length down to 0, pays 1 at every step, and really
// ends at 0. State n is worth 1 + γ + … + γⁿ⁻¹; a learner that looks across the
// ending finds more.
type CountdownProbe struct {
	FullyObserved
	Length int
}

// Spec implements [Env].
func (p *CountdownProbe) Spec() Spec {
	spec := probeSpec(p.Length + 1)
	spec.Terminates = true
	return spec
}

// Reset implements [Env].
func (p *CountdownProbe) Reset(b *graph.Block, _ Noise, _ Use) State {
	return State{b.Float(float64(p.Length))}
}

// Step implements [Env].
func (*CountdownProbe) Step(s State, action graph.Expr, _ Noise) Transition {
	left := s[0].Sub(1)
	return Transition{Next: State{left}, Reward: action.Block().Float(1), Terminated: left.Eq(0)}
}

// CueProbe shows 0 or 1 at random, pays 1 for the action of that number, and
// ends. The best policy earns 1 a step, and one that ignores the cue a half.
type CueProbe struct{ FullyObserved }

// Spec implements [Env].
func (*CueProbe) Spec() Spec {
	spec := probeSpec(2)
	spec.Terminates = true
	return spec
}

// Reset implements [Env].
func (*CueProbe) Reset(_ *graph.Block, noise Noise, _ Use) State {
	return State{noise.Uniform("cue").Lt(0.5)}
}

// Step implements [Env].
func (*CueProbe) Step(s State, action graph.Expr, _ Noise) Transition {
	return Transition{Next: s, Reward: action.Float().Eq(s[0]), Terminated: action.Block().Float(1)}
}

// RecallProbe shows 0 or 1 at random at every step, and pays 1 for the action that
// it showed Delay steps earlier. It never ends. A policy that sees the latest
// Delay + 1 observations can earn 1 a step, and any that sees fewer a half.
type RecallProbe struct{ Delay int }

// Spec implements [Env].
func (p *RecallProbe) Spec() Spec {
	spec := probeSpec(2)
	for lag := 1; lag <= p.Delay; lag++ {
		spec.State = append(spec.State, fmt.Sprint("x-", lag))
	}
	return spec
}

// Reset implements [Env].
func (p *RecallProbe) Reset(_ *graph.Block, noise Noise, _ Use) State {
	return slices.Repeat(State{noise.Uniform("cue").Lt(0.5)}, p.Delay+1)
}

// Step implements [Env].
func (p *RecallProbe) Step(s State, action graph.Expr, noise Noise) Transition {
	return Transition{Next: append(State{noise.Uniform("cue").Lt(0.5)}, s[:p.Delay]...), Reward: action.Float().Eq(s[p.Delay])}
}

// Observe shows the latest cue alone.
func (*RecallProbe) Observe(s State) Observation { return Observation(s[:1]) }

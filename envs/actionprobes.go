package envs

import "github.com/shoal-rl/shoal/graph"

// TargetProbe shows a cue x from −1 to 1, takes two real actions, and ends. It pays
//
//	−(aim − 4 − x)² − ((push + 5)/10)²
//
// The best aim is 4 + x. The best push would be −5, which is out of range, so
// it is the bound of −10. The best policy earns −1/4 a step.
type TargetProbe struct{ FullyObserved }

// Spec implements [Env].
func (*TargetProbe) Spec() Spec {
	return Spec{
		State:      []string{"x"},
		Features:   []Feature{{Name: "x", Scale: 1}},
		Controls:   []Control{{Name: "aim", Low: 2, High: 7}, {Name: "push", Low: -30, High: -10}},
		Terminates: true,
	}
}

// Reset implements [Env].
func (*TargetProbe) Reset(_ *graph.Block, noise Noise, _ Use) State {
	return State{noise.Uniform("cue").Mul(2).Sub(1)}
}

// Step implements [Env].
func (*TargetProbe) Step(s State, action graph.Expr, _ Noise) Transition {
	aimMiss := action.Column(0).Sub(s[0].Add(4))
	pushMiss := action.Column(1).Add(5).Div(10)
	cost := aimMiss.Square().Add(pushMiss.Square())
	return Transition{Next: s, Reward: cost.Neg(), Terminated: action.Block().Float(1)}
}

// ChoicesProbe shows 0, 1 or 2 at random, takes two choices, and ends. It pays 1 if the first,
// among three, is the cue, and the second, among two, says whether the cue is odd.
// The best policy earns 1 a step, and one that ignores the cue a third at most.
type ChoicesProbe struct{ FullyObserved }

// Spec implements [Env].
func (*ChoicesProbe) Spec() Spec {
	return Spec{
		State:      []string{"x"},
		Features:   []Feature{{Name: "x", Levels: 3, Unordered: true}},
		Choices:    []int{3, 2},
		Terminates: true,
	}
}

// Reset implements [Env].
func (*ChoicesProbe) Reset(_ *graph.Block, noise Noise, _ Use) State {
	return State{noise.Uniform("cue").Mul(3).Floor().Min(2)}
}

// Step implements [Env].
func (*ChoicesProbe) Step(s State, action graph.Expr, _ Noise) Transition {
	cue, choices := s[0], action.Float()
	right := choices.Column(0).Eq(cue).Mul(choices.Column(1).Eq(cue.Eq(1)))
	return Transition{Next: s, Reward: right, Terminated: action.Block().Float(1)}
}

// EchoProbe shows a row of Width fresh cues from −1 to 1 at every step, and takes as many real
// actions. It pays minus their mean squared distance from the cues, and never ends.
// The best policy earns 0 a step.
type EchoProbe struct {
	Width int
	// Late asks for the cues of the step before. A policy with no memory then earns −1/3 at most.
	Late bool
}

// Spec implements [Env].
func (p *EchoProbe) Spec() Spec {
	spec := Spec{
		State:    []string{"cues", "earlier"},
		Widths:   map[string]int{"cues": p.Width, "earlier": p.Width},
		Features: []Feature{{Name: "cues", Width: p.Width, Scale: 1}},
	}
	for i := range p.Width {
		spec.Controls = append(spec.Controls, Control{Name: entryName("echo", i), Low: -2, High: 2})
	}
	return spec
}

func (p *EchoProbe) cues(noise Noise) graph.Expr {
	return noise.Wide(p.Width).Uniform("cues").Mul(2).Sub(1)
}

// Reset implements [Env].
func (p *EchoProbe) Reset(_ *graph.Block, noise Noise, _ Use) State {
	cues := p.cues(noise)
	return State{cues, cues}
}

// Step implements [Env].
func (p *EchoProbe) Step(s State, action graph.Expr, noise Noise) Transition {
	target := s[0]
	if p.Late {
		target = s[1]
	}
	return Transition{Next: State{p.cues(noise), s[0]}, Reward: action.Sub(target).Square().Mean(1).Neg()}
}

// Observe shows the latest cues alone.
func (*EchoProbe) Observe(s State) Observation { return Observation(s[:1]) }

// GambleProbe has one state, and never ends. The safe action 0 pays a normal reward with a mean
// of 1 and a deviation of 1, and the risky action 1 one with a mean of 2 and a deviation of 8.
// The risky one earns more. The safe one has the higher Sharpe ratio, and the higher
// mean-variance utility for any risk aversion above 1/66.
type GambleProbe struct {
	FullyObserved
	// Real makes the action a stake from 0 to 1, which moves the mean and the variance in a line between the two.
	Real bool
}

// Spec implements [Env].
func (p *GambleProbe) Spec() Spec {
	spec := probeSpec(1)
	if p.Real {
		spec.Actions = 0
		spec.Controls = []Control{{Name: "stake", Low: 0, High: 1}}
	}
	return spec
}

// Reset implements [Env].
func (*GambleProbe) Reset(b *graph.Block, _ Noise, _ Use) State { return State{b.Float(0)} }

// Step implements [Env].
func (*GambleProbe) Step(s State, action graph.Expr, noise Noise) Transition {
	stake := action.Float().Reshape(-1)
	mean, deviation := stake.Add(1), stake.Mul(63).Add(1).Sqrt()
	return Transition{Next: s, Reward: mean.Add(deviation.Mul(noise.Normal("luck")))}
}

package algos

import (
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Random takes any legal action with equal probability. It is the baseline that every game has.
type Random struct{}

// Check implements [Algorithm].
func (*Random) Check(env envs.Env) error {
	if env.Spec().Market {
		return unsuited("random is a baseline for games, and a market's agents are already compared with never trading", env)
	}
	return nil
}

// Plan implements [Algorithm].
func (*Random) Plan(env envs.Env) Plan {
	spec := env.Spec()
	return drawing(func(seen envs.Observation, draw graph.Draw) graph.Expr {
		if spec.Legal != nil {
			return draw.Categorical(spec.Legal(seen))
		}
		return draw.Below(spec.Actions, seen[0].Size())
	})
}

// drawing is the plan of an agent that learns nothing, and has a fresh random draw for each step.
func drawing(act func(envs.Observation, graph.Draw) graph.Expr) Plan {
	return Plan{Policy: func(m *graph.Module) Actor {
		clock := m.Int("policy.clock")
		return Actor{Act: func(seen envs.Observation) graph.Expr {
			b := seen[0].Block()
			b.Set(clock, b.Get(clock).Add(1))
			return act(seen, b.Random("policy", b.Get(clock)))
		}}
	}}
}

// Lean is CartPole's simple rule. It pushes the cart under the pole: to the side
// of the sum of the pole's angle and its spin.
type Lean struct{}

// Check implements [Algorithm].
func (*Lean) Check(env envs.Env) error {
	if _, ok := env.(*envs.CartPole); !ok {
		return unsuited("lean is the rule for cartpole", env)
	}
	return nil
}

// Plan implements [Algorithm].
func (*Lean) Plan(envs.Env) Plan {
	return fixed(func(seen envs.Observation) graph.Expr {
		return seen[envs.PoleAngle].Add(seen[envs.PoleSpin]).Gt(0).Int()
	})
}

// Minimax plays Tic-Tac-Toe perfectly, and picks at random among moves that are
// equally good against a perfect opponent.
type Minimax struct{}

// Check implements [Algorithm].
func (*Minimax) Check(env envs.Env) error { return needsBoard("minimax", env) }

// Plan implements [Algorithm].
func (*Minimax) Plan(envs.Env) Plan {
	return drawing(func(seen envs.Observation, draw graph.Draw) graph.Expr {
		return draw.Categorical(envs.PerfectMoves(seen))
	})
}

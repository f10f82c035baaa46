package algos

import (
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Rule trades seven bands of the spread: long in the two lowest, short in the two
// highest, keeping a long in the third and a short in the fifth, and otherwise flat.
type Rule struct{}

// Check implements [Algorithm].
func (*Rule) Check(env envs.Env) error { return needOU("rule", env) }

// Plan implements [Algorithm].
func (*Rule) Plan(env envs.Env) Plan {
	spread := env.Spec().Features[envs.Spread]
	return fixed(func(seen envs.Observation) graph.Expr {
		at, held := band(seen[envs.Spread], spread, 7), seen[envs.Position]
		long := at.Le(held.Gt(0).Select(2, 1))
		short := at.Ge(held.Lt(0).Select(4, 5))
		return order(long.Sub(short))
	})
}

// Optimal earns the most on the training market in the long run. See [Threshold].
type Optimal struct{}

// Check implements [Algorithm].
func (*Optimal) Check(env envs.Env) error { return needOU("optimal", env) }

// Plan implements [Algorithm].
func (*Optimal) Plan(env envs.Env) Plan {
	market := env.(*envs.OU)
	return hysteresis(min(Threshold(market.Phi, market.Cost), math.MaxFloat32))
}

// hysteresis fades the spread beyond a threshold, and holds its position within.
func hysteresis(threshold float64) Plan {
	return fixed(func(seen envs.Observation) graph.Expr {
		x := seen[envs.Spread]
		return order(x.Abs().Gt(threshold).Select(x.Sign().Neg(), seen[envs.Position]))
	})
}

// order is the action that leads to a position.
func order(position graph.Expr) graph.Expr { return position.Add(envs.Flat).Int() }

func needOU(kind string, env envs.Env) error {
	if _, ok := env.(*envs.OU); !ok {
		return fmt.Errorf("kind: %s trades the ou market only; allowed here: a learner such as dqn or ppo", kind)
	}
	return nil
}

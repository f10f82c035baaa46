package algos

import (
	"cmp"
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/exact"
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

// Optimal is the best policy for its objective on the training market, in the long run.
type Optimal struct{ Objective }

// Check implements [Algorithm].
func (o *Optimal) Check(env envs.Env) error { return cmp.Or(needOU("optimal", env), o.check(env)) }

// Thresholds solves an OU market. [exact.Thresholds.Policy] gives their map.
func (o *Optimal) Thresholds(ou *envs.OU) exact.Thresholds {
	if o.Reward == MeanVariance || o.Reward == Sharpe {
		return solvable(ou).Best(func(s exact.Score) float64 { return o.Value(s.Mean, s.Deviation) })
	}
	return solvable(ou).MostProfit()
}

// Plan implements [Algorithm].
func (o *Optimal) Plan(env envs.Env) Plan {
	t := o.Thresholds(env.(*envs.OU))
	return fixed(func(seen envs.Observation) graph.Expr { return follow(t, seen[envs.Spread], seen[envs.Position]) })
}

// follow is the action that thresholds call for.
func follow(t exact.Thresholds, spread, held graph.Expr) graph.Expr {
	beyond := func(x graph.Expr, threshold float64) graph.Expr { return x.Gt(min(threshold, math.MaxFloat32)) }
	entered := beyond(spread.Abs(), t.Enter).Select(spread.Sign().Neg(), 0)
	adverse := spread.Mul(held)
	kept := beyond(adverse, t.Flip).Select(held.Neg(), beyond(adverse, t.Leave).Select(0, held))
	return order(beyond(spread.Abs(), t.Limit).Select(0, held.Select(kept, entered)))
}

// order is the action that leads to a position.
func order(position graph.Expr) graph.Expr { return position.Add(envs.Flat).Int() }

func needOU(kind string, env envs.Env) error {
	if _, ok := env.(*envs.OU); !ok {
		return fmt.Errorf("kind: %s trades the ou market only; allowed here: a learner such as dqn or ppo", kind)
	}
	return nil
}

package algos

import (
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Rule is each market's simple baseline.
//
// It trades seven bands of the spread: long in the two lowest, short in the two
// highest, keeping a long in the third and a short in the fifth, and otherwise
// flat. The sine market trends, so there it takes the side of the last change.
type Rule struct{}

// Check implements [Algorithm].
func (*Rule) Check(env envs.Env) error {
	if !env.Spec().Market {
		return unsuited("rule trades a market, such as ou or sine", env)
	}
	return nil
}

// Plan implements [Algorithm].
func (*Rule) Plan(env envs.Env) Plan {
	if _, ok := env.(*envs.Sine); ok {
		return remembering(lastChange, func(memory envs.State, _ graph.Expr) graph.Expr { return order(memory[1].Sign()) })
	}
	spread := env.Spec().Features[envs.Spread]
	return fixed(func(seen envs.Observation) graph.Expr {
		at, held := band(seen[envs.Spread], spread, 7), seen[envs.Position]
		long := at.Le(held.Gt(0).Select(2, 1))
		short := at.Ge(held.Lt(0).Select(4, 5))
		return order(long.Sub(short))
	})
}

// order is the action that leads to a position.
func order(position graph.Expr) graph.Expr { return position.Add(envs.Flat).Int() }

package algos

import (
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Flat never trades.
type Flat struct{ holding }

// Plan implements [Algorithm].
func (*Flat) Plan(envs.Env) Plan { return hold(envs.Flat) }

// BuyAndHold is always long.
type BuyAndHold struct{ holding }

// Plan implements [Algorithm].
func (*BuyAndHold) Plan(envs.Env) Plan { return hold(envs.Long) }

type holding struct{}

// Check implements [Algorithm].
func (holding) Check(env envs.Env) error {
	if !env.Spec().Market {
		return unsuited("only a market, such as ou or prices, has a position to hold", env)
	}
	return nil
}

func hold(action int) Plan {
	return fixed(func(seen envs.Observation) graph.Expr {
		return seen[envs.Spread].Block().Int(action).Broadcast(seen[envs.Spread].Shape()...)
	})
}

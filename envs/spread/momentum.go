package spread

import (
	"errors"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Baselines implements [envs.Benchmarked]. The sine market trends, so both follow it.
func (s *Sine) Baselines() []envs.Baseline {
	rule := envs.Baseline{
		Name:    "rule",
		Summary: "Takes the side of the last change.",
		Memory:  trackChange(func(_ envs.State, change graph.Expr) graph.Expr { return change }),
		Act:     func(obs envs.Observation) graph.Expr { return envs.Order(obs[len(obs)-1].Sign()) },
	}

	// The optimum filters the momentum from the changes, and takes the side of the change that it expects next.
	utility := new(envs.Utility)
	best := optimal(s, utility)
	keep := 1 - s.Damping
	gain, _ := kalman(keep, keep*s.MomentumNoise, s.PriceNoise)
	forecast := func(memory []graph.Expr) graph.Expr {
		pull := memory[0].Mul(graph.Input("k", s.K))
		return memory[1].Sub(pull).Mul(graph.Input("1 − damping", keep))
	}
	best.Memory = trackChange(func(memory envs.State, change graph.Expr) graph.Expr { return correct(forecast(memory), change, gain) })
	best.Act = func(obs envs.Observation) graph.Expr { return envs.Order(forecast(obs[len(obs)-2:]).Sign()) }
	checkDelay := best.Check
	best.Check = func() error {
		if s.Cost+s.Proportional+s.Impact > 0 || utility.Averse() {
			return errors.New("kind: optimal solves the sine market only with no costs and the pnl reward")
		}
		return checkDelay()
	}
	return []envs.Baseline{rule, best}
}

// trackChange remembers the spread, and an estimate of the momentum that each change updates.
func trackChange(estimate func(memory envs.State, change graph.Expr) graph.Expr) *envs.Filter {
	return &envs.Filter{
		Size: 2,
		Start: func(obs envs.Observation) envs.State {
			return envs.State{obs[envs.Spread], obs[envs.Spread].Block().Float(0)}
		},
		Update: func(memory envs.State, obs envs.Observation) envs.State {
			return envs.State{obs[envs.Spread], estimate(memory, obs[envs.Spread].Sub(memory[0]))}
		},
	}
}

package training

import (
	"fmt"
	"sync"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread/exact"
	"github.com/shoal-rl/shoal/study/results"
)

// A Market is one on which policies can be scored exactly. Jobs may share it.
type Market struct {
	// Optima returns the policy with most profit, and that with the highest Sharpe ratio.
	Optima func() []results.Optimum
	scorer *algos.Scorer
	sharpe func(exact.Score) float64 // for the market's own year
}

// NewMarket returns nil where exact scores do not apply.
func NewMarket(env envs.Env) *Market {
	scorer := algos.NewScorer(env)
	if scorer == nil {
		return nil
	}
	solve := func(reward, metric string, value func(exact.Score) float64) results.Optimum {
		best := (&algos.Optimal{Objective: algos.Objective{Reward: reward}}).Thresholds(env.(*envs.OU))
		policy := ""
		if results.Number(best.Enter).Known() {
			policy = fmt.Sprintf("enter beyond ±%.3g", best.Enter)
			if best.Leave < best.Enter {
				policy += fmt.Sprintf(", go flat within ±%.3g", -best.Leave)
			}
		}
		return results.Optimum{
			Metric: metric, Value: results.Number(value(scorer.Score(best.Policy()))),
			Policy: policy, Parameters: map[string]results.Number{"enter": results.Number(best.Enter), "exit": results.Number(-best.Leave)},
		}
	}
	annualiser := env.Spec().Annualiser()
	sharpe := func(s exact.Score) float64 {
		return algos.Objective{Reward: algos.Sharpe}.Value(s.Mean, s.Deviation) * annualiser
	}
	return &Market{scorer: scorer, sharpe: sharpe, Optima: sync.OnceValue(func() []results.Optimum {
		return []results.Optimum{
			solve(algos.PnL, MeanPnL, func(s exact.Score) float64 { return s.Mean }),
			solve(algos.Sharpe, Sharpe, sharpe),
		}
	})}
}

// share sets every seed's exact scores against the best. Where no trade pays there are no shares.
func (m *Market) share(s results.Scores) {
	best := m.Optima()
	for seed := range s.Status {
		s.Values[exactPnLShare][seed] = results.Round(s.Values[exactPnL][seed] / float64(best[0].Value))
		s.Values[exactSharpeShare][seed] = results.Round(s.Values[exactSharpe][seed] / float64(best[1].Value))
	}
}

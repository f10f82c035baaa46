package envs

import (
	"fmt"

	"github.com/shoal-rl/shoal/graph"
)

// This file and marketpictures.go hold the declarations that [Spec.Market] stands for.

// The scores of a market.
const (
	MeanPnL     = "mean_pnl"
	SharpeRatio = "sharpe"
)

var scoreLabels = map[string]string{MeanPnL: "daily P&L", SharpeRatio: "Sharpe ratio"}

func marketMetrics(s Spec, episodic bool) []Metric {
	metrics := []Metric{
		{Name: MeanPnL, Label: scoreLabels[MeanPnL], Unit: "price units", Role: Score, Decimals: 4, Profit: true},
		{
			Name: SharpeRatio, Label: scoreLabels[SharpeRatio], Unit: "annualised", Role: Score,
			Statistic: Ratio, Scale: s.Annualiser(), Decimals: 3,
		},
		{Name: "exact_pnl", Label: "exact daily P&L", Unit: "price units", Role: Exact, Of: MeanPnL, Decimals: 5},
		{Name: "exact_sharpe", Label: "exact Sharpe ratio", Unit: "annualised", Role: Exact, Of: SharpeRatio, Decimals: 4},
		{Name: "exact_pnl_share", Label: "share of the best P&L", Role: Share, Of: MeanPnL, Decimals: 3},
		{Name: "exact_sharpe_share", Label: "share of the best Sharpe ratio", Role: Share, Of: SharpeRatio, Decimals: 3},
	}
	if episodic {
		metrics = append(metrics, Metric{
			Name: "episode_return", Label: "P&L an episode", Role: Score, Over: EpisodeSum, Decimals: 2, TestsOnly: true,
		})
	}
	return append(metrics, []Metric{
		{Name: "turnover", Label: "turnover a day", Of: "traded", Decimals: 3},
		{Name: "costs", Label: "costs a day", Of: "cost", Decimals: 4},
		{Name: "time_in_market", Label: "time in the market", Of: "exposed", Decimals: 3},
		{Name: "max_drawdown", Label: "largest drawdown", Over: Drawdown, Statistic: Largest, Decimals: 1},
		{Name: "pnl_deviation", Label: "deviation of P&L", Statistic: Deviation, Decimals: 3},
	}...)
}

// info names the parts of a trade for metrics and pictures.
func (t Trade) info() Info {
	return Info{"price": t.Price, "position": t.Position, "traded": t.Traded, "cost": t.Cost, "exposed": t.Position.Abs().Sign()}
}

// Order is the action that leads to a position of −1, 0 or 1.
func Order(position graph.Expr) graph.Expr { return position.Add(Flat).Int() }

func marketBaselines(env Env) []Baseline {
	baseline := func(name, summary string, act func(Observation) graph.Expr) Baseline {
		return Baseline{Name: name, Summary: summary, Act: act, Check: func() error {
			if !env.Spec().Market {
				return fmt.Errorf("kind: %s trades a market that is short, flat or long, such as ou or prices", name)
			}
			return nil
		}}
	}
	hold := func(action int) func(Observation) graph.Expr {
		return func(obs Observation) graph.Expr {
			return obs[Spread].Block().Int(action).Broadcast(obs[Spread].Shape()...)
		}
	}
	rule := Rule(func() Feature { return env.Spec().Features[Spread] }, Order)
	rule.Check = baseline(rule.Name, "", nil).Check
	return []Baseline{
		rule,
		baseline("flat", "Never trades.", hold(Flat)),
		baseline("buy-and-hold", "Always long; in a pair, long the spread.", hold(Long)),
	}
}

type ruleKeys struct {
	Enter float64 `key:"enter" default:"1" range:"[0, 100]" help:"Distance of the spread from its centre, in its deviations, beyond which the rule takes the other side."`
	Exit  float64 `key:"exit" default:"0.4" range:"[-100, 100]" help:"Distance within which it closes that position. Below 0 it waits until the spread is so far on the other side. It counts as no farther than enter."`
}

// Rule is the baseline that fades a market's spread. Order turns a position of −1, 0 or 1 into an action.
func Rule(spread func() Feature, order func(position graph.Expr) graph.Expr) Baseline {
	keys := new(ruleKeys)
	return Baseline{
		Name: "rule", Summary: "Fades the spread: it enters beyond one deviation, and leaves within 0.4.", Keys: keys,
		Act: func(obs Observation) graph.Expr {
			f := spread()
			edge := func(deviations float64) float64 { return f.Centre + deviations*f.Scale }
			exit := min(max(keys.Exit, -keys.Enter), keys.Enter)
			long := obs[Spread].Le(obs[Position].Gt(0).Select(edge(-exit), edge(-keys.Enter)))
			short := obs[Spread].Gt(obs[Position].Lt(0).Select(edge(exit), edge(keys.Enter)))
			return order(long.Sub(short))
		},
	}
}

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
	fade := func(obs Observation) graph.Expr { return fadeBands(env.Spec().Features[Spread], obs) }
	return []Baseline{
		baseline("rule", "Fades the spread: it enters beyond one stationary deviation, and leaves within 0.4.", fade),
		baseline("flat", "Never trades.", hold(Flat)),
		baseline("buy-and-hold", "Always long; in a pair, long the spread.", hold(Long)),
	}
}

// fadeBands trades seven bands of the spread. It is long in the two lowest and short in the
// two highest, keeps a long in the third and a short in the fifth, and is otherwise flat.
func fadeBands(spread Feature, obs Observation) graph.Expr {
	band := spread.Band(obs[Spread], 7)
	long := band.Le(obs[Position].Gt(0).Select(2, 1))
	short := band.Ge(obs[Position].Lt(0).Select(4, 5))
	return Order(long.Sub(short))
}

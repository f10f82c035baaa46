package hedging

import "github.com/shoal-rl/shoal/envs"

func (m *Market) metrics() []envs.Metric {
	risk, tail := m.statistic(), envs.Shortfall(m.Tail)
	sum := envs.EpisodeSum
	return []envs.Metric{
		{Name: "objective", Label: "objective", Unit: money, Role: envs.Score, Of: "objective", Over: sum, Statistic: risk, Decimals: 3},
		{Name: "exact_objective", Label: "exact objective", Unit: money, Role: envs.Exact, Of: "objective", Decimals: 4},
		{Name: "price", Label: "price to ask", Unit: money, Of: "pnl", Over: sum, Statistic: risk, Scale: -1, Decimals: 3},
		{Name: "pnl", Label: "mean P&L", Unit: money, Of: "pnl", Over: sum, Decimals: 3},
		{Name: "pnl_deviation", Label: "deviation of P&L", Unit: money, Of: "pnl", Over: sum, Statistic: envs.Deviation, Decimals: 3},
		{
			Name: "expected_shortfall", Label: "expected shortfall", Unit: money,
			Of: "pnl", Over: sum, Statistic: tail, Scale: -1, Decimals: 3,
		},
		{Name: "costs", Label: "costs", Unit: money, Of: "cost", Over: sum, Decimals: 3},
		{Name: "turnover", Label: "turnover", Unit: "shares an option", Of: "traded", Over: sum, Decimals: 2},
	}
}

const money = "price units"

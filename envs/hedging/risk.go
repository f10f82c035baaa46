package hedging

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Risk says how the final P&L of all episodes becomes one objective.
type Risk struct {
	Objective     string  `key:"objective" default:"exponential" oneof:"exponential shortfall" help:"What the seller maximises: the certainty equivalent of its P&L W, −ln E[exp(−risk_aversion·W)]/risk_aversion; or the mean of W's worst tail, for which the agent is shown its wealth."`
	RiskAversion  float64 `key:"risk_aversion" default:"1" range:"[1e-6, 1e6]" help:"Aversion of the exponential objective, and of the baseline band."`
	Tail          float64 `key:"tail" default:"0.05" range:"[0.001, 1]" help:"Share of the episodes, from the worst up, that the expected shortfall averages."`
	LossThreshold float64 `key:"loss_threshold" default:"0" range:"[0, 1e6]" help:"Under shortfall, learners from rewards are charged for losing more than this beyond the Black–Scholes premium. The best value is the value at risk; 0 estimates that."`
}

const shortfall = "shortfall"

func (r Risk) statistic() envs.Statistic {
	if r.Objective == shortfall {
		return envs.Shortfall(r.Tail)
	}
	return envs.CertaintyEquivalent(r.RiskAversion)
}

// Neither objective is a mean, so a learner that maximises a sum of rewards is given one of two that stand for it.

// meanVarianceReward is a day's part of the certainty equivalent, to second order in the P&L and with the days taken as unrelated.
// The miss itself is left out, since no policy changes its mean.
func (m *Market) meanVarianceReward(miss, cost, logWeight graph.Expr) graph.Expr {
	return miss.Square().Mul(logWeight.Exp()).Mul(graph.Input("−risk_aversion/2", -m.RiskAversion/2)).Sub(cost)
}

// shortfallReward sums to −(loss − v)⁺/tail over an episode. The mean of that, less v, is a
// lower bound of the objective, and equals it where v is the value at risk (Rockafellar and Uryasev, 2000).
func (m *Market) shortfallReward(wealth, nextWealth graph.Expr) graph.Expr {
	beyond := func(wealth graph.Expr) graph.Expr {
		return wealth.Neg().Sub(graph.Input("loss_threshold", m.lossThreshold())).ReLU()
	}
	return beyond(wealth).Sub(beyond(nextWealth)).Mul(graph.Input("1/tail", 1/m.Tail))
}

// lossThreshold is by default a normal estimate of the value at risk of a delta hedge at the money:
// its first trade and Leland's costs, plus a multiple of Derman and Kamal's deviation.
func (m *Market) lossThreshold() float64 {
	if m.LossThreshold > 0 {
		return m.LossThreshold
	}
	costs := m.Cost * m.Spot * (0.5 + math.Sqrt(float64(m.Days))/math.Pi)
	deviation := m.dailyMove() / math.Sqrt(8)
	return costs + deviation*max(distuv.UnitNormal.Quantile(1-m.Tail), 0.1)
}

// rewardScale is what a day costs with a hedge that is a quarter of a share out.
func (m *Market) rewardScale() float64 {
	miss, cost := m.dailyMove()/4, m.Cost*m.Spot/4
	if m.Objective == shortfall {
		return (miss + cost) / m.Tail
	}
	return m.RiskAversion/2*miss*miss + cost
}

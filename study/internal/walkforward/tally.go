package walkforward

import (
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/study/results"
)

// A tally sums the entries of some bars.
type tally struct {
	bars, pnl, squares     float64
	traded, costs, exposed float64
	gross                  float64
	fall, drawdown         float64
}

func (t *tally) add(e history.Entry, gross float64) {
	t.bars, t.pnl, t.squares = t.bars+1, t.pnl+e.PnL, t.squares+e.PnL*e.PnL
	t.traded, t.costs, t.exposed = t.traded+e.Traded, t.costs+e.Cost, t.exposed+math.Abs(float64(e.Position))
	t.gross += gross
	t.fall = max(0, t.fall-e.PnL)
	t.drawdown = max(t.drawdown, t.fall)
}

// pool adds bars that do not follow on from these.
func (t *tally) pool(other tally) {
	t.bars, t.pnl, t.squares = t.bars+other.bars, t.pnl+other.pnl, t.squares+other.squares
	t.traded, t.costs, t.exposed = t.traded+other.traded, t.costs+other.costs, t.exposed+other.exposed
	t.gross, t.drawdown = t.gross+other.gross, max(t.drawdown, other.drawdown)
}

func (t tally) mean() float64 { return t.pnl / t.bars }

func (t tally) deviation() float64 {
	square := t.squares / t.bars
	if variance := square - t.mean()*t.mean(); variance > 1e-12*square {
		return math.Sqrt(variance)
	}
	return 0
}

// sharpe is for one bar.
func (t tally) sharpe() float64 {
	return envs.Utility{Reward: envs.Sharpe}.Value(t.mean(), t.deviation())
}

const (
	grossReturn = "return_on_gross"
	deviation   = "pnl_deviation"
)

// A Scale is what a history's figures are reported by.
type Scale struct {
	Metrics     []results.Metric
	BarsPerYear float64
}

// Metrics lists the figures of results.csv, with decimals that suit moves of the given size.
func Metrics(move float64) []results.Metric {
	money := func(decimals int) int { return max(0, decimals-int(math.Floor(math.Log10(move)+0.5))) }
	return []results.Metric{
		{Name: envs.MeanPnL, Label: "P&L a bar", Decimals: money(4), Role: results.Score},
		{Name: envs.SharpeRatio, Label: "Sharpe ratio", Decimals: 3, Role: results.Score},
		{Name: grossReturn, Label: "yearly return on gross", Decimals: 4, Role: results.Conduct},
		{Name: "turnover", Label: "turnover a bar", Decimals: 3, Role: results.Conduct},
		{Name: "costs", Label: "costs a bar", Decimals: money(4), Role: results.Conduct},
		{Name: "time_in_market", Label: "time in the market", Decimals: 3, Role: results.Conduct},
		{Name: "max_drawdown", Label: "largest drawdown", Decimals: money(1), Role: results.Conduct},
		{Name: deviation, Label: "deviation of P&L", Decimals: money(3), Role: results.Conduct},
	}
}

// figures has every metric that has a column. The return is on the mean gross value,
// since that of one bar may be 0.
func (s Scale) figures(t tally) map[string]float64 {
	return map[string]float64{
		envs.MeanPnL: t.mean(), envs.SharpeRatio: t.sharpe() * math.Sqrt(s.BarsPerYear), grossReturn: t.pnl / t.gross * s.BarsPerYear,
		"turnover": t.traded / t.bars, "costs": t.costs / t.bars, "time_in_market": t.exposed / t.bars,
		"max_drawdown": t.drawdown, deviation: t.deviation(),
	}
}

// byBlock spreads a score over the blocks of a record, so that their mean is the score and
// they vary as it would. For the Sharpe ratio that takes its slopes in the two moments.
func (s Scale) byBlock(m results.Metric, whole tally, blocks []tally) []float64 {
	values, length := make([]float64, len(blocks)), whole.bars/float64(len(blocks))
	mean, square, sd := whole.mean(), whole.squares/whole.bars, whole.deviation()
	for i, b := range blocks {
		first, second := (b.pnl-b.bars*mean)/length, (b.squares-b.bars*square)/length
		switch {
		case m.Utility != nil:
			values[i] = mean + first - m.Utility.RiskAversion*(square+second)
		case m.Name == envs.MeanPnL:
			values[i] = mean + first
		case sd > 0:
			values[i] = (mean/sd + (square*first-mean*second/2)/(sd*sd*sd)) * math.Sqrt(s.BarsPerYear)
		}
	}
	return values
}

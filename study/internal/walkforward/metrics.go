package walkforward

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/study/internal/training"
	"github.com/shoal-rl/shoal/study/results"
)

// The metrics that only a history has, and one that it gives another meaning in returns.
const (
	grossReturn  = "return_on_gross" // a year's P&L over the mean gross value of a position
	yearlyReturn = results.ReturnMetric
	totalReturn  = "total_return"
	volatility   = results.VolatilityMetric
	sortino      = results.SortinoMetric
	exposure     = "exposure"
	tradeCount   = results.TradesMetric
	hitRate      = results.HitRateMetric
	holdingBars  = results.HoldingMetric
	maxDrawdown  = results.DrawdownMetric
)

const percent = "%"

var (
	returnMetrics = []results.Metric{
		{Name: yearlyReturn, Label: "yearly return", Unit: percent, Decimals: 1},
		{Name: volatility, Label: "volatility", Unit: percent, Decimals: 1},
		{Name: sortino, Label: "Sortino ratio", Decimals: 2},
		{Name: totalReturn, Label: "total return", Unit: percent, Decimals: 1},
		{Name: exposure, Label: "share of capital at work", Decimals: 2},
	}
	tradeMetrics = []results.Metric{
		{Name: tradeCount, Label: "trades"},
		{Name: hitRate, Label: "hit rate", Unit: percent, Decimals: 1},
		{Name: holdingBars, Label: "bars a trade", Decimals: 1},
	}
)

// A scorer computes the metrics that a market declares, and those of a history, from tallies.
type scorer struct {
	declared    training.Scoring
	barsPerYear float64
	inReturns   bool
}

func newScorer(barsPerYear float64, inReturns bool) scorer {
	metrics := envs.Spec{Market: true, BarsPerYear: barsPerYear}.AllMetrics(false)
	return scorer{slices.DeleteFunc(metrics, func(m envs.Metric) bool { return !m.OnPaths() }), barsPerYear, inReturns}
}

// columns describes the metrics in results.csv. Those in the unit of P&L get decimals that suit moves of the given size.
func (s scorer) columns(move float64) []results.Metric {
	byBar := strings.NewReplacer("daily P&L", "P&L a bar", " a day", " a bar")
	columns := s.declared.Metrics()
	for i, m := range s.declared {
		c := &columns[i]
		c.Label = byBar.Replace(m.Label)
		if m.Of == "cost" || m.Of == "" && m.Statistic != envs.Ratio {
			c.Decimals = max(0, m.Decimals-int(math.Floor(math.Log10(move)+0.5)))
		}
		if s.inReturns && m.Name == envs.MeanPnL {
			c.Label, c.Unit = "return a bar", ""
		}
		if s.inReturns && m.Name == maxDrawdown {
			c.Unit, c.Decimals = percent, 1
		}
	}
	afterScores := slices.IndexFunc(columns, func(m results.Metric) bool { return m.Role != results.Score })
	columns = slices.Insert(columns, afterScores, results.Metric{Name: grossReturn, Label: "yearly return on gross", Decimals: 4})
	if s.inReturns {
		columns = append(columns, returnMetrics...)
	}
	columns = append(columns, tradeMetrics...)
	for i := range columns {
		columns[i].Role = cmp.Or(columns[i].Role, results.Conduct)
	}
	return columns
}

// values has every metric, by name.
func (s scorer) values(t tally) map[string]float64 {
	values := map[string]float64{
		grossReturn: t.pnl / t.gross * s.barsPerYear,
		tradeCount:  t.trades, hitRate: 100 * t.hits / t.trades, holdingBars: t.held / t.trades,
	}
	for _, m := range s.declared {
		values[m.Name] = m.Statistic.Of(t.samples(m)) * cmp.Or(m.Scale, 1)
	}
	if !s.inReturns {
		return values
	}
	mean, year := t.pnl/t.bars, math.Sqrt(s.barsPerYear)
	values[envs.SharpeRatio] /= s.unbiased(t)
	values[volatility] = 100 * envs.Deviation.Of(t.samples(envs.Metric{})) * s.unbiased(t) * year
	values[sortino] = math.NaN()
	if t.losses > 0 {
		values[sortino] = mean / math.Sqrt(t.losses/t.bars) * year
	}
	values[grossReturn] = mean * s.barsPerYear
	values[yearlyReturn] = 100 * math.Expm1(t.growth/t.bars*s.barsPerYear)
	values[totalReturn] = 100 * math.Expm1(t.growth)
	values[maxDrawdown] = s.fall(t.deepest)
	values[exposure] = t.exposure / t.bars
	return values
}

// unbiased turns the deviation of returns over n into that over n − 1, which is the usual one.
func (s scorer) unbiased(t tally) float64 {
	if !s.inReturns {
		return 1
	}
	return math.Sqrt(t.bars / max(1, t.bars-1))
}

// equity is what a tally's growth comes to: the capital that 1 has become, or the P&L in price units.
func (s scorer) equity(t tally) float64 {
	if s.inReturns {
		return math.Exp(t.growth)
	}
	return t.growth
}

// byBlock spreads a score over blocks of time, so that their mean is the score and they vary as it would.
// This is the delta method: a block moves the score by its slopes in the first two moments of P&L.
func (s scorer) byBlock(m results.Metric, whole tally, blocks []tally) []float64 {
	mean := whole.pnl / whole.bars
	square := whole.squares / whole.bars
	sd := envs.Deviation.Of(whole.samples(envs.Metric{}))
	length := whole.bars / float64(len(blocks))

	values := make([]float64, len(blocks))
	for i, b := range blocks {
		first := (b.pnl - b.bars*mean) / length
		second := (b.squares - b.bars*square) / length
		switch {
		case m.Utility != nil:
			values[i] = mean + first - m.Utility.RiskAversion*(square+second)
		case m.Name == envs.MeanPnL:
			values[i] = mean + first
		case sd > 0:
			values[i] = (mean/sd + (square*first-mean*second/2)/(sd*sd*sd)) * math.Sqrt(s.barsPerYear) / s.unbiased(whole)
		}
	}
	return values
}

package walkforward

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/study/internal/training"
	"github.com/shoal-rl/shoal/study/results"
)

// A tally sums the entries of some bars.
type tally struct {
	bars, pnl, squares     float64
	traded, costs, exposed float64
	gross                  float64
	drawdown, deepest      float64 // at the last bar, and at its largest
}

func (t *tally) add(e history.Entry, gross float64) {
	t.bars++
	t.pnl += e.PnL
	t.squares += e.PnL * e.PnL
	t.traded += e.Traded
	t.costs += e.Cost
	t.exposed += math.Abs(float64(e.Position))
	t.gross += gross
	t.drawdown = max(0, t.drawdown-e.PnL)
	t.deepest = max(t.deepest, t.drawdown)
}

// pool adds other bars. No drawdown runs from these into those.
func (t *tally) pool(other tally) {
	t.bars += other.bars
	t.pnl += other.pnl
	t.squares += other.squares
	t.traded += other.traded
	t.costs += other.costs
	t.exposed += other.exposed
	t.gross += other.gross
	t.deepest = max(t.deepest, other.deepest)
}

// samples returns what the statistic of a market's metric is computed from.
// Only P&L has its squares and its drawdown kept, since no other value's are asked for.
func (t tally) samples(m envs.Metric) envs.Tally {
	sums := map[string]float64{"": t.pnl, "traded": t.traded, "cost": t.costs, "exposed": t.exposed}
	return envs.Tally{Count: t.bars, Sum: sums[m.Of], Squares: t.squares, Largest: t.deepest, Rounding: 1e-12}
}

// grossReturn is the one metric that only a history has: a year's P&L over the mean gross value of a position.
const grossReturn = "return_on_gross"

// A scorer computes the metrics that a market declares from the tallies of a history.
type scorer struct {
	declared    training.Scoring
	barsPerYear float64
}

func newScorer(barsPerYear float64) scorer {
	metrics := envs.Spec{Market: true, BarsPerYear: barsPerYear}.AllMetrics(false)
	return scorer{slices.DeleteFunc(metrics, func(m envs.Metric) bool { return !m.OnPaths() }), barsPerYear}
}

// columns describes the metrics in results.csv. Those in price units get decimals that suit moves of the given size.
func (s scorer) columns(move float64) []results.Metric {
	byBar := strings.NewReplacer("daily P&L", "P&L a bar", " a day", " a bar")
	columns := s.declared.Metrics()
	for i, m := range s.declared {
		columns[i].Label = byBar.Replace(m.Label)
		if m.Of == "cost" || m.Of == "" && m.Statistic != envs.Ratio {
			columns[i].Decimals = max(0, m.Decimals-int(math.Floor(math.Log10(move)+0.5)))
		}
	}
	afterScores := slices.IndexFunc(columns, func(m results.Metric) bool { return m.Role != results.Score })
	return slices.Insert(columns, afterScores,
		results.Metric{Name: grossReturn, Label: "yearly return on gross", Decimals: 4, Role: results.Conduct})
}

// values has every metric, by name.
func (s scorer) values(t tally) map[string]float64 {
	values := map[string]float64{grossReturn: t.pnl / t.gross * s.barsPerYear}
	for _, m := range s.declared {
		values[m.Name] = m.Statistic.Of(t.samples(m)) * cmp.Or(m.Scale, 1)
	}
	return values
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
			values[i] = (mean/sd + (square*first-mean*second/2)/(sd*sd*sd)) * math.Sqrt(s.barsPerYear)
		}
	}
	return values
}

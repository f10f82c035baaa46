package walkforward

import (
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
)

// A tally sums the closes of some bars.
type tally struct {
	bars, pnl, squares     float64
	losses                 float64 // the squares of the negative P&Ls
	traded, costs, exposed float64
	exposure, gross        float64

	// In returns these three are of the capital's logarithm, and in price units of the P&L itself.
	growth            float64
	drawdown, deepest float64 // at the last bar, and at its largest

	trades, hits, held float64 // of the trades that closed; held counts their bars
}

func tallyOf(stages ...history.Stage) (t tally) {
	for c := range history.Book(stages, true) {
		t.add(c, stages[c.Stage].Market.InReturns)
	}
	return t
}

// add takes in a close. In returns, bars count from the first fill, since none before it can have a return.
func (t *tally) add(c *history.Close, inReturns bool) {
	growth := c.PnL
	if inReturns {
		growth = math.Log1p(max(c.PnL, -1))
	}
	if c.Tradable || !inReturns {
		t.bars++
		t.gross += c.Gross
	}
	t.pnl += c.PnL
	t.squares += c.PnL * c.PnL
	t.losses += min(c.PnL, 0) * min(c.PnL, 0)
	t.traded += c.Traded
	t.costs += c.Cost
	t.exposure += c.Exposure
	if c.Exposure > 0 {
		t.exposed++
	}
	t.growth += growth
	t.drawdown = max(0, t.drawdown-growth)
	t.deepest = max(t.deepest, t.drawdown)
	for i := range c.Entries {
		if trade := c.Entries[i].Closed; trade != nil {
			t.trades++
			t.held += float64(trade.Exit - trade.Entry)
			if trade.PnL > 0 {
				t.hits++
			}
		}
	}
}

// pool adds other bars. No drawdown runs from these into those.
func (t *tally) pool(other tally) {
	t.bars += other.bars
	t.pnl += other.pnl
	t.squares += other.squares
	t.losses += other.losses
	t.traded += other.traded
	t.costs += other.costs
	t.exposed += other.exposed
	t.exposure += other.exposure
	t.gross += other.gross
	t.growth += other.growth
	t.deepest = max(t.deepest, other.deepest)
	t.trades += other.trades
	t.hits += other.hits
	t.held += other.held
}

// samples returns what the statistic of a market's metric is computed from.
// Only P&L has its squares and its drawdown kept, since no other value's are asked for.
func (t tally) samples(m envs.Metric) envs.Tally {
	sums := map[string]float64{"": t.pnl, "traded": t.traded, "cost": t.costs, "exposed": t.exposed}
	return envs.Tally{Count: t.bars, Sum: sums[m.Of], Squares: t.squares, Largest: t.deepest, Rounding: 1e-12}
}

package walkforward

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/report/verdict"
)

// seedTimings measures each seed for the test of an edge. A seed that failed has nil.
func (r *trackRecord) seedTimings() []*verdict.Timing {
	path := r.pricePath()
	timings := make([]*verdict.Timing, r.seeds)
	for seed := range timings {
		if !r.failed(seed) {
			timings[seed] = r.timing(path, seed)
		}
	}
	return timings
}

// voteTiming is seedTimings for the vote.
func (r *trackRecord) voteTiming() []*verdict.Timing {
	return []*verdict.Timing{r.timing(r.pricePath(), vote)}
}

// A pricePath is what the market did at each bar of a track record, whoever traded it.
type pricePath struct {
	// tradable is false at the start of a fold, before any order can have been filled.
	tradable []bool
	moves    []float64 // since the bar before
	values   []float64 // the gross value of a position at the bar before
	jumps    []bool
}

func (r *trackRecord) pricePath() (p pricePath) {
	for _, f := range r.folds {
		for bar := f.Start; bar < f.End; bar++ {
			var move, value float64
			tradable := bar > f.Start+f.market.Delay
			if tradable {
				move = f.market.Move(bar - 1)
				value = f.market.Gross(bar - 1)
			}
			p.tradable = append(p.tradable, tradable)
			p.moves = append(p.moves, move)
			p.values = append(p.values, value)
		}
	}
	p.jumps = stats.Jumps(p.moves)
	return p
}

func (r *trackRecord) timing(p pricePath, seed int) *verdict.Timing {
	held := make([]float64, r.bars+1) // over the move that ends at each bar
	pnl := make([]float64, r.bars)
	for at, entry := range r.entries(seed) {
		held[at.index+1] = float64(entry.Position)
		pnl[at.index] = entry.PnL
	}
	return &verdict.Timing{
		AllBars:      p.gains(held, pnl, func(int) bool { return false }),
		WithoutJumps: p.gains(held, pnl, func(bar int) bool { return p.jumps[bar] }),
		WithoutBest:  withoutBest(pnl),
	}
}

// gains sums a strategy's P&L by block of time. The moves of the bars that are skipped
// count for nobody, but their costs are still paid.
func (p pricePath) gains(held, pnl []float64, skipped func(bar int) bool) verdict.Gains {
	bars := len(pnl)
	blocks := stats.Blocks(bars)
	profit := make([]float64, blocks)
	market := make([]float64, blocks)
	var byTime, byValue weightedMean
	for bar, move := range p.moves {
		block := bar * blocks / bars
		profit[block] += pnl[bar]
		if skipped(bar) {
			profit[block] -= held[bar] * move
		} else if p.tradable[bar] {
			market[block] += move
			byTime.add(held[bar], 1)
			byValue.add(held[bar], p.values[bar])
		}
	}
	floats.Scale(float64(blocks)/float64(bars), profit)
	floats.Scale(float64(blocks)/float64(bars), market)

	// A price may drift by so much a bar, or by a share of its value. A strategy that times
	// nothing earns the drift on its mean position by time in the one case, and by value
	// in the other. The passive holding is whichever earned more.
	position := max(byTime.mean(), byValue.mean())
	if floats.Sum(market) < 0 {
		position = min(byTime.mean(), byValue.mean())
	}
	return verdict.Gains{
		Position:    position,
		OverFlat:    profit,
		OverPassive: floats.AddScaledTo(make([]float64, blocks), profit, -position, market),
	}
}

type weightedMean struct{ sum, weight float64 }

func (m *weightedMean) add(x, weight float64) {
	m.sum += x * weight
	m.weight += weight
}

func (m *weightedMean) mean() float64 {
	if m.weight == 0 {
		return 0
	}
	return m.sum / m.weight
}

// withoutBest is the total P&L of all but the best [verdict.Handful] of bars.
func withoutBest(pnl []float64) float64 {
	best := slices.Repeat([]float64{math.Inf(-1)}, min(verdict.Handful, len(pnl))) // rising
	rest := 0.0
	for _, x := range pnl {
		if x > best[0] {
			x, best[0] = best[0], x
			slices.Sort(best)
		}
		if !math.IsInf(x, -1) {
			rest += x
		}
	}
	return rest
}

package walkforward

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/report/verdict"
)

// Timing measures each seed for the test of an edge. A seed that failed has nil.
func (r Record) Timing() []*verdict.Timing {
	t := r.tape()
	timings := make([]*verdict.Timing, r.seeds())
	for seed := range timings {
		if !r.Failed(seed) {
			timings[seed] = t.timing(Seed(seed))
		}
	}
	return timings
}

// VoteTiming is [Record.Timing] for the vote of the seeds.
func (r Record) VoteTiming() []*verdict.Timing {
	return []*verdict.Timing{r.tape().timing(Majority)}
}

// A tape is what the market did at each bar of a record, whoever traded it.
type tape struct {
	Record
	// tradable is false at the start of a fold, before any order can have been filled.
	tradable []bool
	moves    []float64 // since the bar before
	values   []float64 // the gross value of a position at the bar before
	jumps    []bool
}

func (r Record) tape() tape {
	t := tape{Record: r}
	for _, part := range r.Parts {
		m := part.Market
		for _, fold := range part.Unseen {
			for bar := fold.Start; bar < fold.End; bar++ {
				var move, value float64
				tradable := bar > fold.Start+m.Delay
				if tradable {
					move, value = m.Move(bar-1), m.Gross(bar-1)
				}
				t.tradable = append(t.tradable, tradable)
				t.moves = append(t.moves, move)
				t.values = append(t.values, value)
			}
		}
	}
	t.jumps = stats.Jumps(t.moves)
	return t
}

func (t tape) timing(who Trading) *verdict.Timing {
	held := make([]float64, 0, len(t.moves)) // over the move that ends at each bar
	pnl := make([]float64, 0, len(t.moves))
	var position float64
	for _, e := range t.Entries(who) {
		held = append(held, position)
		pnl = append(pnl, e.PnL)
		position = float64(e.Position)
	}
	return &verdict.Timing{
		AllBars:      t.gains(held, pnl, func(int) bool { return false }),
		WithoutJumps: t.gains(held, pnl, func(bar int) bool { return t.jumps[bar] }),
		WithoutBest:  withoutBest(pnl),
	}
}

// gains sums a trader's P&L by block of time. The moves of the bars that are skipped
// count for nobody, but their costs are still paid.
func (t tape) gains(held, pnl []float64, skipped func(bar int) bool) verdict.Gains {
	bars := len(pnl)
	blocks := stats.Blocks(bars)
	profit := make([]float64, blocks)
	market := make([]float64, blocks)
	var byTime, byValue weightedMean
	for bar, move := range t.moves {
		block := sliceOf(bar, bars) / slicesInBlock
		profit[block] += pnl[bar]
		if skipped(bar) {
			profit[block] -= held[bar] * move
		} else if t.tradable[bar] {
			market[block] += move
			byTime.add(held[bar], 1)
			byValue.add(held[bar], t.values[bar])
		}
	}
	floats.Scale(float64(blocks)/float64(bars), profit)
	floats.Scale(float64(blocks)/float64(bars), market)

	// A price may drift by so much a bar, or by a share of its value. A trader that times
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

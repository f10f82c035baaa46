package walkforward

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/report/verdict"
)

// seedTimings measures each seed for the test of an edge. A seed that failed has nil.
func (r *trackRecord) seedTimings() []*verdict.Timing {
	paths := r.pricePaths()
	return bySeed(r, func(seed int) *verdict.Timing { return r.timing(paths, seed) })
}

// voteTiming is seedTimings for the vote.
func (r *trackRecord) voteTiming() []*verdict.Timing {
	return []*verdict.Timing{r.timing(r.pricePaths(), vote)}
}

// A pricePath is what one instrument did at each of its bars in a track record, whoever traded it.
type pricePath struct {
	moves []float64 // of a position of 1, since the bar before
	// values weigh the bars by the drift that they would have if it were not the same at each: a share of
	// the price where P&L is in price units, and so many price units where it is a return. They are 0 before any order can have been filled.
	values []float64
	jumps  []bool
}

// pricePaths has the path of each instrument, and the place among them of each fold's instruments.
type pricePaths struct {
	all    []pricePath
	places [][]int
}

// listed reports whether an entry is one of those that every strategy has.
func listed(c *history.Close, e *history.Entry) bool {
	return e.Place >= 0 && int(e.Bars[e.Bar]) == c.Bar
}

func (r *trackRecord) pricePaths() (p pricePaths) {
	var names []string
	for _, f := range r.folds {
		var places []int
		for _, i := range f.market.Instruments {
			if !slices.Contains(names, i.Name) {
				names = append(names, i.Name)
			}
			places = append(places, slices.Index(names, i.Name))
		}
		p.places = append(p.places, places)
	}
	p.all = make([]pricePath, len(names))
	neverTrades := func(*ensemble) history.Strategy { return func(int, int, float64) float64 { return 0 } }
	for c := range history.Book(r.stages(neverTrades), true) {
		for at := range c.Entries {
			e := &c.Entries[at]
			if !listed(c, e) {
				continue
			}
			var move, value float64
			if c.Tradable && e.Bar > 0 {
				move = e.Move(e.Bar-1, r.inReturns)
				value = max(e.Gross(e.Bar-1, e.RatioAt(e.Bar-1)), math.SmallestNonzeroFloat32)
				if r.inReturns {
					value = 1 / value
				}
			}
			path := &p.all[p.places[c.Stage][e.Place]]
			path.moves, path.values = append(path.moves, move), append(path.values, value)
		}
	}
	for i, path := range p.all {
		p.all[i].jumps = stats.Jumps(path.moves)
	}
	return p
}

func (r *trackRecord) timing(p pricePaths, seed int) *verdict.Timing {
	all, calm := newGains(r.blocks, len(p.all)), newGains(r.blocks, len(p.all))
	passed := make([]int, len(p.all))
	held := make([]float64, len(p.all))
	var pnl []float64
	for index, c := range r.closes(seed) {
		block := index * r.blocks / r.bars
		pnl = append(pnl, c.PnL)
		all.profit[block] += c.PnL
		calm.profit[block] += c.PnL
		for at := range c.Entries {
			e := &c.Entries[at]
			if !listed(c, e) {
				continue
			}
			i := p.places[c.Stage][e.Place]
			path, bar := &p.all[i], passed[i]
			all.hold(i, block, held[i], path.moves[bar], path.values[bar])
			if path.jumps[bar] { // The move counts for nobody, but its costs are still paid.
				calm.profit[block] -= e.PnL + e.Cost
			} else {
				calm.hold(i, block, held[i], path.moves[bar], path.values[bar])
			}
			held[i] = e.Weight
			passed[i]++
		}
	}
	return &verdict.Timing{
		AllBars: all.byBlock(r.bars), WithoutJumps: calm.byBlock(r.bars), WithoutBest: withoutBest(pnl),
		Ruined: r.inReturns && slices.ContainsFunc(pnl, func(x float64) bool { return x <= -1 }),
	}
}

// gains sums a strategy's P&L by block of time, beside what a passive holding needs.
type gains struct {
	profit   []float64
	passives []passive // by instrument
}

// A passive is one instrument's moves by block, and a strategy's mean weight in it.
type passive struct {
	moves           []float64
	byTime, byValue weightedMean
}

func newGains(blocks, instruments int) *gains {
	g := &gains{make([]float64, blocks), make([]passive, instruments)}
	for i := range g.passives {
		g.passives[i].moves = make([]float64, blocks)
	}
	return g
}

func (g *gains) hold(instrument, block int, weight, move, value float64) {
	if value > 0 {
		p := &g.passives[instrument]
		p.moves[block] += move
		p.byTime.add(weight, 1)
		p.byValue.add(weight, value)
	}
}

// byBlock sets the P&L a bar against that of keeping the strategy's mean weight in each instrument.
func (g *gains) byBlock(bars int) verdict.Gains {
	perBar := float64(len(g.profit)) / float64(bars)
	floats.Scale(perBar, g.profit)
	found := verdict.Gains{OverFlat: g.profit, OverPassive: slices.Clone(g.profit)}
	longest := 1.0
	for _, p := range g.passives {
		longest = max(longest, p.byTime.weight)
	}
	for _, p := range g.passives {
		// A price may drift by so much a bar, or by a share of its value. A strategy that times
		// nothing earns the drift on its mean position by time in the one case, and by value
		// in the other. The passive holding is whichever earned more.
		position := max(p.byTime.mean(), p.byValue.mean())
		if floats.Sum(p.moves) < 0 {
			position = min(p.byTime.mean(), p.byValue.mean())
		}
		floats.AddScaled(found.OverPassive, -position*perBar, p.moves)
		found.Position += position * p.byTime.weight / longest
	}
	return found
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

package reversion

import (
	"cmp"
	"math"
	"slices"
)

// A Pair is two of many series, by their indices: Y is hedged with X.
type Pair struct {
	Y, X      int
	Statistic float64
}

// shortlisted is how many candidates get the full test for each pair that is wanted.
const shortlisted = 4

// BestPairs returns up to count pairs with no series in common, the most reverting first. The series are on the
// same bars, with NaN where one has no value; a nil series is passed over. A pair must share at least so many bars.
//
// It ranks all pairs, each way round, by a statistic with no lags, which takes one pass. The best are ranked again with
// lags and without their jumps, since noise in the quotes and bad ticks look like reversion to the first statistic.
func BestPairs(series [][]float64, leastShared, count int) []Pair {
	var all []Pair
	for i, y := range series {
		for j, x := range series[:i] {
			m := momentsOf(y, x)
			if m.bars < float64(max(leastShared, MinBars)) || !m.leaveSpread() {
				continue
			}
			all = append(all, slices.MinFunc([]Pair{{j, i, m.swapped().statistic()}, {i, j, m.statistic()}}, byStatistic))
		}
	}
	slices.SortStableFunc(all, byStatistic)
	best := disjoint(all, shortlisted*count)
	for i, pair := range best {
		y, x := shared(series[pair.Y], series[pair.X])
		best[i].Statistic = dickeyFuller(Spread(y, x, Hedge(y, x)), false).weakest()
	}
	best = slices.DeleteFunc(best, func(pair Pair) bool { return math.IsNaN(pair.Statistic) })
	slices.SortStableFunc(best, byStatistic)
	return best[:min(count, len(best))]
}

func byStatistic(a, b Pair) int { return cmp.Compare(a.Statistic, b.Statistic) }

// disjoint takes, in order, up to count pairs that have no series in common.
func disjoint(pairs []Pair, count int) (taken []Pair) {
	used := map[int]bool{}
	for _, pair := range pairs {
		if len(taken) == count {
			break
		}
		if !used[pair.Y] && !used[pair.X] {
			taken = append(taken, pair)
			used[pair.Y], used[pair.X] = true, true
		}
	}
	return taken
}

// shared keeps the bars at which both series have a value.
func shared(y, x []float64) (sharedY, sharedX []float64) {
	sharedY = make([]float64, 0, len(y))
	sharedX = make([]float64, 0, len(x))
	for i := range y {
		if !math.IsNaN(y[i] + x[i]) {
			sharedY = append(sharedY, y[i])
			sharedX = append(sharedX, x[i])
		}
	}
	return sharedY, sharedX
}

// products holds the sums of y·y, x·y and x·x.
type products struct{ yy, xy, xx float64 }

func (p products) plus(y, x float64) products { return products{p.yy + y*y, p.xy + x*y, p.xx + x*x} }

func (p products) swapped() products { return products{p.xx, p.xy, p.yy} }

// ofSpread is the sum of the squares of y − ratio·x.
func (p products) ofSpread(ratio float64) float64 { return p.yy - 2*ratio*p.xy + ratio*ratio*p.xx }

// moments is all that the statistic with no lags needs of two series, on the bars that they share.
type moments struct {
	bars                float64
	levels, first, last products // about the means: of all the bars, of the first, and of the last
	changes             products
}

func momentsOf(y, x []float64) moments {
	start := 0
	for start < min(len(y), len(x)) && math.IsNaN(y[start]+x[start]) {
		start++
	}
	if start == min(len(y), len(x)) {
		return moments{}
	}
	// Values are counted from the first, which keeps the sums of high prices accurate.
	var bars, sumY, sumX, lastY, lastX float64
	var levels, changes products
	for i := start; i < len(y); i++ {
		thisY, thisX := y[i]-y[start], x[i]-x[start]
		if math.IsNaN(thisY + thisX) {
			continue
		}
		bars++
		sumY += thisY
		sumX += thisX
		levels = levels.plus(thisY, thisX)
		changes = changes.plus(thisY-lastY, thisX-lastX)
		lastY, lastX = thisY, thisX
	}
	meanY, meanX := sumY/bars, sumX/bars
	return moments{
		bars:    bars,
		levels:  products{levels.yy - sumY*meanY, levels.xy - sumX*meanY, levels.xx - sumX*meanX},
		first:   products{}.plus(meanY, meanX),
		last:    products{}.plus(lastY-meanY, lastX-meanX),
		changes: changes,
	}
}

func (m moments) swapped() moments {
	return moments{m.bars, m.levels.swapped(), m.first.swapped(), m.last.swapped(), m.changes.swapped()}
}

// ratio is the slope of y on x, as [Hedge] gives it.
func (m moments) ratio() float64 { return m.levels.xy / m.levels.xx }

// leaveSpread is false if a series never moves, or if the two move as one.
func (m moments) leaveSpread() bool {
	l := m.levels
	return l.xx > 0 && l.yy > 0 && l.ofSpread(m.ratio()) > 1e-10*l.yy
}

// statistic is Dickey and Fuller's with no lags, for the spread that least squares leaves.
func (m moments) statistic() float64 {
	ratio := m.ratio()
	first, last := m.first.ofSpread(ratio), m.last.ofSpread(ratio)
	levels := m.levels.ofSpread(ratio) - last
	changes := m.changes.ofSpread(ratio)
	levelsByChanges := (last - first - changes) / 2 // since a square grows by twice the level times the change, and the change squared
	unexplained := changes - levelsByChanges*levelsByChanges/levels
	return levelsByChanges / math.Sqrt(levels*unexplained/(m.bars-2))
}

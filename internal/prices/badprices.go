package prices

import (
	"math"
	"slices"
)

// Distances are counted in usual steps: the median size of the nearby changes, which for
// normal changes is two thirds of their standard deviation.
const (
	nearby = 20 // changes on each side

	clearOfZero  = 4  // usual steps: a price nearer to zero than this may really fall to zero
	farFromZero  = 10 // usual steps: nearer to zero than this, any move is a large factor
	tickDistance = 20 // usual steps that a bad tick must lie from its neighbours

	tickFactor  = 1.8 // the least factor by which a bad tick is too high
	crashFactor = 2.8 // the least by which it is too low; larger, since a crash may halve a price for a day
	longestTick = 10  // the most bad ticks in a row
)

// A pricePath is a series' values, and the bars at which they change. Bars at which a thinly
// traded price stands still say nothing of how far it moves when it does.
type pricePath struct {
	values   []float64
	changes  []int
	isSpread bool // it is negative for some time, as no price of an asset is
}

func newPricePath(values []float64) pricePath {
	p := pricePath{values: values}
	for i := 1; i < len(values); i++ {
		if values[i] != values[i-1] {
			p.changes = append(p.changes, i)
		}
		p.isSpread = p.isSpread || max(values[i-1], values[i]) < 0
	}
	return p
}

// around returns the changes before a bar and after it, without its own.
func (p pricePath) around(bar int) (before, after []int) {
	at, own := slices.BinarySearch(p.changes, bar)
	before = p.changes[max(0, at-nearby):at]
	if own {
		at++
	}
	return before, p.changes[at:min(len(p.changes), at+nearby)]
}

// medianStep is 0 if there are no changes.
func (p pricePath) medianStep(changes []int) float64 {
	if len(changes) == 0 {
		return 0
	}
	steps := make([]float64, len(changes))
	for i, bar := range changes {
		steps[i] = math.Abs(p.values[bar] - p.values[bar-1])
	}
	return median(steps)
}

func (p pricePath) usualStep(bar int) float64 { return p.medianStep(slices.Concat(p.around(bar))) }

// isFarFromZero reports whether a price is so many steps from zero, or three times as many if it is a spread.
func (p pricePath) isFarFromZero(price, step, steps float64) bool {
	if p.isSpread {
		steps *= 3
	}
	return math.Abs(price) >= steps*step
}

// logDistance is the size of a move as a logarithm. It is infinite unless both prices are positive.
func logDistance(from, to float64) float64 {
	if from <= 0 || to <= 0 {
		return math.Inf(1)
	}
	return math.Abs(math.Log(to / from))
}

// missingCodes are what databases write for a missing number.
var missingCodes = []float64{-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -99999, -999999}

// codedBars finds the codes for a missing number, unless other prices are negative too.
func codedBars(values []float64) (bars []int) {
	for bar, value := range values {
		if value >= 0 {
			continue
		}
		if !slices.Contains(missingCodes, value) {
			return nil
		}
		bars = append(bars, bar)
	}
	return bars
}

// zeroBars finds the runs of zeros whose neighbours are far from zero, on the same side of it.
func zeroBars(values []float64) (bars []int) {
	if !slices.Contains(values, 0) {
		return nil
	}
	others := newPricePath(slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return x == 0 }))
	if len(others.changes) == 0 {
		return nil // With no changes there is no usual step to measure by.
	}
	next := 0 // among the others
	isBad := false
	for bar, value := range values {
		if value != 0 {
			next++
			continue
		}
		if bar == 0 || values[bar-1] != 0 {
			before := others.values[max(0, next-1)]
			after := others.values[min(next, len(others.values)-1)]
			nearer := min(math.Abs(before), math.Abs(after))
			isBad = before*after > 0 && others.isFarFromZero(nearer, others.usualStep(next), clearOfZero)
		}
		if isBad {
			bars = append(bars, bar)
		}
	}
	return bars
}

// badTicks finds the short runs of prices that leave the last good price by a factor, and then return to it.
func badTicks(values []float64) (bars []int) {
	p := newPricePath(values)
	for bar := 1; bar < len(values); bar++ {
		end := p.endOfTicks(bar)
		for ; bar < end; bar++ {
			bars = append(bars, bar)
		}
	}
	return bars
}

// endOfTicks returns the first good bar after a run of bad ticks, or the bar itself if none starts there.
func (p pricePath) endOfTicks(bar int) int {
	before := p.values[bar-1]
	if before <= 0 || logDistance(before, p.values[bar]) < math.Log(tickFactor) {
		return bar
	}
	step := p.usualStep(bar)
	if !p.isFarFromZero(before, step, farFromZero) {
		return bar
	}
	maxMove := tickDistance * step / before // the largest real move, as a logarithm
	isOutlier := func(price, tick float64) bool {
		switch {
		case tick > price:
			return logDistance(price, tick) >= max(maxMove, math.Log(tickFactor))
		case tick > 0:
			return logDistance(price, tick) >= max(maxMove, math.Log(crashFactor))
		}
		// A negative price is real, unless it is the price with its sign turned.
		return logDistance(price, -tick) < min(maxMove, 0.25)
	}
	end := bar
	for end < len(p.values) && end-bar < longestTick && isOutlier(before, p.values[end]) {
		end++
	}
	if end == bar || end == len(p.values) {
		return bar
	}
	after := p.values[end]
	if logDistance(before, after) < max(maxMove, math.Log(tickFactor))/2 && isOutlier(after, p.values[end-1]) {
		return end
	}
	return bar
}

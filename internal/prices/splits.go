package prices

import (
	"fmt"
	"math"
	"slices"
)

// A split is a jump of the price by about a ratio of shares.
type split struct {
	bar    int     // the first bar at the new price
	shares float64 // new shares for each old one
	size   float64 // of the jump, as a logarithm
	fits   bool    // the jump is within a usual move of the ratio
	likely bool    // the evidence is strong enough to stop a command
}

// Distances are counted in deviations: the root mean square of the nearby moves, as logarithms.
const (
	splitDistance = 10   // the least size of a split, in deviations
	leastNoise    = 0.01 // the least deviation, since a split comes overnight, however short the bars
	threeForTwo   = 1.5  // smaller splits cannot be told from bad days
)

// leastHalving is a fall of 46%, as a logarithm. However volatile the price, a smaller one is more likely a crash.
var leastHalving = -math.Log(1 - 0.46)

// usualRatios are preferred to other whole numbers, which lie closer together than a day's move.
var usualRatios = []float64{threeForTwo, 2, 2.5, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 100, 200, 1000, 10000}

// findSplits returns the jumps that may be splits. A jump is less likely one the more other moves there
// are that are at least half as large and fit no ratio, since those show that this price does jump.
func (s *Series) findSplits() (splits []split) {
	p := newPricePath(s.Values)
	usualGap := max(s.usualGap(), 4*day) // a long weekend moves a price no more than a night does
	var candidates []split
	var otherJumps []float64
	fitting := 0
	for _, bar := range p.changes {
		size := logDistance(s.Values[bar-1], s.Values[bar])
		gaps := float64(s.Times[bar]-s.Times[bar-1]) / float64(usualGap)
		found, ok := p.splitAt(bar, size, max(1, gaps))
		switch {
		case ok:
			candidates = append(candidates, found)
		case size > 0.15:
			otherJumps = append(otherJumps, size)
		}
		if ok && found.fits {
			fitting++
		}
	}
	slices.Sort(otherJumps)
	for _, found := range candidates {
		smaller, _ := slices.BinarySearch(otherJumps, found.size/2)
		lead := fitting - (len(otherJumps) - smaller) // of the jumps that fit a ratio over the large ones that do not
		if found.shares == threeForTwo {
			found.likely = found.fits && lead >= 3 // since one large crash in six is by about a third
		} else {
			found.likely = found.fits && lead > -2
		}
		if lead > -5 {
			splits = append(splits, found)
		}
	}
	return splits
}

// splitAt reports whether the move to a bar is far beyond those around it, and near a ratio.
// The move took so many of the usual gaps between bars.
func (p pricePath) splitAt(bar int, size, gaps float64) (split, bool) {
	if size < 0.3 || math.IsInf(size, 0) {
		return split{}, false
	}
	rose := p.values[bar] > p.values[bar-1]
	deviation := p.deviation(bar) * math.Sqrt(gaps)
	if size < splitDistance*deviation || p.endsNearZero(bar, rose) {
		return split{}, false
	}
	noise := max(deviation, leastNoise)
	ratio := nearestRatio(size, 4*noise)
	miss := math.Abs(size - math.Log(ratio))
	found := split{bar: bar, shares: ratio, size: size}
	if rose {
		found.shares = 1 / ratio
	}
	switch {
	case bar >= len(p.values)-longestTick && size >= math.Log(tickFactor):
		// It may be a bad tick that has had no time to come back, so no order may rest on it unasked.
		found.fits = true
		return found, true
	case ratio == threeForTwo:
		found.fits = miss <= min(2*noise, 0.035)
		return found, !rose && miss <= min(4*noise, 0.08)
	case ratio == 2.5:
		found.fits = miss <= 2*noise
		return found, miss <= 4*noise
	}
	found.fits = miss <= 4*noise && size >= leastHalving
	return found, miss <= max(4*noise, min(8*noise, 0.15))
}

// endsNearZero reports whether the lower end of a jump is within a few of its own steps of zero.
// A split shrinks the steps with the price, and a spread that falls towards zero does not.
func (p pricePath) endsNearZero(bar int, rose bool) bool {
	before, after := p.around(bar)
	if rose {
		return !p.isFarFromZero(p.values[bar-1], p.medianStep(before), clearOfZero)
	}
	return !p.isFarFromZero(p.values[bar], p.medianStep(after), clearOfZero)
}

// deviation caps the nearby moves at four times their median, so that one jump does not hide another.
func (p pricePath) deviation(bar int) float64 {
	var sizes []float64
	for _, i := range slices.Concat(p.around(bar)) {
		sizes = append(sizes, logDistance(p.values[i-1], p.values[i]))
	}
	if len(sizes) == 0 {
		return math.Inf(1)
	}
	limit := 4 * median(sizes)
	squares := 0.0
	for _, size := range sizes {
		squares += min(size, limit) * min(size, limit)
	}
	return math.Sqrt(squares / float64(len(sizes)))
}

// nearestRatio takes a whole number only if no usual ratio is within a tolerance.
func nearestRatio(size, tolerance float64) float64 {
	miss := func(ratio float64) float64 { return math.Abs(size - math.Log(ratio)) }
	best := usualRatios[0]
	for _, ratio := range usualRatios {
		if miss(ratio) < miss(best) {
			best = ratio
		}
	}
	whole := math.Round(math.Exp(size))
	if miss(best) > tolerance && miss(whole) < miss(best) {
		return whole
	}
	return best
}

// adjust puts the prices before each split into the shares after it, so that the last price is as quoted.
func (s *Series) adjust(splits []split) {
	s.Values = slices.Clone(s.Values)
	s.HalfSpread = slices.Clone(s.HalfSpread)
	s.LastSplit = s.Date(splits[len(splits)-1].bar)
	shares := 1.0
	for bar := range slices.Backward(s.Values) {
		s.Values[bar] /= shares
		if s.HalfSpread != nil {
			s.HalfSpread[bar] /= shares
		}
		if last := len(splits) - 1; last >= 0 && splits[last].bar == bar {
			shares *= splits[last].shares
			splits = splits[:last]
		}
	}
}

func (s *Series) describe(splits []split) string {
	var items []string
	for _, found := range splits {
		bar := found.bar
		items = append(items, fmt.Sprintf("%s on line %d (%s, from %.6g to %.6g)",
			found.terms(), s.lines[bar], s.Date(bar), s.Values[bar-1], s.Values[bar]))
	}
	return listUpTo(mostNamed, items)
}

// terms spells a split as it is announced, such as 3-for-2.
func (s split) terms() string {
	more := max(s.shares, 1/s.shares)
	fewer := 1.0
	if more == threeForTwo || more == 2.5 {
		more = 2 * more
		fewer = 2
	}
	if s.shares < 1 {
		return fmt.Sprintf("%.0f-for-%.0f", fewer, more)
	}
	return fmt.Sprintf("%.0f-for-%.0f", more, fewer)
}

package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Difference is one figure less another, seed by seed.
type Difference struct {
	Mean         Estimate // over the pairs
	Pairs        int      // seeds in which neither failed
	Wins, Losses int      // a seed that failed loses to one that did not
	Seeds        int
}

// Paired compares a with b, which were measured on the same seeds.
func Paired(a, b []float64) Difference {
	d := Difference{Seeds: len(a)}
	gaps := make([]float64, len(a))
	for i := range gaps {
		gaps[i] = a[i] - b[i]
		switch cmp.Compare(a[i], b[i]) { // which ranks NaN lowest
		case 1:
			d.Wins++
		case -1:
			d.Losses++
		}
	}
	sample := NewSample(gaps)
	d.Mean, d.Pairs = sample.Mean(), sample.Len()
	return d
}

// P is the two-sided p-value of no difference. The mean sees only the survivors,
// so where seeds failed a sign test over all of them must agree with it.
func (d Difference) P() float64 {
	p := d.Mean.P()
	if d.Pairs == d.Seeds {
		return p
	}
	agreeing := d.Wins
	if d.Mean.Value < 0 {
		agreeing = d.Losses
	}
	coin := distuv.Binomial{N: float64(d.Seeds), P: 0.5}
	return max(p, min(1, 2*coin.CDF(float64(d.Seeds-agreeing))))
}

// Holm adjusts p-values, so that rejecting those below a level makes even one
// false claim with at most that probability. NaN is no test, and stays.
func Holm(p []float64) []float64 {
	var order []int
	for i, x := range p {
		if !math.IsNaN(x) {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	adjusted, floor := slices.Clone(p), 0.0
	for rank, i := range order {
		floor = max(floor, min(1, float64(len(order)-rank)*p[i]))
		adjusted[i] = floor
	}
	return adjusted
}

// DeflatedSharpe is Bailey and López de Prado's probability that a Sharpe ratio,
// measured on one path of so many steps, is truly above what the best of the
// tries would show if none had an edge. Ratios are for one step, and returns are
// taken as normal.
//
// The tries are means over seeds, which vary less than one path does. So their
// variance counts as no less than one path's under no edge, 1/steps.
func DeflatedSharpe(sharpe float64, tries []float64, steps int) float64 {
	const euler = 0.5772156649015329
	luck := 0.0
	if n := float64(len(tries)); n > 1 {
		variance := 1 / float64(steps)
		if known := NewSample(tries); known.Len() > 1 {
			variance = max(variance, stat.Variance(known.sorted, nil))
		}
		luck = math.Sqrt(variance) * ((1-euler)*distuv.UnitNormal.Quantile(1-1/n) + euler*distuv.UnitNormal.Quantile(1-1/(n*math.E)))
	}
	return distuv.UnitNormal.CDF((sharpe - luck) * math.Sqrt(float64(steps-1)/(1+sharpe*sharpe/2)))
}

package stats

import (
	"cmp"
	"math"
	"slices"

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
	adjusted := slices.Clone(p)
	floor := 0.0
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
// Luck is the error of one path, whose variance is 1/steps. The spread of the tries' own
// scores is no measure of it: a try that is truly bad widens that, and makes no other luckier.
func DeflatedSharpe(sharpe float64, tries, steps int) float64 {
	const euler = 0.5772156649015329
	normal := distuv.UnitNormal
	luck := 0.0
	if tries > 1 {
		n := float64(tries)
		expectedBest := (1-euler)*normal.Quantile(1-1/n) + euler*normal.Quantile(1-1/(n*math.E))
		luck = expectedBest / math.Sqrt(float64(steps))
	}
	return normal.CDF((sharpe - luck) * math.Sqrt(float64(steps-1)/(1+sharpe*sharpe/2)))
}

// DetectableSharpe is the true yearly Sharpe ratio that a record of so many years shows to be
// above zero four times in five, as the only edge in a family of so many tests.
func DetectableSharpe(years float64, tests int) float64 {
	const power = 0.8
	threshold := distuv.UnitNormal.Quantile(1 - Alpha/2/float64(tests))
	return (threshold + distuv.UnitNormal.Quantile(power)) / math.Sqrt(years)
}

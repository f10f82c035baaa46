package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"sync"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// Confidence is the level of every interval.
	Confidence = 0.95
	// Alpha is the error rate of a test that goes with it.
	Alpha = 0.05

	resamples = 2000
	// With more seeds than this the bootstrap only repeats what Student's t says,
	// at a cost that would rival training.
	maxResampled = 200
)

// An Estimate is a mean or a trimmed mean, with what is known of its error.
//
// At 20 seeds a percentile bootstrap is too narrow, and Student's interval
// misses on the long side of a skewed score. So the interval is the smallest
// that holds both Student's and the studentised bootstrap's.
type Estimate struct {
	Value float64

	stdErr   float64 // NaN if there are too few seeds
	student  distuv.StudentsT
	pivots   []float64 // sorted: each resample's error, in its own standard errors
	min, max float64   // of the sample, which no resample's mean can pass
}

// estimate takes the mean of sorted without trim values at each end.
func estimate(sorted []float64, trim int) Estimate {
	n := len(sorted)
	switch n {
	case 0:
		return Estimate{Value: math.NaN(), stdErr: math.NaN()}
	case 1:
		return Estimate{Value: sorted[0], stdErr: math.NaN()}
	}
	e := Estimate{student: distuv.StudentsT{Sigma: 1, Nu: float64(n - 2*trim - 1)}, min: sorted[0], max: sorted[n-1]}
	e.Value, e.stdErr = trimmedMean(sorted, trim)
	if n > maxResampled || e.stdErr == 0 {
		return e
	}
	resample := make([]float64, n)
	e.pivots = make([]float64, 0, resamples)
	for ranks := range slices.Chunk(resampledRanks(n), n) {
		for i, rank := range ranks {
			resample[i] = sorted[rank]
		}
		if value, stdErr := trimmedMean(resample, trim); stdErr > 0 {
			e.pivots = append(e.pivots, (value-e.Value)/stdErr)
		}
	}
	slices.Sort(e.pivots)
	return e
}

// trimmedMean returns the mean with Yuen's standard error, which comes from the
// sample with its ends moved in rather than cut off. With no trim they are the
// usual ones.
func trimmedMean(sorted []float64, trim int) (mean, stdErr float64) {
	kept := sorted[trim : len(sorted)-trim]
	// Measuring from a middle value keeps the digits, and gives exactly 0 for equal values.
	origin := kept[len(kept)/2]
	var sum, squares float64
	for _, x := range kept {
		sum += x - origin
		squares += (x - origin) * (x - origin)
	}
	h := float64(len(kept))
	mean = origin + sum/h
	low := kept[0] - origin
	high := kept[len(kept)-1] - origin
	sum += float64(trim) * (low + high)
	squares += float64(trim) * (low*low + high*high)
	return mean, math.Sqrt((squares - sum*sum/float64(len(sorted))) / (h * (h - 1)))
}

var ranksBySize sync.Map

// resampledRanks returns the same resamples for every sample of n values: n
// ranks for each, in rising order.
func resampledRanks(n int) []uint8 {
	if ranks, ok := ranksBySize.Load(n); ok {
		return ranks.([]uint8)
	}
	random := rand.New(rand.NewPCG(uint64(n), 0))
	ranks := make([]uint8, n*resamples)
	for resample := range slices.Chunk(ranks, n) {
		for i := range resample {
			resample[i] = uint8(random.IntN(n))
		}
		slices.Sort(resample)
	}
	ranksBySize.Store(n, ranks)
	return ranks
}

// Interval returns the confidence interval, which is NaN with fewer than two seeds.
func (e Estimate) Interval() (low, high float64) {
	if math.IsNaN(e.stdErr) {
		return math.NaN(), math.NaN()
	}
	reach := e.student.Quantile(1-Alpha/2) * e.stdErr
	low = e.Value - reach
	high = e.Value + reach
	if len(e.pivots) > 0 {
		low = min(low, max(e.min, e.Value-e.stdErr*stat.Quantile(1-Alpha/2, stat.Empirical, e.pivots, nil)))
		high = max(high, min(e.max, e.Value-e.stdErr*stat.Quantile(Alpha/2, stat.Empirical, e.pivots, nil)))
	}
	return low, high
}

// P is the two-sided p-value of the hypothesis that the true value is 0. It is
// below [Alpha] when the interval leaves 0 out, unless the values are few and all equal.
func (e Estimate) P() float64 {
	switch {
	case math.IsNaN(e.stdErr):
		return math.NaN()
	case e.Value == 0:
		return 1
	case e.stdErr == 0:
		return math.Exp2(-e.student.Nu) // a sign test, since a few coarse scores can agree by chance
	}
	t := e.Value / e.stdErr
	tail := e.student.CDF(-math.Abs(t))
	if len(e.pivots) > 0 && e.min <= 0 && e.max >= 0 {
		below := float64(sort.SearchFloat64s(e.pivots, t)) / float64(len(e.pivots))
		if t > 0 {
			below = 1 - below
		}
		tail = max(tail, below)
	}
	return min(1, 2*tail)
}

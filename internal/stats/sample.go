package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// A Sample is one figure of every seed.
type Sample struct {
	sorted []float64 // of the seeds that did not fail
	failed int
}

// NewSample copies the values. Those that are NaN have failed.
func NewSample(values []float64) Sample {
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	slices.Sort(sorted)
	return Sample{sorted, len(values) - len(sorted)}
}

// Len counts the seeds that did not fail.
func (s Sample) Len() int { return len(s.sorted) }

// Survivors is the sample without its failed seeds.
func (s Sample) Survivors() Sample { return Sample{sorted: s.sorted} }

// Deviation is the sample standard deviation of the seeds that did not fail.
func (s Sample) Deviation() float64 {
	switch n := s.Len(); {
	case n < 2:
		return math.NaN()
	case s.sorted[0] == s.sorted[n-1]:
		return 0 // and not the rounding of a mean
	}
	return stat.StdDev(s.sorted, nil)
}

// Quantile interpolates between ranks, as NumPy and R do by default. Failed
// seeds take the lowest ranks, and a quantile that touches one is NaN.
func (s Sample) Quantile(p float64) float64 {
	rank := p*float64(s.Len()+s.failed-1) - float64(s.failed)
	if rank < 0 {
		return math.NaN()
	}
	below := s.sorted[int(rank)]
	above := s.sorted[int(math.Ceil(rank))]
	return below + (above-below)*(rank-math.Floor(rank))
}

// Mean is the mean of the seeds that did not fail.
func (s Sample) Mean() Estimate { return estimate(s.sorted, 0) }

// IQM is the interquartile mean: the mean without the lowest and the highest
// quarter, rounded down. It is NaN if the lowest quarter cannot hold all the
// failed seeds.
func (s Sample) IQM() Estimate {
	trim := (s.Len() + s.failed) / 4
	if s.failed > trim || s.Len() == 0 {
		return estimate(nil, 0)
	}
	// Resamples need a number for a failed seed, and the lowest keeps its rank.
	return estimate(append(slices.Repeat(s.sorted[:1], s.failed), s.sorted...), trim)
}

package envs

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A Statistic reduces a metric's samples to one number. The zero Statistic is the mean.
type Statistic struct {
	kind      int
	parameter float64
}

const (
	mean = iota
	deviation
	ratio
	largest
	quantile
	shortfall
	certaintyEquivalent
)

// The statistics that have no parameter.
var (
	Mean      = Statistic{kind: mean}
	Deviation = Statistic{kind: deviation}
	Ratio     = Statistic{kind: ratio} // the mean over the deviation, as in a Sharpe ratio; 0 where nothing varies
	Largest   = Statistic{kind: largest}
)

// Quantile is the lowest sample that has at least a share p of the samples at or below it.
func Quantile(p float64) Statistic { return Statistic{quantile, p} }

// Shortfall is the expected shortfall: the mean of the lowest share p of the samples.
func Shortfall(p float64) Statistic { return Statistic{shortfall, p} }

// CertaintyEquivalent is −ln E[exp(−a·x)]/a: the sure amount that is worth as much as
// the samples to someone whose aversion to risk is a. With an aversion of 0 it is the mean.
func CertaintyEquivalent(aversion float64) Statistic {
	if aversion == 0 {
		return Mean
	}
	return Statistic{certaintyEquivalent, aversion}
}

// A Tally is what is kept of a metric's samples.
type Tally struct {
	Count, Sum, Squares, Largest float64
	// Rounding is the relative error of Squares. A variance below it is taken for 0.
	Rounding float64
	// Sorted has all the samples, rising, if the statistic needs them.
	Sorted []float64
}

// NeedsSamples reports whether the statistic is computed from [Tally.Sorted].
func (s Statistic) NeedsSamples() bool { return s.kind >= quantile }

// Of computes the statistic.
func (s Statistic) Of(t Tally) float64 {
	if s.NeedsSamples() && (len(t.Sorted) == 0 || floats.HasNaN(t.Sorted)) {
		return math.NaN()
	}
	switch s.kind {
	case deviation:
		square := t.Squares / t.Count
		variance := square - Mean.Of(t)*Mean.Of(t)
		if variance < t.Rounding*square {
			return 0
		}
		return math.Sqrt(variance)
	case ratio:
		return perDeviation(Mean.Of(t), Deviation.Of(t))
	case largest:
		return t.Largest
	case quantile:
		return stat.Quantile(s.parameter, stat.Empirical, t.Sorted, nil)
	case shortfall:
		// The sample at the tail's edge counts in part.
		tail := s.parameter * float64(len(t.Sorted))
		whole := min(int(tail), len(t.Sorted)-1)
		return (floats.Sum(t.Sorted[:whole]) + (tail-float64(whole))*t.Sorted[whole]) / tail
	case certaintyEquivalent:
		exponents := floats.ScaleTo(make([]float64, len(t.Sorted)), -s.parameter, t.Sorted)
		return -(floats.LogSumExp(exponents) - math.Log(float64(len(exponents)))) / s.parameter
	}
	return t.Sum / t.Count
}

func perDeviation(mean, deviation float64) float64 {
	if deviation == 0 {
		return 0
	}
	return mean / deviation
}

func (s Statistic) check() error {
	switch p := s.parameter; {
	case s.kind == quantile && !(p >= 0 && p <= 1):
		return fmt.Errorf("its Quantile is %g; allowed: from 0 to 1", p)
	case s.kind == shortfall && !(p > 0 && p <= 1):
		return fmt.Errorf("its Shortfall is of the share %g; allowed: above 0, up to 1", p)
	case s.kind == certaintyEquivalent && !positive(p):
		return fmt.Errorf("its CertaintyEquivalent has the aversion %g; allowed: 0 or more", p)
	}
	return nil
}

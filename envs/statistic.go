package envs

import "math"

// A Statistic reduces a metric's samples to one number. The zero Statistic is the mean.
type Statistic struct{ kind int }

const (
	mean = iota
	deviation
	ratio
	largest
)

// The statistics that have no parameter.
var (
	Mean      = Statistic{kind: mean}
	Deviation = Statistic{kind: deviation}
	Ratio     = Statistic{kind: ratio} // the mean over the deviation, as in a Sharpe ratio; 0 where nothing varies
	Largest   = Statistic{kind: largest}
)

// A Tally is what is kept of a metric's samples.
type Tally struct {
	Count, Sum, Squares, Largest float64
	// Rounding is the relative error of Squares. A variance below it is taken for 0.
	Rounding float64
}

// Of computes the statistic.
func (s Statistic) Of(t Tally) float64 {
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
	}
	return t.Sum / t.Count
}

func perDeviation(mean, deviation float64) float64 {
	if deviation == 0 {
		return 0
	}
	return mean / deviation
}

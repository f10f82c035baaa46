package reversion

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// OU is the process x' − Mean = Phi·(x − Mean) + Shock·N(0, 1), with one step a bar.
type OU struct{ Phi, Mean, Shock float64 }

// Fit estimates the process from at least three values, by least squares. Phi is held
// to [0, 1]. Mean is the mean of the values, since the regression's own estimate,
// intercept/(1 − Phi), runs off to any size as Phi nears 1.
func Fit(x []float64) OU {
	before, after := x[:len(x)-1], x[1:]
	phi := 1.0
	if varies(before) {
		phi = min(max(Hedge(after, before), 0), 1)
	}
	return OU{phi, stat.Mean(x, nil), stat.StdDev(Spread(after, before, phi), nil)}
}

// HalfLife is the bars in which a gap from the mean is expected to halve. It is infinite for a random walk.
func (o OU) HalfLife() float64 { return math.Ln2 / math.Abs(math.Log(o.Phi)) }

// Hedge is the slope of y on x, by least squares with a constant. It is 0 if x never moves.
func Hedge(y, x []float64) float64 {
	if !varies(x) {
		return 0
	}
	_, slope := stat.LinearRegression(x, y, nil, false)
	return slope
}

// Spread is y − ratio·x.
func Spread(y, x []float64, ratio float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(y)), y, -ratio, x)
}

func varies(x []float64) bool { return floats.Min(x) < floats.Max(x) }

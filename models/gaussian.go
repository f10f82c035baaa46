package models

import (
	"math"
	"slices"

	"github.com/shoal-rl/shoal/graph"
)

// The range of a Gaussian's log deviation. Its deviation lies from 0.0067 to 7.4.
const lowestLogDeviation, highestLogDeviation = -5.0, 2.0

// logSqrt2Pi is log √(2π).
const logSqrt2Pi = 0.9189385332046727

// A Gaussian is k independent normal variables. Its samples are floats of the shape [rows, k].
type Gaussian struct {
	mean, logDeviation graph.Expr
	// slope is the derivative of the log deviation by the output that it comes from.
	slope graph.Expr
}

// NewGaussian takes outputs of the shape [rows, 2k]: k means, and then k log deviations.
// A tanh keeps the latter between −5 and 2. Unlike clipping, it leaves a gradient by
// which they can come back. It hardly changes those near 0, which is a deviation of 1.
func NewGaussian(outputs graph.Expr) Gaussian {
	mean, free := halves(outputs)
	limit := free.Gt(0).Select(highestLogDeviation, -lowestLogDeviation)
	share := free.Div(limit).Tanh()
	return Gaussian{mean: mean, logDeviation: share.Mul(limit), slope: share.Square().Neg().Add(1)}
}

// NewNarrowGaussian takes outputs of the shape [rows, 2k]: k means, and then k numbers that set the
// deviations. A deviation is first where its number is 0, and lies between least and 2·first − least.
func NewNarrowGaussian(outputs, least, first graph.Expr) Gaussian {
	mean, free := halves(outputs)
	share, room := free.Tanh(), first.Sub(least)
	deviation := share.Add(1).Mul(room).Add(least)
	slope := share.Square().Neg().Add(1).Mul(room).Div(deviation)
	return Gaussian{mean: mean, logDeviation: deviation.Log(), slope: slope}
}

// halves splits the columns of the means from those of the log deviations.
func halves(x graph.Expr) (first, second graph.Expr) {
	n := x.Dim(-1)
	if n%2 != 0 {
		x.Block().Failf("a Gaussian needs a mean and a log deviation for each action, which %d columns cannot be", n)
	}
	return x.Slice(-1, 0, n/2), x.Slice(-1, n/2, n)
}

// Deviation is the standard deviation of each action, of the shape [rows, k].
func (g Gaussian) Deviation() graph.Expr { return g.logDeviation.Exp() }

// Sample implements [Distribution].
func (g Gaussian) Sample(draw graph.Draw) graph.Expr { return g.at(draw.Normal(g.mean.Shape()...)) }

// at is the point that lies z deviations from the mean.
func (g Gaussian) at(z graph.Expr) graph.Expr { return g.mean.Add(g.Deviation().Mul(z)) }

// standardise is the inverse of at.
func (g Gaussian) standardise(x graph.Expr) graph.Expr {
	if !slices.Equal(x.Shape(), g.mean.Shape()) {
		x.Block().Failf("a Gaussian of the shape %v has no value of the shape %v", g.mean.Shape(), x.Shape())
	}
	return x.Sub(g.mean).Div(g.Deviation())
}

// logDensity is that of each row at z deviations from the mean.
func (g Gaussian) logDensity(z graph.Expr) graph.Expr {
	return z.Square().Mul(-0.5).Sub(g.logDeviation).Sub(logSqrt2Pi).Sum(-1)
}

// LogProb implements [Distribution].
func (g Gaussian) LogProb(sample graph.Expr) graph.Expr { return g.logDensity(g.standardise(sample)) }

// Entropy implements [Distribution].
func (g Gaussian) Entropy() graph.Expr { return g.logDeviation.Add(0.5 + logSqrt2Pi).Sum(-1) }

// ClippedEntropy is for samples that are then clipped to ±1. It counts each of the k for no more than
// the entropy of a uniform draw from that range, since a wider Gaussian only crowds at the bounds.
func (g Gaussian) ClippedEntropy() graph.Expr {
	return g.logDeviation.Add(0.5 + logSqrt2Pi).Min(math.Ln2).Sum(-1)
}

// Mode is the mean.
func (g Gaussian) Mode() graph.Expr { return g.mean }

// KL implements [Distribution].
func (g Gaussian) KL(other Distribution) graph.Expr {
	q := sameType(g.mean.Block(), g, other)
	logRatio := g.logDeviation.Sub(q.logDeviation)
	spread := logRatio.Mul(2).Exp().Sub(1).Mul(0.5).Sub(logRatio)
	shift := q.standardise(g.mean).Square().Mul(0.5)
	return spread.Add(shift).Sum(-1)
}

// Fisher implements [Distribution]. The matrix is diagonal: 1/σ² for a mean, and 2 for a log deviation.
func (g Gaussian) Fisher(v graph.Expr) graph.Expr {
	byMean, byDeviation := halves(v)
	return graph.Concat(-1, byMean.Div(g.Deviation().Square()), byDeviation.Mul(g.slope.Square()).Mul(2))
}

// squashedLimit keeps an action off ±1, to which tanh rounds, and where no density is finite.
const squashedLimit = 1 - 0x1p-20

// A SquashedGaussian is the tanh of a [Gaussian]. Its samples are floats between −1 and 1,
// of the shape [rows, k].
type SquashedGaussian struct {
	gaussian Gaussian
}

// NewSquashedGaussian takes the outputs that [NewGaussian] does.
func NewSquashedGaussian(outputs graph.Expr) SquashedGaussian {
	return NewGaussian(outputs).Squashed()
}

// Squashed is the tanh of this Gaussian.
func (g Gaussian) Squashed() SquashedGaussian { return SquashedGaussian{g} }

func squash(u graph.Expr) graph.Expr { return u.Tanh().Clip(-squashedLimit, squashedLimit) }

// logSquashSlope is each row's sum of log(1 − tanh² u), in a form that is finite for any u.
func logSquashSlope(u graph.Expr) graph.Expr {
	size := u.Abs()
	log2Cosh := size.Add(size.Mul(-2).Exp().Add(1).Log())
	return log2Cosh.Sub(math.Ln2).Mul(-2).Sum(-1)
}

// Sample implements [Distribution].
func (s SquashedGaussian) Sample(draw graph.Draw) graph.Expr { return squash(s.gaussian.Sample(draw)) }

// SampleWithLogProb gives what Sample does, and its log density. It never inverts the
// tanh, so the density and its gradient are right however near to ±1 the sample is.
func (s SquashedGaussian) SampleWithLogProb(draw graph.Draw) (sample, logProb graph.Expr) {
	z := draw.Normal(s.gaussian.mean.Shape()...)
	u := s.gaussian.at(z)
	return squash(u), s.gaussian.logDensity(z).Sub(logSquashSlope(u))
}

// LogProb implements [Distribution]. It inverts the tanh, which loses digits near ±1,
// and takes an action within 10⁻⁶ of a bound to be that far from it.
func (s SquashedGaussian) LogProb(sample graph.Expr) graph.Expr {
	a := sample.Clip(-squashedLimit, squashedLimit)
	u := a.Add(1).Div(a.Neg().Add(1)).Log().Mul(0.5)
	return s.gaussian.LogProb(u).Sub(logSquashSlope(u))
}

// logCoshMixture writes log(2·cosh u), to within 6·10⁻⁴, as the mean of |u + noise|,
// where the noise is a mixture of two normals. It is a least-squares fit.
var logCoshMixture = []struct{ weight, deviation float64 }{{0.654186, 0.683769}, {0.345814, 1.220660}}

// Entropy is that of the squashed action, to within 0.002 for each of the k. It is
// greatest at a deviation near 0.9, since a wider Gaussian crowds at the bounds.
//
// It is the Gaussian's entropy plus the mean of log(1 − tanh² u) = 2·log 2 − 2·log(2·cosh u).
// That mean has no closed form, but has one with logCoshMixture, since a sum of normals is normal.
func (s SquashedGaussian) Entropy() graph.Expr {
	g := s.gaussian
	logSlope := g.mean.Block().Float(2 * math.Ln2)
	for _, noise := range logCoshMixture {
		deviation := g.Deviation().Square().Add(noise.deviation * noise.deviation).Sqrt()
		logSlope = logSlope.Sub(meanAbsolute(g.mean, deviation).Mul(2 * noise.weight))
	}
	return g.Entropy().Add(logSlope.Sum(-1))
}

// meanAbsolute is E|x| for a normal x.
func meanAbsolute(mean, deviation graph.Expr) graph.Expr {
	z := mean.Div(deviation).Mul(1 / math.Sqrt2)
	return mean.Mul(z.Erf()).Add(deviation.Mul(z.Square().Neg().Exp()).Mul(math.Sqrt2 / math.SqrtPi))
}

// Mode is the tanh of the Gaussian's mean, which is the median action.
func (s SquashedGaussian) Mode() graph.Expr { return squash(s.gaussian.mean) }

// KL is exactly that of the Gaussians, since tanh is one to one.
func (s SquashedGaussian) KL(other Distribution) graph.Expr {
	return s.gaussian.KL(sameType(s.gaussian.mean.Block(), s, other).gaussian)
}

// Fisher is that of the Gaussian, as KL is.
func (s SquashedGaussian) Fisher(v graph.Expr) graph.Expr { return s.gaussian.Fisher(v) }

package graph

import (
	"math"

	"github.com/shoal-rl/shoal/graph/ir"
)

// Exponential draws from the exponential distribution of mean 1: above 0, and out to 17.3.
func (d Draw) Exponential(shape ...int) Expr { return d.Uniform(shape...).Max(0x1p-25).Log().Neg() }

// StudentT draws from Student's t distribution with dof degrees of freedom, which are
// positive and need not be whole. Its variance is dof/(dof − 2) for a dof above 2. As dof
// grows, the numbers tend to those of [Draw.Normal]. Below a dof of about 0.3 some of
// them are too large for a float32, and are infinite.
func (d Draw) StudentT(dof Operand, shape ...int) Expr {
	nu := d.block.operand(dof, ir.Float)
	if l := d.block.leaves[nu.node]; l != nil && l.op == ir.Const {
		for _, v := range Floats(l.data) {
			if !(v > 0) {
				failf("the degrees of freedom of %q are %v, and must be positive", d.purpose, v)
			}
		}
	}
	second := d
	second.purpose += " (second normal)"
	x, y := d.Normal(shape...), second.Normal(shape...)

	// This is Bailey's polar method, with the angle and the radius of a pair of normals,
	// which need no rejection: t = x·√((eʷ − 1)/w), where w = (x² + y²)/dof.
	w := x.Square().Add(y.Square()).Div(nu).Broadcast(shape...).Max(1e-10)
	// eʷ − 1 = eʷ·tanh(w/2)·(1 + e⁻ʷ), which keeps the digits of a small w. The root of eʷ
	// is taken apart, so that it overflows only when the result does.
	half := w.Mul(0.5)
	rest := half.Tanh().Mul(w.Neg().Exp().Add(1)).Div(w)
	return x.Mul(rest.Sqrt()).Mul(half.Exp())
}

// poissonSummed is the largest mean for which Poisson sums probabilities.
const poissonSummed = 10

// Poisson draws a count, as a float, for each element of mean. Means are clipped to the
// range from 0 to largestMean, which sets the cost: that grows up to a largestMean of 10,
// and no further. The distribution function is exact to rounding for means up to 10, and
// within 5·10⁻⁵ above. It passes no gradient.
func (d Draw) Poisson(mean Expr, largestMean float64) Expr {
	if !(largestMean >= 0) {
		failf("the largest mean of %q is %v, and must be 0 or more", d.purpose, largestMean)
	}
	mean = d.block.operand(mean, ir.Float).StopGrad().Clip(0, largestMean)
	bits := d.bits(mean.Shape())
	uniform := mapped(ir.Uniform, bits)
	if largestMean <= poissonSummed {
		return poissonBySums(mean, uniform, poissonTerms(largestMean))
	}
	small := poissonBySums(mean.Min(poissonSummed), uniform, poissonTerms(poissonSummed))
	large := poissonByExpansion(mean, mapped(ir.Normal, bits))
	return mean.Le(poissonSummed).Select(small, large)
}

// poissonTerms is the count beyond which the probabilities are too small for a uniform draw to tell.
func poissonTerms(mean float64) int {
	const negligible = 1e-8
	p := math.Exp(-mean)
	for k, tail := 1, 1-p; ; k++ {
		p *= mean / float64(k)
		tail -= p
		if tail < negligible {
			return k
		}
	}
}

// poissonBySums inverts the distribution function: it counts the k for which P(count ≥ k)
// is at least 1 − uniform. Summing from the far end keeps the digits of the rare counts.
func poissonBySums(mean, uniform Expr, terms int) Expr {
	p := []Expr{mean.Neg().Exp()}
	for k := 1; k <= terms; k++ {
		p = append(p, p[k-1].Mul(mean).Mul(1/float64(k)).Flush())
	}
	level := mean.block.Float(1).Sub(uniform)
	tail := mean.block.Float(0)
	count := mean.Mul(0) // NaN if the mean is
	for k := terms; k >= 1; k-- {
		tail = tail.Add(p[k])
		count = count.Add(level.Le(tail))
	}
	return count
}

// poissonByExpansion turns a standard normal z into the count of the same rank, by the
// Cornish-Fisher expansion of that quantile in powers of 1/√mean.
func poissonByExpansion(mean, z Expr) Expr {
	deviation, square := mean.Sqrt(), z.Square()
	excess := deviation.Mul(z).Add(square.polynomial(1./6, 1./3))
	excess = excess.Sub(z.Mul(square.polynomial(1./72, 1./36)).Div(deviation))
	excess = excess.Add(square.polynomial(1./270, 7./810, -8./405).Div(mean))
	return mean.Add(excess).Floor().Max(0)
}

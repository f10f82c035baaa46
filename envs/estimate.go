package envs

import "github.com/shoal-rl/shoal/graph"

// Differentiable reports whether [Statistic.Estimate] can compute the statistic.
// A quantile and a largest value rest on one sample, whose gradient says little of theirs.
func (s Statistic) Differentiable() bool { return s.kind != quantile && s.kind != largest }

// Estimate is [Statistic.Of] within a graph, for a vector of samples, so that a learner can take its gradient.
func (s Statistic) Estimate(samples graph.Expr) graph.Expr {
	switch s.kind {
	case mean:
		return samples.Mean()
	case deviation:
		// The floor keeps the gradient finite where nothing varies.
		return samples.Sub(samples.Mean()).Square().Mean().Max(1e-20).Sqrt()
	case ratio:
		return samples.Mean().Div(Deviation.Estimate(samples))
	case shortfall:
		return samples.Mul(tailWeights(samples.StopGrad(), s.parameter)).Sum()
	case certaintyEquivalent:
		// Measured from the worst sample, no exponential overflows.
		aversion := graph.Input("aversion of the objective", s.parameter)
		worst := lowest(samples.StopGrad())
		return worst.Sub(worst.Sub(samples).Mul(aversion).Expm1().Mean().Log1p().Div(aversion))
	}
	samples.Block().Failf("the statistic is not Differentiable")
	return graph.Expr{}
}

func lowest(x graph.Expr) graph.Expr { return x.Neg().MaxLast().Neg() }

// tailWeights spreads a weight of 1 evenly over the lowest share of the samples. It finds
// the tail's edge by bisection, and the samples at that edge share what weight is left.
func tailWeights(samples graph.Expr, share float64) graph.Expr {
	const halvings = 20
	tail := samples.Block().Input("samples in the tail", share*float64(samples.Size()))
	low, high := lowest(samples), samples.MaxLast()
	for range halvings {
		middle := low.Add(high).Mul(0.5)
		tooMany := samples.Lt(middle).Sum().Ge(tail)
		low, high = tooMany.Select(low, middle), tooMany.Select(middle, high)
	}
	inside := samples.Lt(low)
	edge := samples.Le(high).Sub(inside)
	left := tail.Sub(inside.Sum())
	return inside.Add(edge.Mul(left.Div(edge.Sum()))).Div(tail)
}

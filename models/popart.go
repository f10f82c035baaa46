package models

import "github.com/shoal-rl/shoal/graph"

// PopArt keeps a critic's outputs near ±1, whatever the size of the returns (van Hasselt et al.,
// 2016). A value is mean + scale·output, where both follow the critic's targets. Both start at 0.
type PopArt struct {
	mean, scale  *graph.Buffer
	squaredError *graph.Buffer // the moving average of the critic's squared errors
	weight, bias *graph.Buffer // of the critic's last layer
}

const (
	// popArtRate is the weight of the latest targets in the moving averages.
	popArtRate = 0.1
	// leastPopArtVariance keeps divisors above 0 while the critic makes no error.
	leastPopArtVariance = 1e-24
)

// NewPopArt declares the moving averages of a critic that has one output.
func NewPopArt(m *graph.Module, name string, critic Network) *PopArt {
	params := critic.Params()
	return &PopArt{
		mean:         m.Float(name + ".mean"),
		scale:        m.Float(name + ".scale"),
		squaredError: m.Float(name + ".squared-error"),
		weight:       params[len(params)-2],
		bias:         params[len(params)-1],
	}
}

// Value is what the critic's outputs stand for. A nil PopArt leaves them as they are.
func (p *PopArt) Value(outputs graph.Expr) graph.Expr {
	if p == nil {
		return outputs
	}
	b := outputs.Block()
	return outputs.Mul(b.Get(p.scale)).Add(b.Get(p.mean))
}

// Scaled divides a difference of values by the critic's recent error, so that a loss made of it
// has no units, and keeps its weight beside the policy's as the critic improves. A nil PopArt leaves it as it is.
func (p *PopArt) Scaled(difference graph.Expr) graph.Expr {
	if p == nil {
		return difference
	}
	return difference.Div(difference.Block().Get(p.squaredError).Sqrt())
}

// Follow moves the mean and the scale towards the mean and the deviation of some targets, which
// the critic missed by errors. It changes the last layer to match, so that every value stays as it was.
func (p *PopArt) Follow(targets, errors graph.Expr) {
	b := targets.Block()
	oldMean, oldScale := b.Get(p.mean), b.Get(p.scale)
	towards := func(average, latest graph.Expr) graph.Expr { return average.Add(latest.Sub(average).Mul(popArtRate)) }

	squaredError := errors.Square().Mean().Max(leastPopArtVariance)
	mean := towards(oldMean, targets.Mean())
	variance := towards(oldScale.Square(), targets.Sub(oldMean).Square().Mean())
	// On a scale below its own errors, the critic would take too many steps to correct them.
	scale := variance.Max(squaredError).Sqrt()

	b.Set(p.mean, mean)
	b.Set(p.scale, scale)
	b.Set(p.squaredError, towards(b.Get(p.squaredError), squaredError))
	b.Set(p.weight, b.Get(p.weight).Mul(oldScale.Div(scale)).Flush())
	b.Set(p.bias, b.Get(p.bias).Mul(oldScale).Add(oldMean.Sub(mean)).Div(scale))
}

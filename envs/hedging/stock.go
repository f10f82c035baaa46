package hedging

import (
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A Stock is a price with no drift: a geometric Brownian motion, to which
// the keys may add Heston's volatility and Merton's jumps.
type Stock struct {
	Spot       float64 `key:"spot" default:"100" range:"[1e-3, 1e6]" help:"Price of the stock at the start."`
	Volatility float64 `key:"volatility" default:"0.2" range:"[0.001, 2]" help:"Deviation of a year's log return, without jumps. Under Heston's model it is the first day's, and the level that the volatility reverts to."`

	VolOfVol    float64 `key:"vol_of_vol" default:"0" range:"[0, 5]" help:"Heston's volatility of the variance; 0 keeps the variance constant."`
	Reversion   float64 `key:"reversion" default:"2" range:"[0, 250]" unit:"a year" help:"Rate at which Heston's variance reverts."`
	Correlation float64 `key:"correlation" default:"-0.7" range:"[-1, 1]" help:"Correlation of the shocks to the price and to Heston's variance."`

	JumpRate      float64 `key:"jump_rate" default:"0" range:"[0, 250]" unit:"a year" help:"Mean number of jumps."`
	JumpMean      float64 `key:"jump_mean" default:"-0.05" range:"[-0.5, 0.25]" help:"Mean of a jump in the log price."`
	JumpDeviation float64 `key:"jump_deviation" default:"0.03" range:"[0, 0.25]" help:"Deviation of a jump in the log price."`
}

// move draws one day's log return and the next day's variance, given the price's normal shock.
func (s Stock) move(variance, shock graph.Expr, noise envs.Noise) (logReturn, nextVariance graph.Expr) {
	deviation := deviationOf(variance).Mul(math.Sqrt(day))
	logReturn = deviation.Mul(shock).Sub(deviation.Square().Mul(0.5))
	if s.JumpRate > 0 {
		logReturn = logReturn.Add(s.jumps(noise))
	}
	if s.VolOfVol == 0 {
		return logReturn, variance
	}
	// Euler's step with full truncation: the variance may dip below 0, where it acts as 0.
	own := noise.Normal("variance").Mul(graph.Input("√(1 − correlation²)", math.Sqrt(1-s.Correlation*s.Correlation)))
	varianceShock := shock.Mul(graph.Input("correlation", s.Correlation)).Add(own)
	excess := variance.Max(0).Sub(graph.Input("variance", s.Volatility*s.Volatility))
	reverted := variance.Sub(excess.Mul(graph.Input("reversion", s.Reversion*day)))
	return logReturn, reverted.Add(deviation.Mul(varianceShock).Mul(graph.Input("vol_of_vol", s.VolOfVol)))
}

// jumps draws the sum of a day's jumps, less the drift that they would give the price.
func (s Stock) jumps(noise envs.Noise) graph.Expr {
	const largestRate = 1 // a day, which is the end of the key's range
	count := noise.Poisson("jumps", graph.Input("jump_rate", s.JumpRate*day), largestRate)
	scatter := count.Sqrt().Mul(noise.Normal("jump")).Mul(graph.Input("jump_deviation", s.JumpDeviation))
	drift := s.JumpRate * day * math.Expm1(s.JumpMean+s.JumpDeviation*s.JumpDeviation/2)
	return count.Mul(graph.Input("jump_mean", s.JumpMean)).Add(scatter).Sub(graph.Input("jump drift", drift))
}

// deviationOf keeps a variance above 0, where the root's gradient is finite.
func deviationOf(variance graph.Expr) graph.Expr { return variance.Max(1e-10).Sqrt() }

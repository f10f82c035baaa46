package algos

import (
	"errors"
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread/exact"
	"github.com/shoal-rl/shoal/graph"
)

// Optimal is the best policy for its objective on the training market, in the
// long run. It knows that market's keys, and sees only what a learner sees.
type Optimal struct{ Objective }

// Check implements [Algorithm].
func (o *Optimal) Check(env envs.Env) error {
	var delay int
	switch market := env.(type) {
	case *envs.OU:
		delay = market.Delay
	case *envs.Sine:
		delay = market.Delay
		if market.Cost+market.Proportional+market.Impact > 0 || o.Reward != PnL {
			return errors.New("kind: optimal solves the sine market only with no costs and the pnl reward; allowed here: rule, or a learner such as dqn or ppo")
		}
	default:
		return unsuited("optimal solves the ou and sine markets only", env)
	}
	if delay > 0 {
		return errors.New("kind: optimal solves markets with no delay only; allowed here: rule, or a learner such as dqn or ppo")
	}
	return o.checkReward(env)
}

// Plan implements [Algorithm].
func (o *Optimal) Plan(env envs.Env) Plan {
	if sine, ok := env.(*envs.Sine); ok {
		return followMomentum(sine)
	}
	ou := env.(*envs.OU)
	t := o.Thresholds(ou)
	if ou.Noise == 0 {
		return fixed(func(seen envs.Observation) graph.Expr { return follow(t, seen[envs.Spread], seen[envs.Position]) })
	}
	gain, _ := kalman(ou.Phi, ou.Shock, ou.Noise)
	estimate := Filter{
		Size: 1,
		Start: func(seen envs.Observation) envs.State {
			return envs.State{seen[envs.Spread].Mul(graph.Input("gain", gain))}
		},
		Update: func(memory envs.State, seen envs.Observation) envs.State {
			return envs.State{correct(memory[0].Mul(graph.Input("phi", ou.Phi)), seen[envs.Spread], gain)}
		},
	}
	return remembering(estimate, func(memory envs.State, held graph.Expr) graph.Expr { return follow(t, memory[0], held) })
}

// Thresholds solves an OU market. With observation noise they apply to the
// Kalman filter's estimate of the spread.
func (o *Optimal) Thresholds(ou *envs.OU) exact.Thresholds {
	if o.averse() {
		return solvable(ou).Best(func(s exact.Score) float64 { return o.Value(s.Mean, s.Deviation) })
	}
	return solvable(ou).MostProfit()
}

// solvable is the market as one who filters it sees it. The estimate of the spread
// is an OU process too, with the same phi and smaller shocks, and what the true
// spread does besides is risk with no return.
func solvable(ou *envs.OU) exact.Market {
	m := exact.Market{Phi: ou.Phi, Shock: ou.Shock, Mean: ou.Mean, Cost: ou.Cost, Proportional: ou.Proportional, Impact: ou.Impact}
	if ou.Noise > 0 {
		gain, before := kalman(ou.Phi, ou.Shock, ou.Noise)
		m.Shock = math.Sqrt(gain * before)
		m.Unforeseen = ou.Shock*ou.Shock + (1-ou.Phi)*(1-ou.Phi)*(1-gain)*before - gain*before
	}
	return m
}

// kalman settles the filter of s' = φs + shock·N(0, 1), which is seen with noise.
// It returns the gain, and the variance of the error before each observation:
// the positive root of p = φ²·p·r/(p + r) + q.
func kalman(phi, shock, noise float64) (gain, variance float64) {
	q, r := shock*shock, noise*noise
	b := r*(1-phi)*(1+phi) - q
	root := math.Sqrt(b*b + 4*q*r)
	if variance = (root - b) / 2; b > 0 {
		variance = 2 * q * r / (root + b) // the same, without the cancellation
	}
	if r == 0 {
		return 1, variance
	}
	return variance / (variance + r), variance
}

func correct(forecast, seen graph.Expr, gain float64) graph.Expr {
	return forecast.Add(seen.Sub(forecast).Mul(graph.Input("gain", gain)))
}

// follow is the action that thresholds call for.
func follow(t exact.Thresholds, spread, held graph.Expr) graph.Expr {
	threshold := func(name string, at float64) graph.Operand { return graph.Input(name, min(at, math.MaxFloat32)) }
	enter, leave := threshold("enter", t.Enter), threshold("leave", t.Leave)
	flip, limit := threshold("flip", t.Flip), threshold("limit", t.Limit)
	entered := spread.Abs().Gt(enter).Select(spread.Sign().Neg(), 0)
	adverse := spread.Mul(held)
	kept := adverse.Gt(flip).Select(held.Neg(), adverse.Gt(leave).Select(0, held))
	return order(spread.Abs().Gt(limit).Select(0, held.Select(kept, entered)))
}

// followMomentum filters the momentum from the price's changes, and takes the
// side of the change that it expects next.
func followMomentum(sine *envs.Sine) Plan {
	keep := 1 - sine.Damping
	gain, _ := kalman(keep, keep*sine.MomentumNoise, sine.PriceNoise)
	forecast := func(spread, momentum graph.Expr) graph.Expr {
		pull := spread.Mul(graph.Input("k", sine.K))
		return momentum.Sub(pull).Mul(graph.Input("1 − damping", keep))
	}
	estimate := lastChange
	estimate.Update = func(memory envs.State, seen envs.Observation) envs.State {
		spread := seen[envs.Spread]
		return envs.State{spread, correct(forecast(memory[0], memory[1]), spread.Sub(memory[0]), gain)}
	}
	return remembering(estimate, func(memory envs.State, _ graph.Expr) graph.Expr { return order(forecast(memory[0], memory[1]).Sign()) })
}

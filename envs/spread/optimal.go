package spread

import (
	"errors"
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread/exact"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/memo"
)

// optimal is the best policy for its utility on the training market, in the long
// run. It knows that market's keys, and sees only what a learner sees.
func optimal(env envs.Env, utility *envs.Utility) envs.Baseline {
	return envs.Baseline{
		Name:     "optimal",
		Summary:  "The best policy for its reward on the training market, solved and not learnt.",
		Keys:     utility,
		Unranked: true,
		Check: func() error {
			if env.Spec().Delay > 0 {
				return errors.New("kind: optimal solves markets with no delay only")
			}
			return utility.CheckReward()
		},
	}
}

// Baselines implements [envs.Benchmarked].
func (o *OU) Baselines() []envs.Baseline {
	utility := new(envs.Utility)
	best := optimal(o, utility)
	if o.Noise > 0 {
		best.Memory = o.kalmanFilter()
	}
	best.Act = func(obs envs.Observation) graph.Expr {
		spread := obs[envs.Spread]
		if o.Noise > 0 {
			spread = obs[len(obs)-1] // the filter's estimate
		}
		return follow(o.Thresholds(*utility), spread, obs[envs.Position])
	}
	return []envs.Baseline{best}
}

// Thresholds solves the market. With observation noise they apply to the
// Kalman filter's estimate of the spread.
func (o *OU) Thresholds(u envs.Utility) exact.Thresholds {
	if u.Reward != envs.MeanVariance {
		u.RiskAversion = 0 // which no other reward reads
	}
	return solutions(problem{o.filtered(), u})
}

// A problem is all that the best thresholds depend on.
type problem struct {
	market  exact.Market
	utility envs.Utility
}

// solutions solves each problem once, since the optimal baseline and the optima both need it.
var solutions = memo.Func(1<<14, func(p problem) exact.Thresholds {
	if p.utility.Averse() {
		return p.market.Best(func(s exact.Score) float64 { return p.utility.Value(s.Mean, s.Deviation) })
	}
	return p.market.MostProfit()
})

// filtered is the market as a Kalman filter sees it. The estimate of the spread
// is an OU process too, with the same phi and smaller shocks, and what the true
// spread does besides is risk with no return.
func (o *OU) filtered() exact.Market {
	m := exact.Market{Phi: o.Phi, Shock: o.Shock, Mean: o.Mean, Cost: o.Cost, Proportional: o.Proportional, Impact: o.Impact}
	if o.Noise > 0 {
		gain, before := kalman(o.Phi, o.Shock, o.Noise)
		m.Shock = math.Sqrt(gain * before)
		m.Unforeseen = o.Shock*o.Shock + (1-o.Phi)*(1-o.Phi)*(1-gain)*before - gain*before
	}
	return m
}

// kalmanFilter estimates the true spread.
func (o *OU) kalmanFilter() *envs.Filter {
	gain, _ := kalman(o.Phi, o.Shock, o.Noise)
	return &envs.Filter{
		Size: 1,
		Start: func(obs envs.Observation) envs.State {
			return envs.State{obs[envs.Spread].Mul(graph.Input("gain", gain))}
		},
		Update: func(memory envs.State, obs envs.Observation) envs.State {
			forecast := memory[0].Mul(graph.Input("phi", o.Phi))
			return envs.State{correct(forecast, obs[envs.Spread], gain)}
		},
	}
}

// kalman solves the steady state of the filter of s' = φs + shock·N(0, 1), which is seen
// with noise. It returns the gain, and the variance of the error before each observation:
// the positive root of p = φ²·p·r/(p + r) + q.
func kalman(phi, shock, noise float64) (gain, variance float64) {
	q, r := shock*shock, noise*noise
	b := r*(1-phi)*(1+phi) - q
	root := math.Sqrt(b*b + 4*q*r)
	variance = (root - b) / 2
	if b > 0 {
		variance = 2 * q * r / (root + b) // the same, without the cancellation
	}
	if r == 0 {
		return 1, variance
	}
	return variance / (variance + r), variance
}

func correct(forecast, observed graph.Expr, gain float64) graph.Expr {
	return forecast.Add(observed.Sub(forecast).Mul(graph.Input("gain", gain)))
}

// follow is the action that thresholds call for.
func follow(t exact.Thresholds, spread, held graph.Expr) graph.Expr {
	beyond := func(x graph.Expr, name string, threshold float64) graph.Expr {
		return x.Gt(graph.Input(name, min(threshold, math.MaxFloat32)))
	}
	entered := beyond(spread.Abs(), "enter", t.Enter).Select(spread.Sign().Neg(), 0)
	adverse := spread.Mul(held)
	kept := beyond(adverse, "leave", t.Leave).Select(0, held)
	kept = beyond(adverse, "flip", t.Flip).Select(held.Neg(), kept)
	return envs.Order(beyond(spread.Abs(), "limit", t.Limit).Select(0, held.Select(kept, entered)))
}

package exact

import (
	"math"

	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat/distuv"
)

// MostProfit returns the policy with the highest mean P&L.
func (m Market) MostProfit() Thresholds {
	if m.Phi >= 0 && m.Proportional == 0 && m.Impact == 0 {
		return Hysteresis(m.Shock * threshold(m.Phi, m.Cost/m.Shock))
	}
	return m.Best(func(s Score) float64 { return s.Mean })
}

// Best returns the thresholds whose score has the highest value, such as
// Best(Score.Sharpe). The value must rise with the mean and not with the
// deviation. It scores some 500 policies. Where no trade pays, as on a
// random walk, the thresholds are infinite.
func (m Market) Best(value func(Score) float64) Thresholds {
	never := Hysteresis(math.Inf(1))
	if m.Phi == 1 {
		return never
	}
	best, highest := never, value(Score{})
	try := func(t Thresholds) float64 {
		v := value(m.Score(t.Policy()))
		if v > highest+1e-9*math.Abs(highest) {
			best, highest = t, v
		}
		return v
	}

	// A search finds no slope among thresholds that are never reached, so it
	// starts from the best of a coarse grid.
	unit := m.deviation()
	for enter := 0.0; enter < reach; enter += 0.25 {
		for _, hold := range []float64{0.05, 0.25, 0.5, 1, 2 * enter} {
			if m.ceiling(value, max(0, enter-hold)) < highest {
				continue
			}
			for _, limit := range []float64{enter + 0.5, enter + 1.5, enter + 3, math.Inf(1)} {
				try(Thresholds{enter * unit, (hold - enter) * unit, max(enter, hold-enter) * unit, limit * unit})
			}
		}
	}
	if best == never {
		return never
	}
	for _, size := range []float64{0.2, 0.03} {
		from := []float64{best.Enter / unit, best.Leave / unit, best.Flip / unit, min(best.Limit/unit, reach)}
		problem := optimize.Problem{Func: func(x []float64) float64 {
			return -try(Thresholds{math.Abs(x[0]) * unit, x[1] * unit, max(x[1], x[2]) * unit, x[3] * unit})
		}}
		stop := &optimize.Settings{FuncEvaluations: 1000, Converger: &optimize.FunctionConverge{Relative: 1e-8, Iterations: 40}}
		// However the search ends, try has kept its best point.
		_, _ = optimize.Minimize(problem, from, stop, &optimize.NelderMead{SimplexSize: size})
	}
	// A limit that gains nothing here would only get in the way on another market.
	unlimited := best
	unlimited.Limit = math.Inf(1)
	if value(m.Score(unlimited.Policy())) >= highest-1e-6*math.Abs(highest) {
		return unlimited
	}
	return best
}

// ceiling bounds the value of any policy that is flat within so many stationary deviations of 0. For
// its share of days in the market, none earns more than one that fades the widest spreads at no
// cost, and none risks less than the shocks of those days.
func (m Market) ceiling(value func(Score) float64, flatWithin float64) float64 {
	const step = 1.0 / 32 // between shares, of which the larger gives the mean and the smaller the risk
	highest := math.Inf(-1)
	for z := flatWithin; z < reach; z += step {
		mean := (1 - m.Phi) * m.deviation() * 2 * distuv.UnitNormal.Prob(z)
		variance := (m.Shock*m.Shock + m.Unforeseen) * 2 * distuv.UnitNormal.CDF(-z-step)
		highest = max(highest, value(Score{mean, math.Sqrt(variance)}))
	}
	return highest
}

package exact

import "math"

// A Market is the spread x' = Phi·x + Shock·N(0, 1), with Phi between −1 and 1
// and neither. A position p that changes by Δ earns p·(x' − x), and pays
// (Cost + Proportional·|Mean + x|)·|Δ| + Impact·Δ².
type Market struct {
	Phi, Shock, Mean           float64
	Cost, Proportional, Impact float64
	// Unforeseen is added to the variance of each move, where x is only an
	// estimate of the spread that is traded.
	Unforeseen float64
}

// A Score is the P&L of a day, in the long run.
type Score struct {
	Mean, Deviation float64
}

// Sharpe is annualised over 252 days, and 0 where the deviation is.
func (s Score) Sharpe() float64 {
	if s.Deviation == 0 {
		return 0
	}
	return s.Mean / s.Deviation * math.Sqrt(252)
}

// Score returns what a policy earns in the long run, having started flat at a
// spread of 0. The start matters where some position, once taken, is never left.
// Spreads beyond six stationary deviations, a day in 500 million, are left out.
// It takes about a tenth of a millisecond, and longer for many edges or a Phi near 1.
func (m Market) Score(p Policy) Score {
	total := newChain(m, p).solve()
	mean, square := total.pnl/total.days, total.square/total.days
	// What a policy earns before it stops for good is no part of the long run.
	if square < 1e-12*m.Shock*m.Shock {
		return Score{}
	}
	// Holding one position for ever earns only the error of the quadrature.
	if math.Abs(mean) < 1e-7*math.Sqrt(square*(1-m.Phi)) {
		mean = 0
	}
	return Score{mean, math.Sqrt(max(0, square-mean*mean))}
}

// deviation is that of the stationary spread.
func (m Market) deviation() float64 { return m.Shock / math.Sqrt((1-m.Phi)*(1+m.Phi)) }

// decay is 1 − Phiⁿ.
func (m Market) decay(n float64) float64 {
	if m.Phi <= 0 {
		return 1 - math.Pow(m.Phi, n)
	}
	return -math.Expm1(n * math.Log(m.Phi))
}

// symmetric reports whether a trade costs the same at x as at −x.
func (m Market) symmetric() bool { return m.Proportional == 0 || m.Mean == 0 }

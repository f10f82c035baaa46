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
// It takes about a tenth of a millisecond, and longer for many edges.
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

// A tally holds expected sums over some days.
type tally struct{ days, pnl, square float64 }

func (t *tally) add(weight float64, other tally) {
	t.days, t.pnl, t.square = t.days+weight*other.days, t.pnl+weight*other.pnl, t.square+weight*other.square
}

// trade makes one move on each of some days, starting at the spread x, and
// returns their tally and the last position.
func (m Market) trade(x float64, held int, move Move, days float64) (total tally, last int) {
	// From the third day on, whatever a move does to three positions repeats
	// every six days, and the sums over such days are geometric.
	const lead, period = 2, 6
	pull, variance := 1-m.Phi, m.deviation()*m.deviation()
	for day := 0.0; day < min(days, lead+period); day++ {
		n, sumX, sumSquares := 1.0, x, x*x
		if day > 0 {
			first, second := math.Pow(m.Phi, day), math.Pow(m.Phi, 2*day)
			if day >= lead {
				n = math.Ceil((days - day) / period)
				first *= m.decay(period*n) / m.decay(period)
				second *= m.decay(2*period*n) / m.decay(2*period)
			}
			sumX, sumSquares = x*first, x*x*second+variance*(n-second)
		}
		next := move.From(held)
		p, traded := float64(next), math.Abs(float64(next-held))
		cost := traded * (m.Cost + m.Proportional*math.Abs(m.Mean+sumX/n) + m.Impact*traded)
		drift := -p * pull * sumX
		total.add(1, tally{n, drift - n*cost, p*p*(n*(m.Shock*m.Shock+m.Unforeseen)+pull*pull*sumSquares) - 2*cost*drift + n*cost*cost})
		held = next
		if day+(n-1)*period == days-1 {
			last = held
		}
	}
	return total, last
}

package exact

import "math"

// A tally holds expected sums over some days.
type tally struct{ days, pnl, square float64 }

func (t *tally) add(weight float64, other tally) {
	t.days += weight * other.days
	t.pnl += weight * other.pnl
	t.square += weight * other.square
}

// From the third day on, whatever a move does to three positions repeats every six days.
const lead, period = 2, 6

// A phase is those days of a step on which a move makes the same trade.
type phase struct {
	days             float64
	sumX, sumSquares float64 // of the spread, in expectation
	endsStep         bool    // whether the step's last day is among them
}

// appendPhases divides a step of some days from the spread x. The sums over each phase are geometric.
func (m Market) appendPhases(phases []phase, x, days float64) []phase {
	variance := m.Shock * m.Shock / ((1 - m.Phi) * (1 + m.Phi))
	left := 1.0 // Phi to the power of the day
	repeats, series, squaredSeries := 1.0, 1.0, 1.0
	for day := 0.0; day < min(days, lead+period); day++ {
		if n := math.Ceil((days - day) / period); day >= lead && n != repeats {
			all, one := m.decay(period*n), m.decay(period)
			repeats = n
			series = all / one
			squaredSeries = series * (2 - all) / (2 - one)
		}
		squared := left * left * squaredSeries
		phases = append(phases, phase{
			days:       repeats,
			sumX:       x * left * series,
			sumSquares: x*x*squared + variance*(repeats-squared),
			endsStep:   day+(repeats-1)*period == days-1,
		})
		left *= m.Phi
	}
	return phases
}

// trade makes one move on each day of a step, and returns their tally and the last position.
func (m Market) trade(phases []phase, held int, move Move) (total tally, last int) {
	pull, noise := 1-m.Phi, m.Shock*m.Shock+m.Unforeseen
	for _, p := range phases {
		next := move.From(held)
		position, traded := float64(next), math.Abs(float64(next-held))
		cost := traded * (m.Cost + m.Proportional*math.Abs(m.Mean+p.sumX/p.days) + m.Impact*traded)
		drift := -position * pull * p.sumX
		total.days += p.days
		total.pnl += drift - p.days*cost
		total.square += position*position*(p.days*noise+pull*pull*p.sumSquares) - 2*cost*drift + p.days*cost*cost
		held = next
		if p.endsStep {
			last = held
		}
	}
	return total, last
}

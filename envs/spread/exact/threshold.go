package exact

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// threshold returns the spread beyond which the most profitable policy on the
// OU market trades: it is long below minus the threshold, short above it, and
// holds its position in between. On a random walk no trade pays, and the
// threshold is infinite.
//
// Rewards and costs are linear in the position, so Bellman's equation for the
// long-run profit reduces to one for D(x), the worth of holding one more unit:
//
//	D(x) = −(1 − φ)x + E clamp(D(φx + ε), −cost, cost)
//
// Tomorrow a unit is worth no more than it costs to buy, and no less than it
// costs to sell. Value iteration solves this, and the threshold is where
// D(x) = −cost.
func threshold(phi, cost float64) float64 {
	if phi == 1 {
		return math.Inf(1)
	}
	if float32(cost) == 0 {
		return 0
	}
	// The threshold is below cost/(1 − φ), at which one day's drift pays for a
	// trade, and below its value in continuous time.
	reach := 1.25 * min(cost/(1-phi), cost+math.Cbrt(1.5*cost/(1-phi)))
	// Iteration takes about as many rounds as the spread needs days to cross
	// the no-trade zone or to revert. Where both are long, solve a market that
	// opens every few days, and undo the known shift of a boundary that is
	// watched at intervals (Siegmund's correction).
	const siegmund = 0.5826
	days := max(1, math.Floor(min(reach*reach/400, 0.01/(1-phi))))
	pull := -math.Expm1(days * math.Log(phi))
	shock := math.Sqrt(pull * (2 - pull) / ((1 - phi) * (1 + phi)))
	return shock*iterateValues(pull, cost/shock, reach/shock) + siegmund*(shock-1)
}

// cells is the number of intervals on which D is taken to be linear.
const cells = 400

// iterateValues returns the threshold of the market x' = (1 − pull)x + N(0, 1),
// given a bound on it.
func iterateValues(pull, cost, reach float64) float64 {
	const tolerance = 1e-9
	width := reach / cells
	tomorrow := newExpectation(pull, width)
	loss, next := make([]float64, cells+1), make([]float64, cells+1) // −D on [0, reach]; it is odd
	for change := math.Inf(1); change > tolerance*cost; loss, next = next, loss {
		tomorrow.ofCapped(next, loss, cost)
		for i := range next {
			next[i] += pull * float64(i) * width
		}
		change = floats.Distance(loss, next, math.Inf(1))
	}

	i := 1
	for i < cells && loss[i] < cost {
		i++
	}
	return width * (float64(i) - (loss[i]-cost)/(loss[i]-loss[i-1]))
}

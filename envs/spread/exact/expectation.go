package exact

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// An expectation averages an odd function over tomorrow's spread, from each knot of an
// even grid that starts at 0. The function is linear in the cell between two knots.
type expectation struct {
	weights  [][]float64 // of each knot's value, by tomorrow's knot and then today's
	beyond   []float64   // the weight of all that lies past the grid, by today's knot
	landings [][]landing // by cell
}

// A landing is one point of the quadrature over a day's shock.
type landing struct {
	from   int     // today's knot
	along  float64 // the cell, from 0 to 1
	weight float64 // negative for a spread below 0
}

// newExpectation is for the market x' = (1 − pull)x + N(0, 1), and cells of some width.
func newExpectation(pull, width float64) *expectation {
	e := &expectation{beyond: make([]float64, cells+1), landings: make([][]landing, cells)}
	for range cells + 1 {
		e.weights = append(e.weights, make([]float64, cells+1))
	}
	shocks, chances := normalQuadrature()
	for from := 1; from <= cells; from++ {
		for j, shock := range shocks {
			x := (1-pull)*(float64(from)*width) + shock
			at, weight := math.Abs(x)/width, math.Copysign(chances[j], x)
			if at >= cells {
				e.beyond[from] += weight
				continue
			}
			cell := int(at)
			along := at - float64(cell)
			e.weights[cell][from] += weight * (1 - along)
			e.weights[cell+1][from] += weight * along
			e.landings[cell] = append(e.landings[cell], landing{from, along, weight})
		}
	}
	return e
}

// ofCapped sets means to the expectation of min(f, ceiling) from each knot. Past the grid f is at the ceiling.
func (e *expectation) ofCapped(means, f []float64, ceiling float64) {
	floats.ScaleTo(means, ceiling, e.beyond)
	for knot, value := range f {
		floats.AddScaled(means, min(value, ceiling), e.weights[knot])
	}
	// The capped function is linear in every cell but where f crosses the ceiling.
	for cell, landings := range e.landings {
		left, right := f[cell]-ceiling, f[cell+1]-ceiling
		if (left < 0) == (right < 0) {
			continue
		}
		for _, l := range landings {
			capped := min(left+l.along*(right-left), 0)
			chord := (1-l.along)*min(left, 0) + l.along*min(right, 0)
			means[l.from] += l.weight * (capped - chord)
		}
	}
}

// normalQuadrature returns evenly spaced points, which suit an integrand with
// kinks better than Gauss's do, and their weights under N(0, 1).
func normalQuadrature() (points, weights []float64) {
	points = floats.Span(make([]float64, 301), -6, 6)
	weights = make([]float64, len(points))
	for i, z := range points {
		weights[i] = math.Exp(-z * z / 2)
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return points, weights
}

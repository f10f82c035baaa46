package exact

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
)

const (
	reach     = 6   // of the mesh, in stationary deviations
	tail      = 6.5 // of a step, in its own deviations
	widest    = 6   // panel, in deviations of a step
	clearance = 10  // between a step of many days and the nearest edge, in the same
)

// A node is a point of the quadrature over the spread.
//
// Near an edge of the policy the chain steps a day at a time. Far from all of
// them it takes many days at once, since the move cannot change meanwhile. So
// the nodes grow in number with the logarithm of the stationary deviation.
type node struct {
	x, weight float64
	move      Move
	days      float64
}

// mesh covers the spread with Gauss-Legendre panels that end at the policy's
// edges, so that every integrand is smooth. The nodes rise.
func mesh(m Market, p Policy) []node {
	var nodes []node
	deviation := m.deviation()
	end := reach * deviation
	for i, move := range p.Moves {
		below, above := math.Inf(-1), math.Inf(1)
		if i > 0 {
			below = p.Edges[i-1]
		}
		if i < len(p.Edges) {
			above = p.Edges[i]
		}
		// step is the deviation of a step from x. It stays well below the
		// stationary one, which keeps the drift of a step within the clearance.
		step := func(x float64) float64 {
			return max(m.Shock, min(min(x-below, above-x)/clearance, deviation/4))
		}
		var cover func(from, to float64)
		cover = func(from, to float64) {
			width := (to - from) / min(step(from), step(to))
			if m.Phi <= 0 {
				width = (to - from) / m.Shock
			}
			if width > widest {
				cover(from, (from+to)/2)
				cover((from+to)/2, to)
				return
			}
			for _, n := range rules()[int(1.4*width+2.8*math.Sqrt(math.Sqrt(width)))] {
				x, days := from+n.x*(to-from), 1.0
				if m.Phi > 0 {
					days = math.Floor(square(step(x) / m.Shock))
				}
				nodes = append(nodes, node{x, n.weight * (to - from), move, days})
			}
		}
		from, to := max(below, -end), min(above, end)
		// A proportional cost has a kink where the price is 0.
		if kink := -m.Mean; m.Proportional > 0 && from < kink && kink < to {
			cover(from, kink)
			from = kink
		}
		if from < to {
			cover(from, to)
		}
	}
	return nodes
}

func square(x float64) float64 { return x * x }

// rules holds the Gauss-Legendre rules on [0, 1], from one point up.
var rules = sync.OnceValue(func() (rules [3 * widest][]node) {
	for i := range rules {
		x, weights := make([]float64, i+1), make([]float64, i+1)
		quad.Legendre{}.FixedLocations(x, weights, 0, 1)
		for j := range x {
			rules[i] = append(rules[i], node{x: x[j], weight: weights[j]})
		}
		slices.SortFunc(rules[i], func(a, b node) int { return a.compare(b.x) })
	}
	return rules
})

func (n node) compare(x float64) int { return cmp.Compare(n.x, x) }

// step returns the chance of each node, from the first on, some days after the spread x.
func step(m Market, nodes []node, x, days float64, chances []float64) (first int, _ []float64) {
	decay := m.decay(days)
	mean, deviation := x-x*decay, m.deviation()*math.Sqrt(decay*(2-decay))
	first, _ = slices.BinarySearchFunc(nodes, mean-tail*deviation, node.compare)
	for _, n := range nodes[first:] {
		z := (n.x - mean) / deviation
		if z > tail {
			break
		}
		chances = append(chances, n.weight*math.Exp(-z*z/2))
	}
	if len(chances) == 0 { // Far from all edges, the start's one day can end between two nodes.
		return min(first, len(nodes)-1), append(chances, 1)
	}
	floats.Scale(1/floats.Sum(chances), chances)
	return first, chances
}

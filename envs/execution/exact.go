package execution

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/envs"
)

// The grid of the quadrature over the signal and the shares left.
const (
	signalNodes   = 50
	signalSpacing = 0.2
	leftBins      = 512 // even in the square root of what is left
	maxGridSteps  = 100
)

func (m *Market) shows(entry int) bool { return slices.Contains(m.shown(), entry) }

// hasExactScores is false where the signal's grid would be too coarse or too slow, or need a third axis.
func (m *Market) hasExactScores() bool {
	return !m.shows(signal) || !m.shows(pressure) && m.news() >= signalSpacing && m.Episode <= maxGridSteps
}

// A cell stands for the episodes that share a node of the signal, and have about as much left.
type cell struct {
	probability    float64
	node           int
	left, pressure float64 // means over those episodes
}

// exact carries the law of the state forwards, and sums the expected costs. A policy
// that sees no signal has one path, and so one cell, and its score is exact to rounding.
// With a signal, it is good to five digits for a smooth policy, and to three for one that jumps between levels.
func (m *Market) exact(query envs.Query) func() []float64 {
	c, chain := m.costs(), m.signalChain()
	var cells []cell
	for node, probability := range chain.stationary {
		cells = append(cells, cell{probability: probability, node: node, left: 1})
	}
	cost := 0.0
	for step := range m.Episode {
		var observations []float32
		for _, at := range cells {
			observations = m.appendObservation(observations, at.left, step, chain.nodes[at.node], at.pressure)
		}
		for i, urgency := range query.Ask(observations) {
			at := &cells[i]
			sold := at.left * m.shareSold(float64(urgency), step)
			at.left -= sold
			cost += at.probability * c.expected(sold, at.left, chain.nodes[at.node], at.pressure)
			at.pressure = (at.pressure + sold) * c.resilience
		}
		if math.IsNaN(cost) {
			break
		}
		cells = chain.advance(cells)
	}
	return func() []float64 { return []float64{-cost} }
}

func (m *Market) appendObservation(to []float32, kept float64, step int, z, pressed float64) []float32 {
	state := [...]float64{left: kept, clock: float64(step) / float64(m.Episode), signal: z, pressure: pressed}
	for _, entry := range m.shown() {
		to = append(to, float32(state[entry]))
	}
	return to
}

// shareSold is the part of what is left that an urgency sells at a step.
func (m *Market) shareSold(urgency float64, step int) float64 {
	later := float64(m.Episode - 1 - step)
	if later == 0 {
		return 1
	}
	return 1 / (1 + later*math.Exp(-urgency))
}

// expected is the mean cost of a step that sells n and keeps x, with the signal z and the pressure p.
func (c costs) expected(n, x, z, p float64) float64 {
	each := c.fixed + c.temporary*n + c.root*math.Sqrt(n) + c.permanent*x + c.transient*(p+n/2)
	return n*each - c.drift*z*x + c.risk*x*x
}

// A chain is the signal as a Markov chain on some nodes.
type chain struct {
	nodes, stationary []float64
	moves             [][]float64 // the probabilities from each node to each
}

// signalChain has just the signal's mean if the agent does not see it, since the cost is linear in it.
func (m *Market) signalChain() chain {
	c := chain{nodes: []float64{0}}
	if m.shows(signal) {
		const reach = signalSpacing * (signalNodes - 1) / 2
		c.nodes = floats.Span(make([]float64, signalNodes), -reach, reach)
	}
	c.stationary = c.normal(0, 1)
	for _, z := range c.nodes {
		c.moves = append(c.moves, c.normal(m.Persistence*z, m.news()))
	}
	return c
}

// normal weighs the nodes by a normal density.
func (c chain) normal(mean, deviation float64) []float64 {
	weights := make([]float64, len(c.nodes))
	for i, z := range c.nodes {
		distance := (z - mean) / deviation
		weights[i] = math.Exp(-distance * distance / 2)
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}

// advance moves the signal by a step, and merges the cells that then share a node and a bin.
func (c chain) advance(cells []cell) (next []cell) {
	bins := map[int][]cell{} // with sums that are weighted by probability, in place of means
	for _, from := range cells {
		bin := int(math.Sqrt(from.left) * leftBins)
		if bins[bin] == nil {
			bins[bin] = make([]cell, len(c.nodes))
		}
		sums := bins[bin]
		for node, move := range c.moves[from.node] {
			p := from.probability * move
			sums[node].probability += p
			sums[node].left += p * from.left
			sums[node].pressure += p * from.pressure
		}
	}
	const negligible = 1e-11
	for _, bin := range slices.Sorted(maps.Keys(bins)) {
		for node, sum := range bins[bin] {
			if p := sum.probability; p > negligible {
				next = append(next, cell{probability: p, node: node, left: sum.left / p, pressure: sum.pressure / p})
			}
		}
	}
	return next
}

package envs

import (
	"math"

	"github.com/shoal-rl/shoal/graph"
)

// A Feature describes one observed number.
type Feature struct {
	Name string
	// A continuous feature typically lies within Scale of Centre.
	Centre, Scale float64
	// A discrete feature takes Levels whole values, from Lowest up. Levels is 0
	// for a continuous one.
	Lowest, Levels int
	// Windowed says that the feature is part of a window of history, Lag steps before
	// the latest. Sequence networks need the same features, in one order, at every lag.
	Windowed bool
	Lag      int
}

// Band cuts a continuous feature into some bands, and returns that of each value as a float, from 0 up.
func (f Feature) Band(x graph.Expr, bands int) graph.Expr {
	if bands == 1 {
		return x.Block().Zeros(x.Shape()...)
	}
	edges := make([]float32, bands-1)
	for i, edge := range BandEdges(bands) {
		edges[i] = float32(f.Centre + edge*f.Scale)
	}
	return x.Unsqueeze().Gt(x.Block().Const(edges, len(edges))).Sum(-1)
}

// BandEdges returns the n−1 edges of n bands, in units of a feature's scale. Seven
// bands have edges at ±0.4, ±1 and ±2. Other counts divide the same curve
// evenly, which ends at ±3.
func BandEdges(n int) []float64 {
	sevenths := []float64{0, 1, 3, 5, 7}
	heights := []float64{0, 0.4, 1, 2, 3}
	edges := make([]float64, n-1)
	for i := range edges {
		at := float64(7*(2*(i+1)-n)) / float64(n)
		k := 1
		for math.Abs(at) > sevenths[k] {
			k++
		}
		short := (sevenths[k] - math.Abs(at)) / (sevenths[k] - sevenths[k-1])
		edges[i] = math.Copysign(heights[k]-short*(heights[k]-heights[k-1]), at)
	}
	return edges
}

package envs

import (
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/graph"
)

// A Feature describes one observed number, or a row of numbers that are alike.
type Feature struct {
	Name string
	// Width, unless 0, makes the feature a row of so many numbers for each episode.
	Width int
	// A continuous feature typically lies within Scale of Centre.
	Centre, Scale float64
	// A discrete feature takes Levels whole values, from Lowest up. Levels is 0
	// for a continuous one.
	Lowest, Levels int
	// Unordered says that the levels are mere labels, so that a network is shown them one-hot.
	Unordered bool
	// Windowed says that the feature is part of a window of history, Lag steps before
	// the latest. Sequence networks need the same features, in one order, at every lag.
	Windowed bool
	Lag      int
}

// entryName names one number of a row, counting from 1.
func entryName(name string, i int) string { return fmt.Sprint(name, "-", i+1) }

// shapeOf is the shape of a value that has a width, or 0 for none.
func shapeOf(episodes, width int) []int {
	if width == 0 {
		return []int{episodes}
	}
	return []int{episodes, width}
}

// Columns lists a feature for each observed number: one that has a Width becomes name-1, name-2 and so on.
func Columns(features []Feature) (columns []Feature) {
	for _, f := range features {
		if f.Width == 0 {
			columns = append(columns, f)
		}
		for i := range f.Width {
			column := f
			column.Name, column.Width = entryName(f.Name, i), 0
			columns = append(columns, column)
		}
	}
	return columns
}

// Flatten returns an observation's [Columns].
func Flatten(features []Feature, obs Observation) (columns []graph.Expr) {
	for i, f := range features {
		if f.Width == 0 {
			columns = append(columns, obs[i])
		}
		for column := range f.Width {
			columns = append(columns, obs[i].Column(column))
		}
	}
	return columns
}

// Unflatten undoes [Flatten].
func Unflatten(features []Feature, columns []graph.Expr) Observation {
	obs := make(Observation, len(features))
	for i, f := range features {
		obs[i] = columns[0]
		if f.Width > 0 {
			obs[i] = graph.Stack(columns[:f.Width]...)
		}
		columns = columns[max(1, f.Width):]
	}
	return obs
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

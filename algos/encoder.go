package algos

import (
	"math"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// An Encoder turns raw observations into what a table or a network takes. It is
// made from the training environment and travels with the agent, so a test on
// another market changes neither scales nor band edges.
type Encoder struct {
	Features []envs.Feature
	// Bands is the number of ranges that each continuous feature is cut into.
	// With 0 it is only scaled.
	Bands int
}

// Edges returns the n−1 edges of n bands, in units of a feature's scale. Seven
// bands have edges at ±0.4, ±1 and ±2. Other counts divide the same curve
// evenly, which ends at ±3.
func Edges(n int) []float64 {
	sevenths, heights := []float64{0, 1, 3, 5, 7}, []float64{0, 0.4, 1, 2, 3}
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

// band counts the edges below x, as a float.
func band(x graph.Expr, f envs.Feature, bands int) graph.Expr {
	if bands == 1 {
		return x.Block().Zeros(x.Shape()...)
	}
	edges := make([]float32, bands-1)
	for i, edge := range Edges(bands) {
		edges[i] = float32(f.Centre + edge*f.Scale)
	}
	return x.Unsqueeze().Gt(x.Block().Const(edges, len(edges))).Sum(-1)
}

// Width is the number of inputs that a network gets.
func (e Encoder) Width() int { return e.Layout().Width }

// Layout describes a network's inputs.
func (e Encoder) Layout() (inputs models.Inputs) {
	for _, f := range e.Features {
		columns := 1
		if f.Levels == 0 {
			columns = max(1, e.Bands)
		}
		for range columns {
			if f.Windowed {
				for len(inputs.Window) <= f.Lag {
					inputs.Window = append(inputs.Window, nil)
				}
				inputs.Window[f.Lag] = append(inputs.Window[f.Lag], inputs.Width)
			}
			inputs.Width++
		}
	}
	slices.Reverse(inputs.Window)
	return inputs
}

// Inputs returns a row of Width inputs for each episode. A discrete feature is
// given as it is, and a continuous one scaled, or as its band in one-hot form.
func (e Encoder) Inputs(seen envs.Observation) graph.Expr {
	columns := make([]graph.Expr, len(e.Features))
	for i, f := range e.Features {
		switch x := seen[i]; {
		case f.Levels > 0:
			columns[i] = x.Unsqueeze()
		case e.Bands > 0:
			columns[i] = band(x, f, e.Bands).Int().OneHot(e.Bands)
		case f.Centre != 0:
			x = x.Sub(graph.Input("centre of "+f.Name, f.Centre))
			fallthrough
		default:
			columns[i] = x.Mul(graph.Input("1 / scale of "+f.Name, 1/f.Scale)).Unsqueeze()
		}
	}
	return graph.Concat(-1, columns...)
}

// States is the number of rows that a table needs, up to math.MaxInt32.
func (e Encoder) States() int {
	states := 1
	for _, f := range e.Features {
		states = min(states*e.levels(f), math.MaxInt32)
	}
	return states
}

// State returns each episode's row of a table, the last feature running fastest.
func (e Encoder) State(seen envs.Observation) graph.Expr {
	var state graph.Expr
	for i, f := range e.Features {
		level := seen[i].Sub(f.Lowest)
		if f.Levels == 0 {
			level = band(seen[i], f, e.Bands)
		}
		if i > 0 {
			level = state.Mul(e.levels(f)).Add(level)
		}
		state = level
	}
	return state.Int()
}

func (e Encoder) levels(f envs.Feature) int {
	if f.Levels > 0 {
		return f.Levels
	}
	return e.Bands
}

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
// another environment changes neither scales nor band edges.
type Encoder struct {
	Features []envs.Feature
	// Bands is the number of ranges that each continuous feature is cut into.
	// With 0 it is only scaled.
	Bands int
}

// Width is the number of inputs that a network gets.
func (e Encoder) Width() int { return e.Layout().Width }

// columns is the number of inputs that one number of a feature becomes.
func (e Encoder) columns(f envs.Feature) int {
	if f.Levels > 0 && !f.Unordered {
		return 1
	}
	return max(1, e.levels(f))
}

// Layout describes a network's inputs.
func (e Encoder) Layout() (inputs models.Inputs) {
	for _, f := range envs.Columns(e.Features) {
		for range e.columns(f) {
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

// Inputs returns a row of Width inputs for each episode. A discrete feature is given as it is,
// or one-hot if it is unordered. A continuous one is scaled, or is given as its band, one-hot.
func (e Encoder) Inputs(obs envs.Observation) graph.Expr {
	parts := make([]graph.Expr, len(e.Features))
	for i, f := range e.Features {
		x := obs[i]
		switch {
		case f.Unordered || f.Levels == 0 && e.Bands > 0:
			x = e.level(f, x).Int().OneHot(e.levels(f))
		case f.Levels == 0:
			if f.Centre != 0 {
				x = x.Sub(graph.Input("centre of "+f.Name, f.Centre))
			}
			x = x.Mul(graph.Input("1 / scale of "+f.Name, 1/f.Scale))
		}
		parts[i] = x.Reshape(x.Dim(0), -1)
	}
	return graph.Concat(-1, parts...)
}

// States is the number of rows that a table needs, up to math.MaxInt32.
func (e Encoder) States() int {
	states := 1
	for _, f := range envs.Columns(e.Features) {
		states = min(states*e.levels(f), math.MaxInt32)
	}
	return states
}

// State returns each episode's row of a table, the last feature running fastest.
func (e Encoder) State(obs envs.Observation) graph.Expr {
	var state graph.Expr
	columns := envs.Flatten(e.Features, obs)
	for i, f := range envs.Columns(e.Features) {
		level := e.level(f, columns[i])
		if i > 0 {
			level = state.Mul(e.levels(f)).Add(level)
		}
		state = level
	}
	return state.Int()
}

// level counts from 0 through a feature's levels or bands, as a float.
func (e Encoder) level(f envs.Feature, x graph.Expr) graph.Expr {
	if f.Levels > 0 {
		return x.Sub(f.Lowest)
	}
	return f.Band(x, e.Bands)
}

func (e Encoder) levels(f envs.Feature) int {
	if f.Levels > 0 {
		return f.Levels
	}
	return e.Bands
}

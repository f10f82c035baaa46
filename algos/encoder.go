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
func (e Encoder) Inputs(obs envs.Observation) graph.Expr {
	columns := make([]graph.Expr, len(e.Features))
	for i, f := range e.Features {
		switch x := obs[i]; {
		case f.Levels > 0:
			columns[i] = x.Unsqueeze()
		case e.Bands > 0:
			columns[i] = f.Band(x, e.Bands).Int().OneHot(e.Bands)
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
func (e Encoder) State(obs envs.Observation) graph.Expr {
	var state graph.Expr
	for i, f := range e.Features {
		level := obs[i].Sub(f.Lowest)
		if f.Levels == 0 {
			level = f.Band(obs[i], e.Bands)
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

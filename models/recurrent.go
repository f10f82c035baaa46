package models

import (
	"strconv"

	"github.com/shoal-rl/shoal/graph"
)

// A cell declares one recurrent layer, and returns the function that takes each
// step's inputs in turn and gives its outputs. Its state starts as zeros.
type cell func(n *Net, name string, inputs int, zeros graph.Expr) func(x graph.Expr) graph.Expr

// maxCells is the most steps × layers that are unrolled into one graph.
const maxCells = 512

// recurrent runs layers of a cell along the window, and reads out the last step.
// No state outlives the window, so transitions can be replayed in any order.
// Dropout and normalisation come between layers, and never between steps.
func recurrent(newCell cell) Body {
	return func(n *Net, x graph.Expr) graph.Expr {
		x = n.Sequence(x)
		rows := x.Dim(0)
		steps := make([]graph.Expr, x.Dim(1))
		if cells := len(steps) * len(n.Hidden); cells > maxCells {
			n.Refuse("hidden", "%d layers over %d steps make %d cells; allowed: up to %d, so use fewer layers or a shorter window",
				len(n.Hidden), len(steps), cells, maxCells)
		}
		for t := range steps {
			steps[t] = x.Slice(1, t, t+1).Reshape(rows, -1)
		}
		for i, width := range n.Hidden {
			name := strconv.Itoa(i)
			advance := newCell(n, name, steps[0].Dim(1), x.Block().Zeros(rows, width))
			normalise := n.normaliser(name+".norm", width)
			for t, input := range steps {
				steps[t] = n.Drop(normalise(advance(input)))
				if n.skips(i) {
					steps[t] = steps[t].Add(input)
				}
			}
		}
		return n.readout(steps[len(steps)-1])
	}
}

// gate is the logistic function. By way of tanh it needs no division, and its
// gradient no exponential.
func gate(x graph.Expr) graph.Expr { return x.Mul(0.5).Tanh().Mul(0.5).Add(0.5) }

// forgetBias is added to the gate that keeps the state, so that at first the state
// lasts some steps (Jozefowicz et al., 2015).
const forgetBias = 1

// gru is the gated recurrent unit of Cho et al. (2014).
func gru(n *Net, name string, inputs int, h graph.Expr) func(graph.Expr) graph.Expr {
	linear := n.gates(name, inputs, h.Dim(1))
	reset, update, candidate := linear("reset"), linear("update"), linear("candidate")
	return func(x graph.Expr) graph.Expr {
		xh := graph.Concat(1, x, h)
		r := gate(reset(xh))
		z := gate(update(xh).Add(forgetBias))
		fresh := candidate(graph.Concat(1, x, r.Mul(h))).Tanh()
		h = fresh.Add(z.Mul(h.Sub(fresh)))
		return h
	}
}

// lstm is the long short-term memory with a forget gate of Gers et al. (2000).
func lstm(n *Net, name string, inputs int, h graph.Expr) func(graph.Expr) graph.Expr {
	linear := n.gates(name, inputs, h.Dim(1))
	c := h
	input := linear("input")
	forget := linear("forget")
	candidate := linear("candidate")
	output := linear("output")
	return func(x graph.Expr) graph.Expr {
		xh := graph.Concat(1, x, h)
		c = gate(forget(xh).Add(forgetBias)).Mul(c).Add(gate(input(xh)).Mul(candidate(xh).Tanh()))
		h = gate(output(xh)).Mul(c.Tanh())
		return h
	}
}

// gates returns the function that declares a map from a step's inputs and the state, joined.
func (n *Net) gates(layer string, inputs, width int) func(name string) func(graph.Expr) graph.Expr {
	return func(name string) func(graph.Expr) graph.Expr { return n.Linear(layer+"."+name, inputs+width, width, 1) }
}

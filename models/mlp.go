package models

import (
	"math"
	"strconv"

	"github.com/shoal-rl/shoal/graph"
)

// perceptron is linear if there are no hidden layers.
func perceptron(n *Net, x graph.Expr) graph.Expr { return n.Stack(x, n.Dense) }

// Stack makes a layer of each hidden width from a linear map f, such as [Net.Dense].
// With the config's options a layer is
//
//	drop(activate(normalise(f(x))))
//
// and a residual one, which leaves its input a clear path (He et al., 2016), is
//
//	x + drop(activate(f(normalise(x))))
func (n *Net) Stack(x graph.Expr, f func(name string, x graph.Expr, width int, gain float64) graph.Expr) graph.Expr {
	for i, width := range n.Hidden {
		name := strconv.Itoa(i)
		if n.skips(i) {
			// With this gain the sum stays near the scale of its first term, however deep.
			x = x.Add(n.Drop(n.Activate(f(name, n.Normalise(name+".norm", x), width, 1/float64(len(n.Hidden))))))
		} else {
			x = n.Drop(n.Activate(n.Normalise(name+".norm", f(name, x, width, math.Sqrt2))))
		}
	}
	return x
}

// skips reports whether hidden layer i is residual.
func (n *Net) skips(i int) bool {
	return i > 0 && n.Hidden[i] == n.Hidden[i-1] && n.use("residual").Residual
}

// readout ends a sequence model, with one more layer of the last hidden width.
func (n *Net) readout(x graph.Expr) graph.Expr {
	return n.Activate(n.Dense("readout", x.Reshape(x.Dim(0), -1), n.Hidden[len(n.Hidden)-1], math.Sqrt2))
}

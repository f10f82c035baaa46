package models

import "github.com/shoal-rl/shoal/graph"

// convolutional keeps the window's length through its layers, and reads out all of it.
func convolutional(n *Net, x graph.Expr) graph.Expr {
	x = n.Sequence(x)
	kernel := n.use("kernel").Kernel
	steps := x.Dim(1)
	if kernel > steps {
		n.Refuse("kernel", "%d is longer than the window; allowed: up to %d", kernel, steps)
	}
	return n.readout(n.Stack(x, func(name string, x graph.Expr, width int, gain float64) graph.Expr {
		return n.Dense(name, patches(x, kernel), width, gain)
	}))
}

// patches gives each step the channels of the kernel's latest steps, the oldest
// first, with zeros before the window. A convolution is a product with these.
func patches(x graph.Expr, kernel int) graph.Expr {
	rows, steps, channels := x.Dim(0), x.Dim(1), x.Dim(2)
	var delayed []graph.Expr
	for lag := kernel - 1; lag > 0; lag-- {
		delayed = append(delayed, graph.Concat(1, x.Block().Zeros(rows, lag, channels), x.Slice(1, 0, steps-lag)))
	}
	return graph.Concat(2, append(delayed, x)...)
}

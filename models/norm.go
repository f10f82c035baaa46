package models

import "github.com/shoal-rl/shoal/graph"

// LayerNorm gives the last axis mean 0 and deviation 1, and then a learnt
// NAME.scale and NAME.shift (Ba et al., 2016).
func (n *Net) LayerNorm(name string, x graph.Expr) graph.Expr { return n.layerNorm(name, x.Dim(-1))(x) }

// Normalise is [Net.LayerNorm] if the config asks for it, and otherwise x.
func (n *Net) Normalise(name string, x graph.Expr) graph.Expr {
	return n.normaliser(name, x.Dim(-1))(x)
}

func (n *Net) normaliser(name string, width int) func(graph.Expr) graph.Expr {
	if !n.trunk.architecture.LayerNorm {
		return func(x graph.Expr) graph.Expr { return x }
	}
	return n.layerNorm(name, width)
}

func (n *Net) layerNorm(name string, width int) func(graph.Expr) graph.Expr {
	const epsilon = 1e-5
	n.use("layer_norm")
	if width == 1 {
		n.Refuse("hidden", "a single unit is always 0 once it is normalised; allowed: widths of at least 2")
	}
	scale := n.Param(name+".scale", Constant(1), width)
	shift := n.Param(name+".shift", nil, width)
	return func(x graph.Expr) graph.Expr {
		centred := x.Sub(x.Mean(-1).Unsqueeze())
		inverse := n.block.Float(1).Div(centred.Mul(centred).Mean(-1).Add(epsilon).Sqrt())
		return centred.Mul(inverse.Unsqueeze()).Mul(scale).Add(shift)
	}
}

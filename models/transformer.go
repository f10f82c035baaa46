package models

import (
	"math"
	"slices"
	"strconv"

	"github.com/shoal-rl/shoal/graph"
)

// widening is the width of a block's inner layer, as a multiple of the block's.
const widening = 2

// transformer is the encoder of Vaswani et al. (2017), with learnt positions and
// each normalisation before its branch. It reads out the latest step. The whole
// window is in the past, so attention needs no mask.
func transformer(n *Net, x graph.Expr) graph.Expr {
	x = n.Sequence(x)
	steps := x.Dim(1)
	width := n.Hidden[0]
	heads := n.use("heads", "residual").Heads
	if slices.Min(n.Hidden) != slices.Max(n.Hidden) {
		n.Refuse("hidden", "a transformer's blocks have one width; allowed: equal entries, as in [%d, %[1]d]", width)
	}
	if width%heads != 0 {
		n.Refuse("heads", "%d does not split a block evenly; allowed: a divisor of its width (%d)", heads, width)
	}
	x = n.Dense("embed", x, width, 1).Add(n.Weight("embed.position", steps, width, 1))
	for i := range n.Hidden {
		name := strconv.Itoa(i)
		context := n.LayerNorm(name+".norm1", x)
		queries := context
		if i == len(n.Hidden)-1 { // nothing reads this block's earlier steps
			x, queries = x.Slice(1, steps-1, steps), queries.Slice(1, steps-1, steps)
		}
		x = x.Add(n.Drop(attention(n, name, queries, context, heads)))
		inner := n.Activate(n.Dense(name+".expand", n.LayerNorm(name+".norm2", x), widening*width, math.Sqrt2))
		x = x.Add(n.Drop(n.Dense(name+".contract", inner, width, 1)))
	}
	return n.readout(n.LayerNorm("norm", x))
}

// attention is softmax(QKᵀ/√d)·V in each head, with queries from some of the
// steps, and keys and values from all. Keys have no bias, since the softmax would cancel it.
func attention(n *Net, name string, queries, context graph.Expr, heads int) graph.Expr {
	rows, width := context.Dim(0), context.Dim(2)
	depth := width / heads
	split := func(x graph.Expr) graph.Expr { return x.Reshape(rows, -1, heads, depth).Transpose(0, 2, 1, 3) }

	query := split(n.Dense(name+".query", queries, width, 1).Mul(1 / math.Sqrt(float64(depth))))
	key := split(context.MatMul(n.Weight(name+".key.weight", width, width, 1)))
	value := split(n.Dense(name+".value", context, width, 1))
	weights := query.MatMul(key.Transpose()).Softmax()
	n.units += weights.Size()
	return n.Dense(name+".mix", weights.MatMul(value).Transpose(0, 2, 1, 3).Reshape(rows, -1, width), width, 1)
}

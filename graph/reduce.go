package graph

import (
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/shoal-rl/shoal/graph/ir"
)

// Sum adds up along the axes, which it drops. With none it adds up everything.
func (x Expr) Sum(axes ...int) Expr {
	x = x.as(ir.Float)
	if len(axes) == 0 {
		return x.sumRun(0, len(x.Shape()))
	}
	summed := make([]bool, len(x.Shape()))
	for _, axis := range axes {
		summed[x.axis(axis)] = true
	}
	for end := len(summed); end > 0; end-- {
		start := end
		for start > 0 && summed[start-1] {
			start--
		}
		if start < end {
			x = x.sumRun(start, end)
			end = start
		}
	}
	return x
}

// sumRun adds up along the neighbouring axes from start to end. Gorgonia's sum
// is given at most three axes, beyond which it picks the wrong elements.
func (x Expr) sumRun(start, end int) Expr {
	shape := x.Shape()
	result := slices.Concat(shape[:start], shape[end:])
	outer := ir.Size(shape[:start])
	length := ir.Size(shape[start:end])
	inner := ir.Size(shape[end:])
	if length == 1 {
		return x.Reshape(result...)
	}
	folded := []int{length}
	axis := 0
	if outer > 1 {
		folded = []int{outer, length}
		axis = 1
	}
	if inner > 1 {
		folded = append(folded, inner)
	}
	return x.block.Wrap(gorgonia.Sum(x.Reshape(folded...).node, axis)).Reshape(result...)
}

// Mean averages along the axes, which it drops. With none it averages everything.
func (x Expr) Mean(axes ...int) Expr {
	sum := x.Sum(axes...)
	return sum.Div(x.Size() / sum.Size())
}

// MaxLast is the largest value along the last axis, which it drops. The gradient
// goes to the first of equals. With a NaN among them the result may be any of the values.
func (x Expr) MaxLast() Expr {
	x = x.as(ir.Float)
	last := x.axis(-1)
	outer, length, _ := split(x.Shape(), last)
	return x.block.apply(op{
		name: fmt.Sprint("max of ", length), result: ir.Float, shape: x.Shape()[:last],
		do: func(out []uint32, args [][]uint32) {
			for o := range out {
				out[o] = ir.Word(float64(slices.Max(Floats(args[0][o*length : (o+1)*length]))))
			}
		},
		lower: func(b *ir.Builder, args []*ir.Node) *ir.Node { return b.Reduce(ir.Max, args[0], outer, length, 1) },
		diff: map[int]func(Expr) Expr{0: func(grad Expr) Expr {
			return x.Argmax().OneHot(length).Select(grad.Unsqueeze(), 0)
		}},
	}, x)
}

// Argmax is the position of the largest value along the last axis, which it
// drops. It takes the first of equals, and is a valid position whatever the values.
func (x Expr) Argmax() Expr {
	n := x.Dim(-1)
	countdown := make([]float32, n)
	for i := range countdown {
		countdown[i] = float32(-i)
	}
	beaten := x.Lt(x.MaxLast().Unsqueeze())
	return beaten.Select(-n, x.block.Const(countdown, n)).MaxLast().Neg().Int()
}

// OneHot turns integers into a new last axis of n floats, with a 1 at that position.
func (x Expr) OneHot(n int) Expr { return x.as(ir.Int).Unsqueeze().Eq(x.block.Iota(n)) }

// Pick takes from each row the position of the last axis that index names, or 0
// if there is none. It drops that axis.
func (x Expr) Pick(index Expr) Expr {
	if !slices.Equal(index.Shape(), x.Shape()[:x.axis(-1)]) {
		failf("indices of shape %v do not pick from the rows of %v", index.Shape(), x.Shape())
	}
	return index.OneHot(x.Dim(-1)).Select(x, 0).Sum(-1)
}

// shifted is x less each row's largest value, so that no exponential overflows.
func (x Expr) shifted() Expr { return x.Sub(x.MaxLast().StopGrad().Unsqueeze()) }

// Softmax turns the last axis into probabilities.
func (x Expr) Softmax() Expr {
	e := x.shifted().Exp()
	return e.Div(e.Sum(-1).Unsqueeze())
}

// LogSoftmax is the logarithm of [Expr.Softmax], finite where that rounds to 0.
func (x Expr) LogSoftmax() Expr {
	z := x.shifted()
	return z.Sub(z.Exp().Sum(-1).Log().Unsqueeze())
}

// MatMul is the matrix product over the last two axes. If y is a matrix it
// applies to every row of x, whatever x's rank; otherwise x and y are batches
// with the same leading axes.
func (x Expr) MatMul(y Expr) Expr {
	x = x.as(ir.Float)
	y = x.block.operand(y, ir.Float)
	k, n := y.Dim(-2), y.Dim(-1)
	batch := y.Shape()[:y.axis(-2)]
	if x.Dim(-1) != k || len(batch) > 0 && !slices.Equal(x.Shape()[:x.axis(-2)], batch) {
		failf("the shapes %v and %v have no matrix product", x.Shape(), y.Shape())
	}
	shape := withDim(x.Shape(), x.axis(-1), n)
	if count := ir.Size(batch); count > 1 {
		return x.block.Wrap(gorgonia.BatchedMatMul(x.Reshape(count, -1, k).node, y.Reshape(count, k, n).node)).Reshape(shape...)
	}
	return x.block.Wrap(gorgonia.Mul(x.Reshape(-1, k).node, y.Reshape(k, n).node)).Reshape(shape...)
}

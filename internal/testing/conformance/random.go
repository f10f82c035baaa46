package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// The names of a random program's loss, and of the gradient by a parameter.
const (
	lossName       = "loss"
	gradientPrefix = "gradient of "
)

// RandomCase is the random program with the given number: a chain of operations,
// with branches that meet again, and the gradient of a loss by every input.
func RandomCase(number uint64) Case {
	return summing(fmt.Sprint("random ", number), func(k *Kit) {
		k.block(func(b *graph.Block) {
			g := generator{Rand: rand.New(rand.NewPCG(number, 1)), kit: k, block: b}
			shape := []int{pick(g.Rand, 1, 1, 3, 16, 17, 64, 100), g.width(1)}
			if g.IntN(3) == 0 {
				shape = slices.Insert(shape, 1, pick(g.Rand, 1, 2, 5))
				shape[2] = g.width(shape[0] * shape[1])
			}
			x := g.input(1, shape...)
			for range 4 + g.IntN(8) {
				g.earlier = append(g.earlier, x)
				x = pick(g.Rand, moves...)(&g, x)
				if g.IntN(4) == 0 {
					k.keep("value", x)
				}
			}
			loss := x.Mul(g.input(1, x.Shape()...)).Sum().Div(math.Sqrt(float64(x.Size())))
			k.keepGradients(loss, g.buffers)
		})
	})
}

// keepGradients stores a loss and its gradients, under the names that the test
// by finite differences looks for.
func (k *Kit) keepGradients(loss graph.Expr, params []*graph.Buffer) {
	b := loss.Block()
	b.Set(k.Float(lossName), loss)
	for i, gradient := range b.Grad(loss, models.Read(b, params)...) {
		b.Set(k.Float(gradientPrefix+params[i].Name, gradient.Shape()...), gradient)
	}
}

type generator struct {
	*rand.Rand
	kit     *Kit
	block   *graph.Block
	buffers []*graph.Buffer
	earlier []graph.Expr
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// largest keeps a random program's values small enough for the reference.
const largest = 12000

// width is an awkward width for that many rows.
func (g *generator) width(rows int) int {
	return min(pick(g.Rand, 1, 2, 3, 3, 16, 17, 17, 64, 300), max(largest/rows, 1))
}

func (g *generator) input(deviation float64, shape ...int) graph.Expr {
	buffer := g.kit.normal(deviation, shape...)
	g.buffers = append(g.buffers, buffer)
	return g.block.Get(buffer)
}

// partner is an earlier value of x's size, or an input that broadcasts against x.
func (g *generator) partner(x graph.Expr) graph.Expr {
	if y := pick(g.Rand, g.earlier...); y.Size() == x.Size() && y != x {
		return y.Reshape(x.Shape()...)
	}
	shape := x.Shape()
	for i := range shape {
		shape[i] = pick(g.Rand, 1, shape[i])
	}
	return g.input(1, shape[g.IntN(len(shape)+1):]...)
}

func (g *generator) axis(x graph.Expr) int { return g.IntN(len(x.Shape())) }

func (g *generator) dense(x graph.Expr) graph.Expr {
	width := g.width(max(x.Size()/x.Dim(-1), x.Dim(-1)))
	return x.MatMul(g.input(1/math.Sqrt(float64(x.Dim(-1))), x.Dim(-1), width)).Add(g.input(0.5, width))
}

// moves keep the rank at two or three, and the values near the scale of 1.
var moves = []func(g *generator, x graph.Expr) graph.Expr{
	(*generator).dense,
	func(g *generator, x graph.Expr) graph.Expr { return g.dense(x).Tanh() },
	func(g *generator, x graph.Expr) graph.Expr { return g.dense(x).ReLU() },
	func(g *generator, x graph.Expr) graph.Expr {
		return pick(g.Rand, graph.Expr.Tanh, graph.Expr.Sigmoid, graph.Expr.Softplus, graph.Expr.Sin, graph.Expr.Cos,
			graph.Expr.Neg, graph.Expr.Softmax, graph.Expr.LogSoftmax)(x)
	},
	func(g *generator, x graph.Expr) graph.Expr {
		return pick(g.Rand, graph.Expr.Log, graph.Expr.Sqrt, graph.Expr.Log1p)(x.Square().Add(1))
	},
	func(g *generator, x graph.Expr) graph.Expr {
		return pick(g.Rand, graph.Expr.Exp, graph.Expr.Expm1)(x.Tanh())
	},
	func(g *generator, x graph.Expr) graph.Expr {
		return pick(g.Rand, graph.Expr.Add, graph.Expr.Sub)(x, g.partner(x))
	},
	func(g *generator, x graph.Expr) graph.Expr { return x.Mul(g.partner(x).Tanh()) },
	func(g *generator, x graph.Expr) graph.Expr { return x.Div(g.partner(x).Square().Add(1)) },
	func(g *generator, x graph.Expr) graph.Expr {
		return pick(g.Rand, graph.Expr.Min, graph.Expr.Max)(x, g.input(1, x.Shape()...))
	},
	func(g *generator, x graph.Expr) graph.Expr { // normalise along any axis
		axis, shape := g.axis(x), x.Shape()
		shape[axis] = 1
		centred := x.Sub(x.Mean(axis).Reshape(shape...).Mul(0.5))
		return centred.Div(centred.Square().Mean(axis).Reshape(shape...).Add(0.5).Sqrt())
	},
	func(g *generator, x graph.Expr) graph.Expr {
		x = x.Add(g.input(1, x.Shape()...)) // so that no two are equal
		return x.Add(x.MaxLast().Unsqueeze().Mul(0.5))
	},
	func(g *generator, x graph.Expr) graph.Expr { return x.Transpose(g.Perm(len(x.Shape()))...) },
	func(g *generator, x graph.Expr) graph.Expr {
		if len(x.Shape()) == 3 {
			return pick(g.Rand, x.Reshape(-1, x.Dim(2)), x.Reshape(x.Dim(0), -1), x.Mean(g.axis(x)))
		}
		if x.Dim(0)%2 == 0 {
			return x.Reshape(-1, 2, x.Dim(1))
		}
		return x.Reshape(x.Dim(1), x.Dim(0))
	},
	func(g *generator, x graph.Expr) graph.Expr {
		axis := g.axis(x)
		start := g.IntN(x.Dim(axis))
		return x.Slice(axis, start, start+1+g.IntN(x.Dim(axis)-start))
	},
	func(g *generator, x graph.Expr) graph.Expr {
		if 2*x.Size() > largest {
			return x
		}
		return graph.Concat(g.axis(x), x.Cos(), x)
	},
	func(g *generator, x graph.Expr) graph.Expr {
		rows := min(pick(g.Rand, 1, 3, 20), max(largest*x.Dim(0)/x.Size(), 1))
		return x.At(g.block.Get(g.kit.ints(-1, x.Dim(0), rows)))
	},
	func(_ *generator, x graph.Expr) graph.Expr { // attention
		if x.Size()/x.Dim(-1)*x.Dim(-2) > largest {
			return x
		}
		return x.Tanh().MatMul(x.Transpose()).Div(x.Dim(-1)).Softmax().MatMul(x)
	},
}

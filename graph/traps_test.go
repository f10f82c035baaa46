package graph_test

import (
	"math"
	"slices"
	"sync"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/shoal-rl/shoal/graph"
)

// Each test here is about something that Gorgonia, left alone, gets silently wrong.

func TestAReshapedValueAndItsSourceKeepTheirOwnGradients(t *testing.T) {
	// The loss is Σ exp(x) + Σ x·(x as 2×3, squared), with x used on both sides of the reshape.
	values := []float32{0.1, 0.2, 0.3, 0.4, 0.5, 0.6}
	var want []float64
	for _, x := range values {
		want = append(want, math.Exp(float64(x))+3*float64(x*x))
	}
	expect(t, want, func(b bench) graph.Expr {
		x := b.input(values, 3, 2)
		wide := x.Reshape(2, 3)
		return b.Grad(wide.Exp().Sum().Add(wide.Square().Reshape(3, 2).Mul(x).Sum()), x)[0]
	})
}

func TestSoftmaxAndItsLogarithmStayApartAndFinite(t *testing.T) {
	z := math.Exp(1) + math.Exp(2) + math.Exp(3)
	expect(t, []float64{
		1, 0, 0, math.Exp(1) / z, math.Exp(2) / z, math.Exp(3) / z,
		0, -120, -120, 1 - math.Log(z), 2 - math.Log(z), 3 - math.Log(z),
	}, func(b bench) graph.Expr {
		x := b.input([]float32{120, 0, 0, 1, 2, 3}, 2, 3)
		return graph.Concat(0, x.Softmax(), x.LogSoftmax())
	})
}

func TestTakingALogarithmLeavesItsArgumentAlone(t *testing.T) {
	expect(t, []float64{0.5, math.Log(0.5), 0.5, 0.5}, func(b bench) graph.Expr {
		p, s := b.vector(0, 0).Softmax(), b.vector(0).Sigmoid()
		return graph.Concat(0, s, s.Log(), p.Add(p.Log().Mul(0)))
	})
}

func TestGorgoniasSoftmaxIsRefused(t *testing.T) {
	for _, softmax := range []func(*gorgonia.Node, ...int) (*gorgonia.Node, error){gorgonia.SoftMax, gorgonia.LogSoftMax} {
		refuse(t, func(b bench) graph.Expr { return b.Wrap(softmax(b.input(count(6), 2, 3).Node())) }, "Softmax{", "Expr.Softmax")
	}
}

func TestInputsNeverMerge(t *testing.T) {
	expect(t, []float64{-2}, func(b bench) graph.Expr { return b.vector(1).Sub(b.vector(3)) })
	refuse(t, func(b bench) graph.Expr {
		return b.Wrap(gorgonia.NewVector(b.vector(1).Node().Graph(), tensor.Float32, gorgonia.WithShape(1)), nil)
	}, "not made by the block")

	m := graph.NewModule()
	m.Float("w", 2)
	m.Float("w", 2)
	mentions(t, m.Err(), `two buffers are named "w"`)
}

func TestConstantsNeverMerge(t *testing.T) {
	other := count(1000)
	other[500]++
	expect(t, []float64{1}, func(b bench) graph.Expr { return b.Const(other, 1000).Sub(b.Const(count(1000), 1000)).Sum() })
	expect(t, []float64{2}, func(b bench) graph.Expr { return b.Float(1).Add(b.Int(1).Float()) })

	for remedy, constant := range map[string]*gorgonia.Node{
		"Block.Const": gorgonia.NewConstant(tensor.New(tensor.WithBacking(other))),
		"Block.Float": gorgonia.NewConstant(float32(2), gorgonia.WithName("rate")),
	} {
		refuse(t, func(b bench) graph.Expr { return b.Wrap(gorgonia.Add(b.vector(other...).Node(), constant)) }, remedy)
	}
}

func TestRandomDrawsNeverMerge(t *testing.T) {
	expect(t, []float64{0}, func(b bench) graph.Expr {
		return b.Random("one", 0).Uniform(50).Eq(b.Random("two", 0).Uniform(50)).Sum()
	})
	refuse(t, func(b bench) graph.Expr {
		return b.Random("noise", 0).Uniform(5).Add(b.Random("noise", 1).Normal(5))
	}, `purpose "noise"`)
	refuse(t, func(b bench) graph.Expr {
		return b.Wrap(gorgonia.GaussianRandomNode(b.Float(0).Node().Graph(), tensor.Float32, 0, 1, 3), nil)
	}, "Block.Random")
}

func TestSlicesThatAre256ApartNeverMerge(t *testing.T) {
	expect(t, []float64{256}, func(b bench) graph.Expr {
		x := b.vector(count(300)...)
		return x.Slice(0, 256, 257).Sub(x.Slice(0, 0, 1))
	})
	expect(t, []float64{0, 256}, func(b bench) graph.Expr {
		x, y := b.vector(count(256)...), b.vector(count(256)...)
		gradients := b.Grad(graph.Concat(0, x, y).Mul(b.Iota(512).Float()).Sum(), x, y)
		return graph.Stack(gradients[0].Column(0), gradients[1].Column(0))
	})
	refuse(t, func(b bench) graph.Expr {
		return b.Wrap(gorgonia.Slice(b.vector(count(300)...).Node(), gorgonia.S(256, 260)))
	}, "Expr.Slice")
}

func TestASecondGradThroughTheSameNodesIsRefused(t *testing.T) {
	refuse(t, func(b bench) graph.Expr { // a Hessian-vector product
		x := b.vector(1, 2)
		return b.Grad(b.Grad(x.Exp().Sum(), x)[0].Sum(), x)[0]
	}, "second Grad")
	refuse(t, func(b bench) graph.Expr { // other parameters, behind a shared node
		x, y := b.vector(1, 2), b.vector(3, 4)
		shared := x.Mul(y)
		b.Grad(shared.Sum(), x)
		return b.Grad(shared.Exp().Sum(), y)[0]
	}, "second Grad")
	refuse(t, func(b bench) graph.Expr {
		x := b.vector(1, 2)
		return b.Wrap(must(gorgonia.Grad(x.Exp().Sum().Node(), x.Node()))[0], nil)
	}, "Block.Grad")
}

func TestASecondGradThroughOtherNodesGivesAJacobianVectorProduct(t *testing.T) {
	expect(t, []float64{2 * 1 * 10, 2 * 2 * 100}, func(b bench) graph.Expr {
		x, dummy, v := b.vector(1, 2), b.vector(0, 0), b.vector(10, 100)
		back := b.Grad(x.Square().Mul(dummy).Sum(), x)[0]
		return b.Grad(back.Mul(v).Sum(), dummy)[0]
	})
}

func TestATieGoesToTheFirst(t *testing.T) {
	expect(t, []float64{0, 1, 0, 1, 0, 0}, func(b bench) graph.Expr {
		x := b.input([]float32{1, 7, 7, 2, 2, 2}, 2, 3)
		return b.Grad(x.MaxLast().Sum(), x)[0]
	})
	expect(t, []float64{1, 0}, func(b bench) graph.Expr { return b.input([]float32{1, 7, 7, 2, 2, 2}, 2, 3).Argmax() })
	expect(t, []float64{2, 0}, func(b bench) graph.Expr {
		x, y := b.vector(3), b.vector(3)
		return graph.Concat(0, b.Grad(x.Max(y).Add(x.Min(y)).Sum(), x, y)...)
	})
	refuse(t, func(b bench) graph.Expr {
		x := b.vector(7, 7)
		return b.Grad(b.Wrap(gorgonia.Max(x.Node())), x)[0]
	}, "MaxAlong", "Expr.MaxLast")
}

func TestGradPassesOperationsThatHaveNoGradient(t *testing.T) {
	expect(t, []float64{0, 4, 0}, func(b bench) graph.Expr {
		x := b.input([]float32{1, 3, 2}, 1, 3)
		noise := b.Random("noise", x.Sum().Int()).Uniform(1).Lt(2)
		return b.Grad(x.Pick(x.Argmax()).Mul(x.StopGrad().MaxLast().Add(noise)).Sum(), x)[0]
	})
}

func TestOneRowKeepsItsShape(t *testing.T) {
	expect(t, []float64{0, 10, 0}, func(b bench) graph.Expr {
		x := b.input([]float32{4, 5, 6}, 1, 3)
		column := x.Slice(1, 1, 2)
		if !slices.Equal(column.Shape(), []int{1, 1}) || !slices.Equal(x.Column(1).Shape(), []int{1}) {
			t.Errorf("the shapes are %v and %v", column.Shape(), x.Column(1).Shape())
		}
		return b.Grad(column.MatMul(column).Sum(), x)[0]
	})
}

func TestGradientsThatGorgoniaMiscalculatesAreRefused(t *testing.T) {
	for name, f := range map[string]func(*gorgonia.Node) (*gorgonia.Node, error){
		"log2": gorgonia.Log2, "invSqrt": gorgonia.InverseSqrt,
		"⊗": func(x *gorgonia.Node) (*gorgonia.Node, error) { return gorgonia.OuterProd(x, x) },
	} {
		refuse(t, func(b bench) graph.Expr {
			x := b.vector(1, 2)
			return b.Grad(b.Wrap(f(x.Node())).Sum(), x)[0]
		}, name, "is wrong")
	}
}

func TestGorgoniasSumOfFourAxesIsRefused(t *testing.T) {
	refuse(t, func(b bench) graph.Expr { return b.Wrap(gorgonia.Sum(b.Zeros(2, 3, 4, 5).Node(), 2)) }, "Expr.Sum")
}

// The race detector watches this one.
func TestModulesAreBuiltAndRunConcurrently(t *testing.T) {
	var builders sync.WaitGroup
	for i := range 8 {
		builders.Go(func() {
			for range 10 {
				expect(t, []float64{2 * float64(i), 2}, func(b bench) graph.Expr {
					x := b.input([]float32{float32(i), 1}, 1, 2)
					return b.Grad(x.MatMul(x.Transpose()).Sum(), x)[0]
				})
			}
		})
	}
	builders.Wait()
}

package graph_test

import (
	"math"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/graph"
)

type plainOp func(x, y *G.Node) (*G.Node, error)

func ofX(f func(*G.Node) (*G.Node, error)) plainOp {
	return func(x, _ *G.Node) (*G.Node, error) { return f(x) }
}

func truth(f func(x, y *G.Node, same bool) (*G.Node, error)) plainOp {
	return func(x, y *G.Node) (*G.Node, error) { return f(x, y, true) }
}

func shaped(x *G.Node, shape ...int) *G.Node { return G.Must(G.Reshape(x, shape)) }

func row(x *G.Node) *G.Node { return G.Must(G.Slice(x, G.S(1))) }

// These take x and y of shape [4,6].
var (
	differentiable = map[string]plainOp{
		"add": G.Add, "sub": G.Sub, "product": G.HadamardProd, "quotient": G.HadamardDiv, "pow": G.Pow,
		"min between": G.MinBetween, "max between": G.MaxBetween,
		"abs": ofX(G.Abs), "neg": ofX(G.Neg), "sin": ofX(G.Sin), "cos": ofX(G.Cos), "tanh": ofX(G.Tanh),
		"sqrt": ofX(G.Sqrt), "exp": ofX(G.Exp), "expm1": ofX(G.Expm1), "log": ofX(G.Log), "log1p": ofX(G.Log1p),
		"square": ofX(G.Square), "cube": ofX(G.Cube), "inverse": ofX(G.Inverse), "sigmoid": ofX(G.Sigmoid),
		"softplus": ofX(G.Softplus), "mish": ofX(G.Mish),
		"rectify":  func(x, y *G.Node) (*G.Node, error) { return G.Rectify(G.Must(G.Sub(x, y))) },
		"constant": func(x, _ *G.Node) (*G.Node, error) { return G.Mul(x, G.NewConstant(float32(0.3))) },
		"sum":      func(x, _ *G.Node) (*G.Node, error) { return G.Sum(x) },
		"sum 0":    func(x, _ *G.Node) (*G.Node, error) { return G.Sum(x, 0) },
		"sum 0 2":  func(x, _ *G.Node) (*G.Node, error) { return G.Sum(shaped(x, 2, 3, 4), 0, 2) },
		"mean 1":   func(x, _ *G.Node) (*G.Node, error) { return G.Mean(shaped(x, 2, 3, 4), 1) },
		"rows":     func(x, y *G.Node) (*G.Node, error) { return G.BroadcastAdd(y, row(x), nil, []byte{0}) },
		"columns": func(x, y *G.Node) (*G.Node, error) {
			return G.BroadcastHadamardProd(G.Must(G.Sum(x, 1)), y, []byte{1}, nil)
		},
		"transpose":     func(x, _ *G.Node) (*G.Node, error) { return G.Transpose(shaped(x, 2, 3, 4), 1, 2, 0) },
		"concat":        func(x, y *G.Node) (*G.Node, error) { return G.Concat(1, y, x, y) },
		"slice":         func(x, _ *G.Node) (*G.Node, error) { return G.Slice(x, G.S(1, 3), G.S(2, 5)) },
		"column":        func(x, _ *G.Node) (*G.Node, error) { return G.Slice(x, nil, G.S(4)) },
		"matrix":        func(x, y *G.Node) (*G.Node, error) { return G.Mul(x, shaped(y, 6, 4)) },
		"matrix vector": func(x, _ *G.Node) (*G.Node, error) { return G.Mul(x, row(x)) },
		"vector matrix": func(x, _ *G.Node) (*G.Node, error) { return G.Mul(row(x), shaped(x, 6, 4)) },
		"dot":           func(x, y *G.Node) (*G.Node, error) { return G.Mul(row(x), row(y)) },
		"batched":       batched(false, false), "batched Aᵀ": batched(true, false),
		"batched Bᵀ": batched(false, true), "batched Aᵀ Bᵀ": batched(true, true),
		"one batch Aᵀ Bᵀ": func(x, y *G.Node) (*G.Node, error) {
			return G.BatchedMatMul(shaped(x, 1, 4, 6), shaped(y, 1, 6, 4), true, true)
		},
	}
	forwardOnly = map[string]plainOp{
		"<": truth(G.Lt), "<=": truth(G.Lte), ">": truth(G.Gt), ">=": truth(G.Gte), "==": truth(G.Eq), "!=": truth(G.Ne),
		"sign": ofX(G.Sign), "floor": ofX(G.Floor), "ceil": ofX(G.Ceil), "log2": ofX(G.Log2), "invSqrt": ofX(G.InverseSqrt),
		"max 1": func(x, _ *G.Node) (*G.Node, error) { return G.Max(x, 1) },
		"max 0": func(x, _ *G.Node) (*G.Node, error) { return G.Max(x, 0) },
		"outer": func(x, y *G.Node) (*G.Node, error) { return G.OuterProd(row(x), row(y)) },
	}
)

func batched(transX, transY bool) plainOp {
	return func(x, y *G.Node) (*G.Node, error) {
		xShape, yShape := []int{2, 3, 4}, []int{2, 4, 3}
		if transX {
			xShape = yShape
		}
		if transY {
			yShape = []int{2, 3, 4}
		}
		return G.BatchedMatMul(shaped(x, xShape...), shaped(y, yShape...), transX, transY)
	}
}

func sample(phase float64) []float32 {
	values := make([]float32, 24)
	for i := range values {
		values[i] = float32(1.1 + math.Sin(phase*float64(i+1)))
	}
	return values
}

func widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, v := range values {
		wide[i] = float64(v)
	}
	return wide
}

func TestEachOfGorgoniasOperationsLowersToWhatItComputes(t *testing.T) {
	for _, ops := range []map[string]plainOp{differentiable, forwardOnly} {
		for name, f := range ops {
			t.Run(name, func(t *testing.T) {
				build := func(b bench) graph.Expr {
					return b.Wrap(f(b.input(sample(1), 4, 6).Node(), b.input(sample(2.3), 4, 6).Node()))
				}
				expect(t, widen(must(evaluate(graph.Reference(1), 0, build))), build)
			})
		}
	}
}

func TestEachOfGorgoniasGradientsMatchesFiniteDifferences(t *testing.T) {
	for name, f := range differentiable {
		t.Run(name, func(t *testing.T) {
			loss := func(b bench, values []float32) (loss, x graph.Expr) {
				x = b.input(values, 4, 6)
				out := b.Wrap(f(x.Node(), b.input(sample(2.3), 4, 6).Node())).Reshape(-1)
				return out.Mul(b.Iota(out.Size()).Float().Cos()).Sum(), x
			}
			gradient := func(b bench) graph.Expr { return b.Grad(loss(b, sample(1)))[0] }
			got := must(evaluate(cpu.New(1), 0, gradient))
			expect(t, widen(got), gradient)
			for _, i := range []int{0, 8, 10, 21} {
				moved := func(step float32) float64 {
					values := sample(1)
					values[i] += step
					return float64(must(evaluate(cpu.New(1), 0, func(b bench) graph.Expr { l, _ := loss(b, values); return l }))[0])
				}
				if want := (moved(2e-3) - moved(-2e-3)) / 4e-3; math.Abs(float64(got[i])-want) > 0.01*max(1, math.Abs(want)) {
					t.Errorf("element %d has the gradient %v, and the slope %v", i, got[i], want)
				}
			}
		})
	}
}

func TestAnUnsupportedOperationIsNamed(t *testing.T) {
	refuse(t, func(b bench) graph.Expr {
		return b.Wrap(G.MaxPool2D(b.input(count(16), 1, 1, 4, 4).Node(), tensor.Shape{2, 2}, []int{0, 0}, []int{2, 2}))
	}, "MaxPool", "not supported")
	refuse(t, func(b bench) graph.Expr { return b.Wrap(G.Transpose(b.Iota(6).Reshape(2, 3).Node())) }, "Aᵀ", "integers")
	refuse(t, func(b bench) graph.Expr {
		return b.Wrap(G.Lt(b.vector(1, 2).Node(), b.vector(2, 1).Node(), false))
	}, "bool")
}

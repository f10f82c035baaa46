package graph

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/shoal-rl/shoal/graph/ir"
)

// Gorgonia does not export its operations, so this file, and no other, reads
// them from their type names and their String methods.

func kindOf(op gorgonia.Op) string {
	name := fmt.Sprintf("%T", op)
	return strings.TrimPrefix(strings.TrimPrefix(name, "*"), "gorgonia.")
}

var integers = regexp.MustCompile(`-?\d+`)

// numbersIn lists the integers in an operation's description.
func numbersIn(op gorgonia.Op) []int {
	var numbers []int
	for _, digits := range integers.FindAllString(op.String(), -1) {
		n, _ := strconv.Atoi(digits) // they were printed from ints
		numbers = append(numbers, n)
	}
	return numbers
}

// readConstant returns the leaf for a node that Gorgonia knows the value of, or nil.
func readConstant(node *gorgonia.Node) (*leaf, error) {
	switch kindOf(node.Op()) {
	case "sizeOp":
		return &leaf{op: ir.Const, data: []uint32{ir.Word(float64(numbersIn(node.Op())[0]))}}, nil
	case "constantScalar":
		if v := node.Value(); node.Name() == fmt.Sprint(v.Data()) {
			return &leaf{op: ir.Const, data: wordsOf(v)}, nil
		}
		return nil, fmt.Errorf("constants that share a name such as %q merge in Gorgonia; use Block.Float", node.Name())
	case "constantTensor":
		return nil, errors.New("long constants that differ only in the middle merge in Gorgonia; use Block.Const")
	}
	return nil, nil
}

// remedies has the replacement for each operation that Gorgonia gets wrong.
var remedies = map[string]string{
	"softmaxOp":     "Expr.Softmax or Expr.LogSoftmax",
	"softmaxDiffOp": "Expr.Softmax or Expr.LogSoftmax",
	"randomOp":      "Block.Random",
	"dropoutOp":     "Block.Random and Expr.Select",
}

// wrongGradients has the replacement for each operation whose value is right
// and whose gradient is not.
var wrongGradients = map[string]string{
	"maxOp":   "Expr.MaxLast, which gives the gradient to the first of equals and not to each",
	"log2":    "Expr.Log",
	"invSqrt": "Expr.Sqrt and Expr.Div",
	"a ⊗ b":   "Expr.MatMul",
}

// checkGradient reports an operation that a gradient must not flow through.
func checkGradient(op gorgonia.Op) error {
	if remedy := wrongGradients[kindOf(op)] + wrongGradients[op.String()]; remedy != "" {
		return fmt.Errorf("the gradient that Gorgonia gives %v is wrong; use %s", op, remedy)
	}
	return nil
}

// readOp returns the lowering of one of Gorgonia's own operations.
func readOp(node *gorgonia.Node, args []*gorgonia.Node) (lowering, error) {
	op := node.Op()
	kind := kindOf(node.Op())
	if remedy := remedies[kind]; remedy != "" {
		return nil, fmt.Errorf("the operation %v is not reliable in Gorgonia; use %s", op, remedy)
	}
	if (kind == "sumOp" || kind == "maxOp") && len(args[0].Shape()) > 3 {
		return nil, fmt.Errorf("beyond three axes Gorgonia's %v takes the wrong elements; use Expr.Sum or Expr.MaxLast", op)
	}
	if kind != "reshapeOp" && node.Dtype() != tensor.Float32 {
		return nil, fmt.Errorf("the operation %v is not supported on integers; use the methods of Expr", op)
	}
	var lower lowering
	switch kind {
	case "reshapeOp":
		lower = lowerIdentity
	case "elemUnaryOp":
		lower = unaryOps[op.String()]
	case "elemBinOp":
		lower = binaryOps[strings.Fields(op.String())[0]]
	case "minBetween":
		lower = lowerMap(ir.Min)
	case "maxBetween":
		lower = lowerMap(ir.Max)
	case "sumOp":
		lower = lowerReduction(ir.Add, args[0].Shape(), numbersIn(op))
	case "maxOp":
		lower = lowerReduction(ir.Max, args[0].Shape(), numbersIn(op))
	case "linAlgBinOp":
		lower = lowerProduct(op.String(), args[0].Shape(), args[1].Shape())
	case "repeatOp":
		lower = lowerRepeat(args[0].Shape(), numbersIn(op)[0], ir.Size(node.Shape()))
	case "transposeOp":
		lower = lowerTranspose(args[0].Shape(), numbersIn(op))
	case "concatOp":
		outer := ir.Size(node.Shape()[:numbersIn(op)[0]])
		lower = func(b *ir.Builder, args []*ir.Node) *ir.Node { return b.Concat(outer, args...) }
	case "sliceOp", "sliceIncrOp":
		return lowerSlice(op, args[0].Shape())
	}
	if lower == nil {
		return nil, fmt.Errorf("the operation %v (%s) is not supported", op, kind)
	}
	return lower, nil
}

var binaryOps = map[string]lowering{
	"+": lowerMap(ir.Add), "-": lowerMap(ir.Sub), "⊙": lowerMap(ir.Mul), "÷": lowerMap(ir.Div), "^": lowerMap(ir.Pow),
	"<": lowerMap(ir.Less), "<=": lowerMap(ir.LessEq), "==": lowerMap(ir.Equal), "!=": lowerMap(ir.NotEqual),
	">":  func(b *ir.Builder, x []*ir.Node) *ir.Node { return b.Map(ir.Less, x[1], x[0]) },
	">=": func(b *ir.Builder, x []*ir.Node) *ir.Node { return b.Map(ir.LessEq, x[1], x[0]) },
}

var unaryOps = map[string]lowering{
	"abs": lowerMap(ir.Abs), "sign": lowerMap(ir.Sign), "floor": lowerMap(ir.Floor), "neg": lowerMap(ir.Neg),
	"sin": lowerMap(ir.Sin), "cos": lowerMap(ir.Cos), "tanh": lowerMap(ir.Tanh), "sqrt": lowerMap(ir.Sqrt),
	"exp": lowerMap(ir.Exp), "expm1": lowerMap(ir.Expm1), "ln": lowerMap(ir.Log), "log1p": lowerMap(ir.Log1p),

	"square":  func(b *ir.Builder, x []*ir.Node) *ir.Node { return b.Map(ir.Mul, x[0], x[0]) },
	"cube":    func(b *ir.Builder, x []*ir.Node) *ir.Node { return b.Map(ir.Mul, b.Map(ir.Mul, x[0], x[0]), x[0]) },
	"inv":     func(b *ir.Builder, x []*ir.Node) *ir.Node { return b.Map(ir.Div, b.Scalar(1), x[0]) },
	"invSqrt": func(b *ir.Builder, x []*ir.Node) *ir.Node { return b.Map(ir.Div, b.Scalar(1), b.Map(ir.Sqrt, x[0])) },
	"log2": func(b *ir.Builder, x []*ir.Node) *ir.Node {
		return b.Map(ir.Mul, b.Map(ir.Log, x[0]), b.Scalar(math.Log2E))
	},
	"ceil": func(b *ir.Builder, x []*ir.Node) *ir.Node { return b.Map(ir.Neg, b.Map(ir.Floor, b.Map(ir.Neg, x[0]))) },
	"sigmoid": func(b *ir.Builder, x []*ir.Node) *ir.Node {
		return b.Map(ir.Div, b.Scalar(1), b.Map(ir.Add, b.Scalar(1), b.Map(ir.Exp, b.Map(ir.Neg, x[0]))))
	},
	"softplus": func(b *ir.Builder, x []*ir.Node) *ir.Node {
		tail := b.Map(ir.Log1p, b.Map(ir.Exp, b.Map(ir.Neg, b.Map(ir.Abs, x[0]))))
		return b.Map(ir.Add, b.Map(ir.ReLU, x[0]), tail)
	},
}

func lowerReduction(fn ir.Fn, shape, axes []int) lowering {
	slices.Sort(axes)
	return func(b *ir.Builder, args []*ir.Node) *ir.Node {
		x := args[0]
		shape := shape
		for _, axis := range slices.Backward(axes) {
			outer, length, inner := split(shape, axis)
			x = b.Reduce(fn, x, outer, length, inner)
			shape = withDim(shape, axis)
		}
		return x
	}
}

// lowerProduct reads descriptions such as "Aᵀ × B", where capitals are matrices.
func lowerProduct(description string, x, y []int) lowering {
	words := strings.Fields(description)
	transX := strings.HasSuffix(words[0], "ᵀ")
	transY := strings.HasSuffix(words[2], "ᵀ")
	switch {
	case words[1] == "⋅":
		x = []int{1, ir.Size(x)}
		y = []int{ir.Size(y), 1}
	case words[1] == "⊗":
		x = []int{ir.Size(x), 1}
		y = []int{1, ir.Size(y)}
	case words[2] == "b":
		y = []int{ir.Size(y), 1}
	}
	m, k, n := x[len(x)-2], x[len(x)-1], y[len(y)-1]
	if transX {
		m, k = k, m
	}
	if transY {
		n = y[len(y)-2]
	}
	batch := ir.Size(x) / (m * k)
	return func(b *ir.Builder, args []*ir.Node) *ir.Node {
		if batch*k*n != args[1].Size {
			failf("the shapes %v and %v have no product %s", x, y, description)
		}
		return b.Product(args[0], args[1], batch, m, k, n, transX, transY)
	}
}

func lowerRepeat(shape []int, axis, size int) lowering {
	inner := ir.Size(shape[min(axis+1, len(shape)):])
	return func(b *ir.Builder, args []*ir.Node) *ir.Node {
		x := args[0]
		return b.View(x, 0, ir.Axis{Len: x.Size / inner, Stride: inner}, ir.Axis{Len: size / x.Size}, ir.Axis{Len: inner, Stride: 1})
	}
}

func lowerTranspose(shape, pattern []int) lowering {
	axes := make([]ir.Axis, len(pattern))
	for i, axis := range pattern {
		axes[i] = rowMajor(shape)[axis]
	}
	return func(b *ir.Builder, args []*ir.Node) *ir.Node { return b.View(args[0], 0, axes...) }
}

// longestSliced is the longest axis that Gorgonia slices safely. It hashes a
// slice's bounds as single bytes, so that x[0:1] and x[256:257] become one node.
const longestSliced = 256

// lowerSlice reads "T[:, 1:3:1...]", and the gradient of a slice, which has "+=" after that.
func lowerSlice(op gorgonia.Op, shape []int) (lowering, error) {
	bounds := numbersIn(op)
	if len(bounds) == 0 { // the whole axis
		return func(_ *ir.Builder, args []*ir.Node) *ir.Node { return args[len(args)-1] }, nil
	}
	outer, length, inner := split(shape, strings.Count(op.String(), ":, "))
	start := bounds[0]
	end := min(bounds[1], length)
	if length > longestSliced || bounds[2] > 1 {
		return nil, fmt.Errorf("the slice %v of %v has a step, or is along more than %d positions; "+
			"use Expr.Slice and graph.Concat", op, shape, longestSliced)
	}
	if kindOf(op) == "sliceOp" {
		return func(b *ir.Builder, args []*ir.Node) *ir.Node {
			return b.View(args[0], start*inner, ir.Axis{Len: outer, Stride: length * inner}, ir.Axis{Len: (end - start) * inner, Stride: 1})
		}, nil
	}
	return func(b *ir.Builder, args []*ir.Node) *ir.Node {
		parts := []*ir.Node{args[1]}
		if start > 0 {
			parts = slices.Insert(parts, 0, b.Repeat(b.Scalar(0), outer*start*inner))
		}
		if end < length {
			parts = append(parts, b.Repeat(b.Scalar(0), outer*(length-end)*inner))
		}
		return b.Concat(outer, parts...)
	}, nil
}

package graph

import (
	"math"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/shoal-rl/shoal/graph/ir"
)

// An Expr is a node of a block's graph: an array of float32 or int32 values.
//
// Operations on two arrays broadcast as in NumPy, and never convert between the
// types. Comparisons give the floats 1 and 0. An axis may be negative, to count
// from the last.
type Expr struct {
	block *Block
	node  *gorgonia.Node
}

// An Operand is an [Expr], an [Input], or a float64, float32 or int that becomes a
// scalar of the other operand's type.
type Operand any

// Input is [Block.Input] as an operand, for where no block is at hand:
//
//	cost := traded.Mul(graph.Input("cost", t.Cost))
func Input(name string, v float64) Operand { return input{name, v} }

type input struct {
	name  string
	value float64
}

func (b *Block) operand(v Operand, t ir.Type) Expr {
	switch v := v.(type) {
	case Expr:
		if v.block != b {
			failf("an expression is unset or belongs to another block; pass values between blocks in buffers")
		}
		if v.Type() != t {
			failf("expected %v values but found %v; convert with Float or Int", t, v.Type())
		}
		return v
	case input:
		return b.operand(b.Input(v.name, v.value), t)
	case int:
		if t == ir.Int {
			return b.Int(v)
		}
		return b.Float(float64(v))
	case float32:
		return b.operand(float64(v), t)
	case float64:
		if t == ir.Float {
			return b.Float(v)
		}
	}
	failf("%v (%T) is not an operand of type %v", v, v, t)
	return Expr{}
}

// Block returns the block that x belongs to.
func (x Expr) Block() *Block { return x.block }

// Node returns x for use in plain Gorgonia operations; see [Block.Wrap].
func (x Expr) Node() *gorgonia.Node {
	if x.node == nil {
		failf("an expression is unset")
	}
	return x.node
}

// Shape is empty for a scalar.
func (x Expr) Shape() []int { return x.Node().Shape() }

// Size is the number of elements.
func (x Expr) Size() int { return ir.Size(x.Shape()) }

// Type is the type of the elements.
func (x Expr) Type() ir.Type {
	if x.Node().Dtype() == tensor.Int32 {
		return ir.Int
	}
	return ir.Float
}

// align broadcasts the operands to one shape in place, and returns that shape. Scalars stay scalars.
func align(operands []Expr) (shape []int) {
	for _, x := range operands {
		shape = commonShape(shape, x.Shape())
	}
	for i, x := range operands {
		if len(x.Shape()) > 0 {
			operands[i] = x.Broadcast(shape...)
		}
	}
	return shape
}

// mapOp is an element-wise operation on args, which it aligns.
func mapOp(fn ir.Fn, args []Expr) op {
	return op{
		name: fn.String(), result: fn.Result(args[len(args)-1].Type()), shape: align(args),
		do: func(out []uint32, args [][]uint32) {
			for i := range out {
				var w [4]uint32
				for j, arg := range args {
					w[j] = arg[i%len(arg)]
				}
				out[i] = fn.Eval(w[0], w[1], w[2], w[3])
			}
		},
		lower: lowerMap(fn),
	}
}

func lowerMap(fn ir.Fn) lowering {
	return func(b *ir.Builder, args []*ir.Node) *ir.Node { return b.Map(fn, args...) }
}

// mapped applies a function that passes no gradient.
func mapped(fn ir.Fn, args ...Expr) Expr {
	o := mapOp(fn, args)
	return args[0].block.apply(o, args...)
}

type binaryOp func(x, y *gorgonia.Node) (*gorgonia.Node, error)

// binary applies Gorgonia's operation to floats, and intFn to integers.
func (x Expr) binary(operand Operand, floatOp binaryOp, intFn ir.Fn) Expr {
	args := []Expr{x, x.block.operand(operand, x.Type())}
	if x.Type() == ir.Int {
		return mapped(intFn, args...)
	}
	align(args)
	return x.block.Wrap(floatOp(args[0].node, args[1].node))
}

// Add is x + y.
func (x Expr) Add(y Operand) Expr { return x.binary(y, gorgonia.Add, ir.IntAdd) }

// Sub is x − y.
func (x Expr) Sub(y Operand) Expr { return x.binary(y, gorgonia.Sub, ir.IntSub) }

// Mul is x · y, element by element.
func (x Expr) Mul(y Operand) Expr { return x.binary(y, gorgonia.HadamardProd, ir.IntMul) }

// Div is x / y. Integers round down, and give 0 unless y is positive.
func (x Expr) Div(y Operand) Expr { return x.binary(y, gorgonia.HadamardDiv, ir.IntDiv) }

// Mod is the remainder of integers, from 0 to y−1, or 0 unless y is positive.
func (x Expr) Mod(y Operand) Expr {
	return mapped(ir.IntMod, x.as(ir.Int), x.block.operand(y, ir.Int))
}

func (x Expr) as(t ir.Type) Expr { return x.block.operand(x, t) }

// Lt is x < y.
func (x Expr) Lt(y Operand) Expr { return x.compare(y, ir.Less, ir.IntLess) }

// Gt is x > y.
func (x Expr) Gt(y Operand) Expr { return x.block.operand(y, x.Type()).Lt(x) }

// Le is x ≤ y.
func (x Expr) Le(y Operand) Expr {
	if x.Type() == ir.Int {
		return x.Gt(y).Not()
	}
	return mapped(ir.LessEq, x, x.block.operand(y, ir.Float))
}

// Ge is x ≥ y.
func (x Expr) Ge(y Operand) Expr { return x.block.operand(y, x.Type()).Le(x) }

// Eq is x = y.
func (x Expr) Eq(y Operand) Expr { return x.compare(y, ir.Equal, ir.IntEqual) }

// Ne is x ≠ y, which holds for NaN.
func (x Expr) Ne(y Operand) Expr { return x.Eq(y).Not() }

// Not is 1 where x is 0, and 0 elsewhere.
func (x Expr) Not() Expr { return x.Eq(0) }

func (x Expr) compare(y Operand, floatFn, intFn ir.Fn) Expr {
	if x.Type() == ir.Int {
		floatFn = intFn
	}
	return mapped(floatFn, x, x.block.operand(y, x.Type()))
}

// Select is yes where x is not 0, and no elsewhere. Unlike a product with a mask,
// it keeps out a NaN in the value not chosen. Two Go numbers give floats.
func (x Expr) Select(yes, no Operand) Expr {
	t := ir.Float
	for _, v := range []Operand{yes, no} {
		if v, ok := v.(Expr); ok {
			t = v.Type()
		}
	}
	args := []Expr{x.as(ir.Float), x.block.operand(yes, t), x.block.operand(no, t)}
	o := mapOp(ir.Select, args)
	o.diff = map[int]func(Expr) Expr{
		1: func(grad Expr) Expr { return args[0].Select(grad, 0).sumTo(args[1].Shape()) },
		2: func(grad Expr) Expr { return args[0].Select(0, grad).sumTo(args[2].Shape()) },
	}
	return x.block.apply(o, args...)
}

// Min is the smaller of x and y. A tie, with its gradient, goes to x, as does a NaN in x.
func (x Expr) Min(operand Operand) Expr {
	y := x.block.operand(operand, x.Type())
	if x.Type() == ir.Int {
		return mapped(ir.IntMin, x, y)
	}
	return y.Lt(x).Select(y, x)
}

// Max is the larger of x and y. A tie, with its gradient, goes to x, as does a NaN in x.
func (x Expr) Max(operand Operand) Expr {
	y := x.block.operand(operand, x.Type())
	if x.Type() == ir.Int {
		return mapped(ir.IntMax, x, y)
	}
	return x.Lt(y).Select(y, x)
}

// Clip limits x to the range from low to high.
func (x Expr) Clip(low, high Operand) Expr { return x.Max(low).Min(high) }

// Finite is 1 where x is neither infinite nor NaN.
func (x Expr) Finite() Expr { return x.Abs().Le(math.MaxFloat32) }

// Float converts integers to floats, and leaves floats as they are.
func (x Expr) Float() Expr {
	if x.Type() == ir.Float {
		return x
	}
	return mapped(ir.ToFloat, x)
}

// Int converts floats to integers, towards zero, and leaves integers as they are.
func (x Expr) Int() Expr {
	if x.Type() == ir.Int {
		return x
	}
	return mapped(ir.ToInt, x)
}

package graph

import (
	"gorgonia.org/gorgonia"

	"github.com/shoal-rl/shoal/graph/ir"
)

func (x Expr) unary(f func(*gorgonia.Node) (*gorgonia.Node, error)) Expr {
	return x.block.Wrap(f(x.as(ir.Float).node))
}

// Neg is −x.
func (x Expr) Neg() Expr {
	if x.Type() == ir.Int {
		return x.block.Int(0).Sub(x)
	}
	return x.unary(gorgonia.Neg)
}

// Abs is |x|.
func (x Expr) Abs() Expr { return x.unary(gorgonia.Abs) }

// Sign is −1, 0 or 1.
func (x Expr) Sign() Expr { return mapped(ir.Sign, x.as(ir.Float)) }

// Floor rounds down.
func (x Expr) Floor() Expr { return mapped(ir.Floor, x.as(ir.Float)) }

// Square is x².
func (x Expr) Square() Expr { return x.unary(gorgonia.Square) }

// Sqrt is √x.
func (x Expr) Sqrt() Expr { return x.unary(gorgonia.Sqrt) }

// Exp is eˣ.
func (x Expr) Exp() Expr { return x.unary(gorgonia.Exp) }

// Expm1 is eˣ − 1, accurate near 0.
func (x Expr) Expm1() Expr { return x.unary(gorgonia.Expm1) }

// Log is the natural logarithm.
func (x Expr) Log() Expr { return x.unary(gorgonia.Log) }

// Log1p is log(1 + x), accurate near 0.
func (x Expr) Log1p() Expr { return x.unary(gorgonia.Log1p) }

// Sin is the sine.
func (x Expr) Sin() Expr { return x.unary(gorgonia.Sin) }

// Cos is the cosine.
func (x Expr) Cos() Expr { return x.unary(gorgonia.Cos) }

// Tanh is the hyperbolic tangent.
func (x Expr) Tanh() Expr { return x.unary(gorgonia.Tanh) }

// Sigmoid is 1 / (1 + e⁻ˣ).
func (x Expr) Sigmoid() Expr { return x.unary(gorgonia.Sigmoid) }

// Softplus is log(1 + eˣ).
func (x Expr) Softplus() Expr { return x.unary(gorgonia.Softplus) }

// ReLU is max(x, 0). Its gradient at 0 is 0, and it lets NaN through.
func (x Expr) ReLU() Expr { return x.as(ir.Float).Le(0).Select(0, x) }

// Flush is x, or 0 where |x| is below 1e-30. It keeps a decaying average out of
// the denormal numbers, on which processors are slow. It passes no gradient.
func (x Expr) Flush() Expr { return mapped(ir.Flush, x.as(ir.Float)) }

// StopGrad is x as a constant of differentiation.
func (x Expr) StopGrad() Expr {
	return x.block.apply(op{
		name: "stop gradient", result: x.Type(), shape: x.Shape(),
		do:    func(out []uint32, args [][]uint32) { copy(out, args[0]) },
		lower: lowerIdentity,
	}, x)
}

func lowerIdentity(_ *ir.Builder, args []*ir.Node) *ir.Node { return args[0] }

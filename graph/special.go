package graph

import (
	"math"

	"github.com/shoal-rl/shoal/graph/ir"
)

// Pow is x to the power y. For a positive y it is 0 at x = 0. A negative x gives NaN
// unless y is a whole number, so a signed root is x.Abs().Pow(y).Mul(x.Sign()).
//
// At x = 0 the gradient by x is 0 where it would be infinite, which is for y below 1.
// The gradient by y is 0 unless x is positive.
func (x Expr) Pow(exponent Operand) Expr {
	args := []Expr{x.as(ir.Float), x.block.operand(exponent, ir.Float)}
	o := mapOp(ir.Pow, args)
	x, y := args[0], args[1]
	o.diff = map[int]func(Expr) Expr{
		0: func(grad Expr) Expr {
			vertical := x.Flush().Eq(0).Mul(y.Lt(1))
			slope := vertical.Select(0, x.Pow(y.Sub(1)).Mul(y))
			return grad.Mul(slope).sumTo(x.Shape())
		},
		1: func(grad Expr) Expr {
			slope := x.Flush().Le(0).Select(0, x.Pow(y).Mul(x.Log()))
			return grad.Mul(slope).sumTo(y.Shape())
		},
	}
	return x.block.apply(o, args...)
}

// erf(x) is x·P(x²)/Q(x²), by a minimax fit with a relative error of 2.5·10⁻⁸ up to
// |x| = 4, where it rounds to 1. Coefficients run from the highest power down.
var (
	erfP = []float64{1.98674562e-06, 0.000284567075, 0.00388345061, 0.0531020683, 0.193547712, 1.12837914}
	erfQ = []float64{3.74198564e-05, 0.00118559476, 0.0152074647, 0.11535107, 0.504859749, 1}
)

// Erf is the error function. The standard normal distribution function is (1 + erf(x/√2))/2.
func (x Expr) Erf() Expr {
	// From 4 to 5 the fit rises above 1, so the tails are exactly ±1 however an executor rounds.
	z := x.as(ir.Float).Clip(-5, 5)
	square := z.Square()
	erf := z.Mul(square.polynomial(erfP...)).Div(square.polynomial(erfQ...)).Clip(-1, 1)

	// The gradient is the function's own, which is cheaper and more exact than the fit's.
	return x.block.apply(op{
		name: "erf", result: ir.Float, shape: x.Shape(),
		do:    func(out []uint32, args [][]uint32) { copy(out, args[0]) },
		lower: lowerIdentity,
		diff: map[int]func(Expr) Expr{1: func(grad Expr) Expr {
			return grad.Mul(x.Square().Neg().Exp().Mul(2 / math.SqrtPi))
		}},
	}, erf, x)
}

// polynomial evaluates at x the polynomial whose coefficients run from the highest power down.
func (x Expr) polynomial(coefficients ...float64) Expr {
	sum := x.block.Float(coefficients[0])
	for _, c := range coefficients[1:] {
		sum = sum.Mul(x).Add(c)
	}
	return sum
}

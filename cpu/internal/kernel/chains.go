package kernel

import "github.com/shoal-rl/shoal/graph/ir"

// A Term is a function of other terms or, with none, an operand: 0 to 3 for A to D.
type Term struct {
	Fn      ir.Fn
	Args    []Term
	Operand int
}

func of(fn ir.Fn, args ...Term) Term { return Term{Fn: fn, Args: args} }

// Operands is the number of operands that a term reads.
func (t Term) Operands() int {
	n := t.Operand + 1
	for _, arg := range t.Args {
		n = max(n, arg.Operands())
	}
	return n
}

// Chains lists the runs of maps that have a kernel of their own, which keeps
// their intermediate values in registers and gives the same bits. They are the
// ones that touch every weight in every update.
var Chains = func() []Term {
	a, b, c, d := Term{Operand: 0}, Term{Operand: 1}, Term{Operand: 2}, Term{Operand: 3}
	return []Term{
		of(ir.Flush, of(ir.MulAdd, of(ir.Mul, a, a), b, of(ir.Mul, c, d))), // a moving average of squares
		of(ir.Flush, of(ir.MulAdd, a, b, of(ir.Mul, c, d))),                // a moving average
		of(ir.Div, a, of(ir.Add, of(ir.Sqrt, b), c)),                       // a division by a deviation
	}
}()

package kernel

import (
	"slices"

	"github.com/shoal-rl/shoal/graph/ir"
)

// A Term is a function of other terms or, with none, an operand: 0 for A, 1 for B, and so on.
type Term struct {
	Fn      ir.Fn
	Args    []Term
	Operand int
	// Scalar says that the operand is one word for all lanes, which stays in a register.
	Scalar bool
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

// IsScalar reports whether the term reads an operand as a scalar.
func (t Term) IsScalar(operand int) bool {
	return t.Scalar && t.Operand == operand || slices.ContainsFunc(t.Args, func(arg Term) bool { return arg.IsScalar(operand) })
}

// Functions is the number of functions that a term applies.
func (t Term) Functions() int {
	if t.Args == nil {
		return 0
	}
	n := 1
	for _, arg := range t.Args {
		n += arg.Functions()
	}
	return n
}

// NumChains is the number of [Chains].
const NumChains = 17

// Chains lists the maps, and the runs of them, that have a step of their own. It keeps their scalars and
// intermediate values in registers, and gives the same bits. Of two that match, the first is taken.
var Chains = func() [NumChains]Term {
	a, b, c := Term{Operand: 0}, Term{Operand: 1}, Term{Operand: 2}
	scalar := func(operand int) Term { return Term{Operand: operand, Scalar: true} }
	sb, sc, sd := scalar(1), scalar(2), scalar(3)
	return [...]Term{
		// Optimisers touch every weight in every update.
		of(ir.Flush, of(ir.MulAdd, of(ir.Mul, a, a), sc, of(ir.Mul, b, sd))), // a moving average of squares
		of(ir.Flush, of(ir.MulAdd, a, sc, of(ir.Mul, b, sd))),                // a moving average
		of(ir.Div, a, of(ir.Add, of(ir.Sqrt, b), sc)),                        // a division by a deviation
		of(ir.MulAdd, of(ir.Sub, a, b), sc, b),                               // a step from b towards a

		// Recurrent cells and attention have many maps for each product.
		of(ir.Tanh, of(ir.Mul, of(ir.Add, a, sb), sc)),
		of(ir.Tanh, of(ir.Mul, a, sb)),
		of(ir.Mul, sd, of(ir.TanhGrad, a, of(ir.Mul, sd, of(ir.Mul, b, c)))), // the gradient of a gate
		of(ir.Exp, of(ir.Sub, a, b)),
		of(ir.Add, of(ir.Add, a, b), c),
		of(ir.MulAdd, of(ir.Mul, a, b), c, Term{Operand: 3}),

		of(ir.Add, a, sb),
		of(ir.Sub, a, sb),
		of(ir.Mul, a, sb),
		of(ir.Mul, sb, a),
		of(ir.MulAdd, a, sb, sc),
		of(ir.MulSub, a, sc, b),
		of(ir.Select, sc, a, b),
	}
}()

// A Formula is what a map computes: an ir.Fn or, from ir.NumFns on, one of [Chains].
type Formula uint8

// NumFormulas is the number of formulas.
const NumFormulas = Formula(ir.NumFns) + NumChains

// Term writes the formula out.
func (f Formula) Term() Term {
	if f >= Formula(ir.NumFns) {
		return Chains[f-Formula(ir.NumFns)]
	}
	t := of(ir.Fn(f))
	for i := range t.Fn.Arity() {
		t.Args = append(t.Args, Term{Operand: i})
	}
	return t
}

var arities = func() (arities [NumFormulas]int) {
	for f := range NumFormulas {
		arities[f] = f.Term().Operands()
	}
	return arities
}()

// Map is the call that maps by the formula, as [Map] does by a function. A chain runs
// only as a step, so only where [Set.HasChains]. Its scalars have a Wrap of 0.
func (f Formula) Map(dst Operand, words int, args ...Operand) Call {
	var all [4]Operand
	copy(all[:], args)
	return Call{Run: plainMaps[f], op: mapOp, formula: f, Dst: dst, A: all[0], B: all[1], C: all[2], D: all[3], N: int32(words)}
}

// HasChains reports whether the set can run [Chains].
func (s *Set) HasChains() bool { return s.steps != nil }

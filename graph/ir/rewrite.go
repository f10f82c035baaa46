package ir

import (
	"fmt"
	"slices"
)

// No rewrite here reorders a sum or drops an operand that could be NaN, so
// compensated sums stay compensated and a diverged seed stays visible.

// isLiteral reports whether the node is a scalar whose value a rewrite may rely on.
func (n *Node) isLiteral() bool { return n.Op == Const && n.Size == 1 && n.Input == "" }

// is reports whether the node is the float literal v.
func (n *Node) is(v float64) bool { return n.isLiteral() && n.Type == Float && n.Data[0] == Word(v) }

func (n *Node) applies(fn Fn) bool { return n.Op == Map && n.Fn == fn }

// simplify returns a cheaper node for fn(args), or nil. Its size may be 1 where
// that of the arguments is larger.
func (b *Builder) simplify(fn Fn, args []*Node) *Node {
	if !slices.ContainsFunc(args, func(n *Node) bool { return n.Op != Const || n.Size > 1 }) {
		return b.fold(fn, args)
	}
	switch fn {
	case Mul:
		return b.simplifyMul(args[0], args[1])
	case Div:
		if args[1].is(1) {
			return args[0]
		}
	case Add:
		if args[1].applies(Neg) {
			return b.Map(Sub, args[0], args[1].Args[0])
		}
	case Neg:
		if args[0].applies(Neg) {
			return args[0].Args[0]
		}
	case Select:
		return b.simplifySelect(args[0], args[1], args[2])
	}
	return nil
}

// fold applies a function to scalar constants. A function of an input is an input.
func (b *Builder) fold(fn Fn, args []*Node) *Node {
	var (
		words [4]uint32
		ids   [4]int
	)
	literal := true
	for i, arg := range args {
		words[i] = arg.Data[0]
		ids[i] = arg.ID
		literal = literal && arg.isLiteral()
	}
	t := fn.Result(args[len(args)-1].Type)
	word := fn.Eval(words[0], words[1], words[2], words[3])
	if literal {
		return b.Const(t, word)
	}
	return b.Input(fmt.Sprint(fn, ids), t, word)
}

func (b *Builder) simplifyMul(x, y *Node) *Node {
	switch {
	case x.is(1):
		return y
	case y.is(1):
		return x
	case x.applies(Sub) && x.Args[0].is(1): // (1 − t·t)·y, as Gorgonia differentiates tanh
		if square := x.Args[1]; square.applies(Mul) && square.Args[0] == square.Args[1] {
			return b.Map(TanhGrad, square.Args[0], y)
		}
	}
	return nil
}

func (b *Builder) simplifySelect(condition, yes, no *Node) *Node {
	if condition.isLiteral() {
		return choose(widen(condition.Data[0]) != 0, yes, no)
	}
	if condition.applies(Less) && condition.Args[0] == yes && condition.Args[1] == no {
		return b.Map(Min, no, yes)
	}
	if condition.applies(Less) && condition.Args[0] == no && condition.Args[1] == yes {
		return b.Map(Max, no, yes)
	}
	if !condition.applies(LessEq) || !condition.Args[1].is(0) || !yes.is(0) {
		return nil
	}
	x := condition.Args[0]
	if x == no {
		return b.Map(ReLU, x)
	}
	// The output has the sign of the input, which then need not be kept for the backward pass.
	if y, ok := b.known[identity(&Node{Op: Map, Size: x.Size, Args: []*Node{x}, Fn: ReLU})]; ok {
		x = y
	}
	return b.Map(ReLUGrad, x, no)
}

// fuse folds a product that has one use into the sum that uses it.
func fuse(nodes []*Node) {
	uses := make([]int, len(nodes))
	for _, n := range nodes {
		for _, arg := range n.Args {
			uses[arg.ID]++
		}
	}
	for _, n := range nodes {
		if !n.applies(Add) && !n.applies(Sub) {
			continue
		}
		for i := 1; i >= 0; i-- {
			product, other := n.Args[i], n.Args[1-i]
			if uses[product.ID] == 1 && product.Size == n.Size && (i == 1 || n.Fn == Add) && absorb(n, product, other) {
				break
			}
		}
	}
}

// absorb turns sum, which is other ± product, into one node if there is one.
func absorb(sum, product, other *Node) bool {
	if product.applies(Mul) {
		sum.Fn = choose(sum.Fn == Add, MulAdd, MulSub)
		sum.Args = []*Node{product.Args[0], product.Args[1], other}
		return true
	}
	if product.Op != Dense || len(product.Args) > 2 || sum.Fn != Add {
		return false
	}
	if other.Op == View && other.Args[0].Size == product.N && slices.Equal(other.Axes, []Axis{{product.M, 0}, {product.N, 1}}) {
		other = other.Args[0]
	}
	if other.Size != product.N {
		return false
	}
	id := sum.ID
	*sum = *product
	sum.ID = id
	sum.Args = []*Node{product.Args[0], product.Args[1], other}
	return true
}

package cpu

import (
	"slices"

	"github.com/shoal-rl/shoal/cpu/internal/kernel"
	"github.com/shoal-rl/shoal/graph/ir"
)

// nextGroup returns how many of the first nodes one kernel can compute, and the function that compiles
// them. Only the last of them gets a result. Since they are neighbours, no write can come between
// one's place and the time it is computed.
func (p *pass) nextGroup(nodes []*ir.Node) (size int, compile func()) {
	if p.feedLast(nodes, 2) && p.canFinish(nodes[0], nodes[1]) {
		return 2, func() { p.dense(nodes[0], nodes[1]) }
	}
	alone := func() { p.node(nodes[0]) }
	if nodes[0].Op != ir.Map || !p.kernels.HasChains() {
		return 1, alone
	}
	for i, chain := range kernel.Chains {
		size := chain.Functions()
		if !p.feedLast(nodes, size) {
			continue
		}
		n, m := nodes[size-1], match{pass: p, inner: nodes[:size-1], operands: make([]*ir.Node, chain.Operands())}
		if m.function(chain, n) {
			return size, func() { p.mapNode(n, m.operands, kernel.Formula(ir.NumFns)+kernel.Formula(i)) }
		}
	}
	return 1, alone
}

// feedLast reports whether the first nodes, of one size, end in a map, and those before it are used just once.
func (p *pass) feedLast(nodes []*ir.Node, size int) bool {
	if size > len(nodes) {
		return false
	}
	last := nodes[size-1]
	needed := func(n *ir.Node) bool { return n.Kept || p.inPlace[n] != nil || p.uses[n] != 1 || n.Size != last.Size }
	return last.Op == ir.Map && !slices.ContainsFunc(nodes[:size-1], needed)
}

// finishes has the maps that a product's kernel can apply to its last argument.
var finishes = map[ir.Fn]kernel.Finish{ir.ReLU: kernel.ReLU, ir.ReLUGrad: kernel.ReLUGrad, ir.TanhGrad: kernel.TanhGrad}

func (p *pass) canFinish(product, n *ir.Node) bool {
	if p.oneRow || product.Op != ir.Dense || finishes[n.Fn] == kernel.Plain || !n.RowWise(0) || n.Args[len(n.Args)-1] != product {
		return false
	}
	return n.Fn == ir.ReLU || !p.byFeatures(product)
}

// A match binds the operands of a chain to nodes.
type match struct {
	*pass
	inner    []*ir.Node // the nodes that its inner functions must be
	operands []*ir.Node
}

// isScalar reports whether an argument of a larger map is one word for all the lanes.
func (m *match) isScalar(arg, n *ir.Node) bool {
	return arg.Size == 1 && n.Size > 1 && (arg.Op == ir.Const || !m.oneRow)
}

func (m *match) function(t kernel.Term, n *ir.Node) bool {
	if n.Op != ir.Map || n.Fn != t.Fn {
		return false
	}
	for i, term := range t.Args {
		arg := n.Args[i]
		switch {
		case term.Args != nil:
			if !slices.Contains(m.inner, arg) || !m.function(term, arg) {
				return false
			}
		case term.Scalar && !m.isScalar(arg, n), slices.Contains(m.inner, arg):
			return false
		case m.operands[term.Operand] != nil && m.operands[term.Operand] != arg:
			return false
		default:
			m.operands[term.Operand] = arg
		}
	}
	return true
}

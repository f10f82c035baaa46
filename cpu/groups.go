package cpu

import (
	"slices"

	"github.com/shoal-rl/shoal/cpu/internal/kernel"
	"github.com/shoal-rl/shoal/graph/ir"
)

// finishes has the maps that a product's kernel can apply to its last argument.
var finishes = map[ir.Fn]kernel.Finish{ir.ReLU: kernel.ReLU, ir.ReLUGrad: kernel.ReLUGrad, ir.TanhGrad: kernel.TanhGrad}

// longestChain is the most nodes that one of kernel.Chains has.
const longestChain = 4

// compileGroup compiles as many of the first nodes as one kernel can compute, and
// returns their number. Only the last of them gets a tile. Since they are
// neighbours, no write can come between one's place and the time it is computed.
func (p *pass) compileGroup(nodes []*ir.Node) int {
	for size := min(longestChain, len(nodes)); size > 1; size-- {
		n, inner := nodes[size-1], nodes[:size-1]
		if n.Op != ir.Map || slices.ContainsFunc(inner, func(m *ir.Node) bool { return m.Kept || p.uses[m] != 1 || m.Size != n.Size }) {
			continue
		}
		product := inner[0]
		if size == 2 && p.canFinish(product, n) {
			p.live[n] = p.dense(product, n)
			return size
		}
		for i, run := range p.kernels.Chains {
			m := match{inner: inner, operands: make([]*ir.Node, kernel.Chains[i].Operands())}
			if m.function(kernel.Chains[i], n) && m.functions == size {
				p.live[n] = p.mapNode(n, run, m.operands)
				return size
			}
		}
	}
	p.node(nodes[0])
	return 1
}

func (p *pass) canFinish(product, n *ir.Node) bool {
	return !p.oneRow && product.Op == ir.Dense && !p.byFeatures(product) &&
		finishes[n.Fn] != kernel.Plain && n.RowWise(0) && n.Args[len(n.Args)-1] == product
}

// A match binds the operands of a chain to nodes.
type match struct {
	inner     []*ir.Node // the nodes that its inner functions must be
	operands  []*ir.Node
	functions int
}

func (m *match) function(t kernel.Term, n *ir.Node) bool {
	if n.Op != ir.Map || n.Fn != t.Fn {
		return false
	}
	m.functions++
	for i, term := range t.Args {
		arg := n.Args[i]
		switch {
		case term.Args != nil:
			if !slices.Contains(m.inner, arg) || !m.function(term, arg) {
				return false
			}
		case m.operands[term.Operand] != nil && m.operands[term.Operand] != arg:
			return false
		default:
			m.operands[term.Operand] = arg
		}
	}
	return true
}

package graph

import (
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/shoal-rl/shoal/graph/ir"
)

// ProbeRows is the number of rows to build a block with before asking [Block.MixesRows].
// It is a prime that no layer is as wide as, so an array's size shows whether it has the rows.
const ProbeRows = 10007

// MixesRows reports whether any operation so far sums over the rows, takes some of
// them, or pairs them with each other. Nothing is computed.
func (b *Block) MixesRows() bool {
	size := func(node *gorgonia.Node) int { return ir.Size(node.Shape()) }
	hasRows := func(node *gorgonia.Node) bool {
		l := b.leaves[node]
		return size(node)%ProbeRows == 0 && (l == nil || l.op != ir.Const)
	}
	return slices.ContainsFunc(b.graph.AllNodes(), func(node *gorgonia.Node) bool {
		if kindOf(node.Op()) == "sizeOp" { // which a broadcast asks of its operand
			return false
		}
		return size(node)%(ProbeRows*ProbeRows) == 0 || !hasRows(node) && slices.ContainsFunc(b.children(node), hasRows)
	})
}

package cpu

import (
	"slices"

	"github.com/shoal-rl/shoal/cpu/internal/kernel"
	"github.com/shoal-rl/shoal/graph/ir"
)

// drawTogether computes the random bits of a single row's draws side by side, one to a lane,
// since each takes as long as twenty other steps. It returns the nodes that are left.
func (p *pass) drawTogether() (rest []*ir.Node) {
	var draws []*ir.Node
	for _, n := range p.Nodes {
		if p.isPlainDraw(n) && len(draws) < kernel.Lanes && (draws == nil || differInConstants(n, draws[0])) {
			draws = append(draws, n)
		} else {
			rest = append(rest, n)
		}
	}
	if len(draws) < 2 {
		return p.Nodes
	}
	args := make([]kernel.Operand, len(draws[0].Args))
	for i, arg := range draws[0].Args {
		words := kernel.Aligned(kernel.Lanes)
		args[i] = kernel.At(words)
		if arg.Op != ir.Const {
			p.emit(kernel.Broadcast(args[i], len(draws), p.home(arg)))
			continue
		}
		for lane, n := range draws {
			words[lane] = n.Args[i].Data[0]
		}
	}
	bits := kernel.At(kernel.Aligned(kernel.Lanes))
	p.emit(kernel.Map(ir.Threefry, bits, len(draws), args...))
	for lane, n := range draws {
		p.live[n] = p.newTile(1)
		p.emit(kernel.Broadcast(p.live[n].Operand, 1, offsetBy(bits, lane)))
	}
	p.countUses(draws)
	return rest
}

// isPlainDraw reports whether a node is one word of random bits, which can be computed before all else in its stage.
func (p *pass) isPlainDraw(n *ir.Node) bool {
	computed := func(arg *ir.Node) bool { return !arg.IsLeaf() }
	return !p.oneRow && n.Op == ir.Map && n.Fn == ir.Threefry && n.Size == 1 && !p.atHome(n) && !slices.ContainsFunc(n.Args, computed)
}

func differInConstants(a, b *ir.Node) bool {
	return slices.EqualFunc(a.Args, b.Args, func(x, y *ir.Node) bool { return x == y || x.Op == ir.Const && y.Op == ir.Const })
}

package cpu

import (
	"github.com/shoal-rl/shoal/cpu/internal/kernel"
	"github.com/shoal-rl/shoal/graph/ir"
)

// mapCall maps some words for a node. The expm1 of a scalar is rounded exactly, which costs
// next to nothing: Adam's bias correction is one, and its last bit reaches every weight.
func mapCall(n *ir.Node, f kernel.Formula, dst kernel.Operand, words int, args []kernel.Operand) kernel.Call {
	if n.Fn == ir.Expm1 && n.Size == 1 {
		return kernel.ExactMap(n.Fn, dst, words, args...)
	}
	return f.Map(dst, words, args...)
}

// mapNode computes n by a formula of the operands.
func (p *pass) mapNode(n *ir.Node, operands []*ir.Node, f kernel.Formula) {
	term, isFlat := f.Term(), p.mapsFlat(n, operands)
	args := make([]kernel.Operand, len(operands))
	for i, arg := range operands {
		switch {
		case term.IsScalar(i):
			args[i] = p.home(arg)
			args[i].Wrap = 0
		case arg.Size != n.Size:
			args[i] = p.scalar(arg).Operand
		case p.picks[arg].period > 0:
			args[i] = p.picks[arg].Operand
			args[i].Wrap = int32(p.picks[arg].period*p.lanes - 1)
		case isFlat:
			args[i] = p.flat[arg].Operand
		default:
			args[i] = p.rows(arg).Operand
		}
	}
	if isFlat {
		dst := p.flatResult(n)
		p.emit(mapCall(n, f, dst.Operand, (p.used-1)*dst.stride+p.features(n), args))
		p.flat[n] = dst
		return
	}
	dst, ok := p.overwritable(n, operands)
	if !ok {
		dst = p.result(n)
	}
	p.emit(mapCall(n, f, dst.Operand, p.words(dst.features), args))
	p.live[n] = dst
}

// overwritable finds an operand that a map is the last to read, and takes over its memory.
func (p *pass) overwritable(n *ir.Node, operands []*ir.Node) (tile, bool) {
	if _, placed := p.places[n]; placed || p.atHome(n) {
		return tile{}, false
	}
	for _, arg := range operands {
		t := p.live[arg]
		if p.uses[arg] == 0 && t.slab != nil && t.slab.users == 1 && !t.repeats() && arg.Size == n.Size {
			t.slab.users++
			return t, true
		}
	}
	return tile{}, false
}

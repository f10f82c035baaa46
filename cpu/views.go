package cpu

import (
	"github.com/shoal-rl/shoal/cpu/internal/kernel"
	"github.com/shoal-rl/shoal/graph/ir"
)

// A picked is some features of a tile, in any order. It is copied only for a user that cannot read it where it lies.
type picked struct {
	kernel.Operand
	slab    *slab
	feature func(i int) int // of the tile
	// period, unless 0, says that the features are the tile's first so many, again and again. It is a power of two.
	period int
}

func (p *pass) view(n *ir.Node) {
	source := n.Args[0]
	switch {
	case p.oneRow && source.Size > 1 || n.RowWise(0):
		p.viewOfRows(n)
	case source.Size == 1:
		p.live[n] = p.alias(n, p.scalar(source))
	case n.RowStride(p.Rows) == 0:
		p.splat(n)
	default:
		p.live[n] = p.result(n)
		p.pick(p.live[n], p.following(p.home(source), n.RowStride(p.Rows)), n.RowStride(p.Rows), n.Source)
	}
}

// splat is a view that is the same in every row. It is filled once for the stage,
// and only as far as it takes to repeat.
func (p *pass) splat(n *ir.Node) {
	features := p.features(n)
	period := 1
	for period < features && !holds(features, func(i int) bool { return n.Source(i) == n.Source(i%period) }) {
		period *= 2
	}
	period = min(period, features)
	dst := p.held.take(p.persistent, period*p.lanes)
	p.before = append(p.before, kernel.Call{
		Run: p.kernels.Splat, Dst: dst, A: p.home(n.Args[0]), C: offsets(period, n.Source), M: int32(period), N: int32(p.lanes),
	})
	if period < features {
		p.picks[n] = picked{Operand: dst, feature: func(i int) int { return i % period }, period: period}
	} else {
		p.live[n] = tile{Operand: dst, features: features}
	}
}

func holds(n int, claim func(i int) bool) bool {
	for i := range n {
		if !claim(i) {
			return false
		}
	}
	return true
}

// viewOfRows picks features of a tile. A run of them, or one repeated, costs nothing.
func (p *pass) viewOfRows(n *ir.Node) {
	source, features := p.pickedOf(n.Args[0]), p.features(n)
	view := picked{Operand: source.Operand, slab: source.slab, feature: func(i int) int { return source.feature(n.Source(i)) }}
	whole, first := tile{Operand: source.Operand, slab: source.slab}, view.feature(0)
	switch {
	case whole.repeats() || holds(features, func(i int) bool { return view.feature(i) == first+i }):
		whole.Operand = p.feature(whole, first)
		p.live[n] = p.alias(n, whole)
	case holds(features, func(i int) bool { return view.feature(i) == first }):
		p.live[n] = p.alias(n, p.repeated(whole, first))
	case view.slab != nil && !n.Kept:
		view.slab.users++
		p.picks[n] = view
	default:
		p.live[n] = p.result(n)
		p.copyPicked(p.live[n], view)
	}
}

// pickedOf is any row-wise argument, with no copy made.
func (p *pass) pickedOf(n *ir.Node) picked {
	if view, ok := p.picks[n]; ok {
		return view
	}
	t := p.rows(n)
	return picked{Operand: t.Operand, slab: t.slab, feature: identity}
}

func (p *pass) copyPicked(dst tile, view picked) {
	p.emit(kernel.Call{
		Run: p.kernels.Pick, Dst: dst.Operand, A: view.Operand,
		C: offsets(dst.features, func(i int) int { return view.feature(i) * p.lanes }), M: int32(dst.features), N: int32(p.lanes),
	})
}

// alias makes a view share memory with its source, unless the block overwrites that.
func (p *pass) alias(n *ir.Node, t tile) tile {
	t.features = p.features(n)
	if t.slab != nil {
		t.slab.users++
	} else if p.written[n.Args[0].Buffer] {
		copied := p.result(n)
		p.apply(ir.Copy, copied.Operand, t.features, t.Operand)
		return copied
	}
	return t
}

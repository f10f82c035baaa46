package cpu

import (
	"cmp"

	"github.com/shoal-rl/shoal/cpu/internal/kernel"
	"github.com/shoal-rl/shoal/graph/ir"
)

// load is the call that fills a tile from memory whose rows are stride apart.
func (p *pass) load(dst tile, memory kernel.Operand, stride int, element func(feature int) int) kernel.Call {
	return kernel.Call{
		Run: kernel.Load, Dst: dst.Operand, DstI: int32(p.lanes), A: memory, AI: int32(stride),
		C: offsets(dst.features, element), M: int32(dst.features), N: int32(p.used),
	}
}

func identity(i int) int { return i }

// fewWords is the most that are quicker to move one by one, among other steps, than with a call.
const fewWords = 16

// pick fills a tile from memory whose rows are stride apart.
func (p *pass) pick(dst tile, memory kernel.Operand, stride int, element func(feature int) int) {
	if dst.features*p.used > fewWords {
		p.emit(p.load(dst, memory, stride, element))
		return
	}
	for i := range dst.features {
		// The first row goes in a whole register, which is quicker to read back than a single word.
		p.emit(kernel.Broadcast(p.feature(dst, i), 1, offsetBy(memory, element(i))))
		for row := 1; row < p.used; row++ {
			p.emit(kernel.Move(offsetBy(p.feature(dst, i), row), offsetBy(memory, row*stride+element(i))))
		}
	}
}

// unload is the call that writes a tile to row-major memory.
func (p *pass) unload(memory kernel.Operand, t tile) kernel.Call {
	return kernel.Call{
		Run: kernel.Store, Dst: p.following(memory, t.features), A: t.Operand, AI: int32(p.lanes),
		M: int32(t.features), N: int32(p.used),
	}
}

// squares reports whether a tile can move to and from memory in whole blocks of Transpose.
func (p *pass) squares(t tile) bool {
	return t.features%transposeBlock == 0 && p.used%transposeBlock == 0
}

// fetch fills a tile from a value's home.
func (p *pass) fetch(dst tile, memory kernel.Operand) {
	if !p.squares(dst) {
		p.pick(dst, p.following(memory, dst.features), dst.features, identity)
		return
	}
	p.emit(kernel.Call{
		Run: p.kernels.Transpose, Dst: dst.Operand, DstJ: int32(p.lanes), A: p.following(memory, dst.features),
		AI: int32(dst.features), M: int32(p.used), N: int32(dst.features),
	})
}

// store writes a tile to a value's home or to a buffer, unless it is there already.
func (p *pass) store(memory kernel.Operand, t tile) {
	switch {
	case p.oneRow || t.features == 1:
		if dst := p.following(memory, 1); dst != t.Operand {
			p.apply(ir.Copy, dst, t.features, t.Operand)
		}
	case p.squares(t):
		p.emit(kernel.Call{
			Run: p.kernels.Transpose, Dst: p.following(memory, t.features), DstJ: int32(t.features), A: t.Operand,
			AI: int32(p.lanes), M: int32(t.features), N: int32(p.used),
		})
	default:
		p.moveRows(memory, t)
	}
}

// moveRows writes a tile to row-major memory word by word, and nothing beyond its end.
func (p *pass) moveRows(memory kernel.Operand, t tile) {
	if t.features*p.used > fewWords {
		p.emit(p.unload(memory, t))
		return
	}
	for i := range t.features * p.used {
		p.emit(kernel.Move(offsetBy(p.following(memory, t.features), i), offsetBy(p.feature(t, i%t.features), i/t.features)))
	}
}

// indexed describes a table, and the tile that a gather fills or a scatter empties.
// In a one-row module each lane has a table of its own, unless it is constant.
func (p *pass) indexed(n *ir.Node, table kernel.Operand, width int, t tile) kernel.Call {
	indices := p.full(n.Args[1])
	elementStride, laneStride := width, min(width-1, 1)
	if buffer := cmp.Or(n.Buffer, n.Args[0].Buffer); p.machine.tables[buffer] {
		elementStride, laneStride = p.strides(buffer)
	}
	return kernel.Call{
		Dst: t.Operand, DstI: int32(p.lanes), B: indices.Operand, DstJ: int32(indices.features),
		A: table, AK: int32(n.Inner * elementStride), AI: int32(elementStride), BJ: int32(laneStride),
		M: int32(n.Inner), N: int32(p.used), K: int32(n.Len),
	}
}

// isShortRun reports whether the one entry that a node moves is a few words, which lie in a tile as they do in their table.
func (p *pass) isShortRun(n *ir.Node) bool { return n.Inner == p.Rows && n.Inner <= fewWords }

func (p *pass) gather(n *ir.Node) tile {
	table := n.Args[0]
	dst := p.result(n)
	var call kernel.Call
	switch {
	case table.Op == ir.Const && (p.oneRow || n.RowWise(1)): // read in place, since it may be long
		call = p.indexed(n, kernel.At(table.Data), 1, dst)
	case p.oneRow:
		call = p.indexed(n, p.full(table).Operand, p.width, dst)
	case n.RowWise(1):
		call = p.indexed(n, p.home(table), 1, dst)
	case p.isShortRun(n):
		p.emit(kernel.LoadEntry(dst.Operand, p.home(table), p.home(n.Args[1]), n.Len, n.Inner))
		return dst
	default:
		call = p.load(dst, p.following(p.home(table), dst.features), dst.features, identity)
		call.D = p.home(n.Args[1])
		call.K = int32(n.Len)
		call.AK = int32(n.Inner)
		p.emit(call)
		return dst
	}
	call.Run = p.kernels.Gather
	if call.AI == 1 && call.DstJ == 1 && n.Inner >= kernel.FewestEntryWords {
		call.Run = p.kernels.Entries
	}
	p.emit(call)
	return dst
}

func (p *pass) scatter(n *ir.Node) {
	table, value := kernel.At(p.buffers[n.Buffer.Index]), p.full(n.Args[0])
	if p.oneRow || n.RowWise(1) {
		call := p.indexed(n, table, p.width, value)
		call.Run = kernel.Scatter
		p.emit(call)
		return
	}
	if p.isShortRun(n) {
		p.emit(kernel.StoreEntry(table, value.Operand, p.home(n.Args[1]), n.Len, n.Inner))
		return
	}
	call := p.unload(table, value)
	call.D = p.home(n.Args[1])
	call.K = int32(n.Len)
	call.DstI = int32(n.Inner)
	p.emit(call)
}

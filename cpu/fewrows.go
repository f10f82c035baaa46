package cpu

import (
	"slices"

	"github.com/shoal-rl/shoal/cpu/internal/kernel"
	"github.com/shoal-rl/shoal/graph/ir"
)

// fewRows is the most rows for which a layer puts its outputs in the lanes, since the rows
// would leave those half empty. Each output is the same sum either way, to the bit.
const fewRows = transposeBlock

// A flat is a value's few rows one after another, with their features in the lanes.
type flat struct {
	kernel.Operand
	stride int // from row to row
	slab   *slab
	atHome bool
}

// flatResult is where a node is computed: its home, if it is one row and needs one.
func (p *pass) flatResult(n *ir.Node) flat {
	stride := roundUp(p.features(n), kernel.Lanes)
	if n.Kept && p.Rows == 1 {
		return flat{Operand: p.home(n), stride: stride, atHome: true}
	}
	s := p.scratch.take(fewRows * stride)
	return flat{Operand: kernel.At(s.words), stride: stride, slab: s}
}

// flatForm finds a value that is flat already: a result of this pass, or one in memory.
func (p *pass) flatForm(n *ir.Node) (flat, bool) {
	if n.Stage != p.Stage {
		return flat{Operand: p.following(p.home(n), p.features(n)), stride: p.features(n)}, true
	}
	f, ok := p.flat[n]
	return f, ok
}

// byFeatures reports whether a product is computed flat. One with fewer outputs
// than rows is, only if that saves turning its inputs.
func (p *pass) byFeatures(n *ir.Node) bool {
	if p.used > fewRows || n.TransB || n.M != p.Rows {
		return false
	}
	_, isFlat := p.flatForm(n.Args[0])
	return isFlat || n.N > p.used
}

// flatDense computes a layer's product n, and with it the ReLU out if that is not n itself.
func (p *pass) flatDense(n, out *ir.Node) flat {
	call := kernel.Call{B: p.home(n.Args[1]), BK: int32(n.N), M: int32(p.used), K: int32(n.K)}
	if x, ok := p.flatForm(n.Args[0]); ok {
		call.A, call.AI, call.AK = x.Operand, int32(x.stride), 1
	} else {
		call.A, call.AI, call.AK = p.full(n.Args[0]).Operand, 1, int32(p.lanes)
	}
	if len(n.Args) > 2 {
		call.Start = kernel.LaneBias
		call.C = p.home(n.Args[2])
	}
	if out != n {
		call.Finish = kernel.ReLU
	}
	dst := p.flatResult(out)
	call.Dst, call.DstI = dst.Operand, int32(dst.stride)
	p.product(call, n.N)
	return dst
}

// mapsFlat reports whether a map's arguments are flat results and scalars, and wide enough to fill the lanes.
func (p *pass) mapsFlat(n *ir.Node, operands []*ir.Node) bool {
	tiled := func(arg *ir.Node) bool { return arg.Size == n.Size && p.flat[arg].Ptr == nil }
	return p.features(n) > p.used && !p.atHome(n) && !slices.ContainsFunc(operands, tiled)
}

// tileOf turns a flat result into a tile.
func (p *pass) tileOf(f flat, features int) tile {
	t := p.newTile(roundUp(features, transposeBlock))
	t.features = features
	if f.atHome || features*p.used <= fewWords {
		p.pick(t, f.Operand, f.stride, identity)
		return t
	}
	p.emit(kernel.Call{
		Run: p.kernels.Transpose, Dst: t.Operand, DstJ: int32(p.lanes), A: f.Operand, AI: int32(f.stride),
		M: fewRows, N: int32(roundUp(features, transposeBlock)),
	})
	return t
}

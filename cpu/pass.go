package cpu

import (
	"github.com/shoal-rl/shoal/cpu/internal/kernel"
	"github.com/shoal-rl/shoal/graph/ir"
)

// A pass compiles a stage for a run of tiles of one width.
type pass struct {
	*stage
	first, tiles int // the first row, and the number of tiles
	lanes, used  int // of a tile; the lanes beyond used hold anything

	calls []kernel.Call
	live  map[*ir.Node]tile
	uses  map[*ir.Node]int // still to come
	// temporary is scratch for the node being compiled.
	temporary lease
}

func (p *pass) compile() {
	p.live, p.uses = map[*ir.Node]tile{}, map[*ir.Node]int{}
	for _, n := range p.Nodes {
		for _, arg := range n.Args {
			p.uses[arg]++
		}
	}
	for rest := p.Nodes; len(rest) > 0; {
		group := rest[:p.compileGroup(rest)]
		n := group[len(group)-1]
		if n.Kept && !n.SumsRows() {
			p.store(p.home(n), p.full(n))
		}
		for _, member := range group {
			p.consume(member)
		}
		if p.uses[n] == 0 {
			p.live[n].slab.release()
		}
		rest = rest[len(group):]
	}
}

func (p *pass) node(n *ir.Node) {
	switch n.Op {
	case ir.Map:
		p.live[n] = p.mapNode(n, p.mapKernel(n), n.Args)
	case ir.View:
		p.live[n] = p.view(n)
	case ir.Concat:
		p.live[n] = p.concat(n)
	case ir.Reduce:
		p.live[n] = p.reduce(n)
	case ir.Dense:
		p.live[n] = p.dense(n, n)
	case ir.Batched:
		p.live[n] = p.batched(n)
	case ir.Gather:
		p.live[n] = p.gather(n)
	case ir.Total:
		p.total(n)
	case ir.Outer:
		p.outer(n)
	case ir.Store:
		p.store(operand(p.buffers[n.Buffer.Index]), p.full(n.Args[0]))
	case ir.Scatter:
		p.scatter(n)
	default:
		panic("cpu: no kernel for " + n.String())
	}
}

// mapKernel is the kernel of a map. The expm1 of a scalar is rounded exactly, which costs
// next to nothing: Adam's bias correction is one, and its last bit reaches every weight.
func (p *pass) mapKernel(n *ir.Node) kernel.Func {
	if n.Fn == ir.Expm1 && n.Size == 1 {
		return kernel.ByDefinition(n.Fn)
	}
	return p.kernels.Map[n.Fn]
}

// consume frees what a node was the last to need.
func (p *pass) consume(n *ir.Node) {
	p.temporary.release()
	for _, arg := range n.Args {
		p.uses[arg]--
		if p.uses[arg] == 0 {
			p.live[arg].slab.release()
		}
	}
}

func (p *pass) emit(call kernel.Call) { p.calls = append(p.calls, call) }

// apply maps over some features.
func (p *pass) apply(fn ir.Fn, dst kernel.Operand, features int, args ...kernel.Operand) {
	p.applyKernel(p.kernels.Map[fn], dst, features, args)
}

func (p *pass) applyKernel(run kernel.Func, dst kernel.Operand, features int, args []kernel.Operand) {
	var all [4]kernel.Operand
	copy(all[:], args)
	words := (features-1)*p.lanes + p.used
	p.emit(kernel.Call{Run: run, Dst: dst, A: all[0], B: all[1], C: all[2], D: all[3], N: int32(words)})
}

// feature is a tile's memory from one feature on.
func (p *pass) feature(t tile, i int) kernel.Operand {
	if t.repeats() {
		return t.Operand
	}
	return offsetBy(t.Operand, i*p.lanes)
}

// following makes an operand follow the tiles through memory whose rows are stride apart.
func (p *pass) following(memory kernel.Operand, stride int) kernel.Operand {
	memory = offsetBy(memory, p.first*stride)
	if p.tiles > 1 {
		memory.Step = int32(p.lanes * stride)
	}
	return memory
}

func (p *pass) newTile(features int) tile {
	s := p.scratch.take(features * p.lanes)
	return tile{operand(s.words), features, s}
}

// temporaryTile is a tile that lives only while one node is compiled.
func (p *pass) temporaryTile(features int) tile {
	return tile{Operand: p.temporary.take(p.scratch, features*p.lanes), features: features}
}

// result is where a node is computed: its home, if it needs one and can use it.
func (p *pass) result(n *ir.Node) tile {
	if p.atHome(n) {
		return tile{Operand: p.following(p.home(n), 1), features: p.features(n)}
	}
	return p.newTile(p.features(n))
}

func (p *pass) atHome(n *ir.Node) bool { return p.inPlace[n] != nil || n.Kept && p.tiled(n) }

// rows is the tile of a row-wise argument.
func (p *pass) rows(n *ir.Node) tile {
	t, ok := p.live[n]
	features := p.features(n)
	switch {
	case ok:
		return t
	case n.Op == ir.Const && n.Size == 1:
		t = tile{Operand: p.vector(n.Data[0]), features: 1}
	case p.tiled(n):
		t = tile{Operand: p.following(p.home(n), 1), features: features}
	default:
		t = p.newTile(features)
		p.fetch(t, p.home(n))
	}
	p.live[n] = t
	return t
}

// full is the tile of a row-wise argument, with nothing left to repeat.
func (p *pass) full(n *ir.Node) tile {
	t := p.rows(n)
	if !t.repeats() {
		return t
	}
	copied := p.temporaryTile(t.features)
	p.apply(ir.Copy, copied.Operand, t.features, t.Operand)
	return copied
}

// scalar is a value of one element, repeated over every row and feature.
func (p *pass) scalar(n *ir.Node) tile {
	if n.Op == ir.Const {
		return tile{Operand: p.vector(n.Data[0]), features: 1}
	}
	if p.oneRow {
		return p.repeated(p.rows(n), 0)
	}
	if _, ok := p.splats[n]; !ok {
		v := p.splat(n, 1, kernel.Lanes, func(int) int { return 0 })
		v.Wrap = kernel.Lanes - 1
		p.splats[n] = v
	}
	return tile{Operand: p.splats[n], features: 1}
}

// repeated is one feature of a tile, standing for any number.
func (p *pass) repeated(t tile, feature int) tile {
	if !t.repeats() {
		t.Operand = p.feature(t, feature)
		t.Wrap = int32(p.lanes - 1)
	}
	return t
}

// splat fills lanes with elements of a whole value, once for the stage.
func (p *pass) splat(n *ir.Node, features, lanes int, element func(i int) int) kernel.Operand {
	dst := p.held.take(p.persistent, features*lanes)
	p.before = append(p.before, kernel.Call{
		Run: p.kernels.Splat, Dst: dst, A: p.home(n), C: offsets(features, element), M: int32(features), N: int32(lanes),
	})
	return dst
}

// mapNode computes n with a kernel that maps over the operands.
func (p *pass) mapNode(n *ir.Node, run kernel.Func, operands []*ir.Node) tile {
	args := make([]kernel.Operand, len(operands))
	for i, arg := range operands {
		if arg.Size == n.Size {
			args[i] = p.rows(arg).Operand
		} else {
			args[i] = p.scalar(arg).Operand
		}
	}
	dst, ok := p.overwritable(n)
	if !ok {
		dst = p.result(n)
	}
	p.applyKernel(run, dst.Operand, dst.features, args)
	return dst
}

// overwritable finds an argument that a map is the last to read, and takes over its memory.
func (p *pass) overwritable(n *ir.Node) (tile, bool) {
	for _, arg := range n.Args {
		t := p.live[arg]
		if p.uses[arg] == mentions(n, arg) && !p.atHome(n) && t.slab != nil && t.slab.users == 1 && !t.repeats() && arg.Size == n.Size {
			t.slab.users++
			return t, true
		}
	}
	return tile{}, false
}

// mentions counts the times that arg is an argument of n.
func mentions(n, arg *ir.Node) (times int) {
	for _, other := range n.Args {
		if other == arg {
			times++
		}
	}
	return times
}

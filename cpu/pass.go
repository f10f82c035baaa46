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
	// A value may have any of three forms at once, which are made as its users need them.
	// Each holds its own memory until the value's last use.
	live  map[*ir.Node]tile
	flat  map[*ir.Node]flat
	picks map[*ir.Node]picked
	uses  map[*ir.Node]int // still to come
	// temporary is scratch for the node being compiled.
	temporary lease
}

func (p *pass) compile() {
	p.live, p.flat, p.picks = map[*ir.Node]tile{}, map[*ir.Node]flat{}, map[*ir.Node]picked{}
	p.uses = map[*ir.Node]int{}
	for _, n := range p.Nodes {
		for _, arg := range n.Args {
			p.uses[arg]++
		}
	}
	rest := p.drawTogether()
	for len(rest) > 0 {
		size, compile := p.nextGroup(rest)
		group, n := rest[:size], rest[size-1]
		spent := p.countUses(group)
		compile()
		if n.Kept && !n.SumsRows() && !p.flat[n].atHome {
			p.store(p.home(n), p.full(n))
		}
		p.temporary.release()
		if p.uses[n] == 0 {
			spent = append(spent, n)
		}
		for _, value := range spent {
			p.live[value].slab.release()
			p.flat[value].slab.release()
			p.picks[value].slab.release()
		}
		rest = rest[size:]
	}
}

// countUses notes that some nodes read their arguments, and returns those that they are the last to need.
func (p *pass) countUses(nodes []*ir.Node) (spent []*ir.Node) {
	for _, n := range nodes {
		for _, arg := range n.Args {
			p.uses[arg]--
			if p.uses[arg] == 0 {
				spent = append(spent, arg)
			}
		}
	}
	return spent
}

func (p *pass) node(n *ir.Node) {
	switch n.Op {
	case ir.Map:
		p.mapNode(n, n.Args, kernel.Formula(n.Fn))
	case ir.View:
		p.view(n)
	case ir.Concat:
		p.concat(n)
	case ir.Reduce:
		p.live[n] = p.reduce(n)
	case ir.Dense:
		p.dense(n, n)
	case ir.Batched:
		p.live[n] = p.batched(n)
	case ir.Gather:
		p.live[n] = p.gather(n)
	case ir.Total:
		p.total(n)
	case ir.Outer:
		p.outer(n)
	case ir.Store:
		p.store(kernel.At(p.buffers[n.Buffer.Index]), p.full(n.Args[0]))
	case ir.Scatter:
		p.scatter(n)
	default:
		panic("cpu: no kernel for " + n.String())
	}
}

func (p *pass) emit(calls ...kernel.Call) { p.calls = append(p.calls, calls...) }

// apply maps over some features.
func (p *pass) apply(fn ir.Fn, dst kernel.Operand, features int, args ...kernel.Operand) {
	p.emit(kernel.Map(fn, dst, p.words(features), args...))
}

// words is the length of some features of a tile, up to the last lane in use.
func (p *pass) words(features int) int { return (features-1)*p.lanes + p.used }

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
		memory.TileStride = int32(p.lanes * stride)
	}
	return memory
}

func (p *pass) newTile(features int) tile {
	s := p.scratch.take(features * p.lanes)
	return tile{kernel.At(s.words), features, s}
}

// temporaryTile is a tile that lives only while one node is compiled.
func (p *pass) temporaryTile(features int) tile {
	return tile{Operand: p.temporary.take(p.scratch, features*p.lanes), features: features}
}

// result is where a node is computed: its home, if it needs one and can use it, or else its place in a concatenation.
func (p *pass) result(n *ir.Node) tile {
	if p.atHome(n) {
		return tile{Operand: p.following(p.home(n), 1), features: p.features(n)}
	}
	if at, ok := p.places[n]; ok {
		return p.placed(n, at)
	}
	return p.newTile(p.features(n))
}

// rows is the tile of a row-wise argument.
func (p *pass) rows(n *ir.Node) tile {
	t, ok := p.live[n]
	features := p.features(n)
	switch {
	case ok:
		return t
	case p.picks[n].Ptr != nil:
		t = p.newTile(features)
		p.copyPicked(t, p.picks[n])
	case p.flat[n].Ptr != nil:
		t = p.tileOf(p.flat[n], features)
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
		v := p.held.take(p.persistent, kernel.Block)
		p.before = append(p.before, kernel.Broadcast(v, min(kernel.Block, p.longestMap()), p.home(n)))
		v.Wrap = kernel.Block - 1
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

package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/operand"

	"github.com/shoal-rl/shoal/cpu/internal/kernel"
)

// A pairing walks the outputs i and j of a product of vectors by vectors.
type pairing struct {
	isa
	call
	a, aStep    Mem
	b           register // at output j
	bStep, bRow register
}

// eachPair runs row for each i. Within it, a call of each covers the j in blocks.
func (s isa) eachPair(c call, heights []int, row func(p pairing, each func(block func(height int)))) {
	first := local(c.address("B"))
	p := pairing{isa: s, call: c, a: local(c.address("A")), aStep: local(c.bytes("AK")), bStep: c.bytes("BK"), bRow: c.bytes("BJ")}
	repeat(local(c.count("M")), 1, func() {
		p.b = clone(first)
		row(p, func(block func(height int)) {
			blocks(local(c.count("N")), heights, func(height int) {
				block(height)
				advance(p.b, p.bRow, height)
			})
		})
		asm.ADDQ(c.bytes("AI"), p.a)
	})
}

// sums adds up over k for some of the block's outputs.
func (p pairing) sums(outputs ...int) []vec {
	g := p.newGrid(len(outputs), vectorBytes)
	p.clearGrid(g)
	rows, a := newStrides(p.b, p.bRow, slices.Max(outputs)+1), clone(p.a)
	repeat(p.count("K"), 1, func() {
		shared := p.load(at(a), len(g[0]))
		for j, output := range outputs {
			for part, own := range p.load(rows.row(output), len(shared)) {
				p.addProduct(g[j][part], shared[part], own)
			}
		}
		rows.advance(p.bStep)
		asm.ADDQ(p.aStep, a)
	})
	return g
}

func (s isa) lanewiseKernel() string {
	return s.kernel("lanewise", func(c call) {
		first, dstRow := local(c.address("Dst")), c.bytes("DstJ")
		s.eachPair(c, []int{s.pairs, 1}, func(p pairing, each func(func(int))) {
			dst := clone(first)
			each(func(height int) {
				grid(p.sums([]int{0, 1, 2, 3, 4, 5, 6, 7}[:height]...)).visit(dst, dstRow, s.store)
				asm.ADDQ(dstRow, dst)
			})
			asm.ADDQ(c.bytes("DstI"), first)
		})
	})
}

func (s isa) dotsKernel() string {
	return s.kernel("dots", func(c call) {
		start, dst := c.start(), c.address("Dst")
		s.eachPair(c, []int{s.square, 1}, func(p pairing, each func(func(int))) {
			each(func(height int) {
				s.storeDots(s.addLanes(height, p.sums), height, start, at(dst))
				asm.ADDQ(U8(4*height), dst)
			})
		})
	})
}

// storeDots writes one word or a square's worth, added to what is there if the sum is running.
func (s isa) storeDots(sums register, words int, start Op, to Mem) {
	if s.name == avx512.name { // the sums are in a register of AVX2
		s.machine = avx2.machine
	}
	earlier := func() vec { return s.load(to, 1) }
	store := func(x vec) { s.store(x, to) }
	if words == 1 {
		earlier = func() vec { return s.broadcast(to) }
		store = func(x vec) { s.storeWord(x[0], to) }
	}
	cases(start, []func(){
		kernel.Zero:    func() { store(vec{sums}) },
		kernel.Running: func() { store(s.add(vec{sums}, earlier())) },
	}...)
}

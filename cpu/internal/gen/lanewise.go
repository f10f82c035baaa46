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
	height       int      // the number of i in the block
	a            Mem      // at the block's first i
	b            register // at its first j
	aStep, bStep Mem
	aRow, bRow   register
}

// eachPair covers the i in blocks of some heights, and runs rows for each. Within that, a call of each covers the j in blocks.
func (s isa) eachPair(c call, heights, widths []int, rows func(p pairing, each func(block func(width int)))) {
	first := local(c.address("B"))
	p := pairing{
		isa: s, call: c, a: local(c.address("A")), aStep: local(c.bytes("AK")), aRow: c.bytes("AI"),
		bStep: local(c.bytes("BK")), bRow: c.bytes("BJ"),
	}
	blocks(local(c.count("M")), heights, func(height int) {
		p.b, p.height = clone(first), height
		rows(p, func(block func(width int)) {
			blocks(local(c.count("N")), widths, func(width int) {
				block(width)
				advance(p.b, p.bRow, width)
			})
		})
		for range height {
			asm.ADDQ(p.aRow, p.a)
		}
	})
}

// sums adds up over k, for each i of the block and some of its j. The sums of one i come together.
func (p pairing) sums(outputs ...int) []vec {
	g := p.newGrid(p.height*len(outputs), vectorBytes)
	p.clearGrid(g)
	as, bs := newStrides(clone(p.a), p.aRow, p.height), newStrides(p.b, p.bRow, slices.Max(outputs)+1)
	// Half a vector at a time leaves the most registers for sums.
	registers := max(1, len(g[0])/2)
	repeat(p.count("K"), 1, func() {
		for first := 0; first < len(g[0]); first += registers {
			a := make([]vec, p.height)
			for i := range a {
				a[i] = p.load(as.row(i).Offset(first*p.isa.bytes), registers)
			}
			for j, output := range outputs {
				b := p.load(bs.row(output).Offset(first*p.isa.bytes), registers)
				for i := range a {
					for part := range registers {
						p.addProduct(g[i*len(outputs)+j][first+part], a[i][part], b[part])
					}
				}
			}
		}
		as.advance(p.aStep)
		bs.advance(p.bStep)
	})
	return g
}

func (s isa) lanewiseKernel() string {
	return s.kernel("lanewise", func(c call) {
		first, dstRow, dstColumn := local(c.address("Dst")), local(c.bytes("DstI")), local(c.bytes("DstJ"))
		s.eachPair(c, []int{2, 1}, s.lanewiseWidths, func(p pairing, each func(func(int))) {
			dst := clone(first)
			each(func(width int) {
				sums := p.sums([]int{0, 1, 2, 3, 4, 5, 6, 7}[:width]...)
				for j := range width {
					s.store(sums[j], at(dst))
					if p.height == 2 {
						s.store(sums[width+j], at(plus(dst, dstRow)))
					}
					asm.ADDQ(dstColumn, dst)
				}
			})
			for range p.height {
				asm.ADDQ(clone(dstRow), first)
			}
		})
	})
}

func (s isa) dotsKernel() string {
	return s.kernel("dots", func(c call) {
		start, dst := c.start(), c.address("Dst")
		s.eachPair(c, []int{1}, []int{s.square, 1}, func(p pairing, each func(func(int))) {
			each(func(width int) {
				s.storeDots(s.addLanes(width, p.sums), width, start, at(dst))
				asm.ADDQ(U8(4*width), dst)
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

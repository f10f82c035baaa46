package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A pairing walks the outputs i and j of a product of vectors by vectors.
type pairing struct {
	isa
	call
	a, aStep    Mem
	b           reg.Register // at output j
	bStep, bRow reg.Register
}

// pairs runs row for each i. Within it, a call of each covers the j in blocks.
func (s isa) pairs(c call, heights []int, row func(p pairing, each func(block func(height int)))) {
	first := local(c.address("B"))
	p := pairing{isa: s, call: c, a: local(c.address("A")), aStep: local(c.bytes("AK")), bStep: c.bytes("BK"), bRow: c.bytes("BJ")}
	repeat(local(c.count("M")), 1, func() {
		p.b = fetch(first)
		row(p, func(block func(height int)) {
			blocks(local(c.count("N")), heights, func(height int) {
				block(height)
				advance(p.b, p.bRow, height)
			})
		})
		ADDQ(c.bytes("AI"), p.a)
	})
	end()
}

// sums adds up over k for some of the block's outputs.
func (p pairing) sums(outputs ...int) grid {
	g := p.newGrid(len(outputs), vectorBytes)
	g.clear()
	rows, a := newStrides(p.b, p.bRow, slices.Max(outputs)+1), fetch(p.a)
	repeat(p.count("K"), 1, func() {
		for part := range g[0] {
			offset := part * p.isa.bytes
			shared := p.load(Mem{Base: a, Disp: offset})
			for j, output := range outputs {
				VFMADD231PS(rows.row(output).Offset(offset), shared, g[j][part])
			}
		}
		rows.advance(p.bStep)
		ADDQ(p.aStep, a)
	})
	return g
}

func (s isa) lanewiseKernel() string {
	c := begin("lanewise" + s.title)
	first, dstRow := local(c.address("Dst")), c.bytes("DstJ")
	s.pairs(c, []int{s.bytes / 8, 1}, func(p pairing, each func(func(int))) {
		dst := fetch(first)
		each(func(height int) {
			s.visit(p.sums([]int{0, 1, 2, 3, 4, 5, 6, 7}[:height]...), dst, dstRow, storeSum)
			advance(dst, dstRow, height)
		})
		ADDQ(c.bytes("DstI"), first)
	})
	return c.name
}

func (s isa) dotsKernel() string {
	c := begin("dots" + s.title)
	start, dst := c.startOf(), c.address("Dst")
	s.pairs(c, []int{8, 1}, func(p pairing, each func(func(int))) {
		each(func(height int) {
			at, nothing := Mem{Base: dst}, func() {}
			if height == 1 {
				x := p.eights(0)[0]
				pair := foldPairs(x, x, x, x)
				sum := halve(evenWords, oddWords, pair, pair).AsX()
				cases(start, nothing, nothing, func() { VADDSS(at, sum, sum) })
				VMOVSS(sum, at)
			} else {
				x := p.eights(0, 4, 1, 5, 2, 6, 3, 7)
				sums := halve(evenWords, oddWords, foldPairs(x[0], x[1], x[2], x[3]), foldPairs(x[4], x[5], x[6], x[7]))
				cases(start, nothing, nothing, func() { VADDPS(at, sums, sums) })
				VMOVUPS(sums, at)
			}
			ADDQ(U8(4*height), dst)
		})
	})
	return c.name
}

// eights is sums with each lane added to the one eight further on. The rest of
// the folding packs several outputs into a register as they shrink.
func (p pairing) eights(outputs ...int) []vec {
	var folded []vec
	for group := range slices.Chunk(outputs, p.isa.bytes/8) {
		for _, sum := range p.sums(group...) {
			if p.wide() {
				high := YMM()
				VEXTRACTF32X8(U8(1), sum[0], high)
				folded = append(folded, avx2.add(sum[0].AsY(), high))
			} else {
				folded = append(folded, avx2.add(sum[0], sum[1]))
			}
		}
	}
	return folded
}

func halve(first, second U8, x, y vec) vec {
	return avx2.add(shuffle(first, x, y), shuffle(second, x, y))
}

// foldPairs leaves two words of each argument: a and c in the low half, b and d in the high.
func foldPairs(a, b, c, d vec) vec {
	fours := func(x, y vec) vec {
		low, high := YMM(), YMM()
		VPERM2F128(U8(0x20), y, x, low)
		VPERM2F128(U8(0x31), y, x, high)
		return avx2.add(low, high)
	}
	return halve(lowPairs, highPairs, fours(a, b), fours(c, d))
}

package main

import (
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/shoal-rl/shoal/cpu/internal/kernel"
)

func (s isa) splatKernel() string {
	c := begin("splat" + s.title)
	dst, a, offsets := c.address("Dst"), c.address("A"), c.address("C")
	repeat(c.count("M"), 1, func() {
		offset := GP64()
		MOVLQSX(Mem{Base: offsets}, offset)
		word := s.broadcast(Mem{Base: a, Index: offset, Scale: 4})
		repeat(c.bytes("N"), s.bytes, func() {
			VMOVUPS(word, Mem{Base: dst})
			ADDQ(U8(s.bytes), dst)
		})
		ADDQ(U8(4), offsets)
	})
	end()
	return c.name
}

// laneNumbers is the integers 0 to 15.
var laneNumbers = sync.OnceValue(func() Mem {
	table := GLOBL("lanes", RODATA|NOPTR)
	for lane := range kernel.Lanes {
		DATA(4*lane, U32(lane))
	}
	return table
})

// gatherKernel fetches a register of rows at a time, so that their cache misses overlap.
func (s isa) gatherKernel() string {
	numbers := laneNumbers()
	c := begin("gather" + s.title)
	dst, table, indices := c.address("Dst"), c.address("A"), c.address("B")
	lanes, featureStride := c.bytes("DstI"), c.bytes("AI")
	last, entryStride, rowStride := s.op(VPSUBD, s.broadcast(c.field("K")), s.word(1)), s.broadcast(c.field("AK")), s.broadcast(c.field("BJ"))
	zero, rowStep := s.word(0), s.op(VPMULLD, rowStride, s.word(uint32(s.bytes/4)))

	repeat(local(c.count("DstJ")), 1, func() {
		rows, position := s.op(VPMULLD, rowStride, numbers), GP64()
		XORQ(position, position)
		repeat(local(c.bytes("N")), s.bytes, func() {
			entries := s.op(VPMINSD, s.op(VPMAXSD, zero, Mem{Base: indices, Index: position, Scale: 1}), last)
			offsets := s.op(VPADDD, s.op(VPMULLD, entries, entryStride), rows)
			from, to := clone(table), clone(dst)
			repeat(c.count("M"), 1, func() {
				VMOVUPS(s.gather(from, offsets), Mem{Base: to, Index: position, Scale: 1})
				ADDQ(featureStride, from)
				ADDQ(lanes, to)
			})
			VPADDD(rowStep, rows, rows)
			ADDQ(U8(s.bytes), position)
		})
		ADDQ(lanes, indices)
		entry := c.count("M")
		IMULQ(lanes, entry)
		ADDQ(entry, dst)
	})
	end()
	return c.name
}

func (s isa) gather(base reg.Register, offsets vec) vec {
	words, all := s.load(offsets), s.compareInts(VPCMPEQD, offsets, offsets)
	if at := (Mem{Base: base, Index: offsets, Scale: 4}); s.wide() {
		VPGATHERDD(at, all, words)
	} else {
		VPGATHERDD(all, at, words)
	}
	return words
}

// shuffle takes two words of a and two of b from each half of the registers.
func shuffle(pattern U8, a, b vec) vec {
	v := YMM()
	VSHUFPS(pattern, b, a, v)
	return v
}

// The patterns of shuffle.
const lowPairs, highPairs, evenWords, oddWords = 0x44, 0xEE, 0x88, 0xDD

// storeColumns writes four words of each of eight rows as four rows of eight, and moves to past them. Loading
// rows i and i+4 into the halves of one register leaves two 4×4 transposes that never cross the halves.
func storeColumns(row func(i int) Mem, to, stride reg.Register) {
	var rows [4]vec
	for i := range rows {
		rows[i] = YMM()
		VMOVUPS(row(i), rows[i].AsX())
		VINSERTF128(U8(1), row(i+4), rows[i], rows[i])
	}
	for _, pairs := range []U8{lowPairs, highPairs} {
		upper, lower := shuffle(pairs, rows[0], rows[1]), shuffle(pairs, rows[2], rows[3])
		for _, words := range []U8{evenWords, oddWords} {
			VMOVUPS(shuffle(words, upper, lower), Mem{Base: to})
			ADDQ(stride, to)
		}
	}
}

// entriesKernel finds the entries of eight rows, and transposes them four features at a time.
func entriesKernel() string {
	s, numbers := avx2, laneNumbers()
	c := begin("entries" + s.title)
	dst, table, indices := local(c.address("Dst")), local(c.address("A")), local(c.address("B"))
	lastFour, lanes, offsets := local(c.bytes("M")), c.bytes("DstI"), AllocLocal(s.bytes)
	SUBQ(U8(16), lastFour)
	last, entryStride, rowStride := s.op(VPSUBD, s.broadcast(c.field("K")), s.word(1)), s.broadcast(c.field("AK")), s.broadcast(c.field("BJ"))
	zero, rows, rowStep := s.word(0), s.op(VPMULLD, rowStride, numbers), s.op(VPMULLD, rowStride, s.word(8))

	repeat(local(c.count("N")), 8, func() {
		entries := s.op(VPMINSD, s.op(VPMAXSD, zero, Mem{Base: fetch(indices)}), last)
		VMOVUPS(s.op(VPADDD, s.op(VPMULLD, entries, entryStride), rows), offsets)
		var from [8]reg.Register
		for i := range from {
			from[i] = GP64()
			MOVLQSX(offsets.Offset(4*i), from[i])
			SHLQ(U8(2), from[i])
			ADDQ(table, from[i])
		}
		at, to, more := GP64(), fetch(dst), label("features")
		row := func(i int) Mem { return Mem{Base: from[i], Index: at, Scale: 1} }
		XORQ(at, at)
		Label(more)
		storeColumns(row, to, lanes)
		ADDQ(U8(16), at)
		CMPQ(at, lastFour)
		JL(LabelRef(more))

		// The last four may overlap those before them.
		MOVQ(lastFour, at)
		MOVLQSX(c.field("DstI"), to)
		IMULQ(at, to)
		ADDQ(dst, to)
		storeColumns(row, to, lanes)

		VPADDD(rowStep, rows, rows)
		ADDQ(U8(s.bytes), indices)
		ADDQ(U8(s.bytes), dst)
	})
	end()
	return c.name
}

// transposeKernel turns blocks of 8×8.
func transposeKernel() string {
	c := begin("transpose" + avx2.title)
	dst, a := c.address("Dst"), c.address("A")
	aRow, dstRow := c.bytes("AI"), c.bytes("DstJ")
	repeat(c.count("M"), 8, func() {
		from, to := newStrides(a, aRow, 8), clone(dst)
		repeat(c.count("N"), 8, func() {
			for half := 0; half < 32; half += 16 {
				storeColumns(func(i int) Mem { return from.row(i).Offset(half) }, to, dstRow)
			}
			from.advance(U8(32))
		})
		advance(a, aRow, 8)
		ADDQ(U8(32), dst)
	})
	end()
	return c.name
}

package main

import (
	. "github.com/mmcloughlin/avo/operand"
)

// eachOffset runs body for the M offsets at C, with the memory at that offset in A.
// The body fills the next N lanes of Dst, and moves dst past them.
func (c call) eachOffset(body func(dst register, from Mem)) {
	dst, a, offsets := c.address("Dst"), c.address("A"), c.address("C")
	repeat(c.count("M"), 1, func() {
		offset := asm.GP64()
		asm.MOVLQSX(at(offsets), offset)
		body(dst, Mem{Base: a, Index: offset, Scale: 4})
		asm.ADDQ(U8(4), offsets)
	})
}

func (s isa) splatKernel() string {
	return s.kernel("splat", func(c call) {
		c.eachOffset(func(dst register, from Mem) {
			word := s.broadcast(from)
			repeat(c.bytes("N"), vectorBytes, func() {
				s.store(word.times(vectorBytes/s.bytes), at(dst))
				asm.ADDQ(U8(vectorBytes), dst)
			})
		})
	})
}

func (s isa) pickKernel() string {
	return s.kernel("pick", func(c call) {
		c.eachOffset(func(dst register, from Mem) {
			source := asm.GP64()
			asm.LEAQ(from, source)
			repeat(c.bytes("N"), vectorBytes, func() {
				s.store(s.load(at(source), vectorBytes/s.bytes), at(dst))
				asm.ADDQ(U8(vectorBytes), source)
				asm.ADDQ(U8(vectorBytes), dst)
			})
		})
	})
}

// An indexer turns a register of indices at a time into offsets in a table, as kernel.Set.Gather lays that out.
type indexer struct {
	isa
	zero, last, entryStride vec
	rowStride, rowStep      vec
}

func (s isa) newIndexer(c call) indexer {
	rowStride := s.broadcast(c.field("BJ"))
	return indexer{
		isa: s, zero: s.word(0), last: s.do(intSub, s.broadcast(c.field("K")), s.word(1)), entryStride: s.broadcast(c.field("AK")),
		rowStride: rowStride, rowStep: s.do(intMul, rowStride, s.word(uint32(s.bytes/4))),
	}
}

// each goes through the N indices at a pointer. It hands body their offsets, and their own position in bytes.
func (x indexer) each(c call, indices Op, body func(offsets vec, position Mem)) {
	numbers := asm.GP64()
	asm.LEAQ(NewDataAddr(Symbol{Name: "·" + laneNumbers}, 0), numbers)
	rows, position := x.do(intMul, x.rowStride, x.load(at(numbers), 1)), local(U32(0))
	repeat(local(c.bytes("N")), x.bytes, func() {
		entries := x.do(intMin, x.do(intMax, x.zero, x.load(at(plus(indices, position)), 1)), x.last)
		body(x.do(intAdd, x.do(intMul, entries, x.entryStride), rows), position)
		x.overwrite(rows, x.do(intAdd, rows, x.rowStep))
		asm.ADDQ(U8(x.bytes), position)
	})
}

// gatherKernel fetches a register of rows at a time, so that their cache misses overlap.
func (s isa) gatherKernel() string {
	return s.kernel("gather", func(c call) {
		dst, table, indices := c.address("Dst"), c.address("A"), c.address("B")
		lanes, featureStride := c.bytes("DstI"), c.bytes("AI")
		x := s.newIndexer(c)
		repeat(local(c.count("DstJ")), 1, func() {
			x.each(c, indices, func(offsets vec, position Mem) {
				from, to := clone(table), plus(dst, position)
				repeat(c.count("M"), 1, func() {
					s.store(vec{s.machine.(x86).gather(from, offsets[0])}, at(to))
					asm.ADDQ(featureStride, from)
					asm.ADDQ(lanes, to)
				})
			})
			asm.ADDQ(lanes, indices)
			entry := c.count("M")
			asm.IMULQ(lanes, entry)
			asm.ADDQ(entry, dst)
		})
	})
}

// storeColumns writes four words of each row of a square as four rows, and moves to past them.
func (s isa) storeColumns(row func(i int) Mem, to, stride register) {
	s.columns(row, func(column register) {
		s.store(vec{column}, at(to))
		asm.ADDQ(stride, to)
	})
}

// entriesKernel finds the entries of a square's rows, and transposes them four features at a time.
// It asks for all the entries first, so that their cache misses overlap.
func (s isa) entriesKernel() string {
	return s.kernel("entries", func(c call) {
		dst, table, indices := local(c.address("Dst")), local(c.address("A")), local(c.address("B"))
		lastFour, lanes, stored := local(c.bytes("M")), c.bytes("DstI"), asm.AllocLocal(s.bytes)
		asm.SUBQ(U8(16), lastFour)
		x := s.newIndexer(c)
		// entries is the address of each row's entry.
		entries := func(offsets vec) []register {
			s.store(offsets, stored)
			from := make([]register, s.square)
			for i := range from {
				from[i] = asm.GP64()
				asm.MOVLQSX(stored.Offset(4*i), from[i])
				asm.SHLQ(U8(2), from[i])
				asm.ADDQ(table, from[i])
			}
			return from
		}

		x.each(c, indices, func(offsets vec, _ Mem) {
			last := clone(lastFour)
			for _, entry := range entries(offsets) {
				asm.PREFETCHT0(at(entry))
				asm.PREFETCHT0(Mem{Base: entry, Index: last, Scale: 1, Disp: 12})
			}
		})
		x.each(c, indices, func(offsets vec, position Mem) {
			from, feature, to, more := entries(offsets), clone(U32(0)), plus(dst, position), label("features")
			row := func(i int) Mem { return Mem{Base: from[i], Index: feature, Scale: 1} }
			asm.Label(more)
			s.storeColumns(row, to, lanes)
			asm.ADDQ(U8(16), feature)
			asm.CMPQ(feature, lastFour)
			asm.JL(LabelRef(more))

			// The last four may overlap those before them.
			asm.MOVQ(lastFour, feature)
			asm.MOVLQSX(c.field("DstI"), to)
			asm.IMULQ(feature, to)
			asm.ADDQ(dst, to)
			asm.ADDQ(position, to)
			s.storeColumns(row, to, lanes)
		})
	})
}

// transposeKernel turns the rows of a square at a time, eight words of each.
func (s isa) transposeKernel() string {
	return s.kernel("transpose", func(c call) {
		dst, a := c.address("Dst"), c.address("A")
		aRow, dstRow := c.bytes("AI"), c.bytes("DstJ")
		repeat(c.count("M"), s.square, func() {
			from, to := newStrides(a, aRow, s.square), clone(dst)
			repeat(c.count("N"), 8, func() {
				for half := 0; half < 32; half += 16 {
					s.storeColumns(func(i int) Mem { return from.row(i).Offset(half) }, to, dstRow)
				}
				from.advance(U8(32))
			})
			advance(a, aRow, s.square)
			asm.ADDQ(U8(4*s.square), dst)
		})
	})
}

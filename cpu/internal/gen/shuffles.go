package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // instructions read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck // as above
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

// shuffle takes two words of a and two of b from each half of the registers.
func shuffle(pattern U8, a, b vec) vec {
	v := YMM()
	VSHUFPS(pattern, b, a, v)
	return v
}

// The patterns of shuffle.
const lowPairs, highPairs, evenWords, oddWords = 0x44, 0xEE, 0x88, 0xDD

// transposeKernel turns blocks of 8×8. Loading rows i and i+4 into the halves of
// one register leaves two 4×4 transposes that never cross the halves.
func transposeKernel() string {
	c := begin("transpose" + avx2.title)
	dst, a := c.address("Dst"), c.address("A")
	aRow, dstRow := c.bytes("AI"), c.bytes("DstJ")
	repeat(c.count("M"), 8, func() {
		from, to := newStrides(a, aRow, 8), clone(dst)
		repeat(c.count("N"), 8, func() {
			for half := 0; half < 32; half += 16 {
				var rows [4]vec
				for i := range rows {
					rows[i] = YMM()
					VMOVUPS(from.row(i).Offset(half), rows[i].AsX())
					VINSERTF128(U8(1), from.row(i+4).Offset(half), rows[i], rows[i])
				}
				for _, pairs := range []U8{lowPairs, highPairs} {
					upper, lower := shuffle(pairs, rows[0], rows[1]), shuffle(pairs, rows[2], rows[3])
					for _, words := range []U8{evenWords, oddWords} {
						VMOVUPS(shuffle(words, upper, lower), Mem{Base: to})
						ADDQ(dstRow, to)
					}
				}
			}
			from.advance(U8(32))
		})
		advance(a, aRow, 8)
		ADDQ(U8(32), dst)
	})
	end()
	return c.name
}

// foldKernel halves eight vectors four times, packing them together as they shrink.
func foldKernel() string {
	s := avx2
	c := begin("fold" + s.title)
	dst, a := c.address("Dst"), c.address("A")
	eight := func(i int) vec {
		return s.add(s.load(Mem{Base: a, Disp: i * vectorBytes}), Mem{Base: a, Disp: i*vectorBytes + s.bytes})
	}
	fours := func(i int) vec {
		x, y, low, high := eight(i), eight(i+4), YMM(), YMM()
		VPERM2F128(U8(0x20), y, x, low)
		VPERM2F128(U8(0x31), y, x, high)
		return s.add(low, high)
	}
	halve := func(first, second U8, x, y vec) vec { return s.add(shuffle(first, x, y), shuffle(second, x, y)) }
	twos := func(i int) vec { return halve(lowPairs, highPairs, fours(i), fours(i+1)) }
	repeat(c.count("M"), 8, func() {
		VMOVUPS(halve(evenWords, oddWords, twos(0), twos(2)), Mem{Base: dst})
		ADDQ(U32(8*vectorBytes), a)
		ADDQ(U8(32), dst)
	})
	end()
	return c.name
}

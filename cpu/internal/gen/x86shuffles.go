package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The work across lanes is done in registers of eight, with AVX-512 too.

func firstFour(x register) register { return x.(reg.Vec).AsX() }

// The patterns of shuffle.
const lowPairs, highPairs, evenWords, oddWords = 0x44, 0xEE, 0x88, 0xDD

// shuffle takes two words of a and two of b from each half of the registers.
func shuffle(pattern U8, a, b register) register {
	return x86{}.apply((*context).VSHUFPS, a, b, pattern)
}

// columns loads rows i and i+4 into the halves of one register. That leaves
// two 4×4 transposes that never cross the halves.
func (x86) columns(row func(i int) Mem, use func(column register)) {
	var rows [4]register
	for i := range rows {
		low := asm.YMM()
		rows[i] = asm.YMM()
		asm.VBROADCASTF128(row(i), low)
		asm.VINSERTF128(U8(1), row(i+4), low, rows[i])
	}
	for _, pairs := range []U8{lowPairs, highPairs} {
		upper, lower := shuffle(pairs, rows[0], rows[1]), shuffle(pairs, rows[2], rows[3])
		use(shuffle(evenWords, upper, lower))
		use(shuffle(oddWords, upper, lower))
	}
}

// addLanes packs several outputs into a register as they shrink.
func (m x86) addLanes(outputs int, sums func(outputs ...int) []vec) register {
	if outputs == 1 {
		x := m.eights(sums(0))[0]
		pair := foldPairs(x, x, x, x)
		return halve(evenWords, oddWords, pair, pair)
	}
	var x vec
	for group := range slices.Chunk([]int{0, 4, 1, 5, 2, 6, 3, 7}, m.bytes()/8) {
		x = append(x, m.eights(sums(group...))...)
	}
	return halve(evenWords, oddWords, foldPairs(x[0], x[1], x[2], x[3]), foldPairs(x[4], x[5], x[6], x[7]))
}

// eights adds each lane of some sums to the one eight further on.
func (m x86) eights(sums []vec) (folded vec) {
	for _, sum := range sums {
		if m.wide {
			high := asm.YMM()
			asm.VEXTRACTF32X8(U8(1), sum[0], high)
			sum = vec{sum[0].(reg.Vec).AsY(), high}
		}
		folded = append(folded, x86{}.compute(add, sum...))
	}
	return folded
}

func halve(first, second U8, x, y register) register {
	return x86{}.compute(add, shuffle(first, x, y), shuffle(second, x, y))
}

// foldPairs leaves two words of each argument: a and c in the low half, b and d in the high.
func foldPairs(a, b, c, d register) register {
	fours := func(x, y register) register {
		low, high := asm.YMM(), asm.YMM()
		asm.VPERM2F128(U8(0x20), y, x, low)
		asm.VPERM2F128(U8(0x31), y, x, high)
		return x86{}.compute(add, low, high)
	}
	return halve(lowPairs, highPairs, fours(a, b), fours(c, d))
}

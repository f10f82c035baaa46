package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/shoal-rl/shoal/graph/ir"
)

func (s isa) threefry(x []vec) vec {
	keys := [3]vec{x[0], x[1], s.xor(s.xor(x[0], x[1]), s.word(ir.ThreefryParity))}
	x0, x1 := s.op(VPADDD, x[2], keys[0]), s.op(VPADDD, x[3], keys[1])
	for round := range ir.ThreefryRounds {
		x0 = s.op(VPADDD, x0, x1)
		last := round == ir.ThreefryRounds-1 // only x0 is returned
		if !last {
			x1 = s.xor(s.rotate(x1, ir.ThreefryRotations[round%8]), x0)
		}
		if n := round/4 + 1; round%4 == 3 {
			x0 = s.op(VPADDD, x0, keys[n%3])
			if !last {
				x1 = s.op(VPADDD, x1, s.op(VPADDD, keys[(n+1)%3], s.word(uint32(n))))
			}
		}
	}
	return x0
}

// normal inverts the error function with the two polynomials of Giles,
// "Approximating the erfinv function" (2010): one for the centre, one for the tails.
func (s isa) normal(x []vec) vec {
	u := s.mulAdd(s.unary(VCVTDQ2PS, s.op(VPSRLD, x[0], U8(9))), s.float(1.0/(1<<22)), s.float(1.0/(1<<23)-1))
	w := s.sub(s.float(0), s.positiveLog(s.mulSub(u, u, s.float(1))))
	centre := s.horner(s.sub(w, s.float(2.5)), 2.81022636e-08, 3.43273939e-07, -3.5233877e-06, -4.39150654e-06,
		0.00021858087, -0.00125372503, -0.00417768164, 0.246640727, 1.50140941)
	tail := s.horner(s.sub(s.unary(VSQRTPS, s.abs(w)), s.float(3)), -0.000200214257, 0.000100950558, 0.00134934322,
		-0.00367342844, 0.00573950773, -0.0076224613, 0.00943887047, 1.00167406, 2.83297682)
	return s.mul(s.choose(s.compare(less, w, s.float(5)), centre, tail), s.mul(u, s.float(math.Sqrt2)))
}

// below takes the high words of the even lanes' products, and of the odd lanes'.
func (s isa) below(x []vec) vec {
	even := s.op(VPSRLQ, s.op(VPMULUDQ, x[0], x[1]), U8(32))
	odd := s.op(VPMULUDQ, s.op(VPSRLQ, x[0], U8(32)), s.op(VPSRLQ, x[1], U8(32)))
	return s.xor(even, s.op(VPSLLQ, s.op(VPSRLQ, odd, U8(32)), U8(32)))
}

// permute walks all lanes until the last of them is back in range.
func (s isa) permute(x []vec) vec {
	index, key := x[0], x[1]
	// Lanes that are out of range from the start get a bound of 0, and never move.
	bound := s.where(s.compareInts(VPCMPGTD, index, s.word(math.MaxUint32)), x[2])
	bound = s.where(s.compareInts(VPCMPGTD, bound, index), bound)
	moving := s.compareInts(VPCMPGTD, bound, s.word(0))

	// The width is the exponent of the power of two that holds the bound.
	filled := s.op(VORPS, s.op(VPSUBD, s.op(VPMAXSD, bound, s.word(1)), s.word(1)), s.word(1<<ir.PermuteMinBits-1))
	for shift := 1; shift < 32; shift *= 2 {
		filled = s.op(VORPS, filled, s.op(VPSRLD, filled, U8(shift)))
	}
	power := s.abs(s.unary(VCVTDQ2PS, s.op(VPADDD, filled, s.word(1))))
	width := s.op(VPSUBD, s.op(VPSRLD, power, U8(23)), s.word(127))
	low := s.op(VPSRLD, width, U8(1))
	high := s.op(VPSUBD, width, low)
	lowMask, highMask := s.op(VPSRLVD, filled, high), s.op(VPSRLVD, filled, low)

	again := label("walk")
	Label(again)
	i, k := index, key
	for round := range ir.PermuteRounds {
		if round > 0 {
			k = s.op(VPADDD, k, s.word(ir.PermuteStep))
		}
		right := s.and(i, lowMask)
		h := s.op(VPMULLD, s.xor(right, k), s.word(ir.PermuteMix1))
		h = s.op(VPMULLD, s.xor(h, s.op(VPSRLD, h, U8(15))), s.word(ir.PermuteMix2))
		left := s.op(VPADDD, s.op(VPSRLVD, i, low), s.op(VPSRLD, h, U8(16)))
		i = s.xor(s.op(VPSLLVD, right, high), s.and(left, highMask))
	}
	VMOVUPS(s.choose(moving, i, index), index)
	// A lane goes on if it is moving and its index is at least its bound.
	beyond := s.where(moving, s.op(VPSUBD, index, s.op(VPSUBD, bound, s.word(1))))
	VPCMPGTD(s.word(0), beyond, moving)
	s.jumpIfAny(moving, again)
	return index
}

package main

import (
	"math"

	"github.com/shoal-rl/shoal/graph/ir"
)

func (s isa) threefry(x []vec) vec {
	keys := [3]vec{x[0], x[1], s.xor(s.xor(x[0], x[1]), s.word(ir.ThreefryParity))}
	x0, x1 := s.do(intAdd, x[2], keys[0]), s.do(intAdd, x[3], keys[1])
	for round := range ir.ThreefryRounds {
		x0 = s.do(intAdd, x0, x1)
		last := round == ir.ThreefryRounds-1 // only x0 is returned
		if !last {
			x1 = s.xor(s.by(rotateLeft, x1, ir.ThreefryRotations[round%8]), x0)
		}
		if n := round/4 + 1; round%4 == 3 {
			x0 = s.do(intAdd, x0, keys[n%3])
			if !last {
				x1 = s.do(intAdd, x1, s.do(intAdd, keys[(n+1)%3], s.word(uint32(n))))
			}
		}
	}
	return x0
}

// normal inverts the error function with the two polynomials of Giles,
// "Approximating the erfinv function" (2010): one for the centre, one for the tails.
func (s isa) normal(x []vec) vec {
	u := s.mulAdd(s.do(toFloat, s.by(shiftRight, x[0], 9)), s.float(1.0/(1<<22)), s.float(1.0/(1<<23)-1))
	w := s.sub(s.float(0), s.positiveLog(s.mulSub(u, u, s.float(1))))
	centre := s.horner(s.sub(w, s.float(2.5)), 2.81022636e-08, 3.43273939e-07, -3.5233877e-06, -4.39150654e-06,
		0.00021858087, -0.00125372503, -0.00417768164, 0.246640727, 1.50140941)
	tail := s.horner(s.sub(s.do(sqrt, s.abs(w)), s.float(3)), -0.000200214257, 0.000100950558, 0.00134934322,
		-0.00367342844, 0.00573950773, -0.0076224613, 0.00943887047, 1.00167406, 2.83297682)
	return s.mul(s.choose(s.do(less, w, s.float(5)), centre, tail), s.mul(u, s.float(math.Sqrt2)))
}

// permute walks all lanes until the last of them is back in range.
func (s isa) permute(x []vec) vec {
	index, key := x[0], x[1]
	// Lanes that are out of range from the start get a bound of 0, and never move.
	bound := s.where(s.do(intGreater, index, s.word(math.MaxUint32)), x[2])
	bound = s.where(s.do(intGreater, bound, index), bound)

	// The width is the exponent of the power of two that holds the bound.
	filled := s.do(or, s.do(intSub, s.do(intMax, bound, s.word(1)), s.word(1)), s.word(1<<ir.PermuteMinBits-1))
	for shift := 1; shift < 32; shift *= 2 {
		filled = s.do(or, filled, s.by(shiftRight, filled, shift))
	}
	power := s.abs(s.do(toFloat, s.do(intAdd, filled, s.word(1))))
	width := s.do(intSub, s.by(shiftRight, power, 23), s.word(127))
	low := s.by(shiftRight, width, 1)
	high := s.do(intSub, width, low)
	lowMask, highMask := s.do(shiftRight, filled, high), s.do(shiftRight, filled, low)

	again := label("walk")
	asm.Label(again)
	i, k := index, key
	for round := range ir.PermuteRounds {
		if round > 0 {
			k = s.do(intAdd, k, s.word(ir.PermuteStep))
		}
		right := s.and(i, lowMask)
		h := s.do(intMul, s.xor(right, k), s.word(ir.PermuteMix1))
		h = s.do(intMul, s.xor(h, s.by(shiftRight, h, 15)), s.word(ir.PermuteMix2))
		left := s.do(intAdd, s.do(shiftRight, i, low), s.by(shiftRight, h, 16))
		i = s.xor(s.do(shiftLeft, right, high), s.and(left, highMask))
	}
	s.overwrite(index, s.choose(s.do(intGreater, bound, s.word(0)), i, index))
	// A lane whose index is below its bound is done, and gets a bound of 0.
	s.overwrite(bound, s.where(s.do(intGreater, index, s.do(intSub, bound, s.word(1))), bound))
	for _, moving := range s.do(intGreater, bound, s.word(0)) {
		s.jumpIfAny(moving, again)
	}
	return index
}

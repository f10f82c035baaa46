package main

import "math"

// pow is exp(y·log|x|), with the signs and the special cases of [math.Pow].
func (s isa) pow(args []vec) vec {
	x, y := args[0], args[1]
	log := s.log(s.abs(x))
	logError := s.logError(s.abs(x), log)
	// 0·∞ and 0·NaN count as 0, since x⁰ and 1ʸ are 1 whatever the other is.
	z := s.where(s.do(notEqual, y, s.float(0)), s.mul(y, log))
	z = s.where(s.do(notEqual, log, s.float(0)), z)

	// The exponential turns what z lost to rounding into a relative error, so that is
	// put back. It is small, or else the result is one of the special cases.
	lost := s.mulAdd(y, log, s.xor(z, s.word(signBit)))
	lost = s.mulAdd(y, logError, lost)
	lost = s.where(s.do(less, s.abs(lost), s.float(1.0/1024)), lost)
	power := s.mul(s.exp(z), s.add(lost, s.float(1)))

	// An odd y keeps the sign of x. A fraction has no power of a finite negative x.
	whole := s.do(roundDown, y)
	half := s.mul(y, s.float(0.5))
	sign := s.where(s.do(notEqual, s.do(roundDown, half), half), s.and(x, s.word(signBit)))
	finite := s.where(s.do(less, s.abs(x), s.word(infinity)), x)
	fractional := s.choose(s.do(less, finite, s.float(0)), s.word(nan), power)
	return s.choose(s.do(equal, whole, y), s.xor(power, sign), fractional)
}

// logError is the true logarithm of x less log, its value in float32. It sums the
// series of positiveLog with the large terms first, which cancel log exactly.
func (s isa) logError(x, log vec) vec {
	n, m := s.splitExponent(x)
	above := s.sub(m, s.float(1))
	sum := s.add(m, s.float(1))
	t := s.div(above, sum)
	// What t lost to rounding follows from m − 1 = t·(2 + (m − 1)).
	remainder := s.mulSub(t, above, s.mulSub(t, s.float(2), above))
	small := s.mul(s.div(remainder, sum), s.float(2))
	square := s.mul(t, t)
	series := s.horner(square, 2.0/11, 2.0/9, 2.0/7, 2.0/5, 2.0/3)
	small = s.mulAdd(s.mul(t, square), series, small)
	small = s.mulAdd(n, s.float(math.Ln2-ln2High), small)
	large := s.mulAdd(t, s.float(2), s.sub(s.mul(n, s.float(ln2High)), log))
	return s.add(large, small)
}

package main

import (
	"math"

	"github.com/shoal-rl/shoal/cpu/internal/kernel"
	"github.com/shoal-rl/shoal/graph/ir"
)

// A mapBody computes a function's results from its arguments.
type mapBody func(s isa, x []vec) vec

func direct(o operation) mapBody {
	return func(s isa, x []vec) vec { return s.do(o, x[0], x[1]) }
}

func comparison(predicate operation) mapBody {
	return func(s isa, x []vec) vec { return s.truth(s.do(predicate, x[0], x[1])) }
}

// The bits of special floats.
const signBit, smallestNormal, infinity, nan = 1 << 31, 0x00800000, 0x7f800000, 0x7fc00000

// maps has the functions that are worth a step. The others run in plain Go.
var maps = map[ir.Fn]mapBody{
	ir.Copy: func(_ isa, x []vec) vec { return x[0] },
	ir.Add:  direct(add), ir.Sub: direct(sub), ir.Mul: direct(mul), ir.Div: direct(div),
	ir.Min:   func(s isa, x []vec) vec { return s.do(lesser, x[1], x[0]) },
	ir.Max:   func(s isa, x []vec) vec { return s.do(greater, x[1], x[0]) },
	ir.Neg:   func(s isa, x []vec) vec { return s.xor(x[0], s.word(signBit)) },
	ir.Abs:   func(s isa, x []vec) vec { return s.abs(x[0]) },
	ir.Floor: func(s isa, x []vec) vec { return s.do(roundDown, x[0]) },
	ir.Sqrt:  func(s isa, x []vec) vec { return s.do(sqrt, x[0]) },
	ir.Exp:   func(s isa, x []vec) vec { return s.exp(x[0]) },
	ir.Expm1: func(s isa, x []vec) vec { return s.expm1(x[0]) },
	ir.Log:   func(s isa, x []vec) vec { return s.log(x[0]) },
	ir.Tanh:  func(s isa, x []vec) vec { return s.tanh(x[0]) },
	ir.Pow:   isa.pow,
	ir.Sign: func(s isa, x []vec) vec {
		return s.sub(s.truth(s.do(less, s.float(0), x[0])), s.truth(s.do(less, x[0], s.float(0))))
	},
	ir.Flush: func(s isa, x []vec) vec {
		return s.where(s.do(notLess, s.abs(x[0]), s.float(ir.FlushBelow)), x[0])
	},
	ir.Less: comparison(less), ir.LessEq: comparison(lessEq), ir.Equal: comparison(equal), ir.NotEqual: comparison(notEqual),
	ir.Select: func(s isa, x []vec) vec { return s.choose(s.do(notEqual, x[0], s.float(0)), x[1], x[2]) },

	ir.MulAdd:   func(s isa, x []vec) vec { return s.mulAdd(x[0], x[1], x[2]) },
	ir.MulSub:   func(s isa, x []vec) vec { return s.mulSub(x[0], x[1], x[2]) },
	ir.ReLU:     func(s isa, x []vec) vec { return s.do(greater, s.float(0), x[0]) },
	ir.ReLUGrad: func(s isa, x []vec) vec { return s.where(s.do(notLessEq, x[0], s.float(0)), x[1]) },
	ir.TanhGrad: func(s isa, x []vec) vec { return s.mul(s.mulSub(x[0], x[0], s.float(1)), x[1]) },

	ir.IntAdd: direct(intAdd), ir.IntSub: direct(intSub), ir.IntMul: direct(intMul),
	ir.IntMin: direct(intMin), ir.IntMax: direct(intMax),
	ir.IntLess:  func(s isa, x []vec) vec { return s.truth(s.do(intGreater, x[1], x[0])) },
	ir.IntEqual: func(s isa, x []vec) vec { return s.truth(s.do(intEqual, x[0], x[1])) },
	ir.ToFloat:  func(s isa, x []vec) vec { return s.do(toFloat, x[0]) },
	ir.ToInt: func(s isa, x []vec) vec {
		return s.do(toInt, s.do(lesser, s.do(greater, x[0], s.float(-ir.MaxToInt)), s.float(ir.MaxToInt)))
	},

	ir.Threefry: isa.threefry, ir.Normal: isa.normal, ir.Below: direct(intMulHigh), ir.Permute: isa.permute,
	ir.Uniform: func(s isa, x []vec) vec {
		return s.mul(s.do(toFloat, s.by(shiftRight, x[0], 8)), s.float(1.0/(1<<24)))
	},
}

// longMaps has the functions of many instructions.
var longMaps = []ir.Fn{ir.Exp, ir.Expm1, ir.Log, ir.Tanh, ir.Pow, ir.Threefry, ir.Normal, ir.Permute}

func (s isa) tanh(x vec) vec {
	x = s.clamp(x, -kernel.TanhLimit, kernel.TanhLimit)
	square := s.mul(x, x)
	return s.div(s.mul(x, s.horner(square, kernel.TanhOdd[:]...)), s.horner(square, kernel.TanhEven[:]...))
}

// ln2High has so few bits that its product with an exponent is exact.
const ln2High = 355.0 / 512

// exp writes x as n·ln 2 + r, and sums the series of r. What would be denormal is 0.
func (s isa) exp(x vec) vec {
	const smallest, largest = -87.3, 89
	normal := s.do(notLess, x, s.float(smallest))
	x = s.clamp(x, smallest, largest)
	n := s.do(roundNearest, s.mul(x, s.float(math.Log2E)))
	r := s.mulSub(n, s.float(math.Ln2-ln2High), s.mulSub(n, s.float(ln2High), x))
	y := s.horner(r, 1.0/5040, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 1.0/2, 1, 1)
	// 2¹²⁸ is no float32, so the scale is applied in two halves.
	whole := s.do(toInt, n)
	half := s.by(shiftRightSigned, whole, 1)
	for _, exponent := range []vec{half, s.do(intSub, whole, half)} {
		y = s.mul(y, s.by(shiftLeft, s.do(intAdd, exponent, s.word(127)), 23))
	}
	return s.where(normal, y)
}

// expm1 sums the series itself near 0, where subtracting 1 would lose digits.
func (s isa) expm1(x vec) vec {
	series := s.mul(x, s.horner(x, 1.0/5040, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 1.0/2, 1))
	return s.choose(s.do(less, s.abs(x), s.float(math.Ln2/2)), series, s.sub(s.exp(x), s.float(1)))
}

// splitExponent writes a positive x as 2ⁿ·m, with m from √½ to √2.
func (s isa) splitExponent(x vec) (n, m vec) {
	n = s.by(shiftRightSigned, s.do(intSub, x, s.float(math.Sqrt2/2)), 23)
	m = s.do(intSub, x, s.by(shiftLeft, n, 23))
	return s.do(toFloat, n), m
}

// positiveLog writes x as 2ⁿ·m with m near 1, and sums the series of 2·atanh((m−1)/(m+1)).
func (s isa) positiveLog(x vec) vec {
	n, m := s.splitExponent(x)
	t := s.div(s.sub(m, s.float(1)), s.add(m, s.float(1)))
	series := s.mul(t, s.horner(s.mul(t, t), 2.0/9, 2.0/7, 2.0/5, 2.0/3, 2))
	return s.mulAdd(n, s.float(math.Ln2), series)
}

func (s isa) log(x vec) vec {
	y := s.choose(s.do(less, x, s.word(infinity)), s.positiveLog(x), x)
	y = s.choose(s.do(less, x, s.word(smallestNormal)), s.word(signBit|infinity), y)
	return s.choose(s.do(less, x, s.float(0)), s.word(nan), y)
}

package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/shoal-rl/shoal/cpu/internal/kernel"
	"github.com/shoal-rl/shoal/graph/ir"
)

// A mapBody computes one register of results.
type mapBody func(s isa, x []vec) vec

func instruction(f func(...Op)) mapBody {
	return func(s isa, x []vec) vec { return s.op(f, x[0], x[1]) }
}

func comparison(predicate U8) mapBody {
	return func(s isa, x []vec) vec { return s.truth(s.compare(predicate, x[0], x[1])) }
}

// The bits of special floats.
const signBit, smallestNormal, infinity, nan = 1 << 31, 0x00800000, 0x7f800000, 0x7fc00000

// maps has the functions that are worth a kernel. The others run in plain Go.
var maps = map[ir.Fn]mapBody{
	ir.Copy: func(_ isa, x []vec) vec { return x[0] },
	ir.Add:  instruction(VADDPS), ir.Sub: instruction(VSUBPS), ir.Mul: instruction(VMULPS), ir.Div: instruction(VDIVPS),
	ir.Min:   func(s isa, x []vec) vec { return s.op(VMINPS, x[1], x[0]) },
	ir.Max:   func(s isa, x []vec) vec { return s.op(VMAXPS, x[1], x[0]) },
	ir.Neg:   func(s isa, x []vec) vec { return s.xor(x[0], s.word(signBit)) },
	ir.Abs:   func(s isa, x []vec) vec { return s.abs(x[0]) },
	ir.Floor: func(s isa, x []vec) vec { return s.round(x[0], down) },
	ir.Sqrt:  func(s isa, x []vec) vec { return s.unary(VSQRTPS, x[0]) },
	ir.Exp:   func(s isa, x []vec) vec { return s.exp(x[0]) },
	ir.Expm1: func(s isa, x []vec) vec { return s.expm1(x[0]) },
	ir.Log:   func(s isa, x []vec) vec { return s.log(x[0]) },
	ir.Tanh:  func(s isa, x []vec) vec { return s.tanh(x[0]) },
	ir.Pow:   isa.pow,
	ir.Sign: func(s isa, x []vec) vec {
		return s.sub(s.truth(s.compare(less, s.float(0), x[0])), s.truth(s.compare(less, x[0], s.float(0))))
	},
	ir.Flush: func(s isa, x []vec) vec {
		return s.where(s.compare(notLess, s.abs(x[0]), s.float(ir.FlushBelow)), x[0])
	},
	ir.Less: comparison(less), ir.LessEq: comparison(lessEq), ir.Equal: comparison(equal), ir.NotEqual: comparison(notEqual),
	ir.Select: func(s isa, x []vec) vec { return s.choose(s.compare(notEqual, x[0], s.float(0)), x[1], x[2]) },

	ir.MulAdd:   func(s isa, x []vec) vec { return s.mulAdd(x[0], x[1], x[2]) },
	ir.MulSub:   func(s isa, x []vec) vec { return s.mulSub(x[0], x[1], x[2]) },
	ir.ReLU:     func(s isa, x []vec) vec { return s.op(VMAXPS, s.float(0), x[0]) },
	ir.ReLUGrad: func(s isa, x []vec) vec { return s.where(s.compare(notLessEq, x[0], s.float(0)), x[1]) },
	ir.TanhGrad: func(s isa, x []vec) vec { return s.mul(s.mulSub(x[0], x[0], s.float(1)), x[1]) },

	ir.IntAdd: instruction(VPADDD), ir.IntSub: instruction(VPSUBD), ir.IntMul: instruction(VPMULLD),
	ir.IntMin: instruction(VPMINSD), ir.IntMax: instruction(VPMAXSD),
	ir.IntLess:  func(s isa, x []vec) vec { return s.truth(s.compareInts(VPCMPGTD, x[1], x[0])) },
	ir.IntEqual: func(s isa, x []vec) vec { return s.truth(s.compareInts(VPCMPEQD, x[0], x[1])) },
	ir.ToFloat:  func(s isa, x []vec) vec { return s.unary(VCVTDQ2PS, x[0]) },
	ir.ToInt: func(s isa, x []vec) vec {
		return s.unary(VCVTTPS2DQ, s.op(VMINPS, s.op(VMAXPS, x[0], s.float(-ir.MaxToInt)), s.float(ir.MaxToInt)))
	},

	ir.Threefry: isa.threefry, ir.Normal: isa.normal, ir.Below: isa.below, ir.Permute: isa.permute,
	ir.Uniform: func(s isa, x []vec) vec {
		return s.mul(s.unary(VCVTDQ2PS, s.op(VPSRLD, x[0], U8(8))), s.float(1.0/(1<<24)))
	},
}

// chained composes the bodies of a chain's functions.
func chained(t kernel.Term) mapBody {
	return func(s isa, x []vec) vec {
		if t.Args == nil {
			return x[t.Operand]
		}
		args := make([]vec, len(t.Args))
		for i, arg := range t.Args {
			args[i] = chained(arg)(s, x)
		}
		return maps[t.Fn](s, args)
	}
}

func (s isa) mapKernel(name string, arity int, body mapBody) string {
	c := begin(name + s.title)
	dst, total, position := c.address("Dst"), c.bytes("N"), GP64()
	XORQ(position, position)
	var bases, wraps []reg.Register
	for _, operand := range []string{"A", "B", "C", "D"}[:arity] {
		bases, wraps = append(bases, c.address(operand)), append(wraps, c.bytes(operand, "Wrap"))
	}
	// The constants are known only once the loop is written, so their loads follow it.
	constants, top := label("constants"), label("loop")
	if s.wide() {
		s.hoisted = &[]constant{}
		JMP(LabelRef(constants))
	}

	Label(top)
	for part := 0; part < vectorBytes; part += s.bytes {
		args := make([]vec, arity)
		for i := range args {
			offset := clone(position)
			ANDQ(wraps[i], offset)
			args[i] = s.load(Mem{Base: bases[i], Index: offset, Scale: 1, Disp: part})
		}
		VMOVUPS(body(s, args), Mem{Base: dst, Index: position, Scale: 1, Disp: part})
	}
	ADDQ(U8(vectorBytes), position)
	CMPQ(position, total)
	JL(LabelRef(top))
	end()

	if s.wide() {
		Label(constants)
		for _, k := range *s.hoisted {
			VBROADCASTSS(pooled(k.bits), k.register)
		}
		JMP(LabelRef(top))
	}
	return c.name
}

func (s isa) abs(x vec) vec { return s.and(x, s.word(signBit-1)) }

func (s isa) tanh(x vec) vec {
	x = s.clamp(x, -kernel.TanhLimit, kernel.TanhLimit)
	square := s.mul(x, x)
	return s.op(VDIVPS, s.mul(x, s.horner(square, kernel.TanhOdd[:]...)), s.horner(square, kernel.TanhEven[:]...))
}

// ln2High has so few bits that its product with an exponent is exact.
const ln2High = 355.0 / 512

// exp writes x as n·ln 2 + r, and sums the series of r. What would be denormal is 0.
func (s isa) exp(x vec) vec {
	const smallest, largest = -87.3, 89
	normal := s.compare(notLess, x, s.float(smallest))
	x = s.clamp(x, smallest, largest)
	n := s.round(s.mul(x, s.float(math.Log2E)), nearest)
	r := s.mulSub(n, s.float(math.Ln2-ln2High), s.mulSub(n, s.float(ln2High), x))
	y := s.horner(r, 1.0/5040, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 1.0/2, 1, 1)
	// 2¹²⁸ is no float32, so the scale is applied in two halves.
	whole := s.unary(VCVTTPS2DQ, n)
	half := s.op(VPSRAD, whole, U8(1))
	for _, exponent := range []vec{half, s.op(VPSUBD, whole, half)} {
		y = s.mul(y, s.op(VPSLLD, s.op(VPADDD, exponent, s.word(127)), U8(23)))
	}
	return s.where(normal, y)
}

// expm1 sums the series itself near 0, where subtracting 1 would lose digits.
func (s isa) expm1(x vec) vec {
	series := s.mul(x, s.horner(x, 1.0/5040, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 1.0/2, 1))
	return s.choose(s.compare(less, s.abs(x), s.float(math.Ln2/2)), series, s.sub(s.exp(x), s.float(1)))
}

// splitExponent writes a positive x as 2ⁿ·m, with m from √½ to √2.
func (s isa) splitExponent(x vec) (n, m vec) {
	n = s.op(VPSRAD, s.op(VPSUBD, x, s.float(math.Sqrt2/2)), U8(23))
	m = s.op(VPSUBD, x, s.op(VPSLLD, n, U8(23)))
	return s.unary(VCVTDQ2PS, n), m
}

// positiveLog writes x as 2ⁿ·m with m near 1, and sums the series of 2·atanh((m−1)/(m+1)).
func (s isa) positiveLog(x vec) vec {
	n, m := s.splitExponent(x)
	t := s.op(VDIVPS, s.sub(m, s.float(1)), s.add(m, s.float(1)))
	series := s.mul(t, s.horner(s.mul(t, t), 2.0/9, 2.0/7, 2.0/5, 2.0/3, 2))
	return s.mulAdd(n, s.float(math.Ln2), series)
}

func (s isa) log(x vec) vec {
	y := s.choose(s.compare(less, x, s.word(infinity)), s.positiveLog(x), x)
	y = s.choose(s.compare(less, x, s.word(smallestNormal)), s.word(signBit|infinity), y)
	return s.choose(s.compare(less, x, s.float(0)), s.word(nan), y)
}

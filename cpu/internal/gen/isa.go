package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An isa is an instruction set. Its methods hide how the two differ, so that
// each kernel is written once.
type isa struct {
	name, title string
	bytes       int // of a register
	products    []productShape
	// hoisted has the constants that a kernel keeps in registers, in order. Only
	// AVX-512 has registers to spare.
	hoisted *[]constant
}

var (
	avx2 = isa{name: "avx2", title: "AVX2", bytes: 32, products: []productShape{
		// With one output, two registers of sums would leave the multipliers waiting.
		{64, []int{1}, 2}, {16, []int{6, 4, 3, 1}, 0},
	}}
	avx512 = isa{name: "avx512", title: "AVX512", bytes: 64, products: []productShape{
		{64, []int{6, 4, 3, 1}, 0}, {32, []int{8, 3, 1}, 0}, {16, []int{8, 3, 1}, 0},
	}}
)

type vec = reg.VecVirtual

func (s isa) wide() bool { return s.bytes == 64 }

func (s isa) new() vec {
	if s.wide() {
		return ZMM()
	}
	return YMM()
}

func (s isa) load(from Op) vec {
	v := s.new()
	VMOVUPS(from, v)
	return v
}

func (s isa) broadcast(from Mem) vec {
	v := s.new()
	VBROADCASTSS(from, v)
	return v
}

// mostHoisted leaves a kernel twelve registers to work in.
const mostHoisted = 20

type constant struct {
	bits     uint32
	register vec
}

var pool = map[uint32]Mem{}

func pooled(bits uint32) Mem {
	if _, ok := pool[bits]; !ok {
		pool[bits] = ConstData(fmt.Sprintf("k%08x", bits), U32(bits))
	}
	return pool[bits]
}

// word is a register with those bits in every lane, which must not be changed.
func (s isa) word(bits uint32) vec {
	if s.hoisted == nil {
		return s.broadcast(pooled(bits))
	}
	for _, c := range *s.hoisted {
		if c.bits == bits {
			return c.register
		}
	}
	if len(*s.hoisted) == mostHoisted {
		return s.broadcast(pooled(bits))
	}
	c := constant{bits, s.new()}
	*s.hoisted = append(*s.hoisted, c)
	return c.register
}

func (s isa) float(v float32) vec { return s.word(math.Float32bits(v)) }

// op is a ∘ b in a new register. Go's assembler lists operands in reverse.
func (s isa) op(instruction func(...Op), a, b Op) vec {
	v := s.new()
	instruction(b, a, v)
	return v
}

func (s isa) unary(instruction func(...Op), a Op) vec {
	v := s.new()
	instruction(a, v)
	return v
}

func (s isa) mul(a, b Op) vec { return s.op(VMULPS, a, b) }
func (s isa) add(a, b Op) vec { return s.op(VADDPS, a, b) }
func (s isa) sub(a, b Op) vec { return s.op(VSUBPS, a, b) }
func (s isa) and(a, b Op) vec { return s.op(VANDPS, a, b) }
func (s isa) xor(a, b Op) vec { return s.op(VXORPS, a, b) }

// mulAdd is a·b + c.
func (s isa) mulAdd(a, b, c vec) vec {
	v := s.load(a)
	VFMADD213PS(c, b, v)
	return v
}

// mulSub is c − a·b.
func (s isa) mulSub(a, b, c vec) vec {
	v := s.load(a)
	VFNMADD213PS(c, b, v)
	return v
}

// clamp lets NaN through: MINPS and MAXPS give their second operand for it.
func (s isa) clamp(x vec, low, high float32) vec {
	return s.op(VMINPS, s.float(high), s.op(VMAXPS, s.float(low), x))
}

func (s isa) horner(x vec, coefficients ...float32) vec {
	sum := s.load(s.float(coefficients[0]))
	for _, c := range coefficients[1:] {
		VFMADD213PS(s.float(c), x, sum)
	}
	return sum
}

// The modes of round.
const nearest, down = 8, 9

func (s isa) round(x vec, mode U8) vec {
	v := s.new()
	if s.wide() {
		VRNDSCALEPS(mode, x, v)
	} else {
		VROUNDPS(mode, x, v)
	}
	return v
}

func (s isa) rotate(x vec, bits int) vec {
	if s.wide() {
		return s.op(VPROLD, x, U8(bits))
	}
	return s.xor(s.op(VPSLLD, x, U8(bits)), s.op(VPSRLD, x, U8(32-bits)))
}

// The predicates of compare. Those that begin with "not" hold for NaN.
const equal, less, lessEq, notEqual, notLess, notLessEq = 0, 1, 2, 4, 5, 6

// A mask is a register of truths: a mask register, or a vector of ones and zeros.
type mask = reg.Register

func (s isa) newMask() mask {
	if s.wide() {
		return K()
	}
	return YMM()
}

func (s isa) compare(predicate U8, a, b vec) mask {
	m := s.newMask()
	VCMPPS(predicate, b, a, m)
	return m
}

// compareInts applies VPCMPGTD or VPCMPEQD.
func (s isa) compareInts(instruction func(...Op), a, b vec) mask {
	m := s.newMask()
	instruction(b, a, m)
	return m
}

// where is x under the mask, and zero elsewhere.
func (s isa) where(m mask, x vec) vec {
	if !s.wide() {
		return s.and(m, x)
	}
	v := s.new()
	VMOVUPS_Z(x, m, v)
	return v
}

func (s isa) truth(m mask) vec { return s.where(m, s.float(1)) }

func (s isa) choose(m mask, yes, no vec) vec {
	v := s.new()
	if s.wide() {
		VBLENDMPS(yes, no, m, v)
	} else {
		VBLENDVPS(m, yes, no, v)
	}
	return v
}

func (s isa) jumpIfAny(m mask, to string) {
	if s.wide() {
		KORTESTW(m, m)
	} else {
		VTESTPS(m, m)
	}
	JNZ(LabelRef(to))
}

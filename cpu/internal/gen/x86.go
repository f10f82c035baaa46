package main

import (
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
	avo "github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
)

// x86 is the machine of AVX2 or, if wide, of AVX-512. Go's assembler lists operands in reverse.
type x86 struct{ wide bool }

type context = build.Context

// x86Instructions has the operations that are one instruction with any kind of register.
var x86Instructions = map[operation]func(*context, ...Op){
	add: (*context).VADDPS, sub: (*context).VSUBPS, mul: (*context).VMULPS, div: (*context).VDIVPS, sqrt: (*context).VSQRTPS,
	lesser: (*context).VMINPS, greater: (*context).VMAXPS, toFloat: (*context).VCVTDQ2PS, toInt: (*context).VCVTTPS2DQ,
	and: (*context).VANDPS, or: (*context).VORPS, xor: (*context).VXORPS,
	intAdd: (*context).VPADDD, intSub: (*context).VPSUBD, intMul: (*context).VPMULLD,
	intMin: (*context).VPMINSD, intMax: (*context).VPMAXSD, shiftLeft: (*context).VPSLLVD, shiftRight: (*context).VPSRLVD,
}

var (
	x86Predicates = map[operation]U8{equal: 0, less: 1, lessEq: 2, notEqual: 4, notLess: 5, notLessEq: 6}
	x86Roundings  = map[operation]U8{roundNearest: 8, roundDown: 9}
	x86Shifts     = map[operation]func(*context, ...Op){
		shiftLeft: (*context).VPSLLD, shiftRight: (*context).VPSRLD, shiftRightSigned: (*context).VPSRAD, rotateLeft: (*context).VPROLD,
	}
)

func (m x86) bytes() int {
	if m.wide {
		return 64
	}
	return 32
}

func (m x86) new() register {
	if m.wide {
		return asm.ZMM()
	}
	return asm.YMM()
}

// newMask is a mask register, or one for a vector of ones and zeros.
func (m x86) newMask() register {
	if m.wide {
		return asm.K()
	}
	return asm.YMM()
}

// apply puts an instruction's result in a new register. Its arguments are in Intel's order.
func (m x86) apply(instruction func(*context, ...Op), args ...Op) register {
	result := m.new()
	slices.Reverse(args)
	instruction(asm, append(args, result)...)
	return result
}

func (m x86) compute(o operation, x ...register) register {
	if instruction, ok := x86Instructions[o]; ok {
		args := make([]Op, len(x))
		for i := range x {
			args[i] = x[i]
		}
		return m.apply(instruction, args...)
	}
	switch o {
	case roundNearest, roundDown:
		return m.round(x86Roundings[o], x[0])
	case mulAdd:
		return m.compute(mulAddOver, m.apply((*context).VMOVAPS, x[0]), x[1], x[2])
	case mulAddOver:
		asm.VFMADD213PS(x[2], x[1], x[0])
		return x[0]
	case mulSub:
		result := m.apply((*context).VMOVAPS, x[0])
		asm.VFNMADD213PS(x[2], x[1], result)
		return result
	case intMulHigh:
		return m.mulHigh(x[0], x[1])
	case where:
		return m.where(x[0], x[1])
	case choose:
		return m.choose(x[0], x[1], x[2])
	}
	return m.compare(o, x[0], x[1])
}

func (m x86) compare(o operation, a, b register) register {
	mask := m.newMask()
	switch o {
	case intEqual:
		asm.VPCMPEQD(b, a, mask)
	case intGreater:
		asm.VPCMPGTD(b, a, mask)
	default:
		asm.VCMPPS(x86Predicates[o], b, a, mask)
	}
	return mask
}

func (m x86) round(mode U8, x register) register {
	if m.wide {
		return m.apply((*context).VRNDSCALEPS, x, mode)
	}
	result := m.new()
	asm.VROUNDPS(mode, x, result)
	return result
}

// mulHigh joins the upper words of the even lanes' products, and of the odd lanes'.
func (m x86) mulHigh(a, b register) register {
	upper := func(x register) register { return m.apply((*context).VPSRLQ, x, U8(32)) }
	even := upper(m.apply((*context).VPMULUDQ, a, b))
	odd := upper(m.apply((*context).VPMULUDQ, upper(a), upper(b)))
	return m.compute(xor, even, m.apply((*context).VPSLLQ, odd, U8(32)))
}

func (m x86) where(mask, x register) register {
	if !m.wide {
		return m.compute(and, mask, x)
	}
	result := m.new()
	asm.VMOVUPS_Z(x, mask, result)
	return result
}

func (m x86) choose(mask, yes, no register) register {
	result := m.new()
	if m.wide {
		asm.VBLENDMPS(yes, no, mask, result)
	} else {
		asm.VBLENDVPS(mask, yes, no, result)
	}
	return result
}

func (m x86) shift(o operation, x register, bits int) register {
	if o == rotateLeft && !m.wide {
		return m.compute(xor, m.shift(shiftLeft, x, bits), m.shift(shiftRight, x, 32-bits))
	}
	return m.apply(x86Shifts[o], x, U8(bits))
}

func (x86) clear(x register)         { asm.VXORPS(x, x, x) }
func (x86) assign(to, from register) { asm.VMOVAPS(from, to) }

func (m x86) jumpIfAny(mask register, label string) {
	if m.wide {
		asm.KORTESTW(mask, mask)
	} else {
		asm.VTESTPS(mask, mask)
	}
	asm.JNE(LabelRef(label))
}

func (x86) fill(x vec, from Mem) {
	for i, r := range x {
		asm.VMOVUPS(from.Offset(i*int(r.Size())), r)
	}
}

func (x86) store(x vec, to Mem) {
	for i, r := range x {
		asm.VMOVUPS(r, to.Offset(i*int(r.Size())))
	}
}

func (x86) spread(x register, from Mem)      { asm.VBROADCASTSS(from, x) }
func (m x86) loadConstant(from Mem) register { return m.apply((*context).VBROADCASTSS, from) }
func (m x86) loadFactor(from Mem) register   { return m.apply((*context).VBROADCASTSS, from) }
func (x86) storeWord(x register, to Mem)     { asm.VMOVSS(firstFour(x), to) }
func (x86) addProduct(sum, a, b register)    { asm.VFMADD231PS(b, a, sum) }
func (m x86) addScaled(sum, a, b register)   { m.addProduct(sum, a, b) }

// gather reads the word at each of some offsets from a base. NEON has nothing like it.
func (m x86) gather(base, offsets register) register {
	words, all := m.new(), m.compute(intEqual, offsets, offsets)
	m.clear(words)
	at := Mem{Base: base, Index: offsets, Scale: 4}
	if m.wide {
		asm.VPGATHERDD(at, all, words)
	} else {
		asm.VPGATHERDD(all, at, words)
	}
	return words
}

func (x86) leave() {
	asm.VZEROUPPER()
	asm.RET()
}

func (x86) entry(*avo.Function) []string { return nil }

func (x86) spell(i *avo.Instruction) []string {
	operands := make([]string, len(i.Operands))
	for j, operand := range i.Operands {
		operands[j] = operand.Asm()
	}
	if i.Opcode == "VMOVAPS" && operands[0] == operands[1] {
		return nil
	}
	return []string{strings.TrimSpace(i.OpcodeWithSuffixes() + " " + strings.Join(operands, ", "))}
}

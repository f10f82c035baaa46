package main

import (
	"slices"

	avo "github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
)

// arm64 is the machine of NEON. To avo its 32 vector registers are those of AVX-512.
// A mask is a vector of ones and zeros.
type arm64 struct{}

// An encoding is an instruction with zeros for its registers. Go's assembler
// knows few of these by name, so the listing has their bits.
type encoding uint32

// The encodings, by Arm's names. They work on four words, unless the name says otherwise.
const (
	fadd, fsub, fmul, fdiv, fsqrt     encoding = 0x4E20D400, 0x4EA0D400, 0x6E20DC00, 0x6E20FC00, 0x6EA1F800
	fmla, fmls, fmlaByFirstLane       encoding = 0x4E20CC00, 0x4EA0CC00, 0x4F801000
	frintn, frintm, scvtf, fcvtzs     encoding = 0x4E218800, 0x4E219800, 0x4E21D800, 0x4EA1B800
	fcmeq, fcmge, fcmgt               encoding = 0x4E20E400, 0x6E20E400, 0x6EA0E400
	cmeq, cmgt, smin, smax, umaxv     encoding = 0x6EA08C00, 0x4EA03400, 0x4EA06C00, 0x4EA06400, 0x6EB0A800
	andBits, orr, eor, not, bsl       encoding = 0x4E201C00, 0x4EA01C00, 0x6E201C00, 0x6E205800, 0x6E601C00
	addWords, subWords, neg, moviZero encoding = 0x4EA08400, 0x6EA08400, 0x6EA0B800, 0x6F00E400
	mulWords, umull, umull2           encoding = 0x4EA09C00, 0x2EA0C000, 0x6EA0C000
	ushl, shl, ushr, sshr, sri        encoding = 0x6EA04400, 0x4F005400, 0x6F000400, 0x4F000400, 0x6F004400
	uzp1, uzp2, trn1, trn2            encoding = 0x4E801800, 0x4E805800, 0x4E802800, 0x4E806800
	zip1Pairs, zip2Pairs              encoding = 0x4EC03800, 0x4EC07800
)

// neonInstructions has the operations that are one instruction.
var neonInstructions = map[operation]encoding{
	add: fadd, sub: fsub, mul: fmul, div: fdiv, sqrt: fsqrt, roundNearest: frintn, roundDown: frintm, toFloat: scvtf, toInt: fcvtzs,
	and: andBits, or: orr, xor: eor, intAdd: addWords, intSub: subWords, intMul: mulWords, intMin: smin, intMax: smax,
	shiftLeft: ushl, equal: fcmeq, intEqual: cmeq, intGreater: cmgt, where: andBits,
}

var opposites = map[operation]operation{notEqual: equal, notLess: less, notLessEq: lessEq}

// The opcodes of what [arm64.spell] gets beside x86 instructions.
const (
	encoded        = "WORD" // its operands are an encoding, the arguments and the result
	loadVectors    = "LDR Q"
	storeVectors   = "STR Q"
	loadWord       = "LDR S"
	loadEveryLane  = "LD1R"
	storeFirstLane = "STR S"
	firstLane      = "UMOV" // to a general register
)

// emit adds an instruction whose operands are its inputs and then its outputs.
func emit(opcode string, inputs []Op, outputs ...Op) {
	asm.Instruction(&avo.Instruction{Opcode: opcode, Operands: slices.Concat(inputs, outputs), Inputs: inputs, Outputs: outputs})
}

func (v vec) operands() []Op {
	operands := make([]Op, len(v))
	for i, r := range v {
		operands[i] = r
	}
	return operands
}

// of puts an instruction's result in a new register.
func (e encoding) of(args ...register) register {
	result := asm.ZMM()
	emit(encoded, append([]Op{U32(e)}, vec(args).operands()...), result)
	return result
}

// onto applies an instruction that also reads the register of its result.
func (e encoding) onto(result register, args ...register) register {
	operands := append(append([]Op{U32(e)}, vec(args).operands()...), result)
	asm.Instruction(&avo.Instruction{Opcode: encoded, Operands: operands, Inputs: slices.Clone(operands), Outputs: []Op{result}})
	return result
}

func copyOf(x register) register { return orr.of(x, x) }

func (m arm64) compute(o operation, x ...register) register {
	if instruction, ok := neonInstructions[o]; ok {
		return instruction.of(x...)
	}
	switch o {
	case lesser: // NEON's own minimum and maximum treat NaN and −0 otherwise
		return bsl.onto(fcmgt.of(x[1], x[0]), x[0], x[1])
	case greater:
		return bsl.onto(fcmgt.of(x[0], x[1]), x[0], x[1])
	case mulAdd, mulAddOver:
		return fmla.onto(copyOf(x[2]), x[0], x[1])
	case mulSub:
		return fmls.onto(copyOf(x[2]), x[0], x[1])
	case intMulHigh:
		return uzp2.of(umull.of(x...), umull2.of(x...))
	case shiftRight:
		return ushl.of(x[0], neg.of(x[1]))
	case less:
		return fcmgt.of(x[1], x[0])
	case lessEq:
		return fcmge.of(x[1], x[0])
	case choose:
		return bsl.onto(copyOf(x[0]), x[1], x[2])
	}
	return not.of(m.compute(opposites[o], x...))
}

func (m arm64) shift(o operation, x register, bits int) register {
	left := func(bits int) encoding { return encoding(32+bits) << 16 }
	right := func(bits int) encoding { return encoding(64-bits) << 16 }
	switch o {
	case shiftLeft:
		return (shl | left(bits)).of(x)
	case shiftRight:
		return (ushr | right(bits)).of(x)
	case shiftRightSigned:
		return (sshr | right(bits)).of(x)
	}
	return (sri | right(32-bits)).onto(m.shift(shiftLeft, x, bits), x)
}

func (arm64) new() register            { return asm.ZMM() }
func (arm64) clear(x register)         { emit(encoded, []Op{U32(moviZero)}, x) }
func (arm64) assign(to, from register) { emit(encoded, []Op{U32(orr), from, from}, to) }

func (arm64) jumpIfAny(mask register, label string) {
	largest := asm.GP64()
	emit(firstLane, []Op{umaxv.of(mask)}, largest)
	asm.CMPQ(largest, U8(0))
	asm.JNE(LabelRef(label))
}

// fill takes two registers with each instruction, as store does.
func (arm64) fill(x vec, from Mem) {
	for i := 0; i < len(x); i += 2 {
		emit(loadVectors, []Op{from.Offset(16 * i)}, x[i:min(i+2, len(x))].operands()...)
	}
}

func (arm64) store(x vec, to Mem) {
	for i := 0; i < len(x); i += 2 {
		emit(storeVectors, x[i:min(i+2, len(x))].operands(), to.Offset(16*i))
	}
}

func loadWith(opcode string, from Mem) register {
	x := asm.ZMM()
	emit(opcode, []Op{from}, x)
	return x
}

func (arm64) spread(x register, from Mem)    { emit(loadEveryLane, []Op{from}, x) }
func (arm64) loadConstant(from Mem) register { return loadWith(loadVectors, from) }
func (arm64) loadFactor(from Mem) register   { return loadWith(loadWord, from) }
func (arm64) storeWord(x register, to Mem)   { emit(storeFirstLane, []Op{x}, to) }
func (arm64) addProduct(sum, a, b register)  { fmla.onto(sum, a, b) }
func (arm64) addScaled(sum, a, b register)   { fmlaByFirstLane.onto(sum, b, a) }
func (arm64) leave()                         { asm.RET() }

func (arm64) addLanes(outputs int, sums func(outputs ...int) []vec) register {
	var fours vec
	for _, x := range sums([]int{0, 1, 2, 3}[:outputs]...) {
		fours = append(fours, fadd.of(fadd.of(x[0], x[2]), fadd.of(x[1], x[3])))
	}
	pairs := func(a, b register) register { return fadd.of(zip1Pairs.of(a, b), zip2Pairs.of(a, b)) }
	first := pairs(fours.at(0), fours.at(1))
	second := first
	if outputs > 1 {
		second = pairs(fours[2], fours[3])
	}
	return fadd.of(uzp1.of(first, second), uzp2.of(first, second))
}

func (arm64) columns(row func(i int) Mem, use func(column register)) {
	var rows [4]register
	for i := range rows {
		rows[i] = loadWith(loadVectors, row(i))
	}
	even := vec{trn1.of(rows[0], rows[1]), trn1.of(rows[2], rows[3])}
	odd := vec{trn2.of(rows[0], rows[1]), trn2.of(rows[2], rows[3])}
	for _, pairs := range []encoding{zip1Pairs, zip2Pairs} {
		use(pairs.of(even...))
		use(pairs.of(odd...))
	}
}

package main

import (
	"math"
	"slices"

	avo "github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An isa is an instruction set. It hides how the sets differ, so that each kernel is written once.
type isa struct {
	machine
	name             string
	registers, bytes int // how many vector registers, and the size of one
	products         []productShape
	// lanewiseWidths is the numbers of outputs, in each of two rows, that a product of vectors by vectors keeps in registers.
	lanewiseWidths []int
	// square is the side of the blocks that are transposed in registers.
	square int
	out    *listing
}

// Products that are wider than the best one serve few outputs, whose sums would
// otherwise be too few to keep the multipliers busy.
var (
	avx2 = isa{
		machine: x86{}, name: "AVX2", registers: 16, bytes: 32, square: 8, lanewiseWidths: []int{3, 2, 1},
		products: []productShape{{64, []int{1}, 1}, {32, []int{2, 1}, 2}, {16, []int{6, 4, 3, 1}, 0}, {8, []int{8, 4, 3, 2, 1}, 0}},
	}
	avx512 = isa{
		machine: x86{wide: true}, name: "AVX512", registers: 32, bytes: 64, square: 8, lanewiseWidths: []int{8, 4, 1},
		products: []productShape{{64, []int{6, 4, 3, 2, 1}, 0}, {32, []int{8, 4, 3, 1}, 0}, {16, []int{8, 4, 3, 2, 1}, 0}},
	}
	neon = isa{
		machine: arm64{}, name: "NEON", registers: 32, bytes: 16, square: 4, lanewiseWidths: []int{3, 2, 1},
		products: avx2.products,
	}
)

// A machine chooses the instructions for vector work.
type machine interface {
	new() register
	// compute applies an operation, and leaves its arguments as they are.
	compute(o operation, x ...register) register
	shift(o operation, x register, bits int) register
	assign(to, from register)
	clear(x register)
	jumpIfAny(mask register, label string)

	// fill reads registers that lie one after another, and store writes them.
	fill(x vec, from Mem)
	store(x vec, to Mem)
	// spread reads one word into every lane, and loadConstant does so for a constant of the listing.
	spread(x register, from Mem)
	loadConstant(from Mem) register
	// storeWord writes the first lane.
	storeWord(x register, to Mem)

	// addProduct adds a·b to a sum. addScaled does so for an a from loadFactor, which is one word for all lanes.
	addProduct(sum, a, b register)
	loadFactor(from Mem) register
	addScaled(sum, a, b register)

	// addLanes adds up the lanes of one sum, or of a square's worth, into a word each. It adds
	// each lane to the one 8 further on, and then to those 4, 2 and 1 further on. It asks for the sums as it needs them.
	addLanes(outputs int, sums func(outputs ...int) []vec) register
	// columns reads four words from each row of a square, and hands out the four columns.
	columns(row func(i int) Mem, use func(column register))

	// leave ends a function that Go has called.
	leave()
	// entry is the lines that a function starts with, and spell those of one instruction.
	entry(f *avo.Function) []string
	spell(i *avo.Instruction) []string
}

// An operation works on each lane of its arguments a, b and c.
type operation int

const (
	add operation = iota
	sub
	mul
	div
	sqrt
	lesser  // a if a < b, and otherwise b, even if either is NaN
	greater // a if a > b, and otherwise b
	roundNearest
	roundDown
	mulAdd     // a·b + c
	mulAddOver // the same, and it may overwrite a
	mulSub     // c − a·b
	toFloat
	toInt // towards zero, for a float that fits

	and
	or
	xor
	intAdd
	intSub
	intMul
	intMulHigh // the upper word of the unsigned product
	intMin
	intMax
	shiftLeft // these two shift by a constant, or each lane by its own b
	shiftRight
	shiftRightSigned
	rotateLeft

	// These give a mask. Those that begin with "not" hold for NaN.
	equal
	less
	lessEq
	notEqual
	notLess
	notLessEq
	intEqual
	intGreater

	where  // b under the mask a, and zero elsewhere
	choose // b under the mask a, and c elsewhere
)

type register = reg.Register

// A vec is a value in one or more registers. An operation goes through them all
// before the next begins, so that the processor has independent work while it waits
// for a result. A vec of one register, such as a constant, stands for any number.
type vec []register

func (v vec) at(i int) register { return v[i%len(v)] }

func (v vec) times(n int) vec { return slices.Repeat(v, n) }

func (s isa) do(o operation, args ...vec) vec {
	length := 1
	for _, arg := range args {
		length = max(length, len(arg))
	}
	result := make(vec, length)
	for i := range result {
		x := make([]register, len(args))
		for j, arg := range args {
			x[j] = arg.at(i)
		}
		result[i] = s.compute(o, x...)
	}
	return result
}

// by applies a shift or a rotation by a constant.
func (s isa) by(o operation, x vec, bits int) vec {
	result := make(vec, len(x))
	for i := range x {
		result[i] = s.shift(o, x[i], bits)
	}
	return result
}

func (s isa) word(bits uint32) vec { return vec{s.loadConstant(s.out.constant(bits))} }
func (s isa) float(v float32) vec  { return s.word(math.Float32bits(v)) }

func (s isa) add(a, b vec) vec             { return s.do(add, a, b) }
func (s isa) sub(a, b vec) vec             { return s.do(sub, a, b) }
func (s isa) mul(a, b vec) vec             { return s.do(mul, a, b) }
func (s isa) div(a, b vec) vec             { return s.do(div, a, b) }
func (s isa) and(a, b vec) vec             { return s.do(and, a, b) }
func (s isa) xor(a, b vec) vec             { return s.do(xor, a, b) }
func (s isa) mulAdd(a, b, c vec) vec       { return s.do(mulAdd, a, b, c) }
func (s isa) mulSub(a, b, c vec) vec       { return s.do(mulSub, a, b, c) }
func (s isa) where(mask, x vec) vec        { return s.do(where, mask, x) }
func (s isa) choose(mask, yes, no vec) vec { return s.do(choose, mask, yes, no) }
func (s isa) truth(mask vec) vec           { return s.where(mask, s.float(1)) }
func (s isa) abs(x vec) vec                { return s.and(x, s.word(signBit-1)) }

// clamp lets NaN through.
func (s isa) clamp(x vec, low, high float32) vec {
	x = s.do(greater, s.float(low), x)
	return s.do(lesser, s.float(high), x)
}

// horner sums a polynomial, whose coefficients run from the highest power down.
func (s isa) horner(x vec, coefficients ...float32) vec {
	sum := s.mulAdd(s.float(coefficients[0]), x, s.float(coefficients[1]))
	for _, c := range coefficients[2:] {
		sum = s.do(mulAddOver, sum, x, s.float(c))
	}
	return sum
}

func (s isa) newVec(registers int) vec {
	x := make(vec, registers)
	for i := range x {
		x[i] = s.new()
	}
	return x
}

func (s isa) load(from Mem, registers int) vec {
	x := s.newVec(registers)
	s.fill(x, from)
	return x
}

// broadcast reads one word into every lane.
func (s isa) broadcast(from Mem) vec {
	x := s.new()
	s.spread(x, from)
	return vec{x}
}

// overwrite changes a value that a loop carries from one pass to the next.
func (s isa) overwrite(old, x vec) {
	for i := range old {
		s.assign(old[i], x[i])
	}
}

package main

import . "github.com/mmcloughlin/avo/operand"

// clone puts a value in a new general register.
func clone(value Op) register {
	r := asm.GP64()
	asm.MOVQ(value, r)
	return r
}

// local keeps a value on the stack, for want of registers.
func local(value Op) Mem {
	slot := asm.AllocLocal(8)
	asm.MOVQ(value, slot)
	return slot
}

func at(pointer register) Mem { return Mem{Base: pointer} }

// plus is a pointer moved on by an offset, in a new register.
func plus(pointer Op, offset Op) register {
	sum := clone(pointer)
	asm.ADDQ(offset, sum)
	return sum
}

// advance adds a stride to a pointer that many times.
func advance(pointer, stride register, times int) {
	for _, scale := range []int{8, 4, 2, 1} {
		for ; times >= scale; times -= scale {
			asm.LEAQ(Mem{Base: pointer, Index: stride, Scale: uint8(scale)}, pointer)
		}
	}
}

// repeat runs body while it counts n, which is positive, down by step to 0 or less.
func repeat(n Op, step int, body func()) {
	top := label("loop")
	asm.Label(top)
	body()
	asm.SUBQ(U32(step), n)
	asm.JG(LabelRef(top))
}

// alignLoop starts the next instruction on a cache line, so that a hot loop is fetched in as few as can hold it.
func alignLoop() { emit("PCALIGN", []Op{U8(64)}) }

// blocks covers n with the largest of sizes that fit. The last size is 1.
func blocks(n Op, sizes []int, body func(size int)) {
	for i, size := range sizes {
		top, done := label("block"), label("done")
		asm.Label(top)
		asm.CMPQ(n, U32(size))
		asm.JL(LabelRef(done))
		if i == 0 && len(sizes) > 1 && 2*sizes[1] > size { // 8 is quicker as 4 + 4 than as 6 + 1 + 1
			asm.CMPQ(n, U32(2*sizes[1]))
			asm.JE(LabelRef(done))
		}
		body(size)
		asm.SUBQ(U32(size), n)
		asm.JMP(LabelRef(top))
		asm.Label(done)
	}
}

// cases runs the branch that a number selects. The first is for any other number, and a nil one is left out.
func cases(selector Op, branches ...func()) {
	done := label("chosen")
	for value, branch := range branches[1:] {
		if branch == nil {
			continue
		}
		next := label("case")
		asm.CMPQ(selector, U8(value+1))
		asm.JNE(LabelRef(next))
		branch()
		asm.JMP(LabelRef(done))
		asm.Label(next)
	}
	branches[0]()
	asm.Label(done)
}

// strides addresses up to nine rows from three pointers and one stride.
type strides struct {
	bases  []register
	stride register
}

func newStrides(base, stride register, rows int) strides {
	s := strides{[]register{clone(base)}, stride}
	for len(s.bases)*3 < rows {
		next := clone(s.bases[len(s.bases)-1])
		advance(next, stride, 3)
		s.bases = append(s.bases, next)
	}
	return s
}

func (s strides) row(i int) Mem {
	if i%3 == 0 {
		return at(s.bases[i/3])
	}
	return Mem{Base: s.bases[i/3], Index: s.stride, Scale: uint8(i % 3)}
}

func (s strides) advance(by Op) {
	for _, base := range s.bases {
		asm.ADDQ(by, base)
	}
}

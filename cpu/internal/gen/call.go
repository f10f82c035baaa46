package main

import (
	"fmt"
	"reflect"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/shoal-rl/shoal/cpu/internal/kernel"
)

// vectorBytes is the size of the kernels' vector, which takes two AVX2 registers.
const vectorBytes = 4 * kernel.Lanes

// A call is the *kernel.Call and the tile that a kernel was given.
type call struct {
	name string
	ptr  reg.Register
}

// begin opens a kernel.
func begin(name string) call {
	TEXT(name, NOSPLIT, "func(c *byte, tile int)")
	fmt.Fprintf(&declarations, "\n//go:noescape\nfunc %s(c *Call, tile int)\n", name)
	return call{name, Load(Param("c"), GP64())}
}

// end closes a kernel's main path.
func end() {
	VZEROUPPER()
	RET()
}

// field is the memory of a field of the call, such as "A", "Step".
func (c call) field(path ...string) Mem {
	t, offset := reflect.TypeFor[kernel.Call](), 0
	for _, name := range path {
		f, ok := t.FieldByName(name)
		if !ok {
			panic("no field " + name)
		}
		t, offset = f.Type, offset+int(f.Offset)
	}
	return Mem{Base: c.ptr, Disp: offset}
}

func (c call) count(path ...string) reg.GPVirtual {
	n := GP64()
	MOVLQSX(c.field(path...), n)
	return n
}

// bytes reads a number of words, as bytes.
func (c call) bytes(path ...string) reg.GPVirtual {
	n := c.count(path...)
	SHLQ(U8(2), n)
	return n
}

// address is where an operand is in this tile.
func (c call) address(operand string) reg.GPVirtual {
	p := c.bytes(operand, "Step")
	IMULQ(tile(), p)
	ADDQ(c.field(operand, "Ptr"), p)
	return p
}

func tile() Mem { return NewParamAddr("tile", 8) }

func clone(r reg.Register) reg.GPVirtual {
	c := GP64()
	MOVQ(r, c)
	return c
}

var labels int

// label returns a new label's name.
func label(purpose string) string {
	labels++
	return fmt.Sprint(purpose, labels)
}

// repeat runs body while it counts n, which is positive, down by step to 0 or less.
func repeat(n Op, step int, body func()) {
	top := label("loop")
	Label(top)
	body()
	SUBQ(U32(step), n)
	JG(LabelRef(top))
}

// blocks covers n with the largest of sizes that fit. The last size is 1.
func blocks(n Op, sizes []int, body func(size int)) {
	for i, size := range sizes {
		top, done := label("block"), label("done")
		Label(top)
		CMPQ(n, U32(size))
		JL(LabelRef(done))
		if i == 0 && len(sizes) > 1 && 2*sizes[1] > size { // 8 is quicker as 4 + 4 than as 6 + 1 + 1
			CMPQ(n, U32(2*sizes[1]))
			JE(LabelRef(done))
		}
		body(size)
		SUBQ(U32(size), n)
		JMP(LabelRef(top))
		Label(done)
	}
}

// advance adds a stride to a pointer that many times.
func advance(pointer, stride reg.Register, times int) {
	for _, scale := range []int{8, 4, 2, 1} {
		for ; times >= scale; times -= scale {
			LEAQ(Mem{Base: pointer, Index: stride, Scale: uint8(scale)}, pointer)
		}
	}
}

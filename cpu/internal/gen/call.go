package main

import (
	"fmt"
	"reflect"

	. "github.com/mmcloughlin/avo/operand"

	"github.com/shoal-rl/shoal/cpu/internal/kernel"
)

// vectorBytes is the size of the kernels' vector, which may take several registers.
const vectorBytes = 4 * kernel.Lanes

// A record is a Go struct that a register points to.
type record struct {
	pointer register
	of      reflect.Type
}

// field is the memory of a field, such as "A", "TileStride".
func (r record) field(path ...string) Mem {
	t, offset := r.of, 0
	for _, name := range path {
		f, ok := t.FieldByName(name)
		if !ok {
			panic("no field " + name)
		}
		t, offset = f.Type, offset+int(f.Offset)
	}
	return Mem{Base: r.pointer, Disp: offset}
}

// count reads a field of 32 bits.
func (r record) count(path ...string) register {
	n := asm.GP64()
	asm.MOVLQSX(r.field(path...), n)
	return n
}

// A call is the *kernel.Call that a kernel was given, with a tile.
type call struct{ record }

// export adds a kernel.Func, and returns its name.
func (s isa) export(name string, body func(c call)) string {
	name += s.name
	f, err := s.assemble(func() { body(call{record{clone(NewParamAddr("c", 0)), reflect.TypeFor[kernel.Call]()}}) })
	if err != nil {
		panic(fmt.Sprint(name, ": ", err))
	}
	s.print("·"+name, 16, f)
	fmt.Fprintf(&s.out.declarations, "\n//go:noescape\nfunc %s(c *Call, tile int)\n", name)
	return name
}

// kernel is export for a body that returns to Go itself.
func (s isa) kernel(name string, body func(c call)) string {
	return s.export(name, func(c call) {
		body(c)
		s.leave()
	})
}

func tile() Mem { return NewParamAddr("tile", 8) }

// bytes reads a number of words, as bytes.
func (c call) bytes(path ...string) register {
	n := c.count(path...)
	asm.SHLQ(U8(2), n)
	return n
}

// address is where an operand is in this tile.
func (c call) address(operand string) register {
	p := c.bytes(operand, "TileStride")
	asm.IMULQ(tile(), p)
	asm.ADDQ(c.field(operand, "Ptr"), p)
	return p
}

// option reads a field of one byte.
func (c call) option(name string) register {
	value := asm.GP64()
	asm.MOVBQZX(c.field(name), value)
	return value
}

// start resolves kernel.Opening for this tile.
func (c call) start() Mem {
	start, settled := c.option("Start"), label("settled")
	asm.CMPQ(start, U8(kernel.Opening))
	asm.JNE(LabelRef(settled))
	asm.MOVQ(U32(kernel.Running), start)
	asm.CMPQ(tile(), U8(0))
	asm.JNE(LabelRef(settled))
	asm.MOVQ(U32(kernel.Zero), start)
	asm.Label(settled)
	return local(start)
}

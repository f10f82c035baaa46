package main

import (
	"fmt"
	"reflect"
	"slices"

	avo "github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/shoal-rl/shoal/cpu/internal/kernel"
)

// Steps are functions that Go never calls. Each does its work and jumps to the next, and
// these two registers pass from one to another: the kernel.Step, and a loop's position in bytes.
var (
	step     = record{reg.R12, reflect.TypeFor[kernel.WideStep]()}
	position = reg.R13
)

const blockBytes = 4 * kernel.Block

// jump goes to the code of the current step.
func jump() {
	code := step.field("Code")
	asm.Instruction(&avo.Instruction{Opcode: "JMP", Operands: []Op{code}, Inputs: []Op{code, position}, IsTerminal: true})
}

// stepStart labels a step's first instruction.
const stepStart = "start"

// next goes on to the following step: by a branch, if that has the same code.
func next() { skip(reflect.TypeFor[kernel.Step]()) }

func skip(this reflect.Type) {
	code := clone(step.field("Code"))
	asm.ADDQ(U8(this.Size()), step.pointer)
	asm.CMPQ(code, step.field("Code"))
	asm.JE(LabelRef(stepStart))
	jump()
}

// steps writes the code of all steps, and returns the Go expression for them.
func (s isa) steps() string {
	table := "steps" + s.name
	symbols := make([]string, reflect.TypeFor[kernel.StepCode]().Size()/8)
	// link puts a step's address in a field of the table.
	link := func(field string, index int, symbol string) {
		symbols[record{of: reflect.TypeFor[kernel.StepCode]()}.field(field).Disp/8+index] = symbol
	}
	for formula := range kernel.NumFormulas {
		if t := formula.Term(); maps[t.Fn] != nil {
			link("Narrow", int(formula), s.step(nameOf(t)+"Narrow", func(int) { s.narrowMap(t) }))
			link("Wide", int(formula), s.step(nameOf(t)+"Wide", func(registers int) { s.wideMap(t, registers) }))
		}
	}
	link("NarrowBroadcast", 0, s.step("broadcastNarrow", func(int) { s.broadcastStep(s.bytes) }))
	link("WideBroadcast", 0, s.step("broadcastWide", func(int) { s.broadcastStep(blockBytes) }))
	link("Move", 0, s.step("move", func(int) { s.moveStep() }))
	link("LoadEntry", 0, s.step("loadEntry", func(int) { s.entryStep("A") }))
	link("StoreEntry", 0, s.step("storeEntry", func(int) { s.entryStep("Dst") }))
	for i, shape := range s.products {
		link("RowProducts", i, s.step(fmt.Sprint("rowProduct", shape.width), func(int) { s.rowProductStep(shape.width) }))
	}
	link("Repeat", 0, s.step("repeat", func(int) { repeatStep() }))
	link("Return", 0, s.step("return", func(int) { s.leave() }))

	s.out.addressTable(table, "StepCode", symbols)
	enter := s.export("enter", func(c call) {
		asm.MOVQ(c.field("A", "Ptr"), step.pointer)
		asm.MOVQ(U32(0), position)
		jump()
	})
	return fmt.Sprintf("&steps{&%s, %d, %s}", table, s.bytes/4, enter)
}

// step adds a step, and returns its symbol. It is described for as many registers at a time as there is room for.
func (s isa) step(name string, describe func(registers int)) string {
	symbol := NewStaticSymbol(name + s.name).String()
	for _, registers := range []int{4, 2, 1} {
		// A step can have no frame, since the one that returns to Go is another.
		f, err := s.assemble(func() {
			asm.Label(stepStart)
			describe(registers)
		})
		if err == nil && f.FrameBytes() == 0 {
			s.print(symbol, 0, f)
			return symbol
		}
	}
	panic(symbol + " needs too many registers")
}

// nameOf strings a term's functions and scalars together, in the order of their use.
func nameOf(t kernel.Term) (name string) {
	for i, arg := range t.Args {
		name += nameOf(arg)
		if arg.Scalar {
			name += fmt.Sprint("scalar", i, "_")
		}
	}
	if t.Args != nil {
		name += t.Fn.String() + "_"
	}
	return name
}

// isLong reports whether a term takes many instructions.
func isLong(t kernel.Term) bool {
	return t.Args != nil && slices.Contains(longMaps, t.Fn) || slices.ContainsFunc(t.Args, isLong)
}

// A mapping is a term with its operands: a pointer to each or, for a scalar, a register.
type mapping struct {
	isa
	term     kernel.Term
	dst      register
	pointers map[int]register
	scalars  map[int]vec
}

// newMapping reads the scalars, and finds the other operands with locate.
func (s isa) newMapping(t kernel.Term, locate func(operand string) register) mapping {
	m := mapping{isa: s, term: t, dst: locate("Dst"), pointers: map[int]register{}, scalars: map[int]vec{}}
	for i, operand := range []string{"A", "B", "C", "D"}[:t.Operands()] {
		if t.IsScalar(i) {
			m.scalars[i] = s.broadcast(at(clone(step.field(operand))))
		} else {
			m.pointers[i] = locate(operand)
		}
	}
	return m
}

// once computes some registers of the term, at an offset from the pointers.
func (m mapping) once(offset, registers int) {
	loaded := map[int]vec{}
	var evaluate func(t kernel.Term) vec
	evaluate = func(t kernel.Term) vec {
		if t.Scalar {
			return m.scalars[t.Operand]
		}
		if t.Args == nil {
			if loaded[t.Operand] == nil {
				loaded[t.Operand] = m.load(at(m.pointers[t.Operand]).Offset(offset), registers)
			}
			return loaded[t.Operand]
		}
		// Functions come first, so that no operand waits in registers while they are computed.
		args := make([]vec, len(t.Args))
		for _, isFunction := range []bool{true, false} {
			for i, arg := range t.Args {
				if isFunction == (arg.Args != nil) {
					args[i] = evaluate(arg)
				}
			}
		}
		return maps[t.Fn](m.isa, args)
	}
	m.store(evaluate(m.term), at(m.dst).Offset(offset))
}

func (s isa) narrowMap(t kernel.Term) {
	s.newMapping(t, func(operand string) register { return clone(step.field(operand)) }).once(0, 1)
	next()
}

// wideMap writes a short term out for the whole block, and loops over a long one.
func (s isa) wideMap(t kernel.Term, registers int) {
	part := registers * s.bytes
	loops := part < blockBytes && isLong(t)
	var pointers, strides []register
	m := s.newMapping(t, func(operand string) register {
		stride, pointer := step.count(operand+"Mask"), clone(position)
		asm.ANDQ(stride, pointer)
		asm.ADDQ(step.field(operand), pointer)
		asm.ANDQ(U32(blockBytes), stride) // 0 for an operand that repeats a block
		if loops {
			asm.SUBQ(U32(blockBytes), stride)
		}
		pointers, strides = append(pointers, pointer), append(strides, stride)
		return pointer
	})
	repeat(step.count("Bytes"), blockBytes, func() {
		if loops {
			repeat(clone(U32(blockBytes)), part, func() {
				m.once(0, registers)
				for _, pointer := range pointers {
					asm.ADDQ(U32(part), pointer)
				}
			})
		} else {
			for offset := 0; offset < blockBytes; offset += part {
				m.once(offset, registers)
			}
		}
		for i, pointer := range pointers {
			asm.ADDQ(strides[i], pointer)
		}
	})
	skip(step.of)
}

func (s isa) broadcastStep(bytes int) {
	word := s.broadcast(at(clone(step.field("A"))))
	s.store(word.times(bytes/s.bytes), at(clone(step.field("Dst"))))
	next()
}

func (s isa) moveStep() {
	word := s.broadcast(at(clone(step.field("A"))))
	s.storeWord(word[0], at(clone(step.field("Dst"))))
	next()
}

// entryStep copies word by word, to or from the operand that is a table.
func (s isa) entryStep(table string) {
	index, left := asm.GP64(), clone(step.field("D"))
	asm.MOVLQSX(at(clone(step.field("B"))), index)
	notAbove, notBelow := label("notAbove"), label("notBelow")
	asm.CMPQ(index, step.field("C"))
	asm.JL(LabelRef(notAbove))
	asm.MOVQ(step.field("C"), index)
	asm.Label(notAbove)
	asm.CMPQ(index, U8(0))
	asm.JG(LabelRef(notBelow))
	asm.MOVQ(U32(0), index)
	asm.Label(notBelow)

	pointers := map[string]register{"Dst": clone(step.field("Dst")), "A": clone(step.field("A"))}
	asm.IMULQ(left, index)
	asm.ADDQ(index, pointers[table])
	repeat(left, 4, func() {
		word := func(operand string) Mem { return Mem{Base: pointers[operand], Index: left, Scale: 1, Disp: -4} }
		s.storeWord(s.broadcast(word("A"))[0], word("Dst"))
	})
	next()
}

func (s isa) rowProductStep(width int) {
	g := s.newGrid(1, 4*width)
	s.fill(g[0], at(clone(step.field("C"))))
	bytes, bStep, term := step.count("D"), asm.GP64(), clone(U32(0))
	asm.MOVLQSX(step.field("D").Offset(4), bStep)
	asm.SUBQ(bytes, term)
	s.sumTerms(g, []register{plus(step.field("A"), bytes)}, term, U8(4), clone(step.field("B")), bStep)
	s.store(g[0], at(clone(step.field("Dst"))))
	next()
}

// repeatStep goes back by A bytes of steps, until the position has reached B.
func repeatStep() {
	again := label("again")
	asm.ADDQ(step.field("C"), position)
	asm.CMPQ(position, step.field("B"))
	asm.JL(LabelRef(again))
	asm.MOVQ(U32(0), position)
	next()

	asm.Label(again)
	asm.SUBQ(step.field("A"), step.pointer)
	jump()
}

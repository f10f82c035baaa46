package main

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	avo "github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"golang.org/x/arch/arm64/arm64asm"
)

// The general registers of x86 become R0 to R15. The translation has these to itself.
const (
	addressRegister  = "R19"
	sourceRegister   = "R20"
	targetRegister   = "R21"
	constantRegister = "R22" // the address of the constants
)

var (
	// As on x86, additions and subtractions set the flags.
	armArithmetic = map[string]string{"ADDQ": "ADDS", "SUBQ": "SUBS", "ANDQ": "AND", "IMULQ": "MUL", "SHLQ": "LSL"}
	armMoves      = map[string]string{"MOVQ": "MOVD", "MOVLQSX": "MOVW", "MOVBQZX": "MOVBU"}
	armJumps      = map[string]string{"JMP": "JMP", "JE": "BEQ", "JNE": "BNE", "JL": "BLT", "JG": "BGT"}
)

func (arm64) entry(f *avo.Function) []string {
	for _, i := range f.Instructions() {
		if slices.ContainsFunc(i.Operands, isConstant) {
			return []string{fmt.Sprintf("MOVD $%s(SB), %s", constantTable, constantRegister)}
		}
	}
	return nil
}

func isConstant(o Op) bool {
	memory, ok := o.(Mem)
	return ok && memory.Symbol == constantTable
}

// A translation is the arm64 instructions for one of avo's.
type translation struct{ lines []string }

func (t *translation) add(opcode string, operands ...string) {
	t.lines = append(t.lines, strings.TrimSpace(opcode+" "+strings.Join(operands, ", ")))
}

func (arm64) spell(i *avo.Instruction) []string {
	var t translation
	switch x := i.Operands; {
	case armMoves[i.Opcode] != "":
		t.move(armMoves[i.Opcode], x[0], x[1])
	case armArithmetic[i.Opcode] != "":
		source, target := t.argument(x[0]), t.value(x[1], targetRegister)
		t.add(armArithmetic[i.Opcode], source, target)
		if IsMem(x[1]) {
			t.add("MOVD", target, t.address(x[1]))
		}
	case armJumps[i.Opcode] != "" && IsMem(x[0]):
		t.add("JMP", "("+t.value(x[0], targetRegister)+")")
	case armJumps[i.Opcode] != "":
		t.add(armJumps[i.Opcode], x[0].Asm())
	case i.Opcode == "CMPQ":
		t.add("CMP", t.argument(x[1]), t.value(x[0], targetRegister))
	case i.Opcode == "LEAQ":
		t.point(x[0].(Mem), general(x[1]))
	case i.Opcode == "PREFETCHT0":
		t.add("PRFM", t.bare(x[0]), "PLDL1KEEP")
	case i.Opcode == "PCALIGN":
		t.add("PCALIGN", "$16") // Arm's guides ask for no more
	case i.Opcode == "RET":
		t.add("RET")
	default:
		t.vector(i.Opcode, x)
	}
	return t.lines
}

func (t *translation) move(opcode string, from, to Op) {
	switch {
	case IsMem(to):
		t.add(opcode, t.value(from, sourceRegister), t.address(to))
	case IsMem(from):
		t.add(opcode, t.address(from), general(to))
	default:
		t.add(opcode, t.argument(from), general(to))
	}
}

func (t *translation) vector(opcode string, x []Op) {
	last := x[len(x)-1]
	switch opcode {
	case encoded:
		t.encode(uint32(x[0].(U32)), x[1:len(x)-1], last)
	case loadVectors:
		move, registers := vectorMove("FLDPQ", x[1:])
		t.add(move, t.address(x[0]), registers)
	case storeVectors:
		move, registers := vectorMove("FSTPQ", x[:len(x)-1])
		t.add(move, registers, t.address(last))
	case loadWord: // from a base and an index
		from := x[0].(Mem)
		t.add("FMOVS", fmt.Sprintf("(%s)(%s)", general(from.Base), general(from.Index)), fmt.Sprint("F", number(last)))
	case loadEveryLane:
		t.add("VLD1R", t.bare(x[0]), fmt.Sprintf("[V%d.S4]", number(last)))
	case storeFirstLane:
		t.add("FMOVS", fmt.Sprint("F", number(x[0])), t.address(last))
	case firstLane:
		t.add("VMOV", fmt.Sprintf("V%d.S[0]", number(x[0])), general(last))
	default:
		panic("no translation of " + opcode)
	}
}

// vectorMove is the opcode and the operand that move one register, or a pair.
func vectorMove(pairOpcode string, registers []Op) (opcode, operand string) {
	if len(registers) == 1 {
		return "FMOVQ", fmt.Sprint("F", number(registers[0]))
	}
	return pairOpcode, fmt.Sprintf("(F%d, F%d)", number(registers[0]), number(registers[1]))
}

// encode fills in an instruction's registers. Its comment is what a disassembler reads in those bits.
func (t *translation) encode(word uint32, args []Op, result Op) {
	if encoding(word) == orr && number(args[0]) == number(result) && number(args[1]) == number(result) {
		return // a copy to itself
	}
	word |= number(result)
	for i, arg := range args {
		word |= number(arg) << []int{5, 16}[i]
	}
	instruction, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, word))
	if err != nil {
		panic(fmt.Sprintf("%08x: %v", word, err))
	}
	t.add(fmt.Sprintf("WORD $0x%08x // %s", word, arm64asm.GNUSyntax(instruction)))
}

func number(r Op) uint32 { return uint32(r.(reg.Register).ID().Index()) }

func general(r Op) string { return fmt.Sprint("R", number(r)) }

// argument is an operand as a constant or a register.
func (t *translation) argument(o Op) string {
	if _, ok := o.(Constant); ok {
		return o.Asm()
	}
	return t.value(o, sourceRegister)
}

// value is an operand's register, or else the spare one, loaded with it.
func (t *translation) value(o Op, spare string) string {
	switch {
	case IsRegister(o):
		return general(o)
	case IsMem(o):
		t.add("MOVD", t.address(o), spare)
	default:
		t.add("MOVD", o.Asm(), spare)
	}
	return spare
}

// address is memory as an offset from a register, or as a parameter.
func (t *translation) address(o Op) string {
	m := o.(Mem)
	switch {
	case isConstant(m):
		return fmt.Sprintf("%d(%s)", m.Disp, constantRegister)
	case m.Base == reg.FramePointer || m.Base == reg.StaticBase:
		return m.Asm()
	case m.Base == reg.StackPointer: // a frame starts with the return address
		return fmt.Sprintf("%d(RSP)", m.Disp+8)
	case m.Index == nil:
		return fmt.Sprintf("%d(%s)", m.Disp, general(m.Base))
	}
	t.point(Mem{Base: m.Base, Index: m.Index, Scale: m.Scale}, addressRegister)
	return fmt.Sprintf("%d(%s)", m.Disp, addressRegister)
}

// bare is memory as a register alone.
func (t *translation) bare(o Op) string {
	m := o.(Mem)
	if m.Disp == 0 && m.Index == nil {
		return "(" + general(m.Base) + ")"
	}
	t.point(m, addressRegister)
	return "(" + addressRegister + ")"
}

// point sets a register to an address.
func (t *translation) point(m Mem, to string) {
	if m.Index == nil {
		t.add("MOVD", "$"+t.address(m), to)
		return
	}
	t.add("ADD", fmt.Sprint(general(m.Index), "<<", bits.TrailingZeros8(m.Scale)), general(m.Base), to)
	if m.Disp != 0 {
		t.add("ADD", fmt.Sprint("$", m.Disp), to)
	}
}

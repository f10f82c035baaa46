package ir

import (
	"fmt"
	"slices"
)

// Type is the type of a value's elements.
type Type uint8

// The element types. Truth values are the floats 0 and 1.
const (
	Float Type = iota // float32
	Int               // int32
)

func (t Type) String() string { return [...]string{"float", "int"}[t] }

// A Buffer is a named array that each seed has of its own. It starts as zeros.
type Buffer struct {
	Name  string
	Type  Type
	Shape []int
	Index int // position in Module.Buffers
}

// Size is the number of elements for one seed.
func (b *Buffer) Size() int { return Size(b.Shape) }

// Size is the number of elements in an array of the given shape.
func Size(shape []int) int {
	size := 1
	for _, n := range shape {
		size *= n
	}
	return size
}

// A Module is a set of programs and the buffers that they share.
type Module struct {
	Buffers  []*Buffer
	Programs []*Program
	// OneRow says that the programs have no row axis worth spreading over, and
	// are small enough to run with many seeds side by side.
	OneRow bool
}

// A Program is a sequence of steps.
type Program struct {
	Name  string
	Index int // position in Module.Programs; -1 if that has the program only in pieces
	Steps []Step
}

// A Step is a block or a loop; the other field is nil.
type Step struct {
	Block *Block
	Loop  *Loop
}

// A Loop runs its body Count times. Before each pass it sets Counter, which no
// block writes: to 0, 1, … or, in Reverse, to Count-1, Count-2, ….
type Loop struct {
	Count   int
	Reverse bool
	Counter *Buffer
	Body    []Step
}

// At is the counter's value in the given pass.
func (l *Loop) At(pass int) int {
	if l.Reverse {
		return l.Count - 1 - pass
	}
	return pass
}

// A Block computes from the buffers as it found them, and then writes some.
type Block struct {
	Nodes  []*Node // leaves too, arguments first; Nodes[i].ID is i
	Stages []*Stage
}

// KeptWords is the size of all that the block passes between its stages.
func (b *Block) KeptWords() int {
	words := 0
	for _, n := range b.Nodes {
		if n.Kept {
			words += n.Size
		}
	}
	return words
}

// A Stage is a run of nodes that share a row count.
type Stage struct {
	Rows int
	// Level orders the stages of a block. Those of one level are independent.
	Level int
	Nodes []*Node
}

// Blocks lists the blocks among steps, in order, looking inside loops.
func Blocks(steps []Step) []*Block {
	var blocks []*Block
	for _, s := range steps {
		if s.Loop != nil {
			blocks = append(blocks, Blocks(s.Loop.Body)...)
		} else {
			blocks = append(blocks, s.Block)
		}
	}
	return blocks
}

// Blocks lists the blocks of every program.
func (m *Module) Blocks() []*Block {
	var blocks []*Block
	for _, p := range m.Programs {
		blocks = append(blocks, Blocks(p.Steps)...)
	}
	return blocks
}

// Words is the size of all buffers of one seed.
func (m *Module) Words() int {
	words := 0
	for _, b := range m.Buffers {
		words += b.Size()
	}
	return words
}

// CheckProgram reports a program that is not the module's.
func (m *Module) CheckProgram(p *Program) error {
	if !slices.Contains(m.Programs, p) {
		return fmt.Errorf("program %q belongs to another module", p.Name)
	}
	return nil
}

// CheckBuffer reports a buffer that is not the module's.
func (m *Module) CheckBuffer(b *Buffer) error {
	if b.Index >= len(m.Buffers) || m.Buffers[b.Index] != b {
		return fmt.Errorf("buffer %q belongs to another module", b.Name)
	}
	return nil
}

// CheckWrite reports why that many words cannot fill a buffer for that many seeds.
func (m *Module) CheckWrite(b *Buffer, words, seeds int) error {
	if want := seeds * b.Size(); words != want {
		return fmt.Errorf("buffer %q holds %d words for %d seeds, not %d", b.Name, want, seeds, words)
	}
	return m.CheckBuffer(b)
}

// ProductFLOPs counts the multiplications and additions that the matrix products
// among steps take for one seed.
func ProductFLOPs(steps []Step) float64 {
	flops := 0.0
	for _, s := range steps {
		if s.Loop != nil {
			flops += float64(s.Loop.Count) * ProductFLOPs(s.Loop.Body)
			continue
		}
		for _, n := range s.Block.Nodes {
			flops += 2 * float64(n.Size) * float64(n.K) // K is 0 in all but products
		}
	}
	return flops
}

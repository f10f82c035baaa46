package kernel

import "unsafe"

// Block is the number of words that a wide step works on at a time.
const Block = 4 * Lanes

// A Step is one instruction of a list that assembly runs. The code of each goes straight
// on to that of the next, at a fraction of the cost of a call from Go. A narrow step maps one register of words.
type Step struct{ Code, Dst, A, B, C, D uintptr }

// A WideStep takes the room of two steps, and maps Bytes of words, a [Block] at a time.
// It starts at the position of the loop that it is in, which its masks wrap for each operand.
type WideStep struct {
	Step
	DstMask, AMask, BMask, CMask, DMask int32
	Bytes                               int32
	_                                   [3]uintptr
}

// MostProducts is the most products that a set has.
const MostProducts = 4

// StepCode has the address of each step's code, or 0 for a formula that has none.
type StepCode struct {
	Narrow, Wide [NumFormulas]uintptr
	// These fill a register or a block with the word at A, and Move copies that word.
	NarrowBroadcast, WideBroadcast, Move uintptr
	// These copy D bytes from A to Dst, where one of them is a table, B points to an index, and C is the last entry.
	LoadEntry, StoreEntry uintptr
	// RowProducts has the steps of [Set.Products], for one output: see [stepList.addRowProduct].
	RowProducts [MostProducts]uintptr
	// Repeat ends a loop whose steps take A bytes: its position rises by C, up to B. Return ends the list.
	Repeat, Return uintptr
}

// steps is a set's way to run them.
type steps struct {
	code  *StepCode
	lanes int  // of a register
	enter Func // runs the list at A
}

// A stepList is the steps that stand for some calls.
type stepList struct {
	*steps
	products []Product
	list     []Step
	// moving has the operands that follow the tiles.
	moving []movingOperand
	// memory keeps what the steps address from the garbage collector.
	memory []unsafe.Pointer
}

type movingOperand struct {
	step, slot int
	Operand
}

func (s *Step) addresses() *[5]uintptr { return (*[5]uintptr)(unsafe.Pointer(&s.Dst)) }

// add appends a step. Its first operand is Dst.
func (l *stepList) add(code uintptr, operands ...Operand) {
	s := Step{Code: code}
	for slot, o := range operands {
		s.addresses()[slot] = uintptr(o.Ptr)
		l.memory = append(l.memory, o.Ptr)
		if o.TileStride != 0 {
			l.moving = append(l.moving, movingOperand{len(l.list), slot, o})
		}
	}
	l.list = append(l.list, s)
}

// addWide appends a wide step over some words.
func (l *stepList) addWide(code uintptr, words int, operands []Operand) {
	l.add(code, operands...)
	l.list = append(l.list, Step{})
	s := (*WideStep)(unsafe.Pointer(&l.list[len(l.list)-2]))
	s.Bytes = int32(4 * words)
	for i, mask := range []*int32{&s.DstMask, &s.AMask, &s.BMask, &s.CMask, &s.DMask}[:len(operands)] {
		*mask = 4 * operands[i].Wrap
	}
}

// addEntry appends a step that loads or stores an entry.
func (l *stepList) addEntry(code uintptr, c Call) {
	l.add(code, c.Dst, c.A, c.D)
	s := &l.list[len(l.list)-1]
	s.C, s.D = uintptr(c.K-1), uintptr(4*c.N)
}

// addRowProduct appends a step for each Width lanes of a product. It starts from the lanes at C, and A is
// a run of words. The step's D has their bytes in its low half, and those of a row of B in its high half.
func (l *stepList) addRowProduct(c Call, k Product) {
	for lane := 0; lane < int(c.N); lane += k.Width {
		l.add(l.code.RowProducts[c.product], c.Dst.from(lane), c.A, c.B.from(lane), c.C.from(lane))
		l.list[len(l.list)-1].D = uintptr(4*uint64(c.K) | 4*uint64(c.BK)<<32)
	}
}

// repeat makes the last few wide steps a loop over some strips of words.
func (l *stepList) repeat(steps, words, strips int) {
	if strips > 1 {
		back := uintptr(steps) * unsafe.Sizeof(WideStep{})
		l.list = append(l.list, Step{Code: l.code.Repeat, A: back, B: uintptr(4 * words * strips), C: uintptr(4 * words)})
	}
}

// call ends the list, and returns the call that runs it.
func (l *stepList) call() Call {
	l.add(l.code.Return)
	// B keeps the list and its memory alive.
	c := Call{Run: l.enter, A: Operand{Ptr: unsafe.Pointer(&l.list[0])}, B: Operand{Ptr: unsafe.Pointer(l)}}
	if len(l.moving) > 0 {
		c.Run = moveAndEnter
	}
	return c
}

func moveAndEnter(c *Call, tile int) {
	l := (*stepList)(c.B.Ptr)
	for i := range l.moving {
		o := &l.moving[i]
		l.list[o.step].addresses()[o.slot] = uintptr(o.at(tile, 0))
	}
	l.enter(c, tile)
}

package kernel

import (
	"slices"

	"github.com/shoal-rl/shoal/graph/ir"
)

// Fuse returns calls to the same effect, in which each run of maps, small moves and products
// of one row is one list of steps. Short calls may change their order.
//
// Long neighbouring maps of one length also share a loop, so that a strip of words passes
// through them all while it is in the nearest cache.
func (s *Set) Fuse(calls []Call) (fused []Call) {
	calls = s.reorder(calls)
	for len(calls) > 0 {
		if !s.hasStep(&calls[0]) {
			fused = append(fused, calls[0])
			calls = calls[1:]
			continue
		}
		list := &stepList{steps: s.steps, products: s.Products}
		for len(calls) > 0 && s.hasStep(&calls[0]) {
			n := s.loopLength(calls)
			list.addCalls(calls[:n])
			calls = calls[n:]
		}
		fused = append(fused, list.call())
	}
	return fused
}

func (s *Set) hasStep(c *Call) bool {
	return s.steps != nil && c.op != other && (c.op != mapOp || s.steps.code.Narrow[c.formula] != 0)
}

// A loop takes a strip of words through at most so many maps, whose operands all compete for the cache.
const strip, longestLoop = 4 * Block, 32

// loopLength is how many of the first calls can share a loop.
func (s *Set) loopLength(calls []Call) int {
	first := calls[0]
	if first.op != mapOp || first.N <= strip {
		return 1
	}
	var loop []footprint
	for _, c := range calls[:min(len(calls), longestLoop)] {
		if c.op != mapOp || !s.hasStep(&c) || c.N != first.N {
			break
		}
		next := footprint{c.operands(), c.spans()}
		if slices.ContainsFunc(loop, func(earlier footprint) bool { return earlier.disturbs(next) || next.disturbs(earlier) }) {
			break
		}
		loop = append(loop, next)
	}
	return len(loop)
}

// A footprint is a map's operands with their spans, Dst first.
type footprint struct {
	operands []Operand
	spans    []span
}

// disturbs reports whether a map writes a word that another uses at another position.
func (f footprint) disturbs(other footprint) bool {
	for i, o := range other.operands {
		if o != f.operands[0] && f.spans[0].overlaps(other.spans[i]) {
			return true
		}
	}
	return false
}

// operands lists those of a map, Dst first.
func (c *Call) operands() []Operand {
	return []Operand{c.Dst, c.A, c.B, c.C, c.D}[:1+arities[c.formula]]
}

// from is the operand's words from a position on.
func (o Operand) from(position int) Operand {
	o.Ptr = o.at(0, position&int(o.Wrap))
	return o
}

func from(operands []Operand, position int) []Operand {
	moved := make([]Operand, len(operands))
	for i, o := range operands {
		moved[i] = o.from(position)
	}
	return moved
}

// addCalls adds one call, or maps that share a loop.
func (l *stepList) addCalls(calls []Call) {
	switch c := calls[0]; c.op {
	case moveOp:
		l.add(l.code.Move, c.Dst, c.A)
	case loadEntryOp:
		l.addEntry(l.code.LoadEntry, c)
	case storeEntryOp:
		l.addEntry(l.code.StoreEntry, c)
	case rowProductOp:
		l.addRowProduct(c, l.products[c.product])
	case broadcastOp:
		at := 0
		for ; at+Block <= int(c.N); at += Block {
			l.add(l.code.WideBroadcast, c.Dst.from(at), c.A)
		}
		for ; at < int(c.N); at += l.lanes {
			l.add(l.code.NarrowBroadcast, c.Dst.from(at), c.A)
		}
	default:
		blocks := (int(c.N) + Lanes - 1) / Block // the last vector may be rounded up
		if blocks > 0 {
			l.addLoop(calls, blocks)
		}
		for _, c := range calls {
			l.addNarrow(c, blocks*Block)
		}
	}
}

// addNarrow maps the words from a position on.
func (l *stepList) addNarrow(c Call, position int) {
	for ; position < int(c.N); position += l.lanes {
		l.add(l.code.Narrow[c.formula], from(c.operands(), position)...)
	}
}

func (l *stepList) addLoop(calls []Call, blocks int) {
	words := blocks * Block
	length := words // of a strip
	if len(calls) > 1 {
		length = min(length, strip)
	}
	operands := make([][]Operand, len(calls))
	for i, c := range calls {
		for _, o := range c.operands() {
			if period := int(o.Wrap) + 1; period > Block { // a step can repeat only a single block
				length = min(length, period)
			}
			operands[i] = append(operands[i], l.widened(o))
		}
	}
	addStrip := func(position, length int) {
		for i, c := range calls {
			l.addWide(l.code.Wide[c.formula], length, from(operands[i], position))
		}
	}
	addStrip(0, length)
	l.repeat(len(calls), length, words/length)
	if rest := words % length; rest > 0 {
		addStrip(words-rest, rest)
	}
}

// widened is an operand that repeats after a block at the soonest. One that repeats sooner is copied.
func (l *stepList) widened(o Operand) Operand {
	if o.Wrap <= 0 || o.Wrap+1 >= Block {
		return o
	}
	block := At(Aligned(Block))
	l.addNarrow(Map(ir.Copy, block, Block, o), 0)
	block.Wrap = Block - 1
	return block
}

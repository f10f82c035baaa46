package graph

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/shoal-rl/shoal/graph/ir"
)

// Adopt moves another module's buffers into this one, with a prefix to their names. The other
// module is then of no use, but for its programs: see [Steps.Include] and [Steps.Interleave].
func (m *Module) Adopt(prefix string, other *Module) {
	m.mustBeOpen()
	other.mustBeOpen()
	other.planned = true
	if other.err != nil {
		m.failf("%w", other.err)
	}
	for _, b := range other.lowered.Buffers {
		b.Name = prefix + b.Name
		m.add(b)
	}
	maps.Copy(m.walks, other.walks)
	maps.Copy(m.calls, other.calls)
	maps.Copy(m.counters, other.counters)
	maps.Copy(m.scratch, other.scratch)
	maps.Copy(m.yields, other.yields)
}

// PrefixDraws puts a prefix before the purpose of every later draw, in place of any earlier
// prefix. Code that is used twice then draws other numbers the second time.
func (m *Module) PrefixDraws(prefix string) { m.drawPrefix = prefix }

// Include adds the steps of an adopted program.
func (s *Steps) Include(p *Program) { *s.into = append(*s.into, p.Steps...) }

// Yield writes a buffer at once, and lets the programs that this one is interleaved with have their
// turn. The rest of the block sees what was written meanwhile. No gradient passes through that.
func (b *Block) Yield(buffer *Buffer, value Expr) {
	b.mustBeWritable(buffer)
	written := write{buffer: buffer, value: b.operand(value, buffer.Type).Broadcast(buffer.Shape...).node}
	b.module.yields[b.finish([]write{written})] = true
}

// A layer is a program's steps, or the body of one of the loops around its yield.
type layer struct {
	turns         int      // how often it yields
	loop          *ir.Loop // nil for the program itself
	before, after []ir.Step
	// The innermost layer has the two halves of the block that yields. If the second writes nothing, the next step stands for it.
	upToYield, fromYield []ir.Step
}

func (m *Module) countYields(steps ...ir.Step) (count int) {
	for _, b := range ir.Blocks(steps) {
		if m.yields[b] {
			count++
		}
	}
	return count
}

// layers cuts steps that yield in one place, from the outside in.
func (m *Module) layers(steps []ir.Step) []layer {
	at := slices.IndexFunc(steps, func(s ir.Step) bool { return m.countYields(s) > 0 })
	loop := steps[at].Loop
	if loop == nil {
		end := min(at+2, len(steps))
		return []layer{{turns: 1, before: steps[:at], upToYield: steps[at : at+1], fromYield: steps[at+1 : end], after: steps[end:]}}
	}
	inner := m.layers(loop.Body)
	inner[0].loop = loop
	outer := layer{turns: loop.Count * inner[0].turns, before: steps[:at], after: steps[at+1:]}
	return append([]layer{outer}, inner...)
}

// Turns is how often one run of a program yields. It is an error if it does so in more than one place.
func (m *Module) Turns(p *Program) (int, error) {
	switch places := m.countYields(p.Steps...); places {
	case 0:
		return 0, nil
	case 1:
		return m.layers(p.Steps)[0].turns, nil
	default:
		return 0, fmt.Errorf("the program %q yields in %d places", p.Name, places)
	}
}

// ErrOutOfStep is wrapped by the error of programs whose loops cannot be interleaved.
var ErrOutOfStep = errors.New("the loops do not nest")

// Interleave adds adopted programs, each of which yields in one place. All run up to their yields,
// between adds the steps that follow, and then all go on. The program with most turns runs once, and the
// others as often as it takes to keep up. Of any two of their loops, one's turns must divide the other's.
func (s *Steps) Interleave(programs []*Program, between func(s *Steps)) {
	w := weaver{Steps: s, between: between}
	for _, p := range programs {
		if turns, err := s.module.Turns(p); err != nil || turns == 0 {
			s.module.failf("the program %q must yield in one place", p.Name)
			return
		}
		w.layers = append(w.layers, s.module.layers(p.Steps)...)
	}
	for _, l := range w.layers {
		w.turns = append(w.turns, l.turns)
	}
	slices.Sort(w.turns)
	w.turns = slices.Compact(w.turns)
	slices.Reverse(w.turns)
	for i, inner := range w.turns[1:] {
		if inner == 0 || w.turns[i]%inner != 0 {
			s.module.failf("%w: one takes %d turns, and another %d", ErrOutOfStep, w.turns[i], inner)
			return
		}
	}
	w.weave(nil)
}

// A weaver nests one loop for each number of turns that a layer has.
type weaver struct {
	*Steps
	between func(s *Steps)
	layers  []layer
	turns   []int // falling, down to 1
}

// weave adds the layers whose depth is the number of loops that are open. It is given their counters.
func (w *weaver) weave(counters []*Buffer) {
	turns := w.turns[len(counters)]
	layers := slices.DeleteFunc(slices.Clone(w.layers), func(l layer) bool { return l.turns != turns })
	for _, l := range layers {
		if l.loop != nil {
			w.count(l, counters)
		}
		*w.into = append(*w.into, l.before...)
	}
	if turns == 1 {
		w.takeTurn(layers)
	} else {
		w.Loop(turns/w.turns[len(counters)+1], func(counter *Buffer) { w.weave(append(counters, counter)) })
	}
	for _, l := range slices.Backward(layers) {
		*w.into = append(*w.into, l.after...)
	}
}

// takeTurn adds the blocks that yield, around the steps that come between.
func (w *weaver) takeTurn(layers []layer) {
	var turn []ir.Step
	for _, l := range layers {
		turn = append(turn, l.upToYield...)
	}
	outer := w.into
	w.into = &turn
	w.between(w.Steps)
	w.into = outer
	for _, l := range layers {
		turn = append(turn, l.fromYield...)
	}
	*outer = append(*outer, w.module.merge(turn)...)
}

// count gives a layer's counter the value that its own loop would have.
func (w *weaver) count(l layer, counters []*Buffer) {
	delete(w.module.counters, l.loop.Counter)
	w.Block(func(b *Block) {
		passes := b.Int(0)
		for depth, counter := range counters {
			passes = passes.Add(b.Get(counter).Mul(w.turns[depth+1] / l.turns))
		}
		pass := passes.Mod(l.loop.Count)
		if l.loop.Reverse {
			pass = b.Int(l.loop.Count - 1).Sub(pass)
		}
		b.Set(l.loop.Counter, pass)
	})
}

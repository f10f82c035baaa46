package envs

import (
	"slices"

	"github.com/shoal-rl/shoal/graph"
)

// A Tape keeps moments of a [Vector], so that it can be wound back to them. A step from a
// restored moment meets the same random numbers, in a block that calls [graph.Block.Redraw].
type Tape struct {
	live, kept []*graph.Buffer
}

// NewTape declares room for some moments of a vector whose environment is a graph.
func NewTape(m *graph.Module, name string, v *Vector, slots int) Tape {
	t := Tape{live: append(slices.Clone(v.state), v.clock)}
	if v.age != nil {
		t.live = append(t.live, v.age)
	}
	for i, live := range t.live {
		declare := m.Float
		if i >= len(v.state) {
			declare = m.Int
		}
		t.kept = append(t.kept, declare(name+"."+live.Name, slices.Concat([]int{slots}, live.Shape)...))
	}
	return t
}

// Save keeps the vector as it is at the start of the block.
func (t Tape) Save(b *graph.Block, slot graph.Operand) {
	for i, live := range t.live {
		b.SetAt(t.kept[i], slot, b.Get(live))
	}
}

// Restore puts the vector back as it was saved, from the next block on.
func (t Tape) Restore(b *graph.Block, slot graph.Operand) {
	for i, live := range t.live {
		b.Set(live, b.Get(t.kept[i]).At(slot))
	}
}

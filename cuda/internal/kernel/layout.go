package kernel

import (
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/graph/ir"
)

// A Layout says where a module's data lies on a card. It is the same for all cards.
//
// The state is an array of groups of Lanes seeds, a group to a block. Word i of
// a buffer is at (Offsets[buffer] + i)·Lanes + lane within its group.
type Layout struct {
	Lanes   int
	Words   int // of state for each seed
	Offsets map[*ir.Buffer]int
	// Seed is one more buffer, which the host fills with each seed's number.
	Seed *ir.Buffer
	// Inputs is another, which the host fills with InputValues for each seed. Those
	// values stand nowhere in a kernel's code.
	Inputs      *ir.Buffer
	InputValues []uint32
	// Constants is the one array that all seeds share.
	Constants []uint32

	places map[*ir.Node]int // in Inputs or in Constants
}

// NewLayout lays out a planned module.
func NewLayout(m *ir.Module) (*Layout, error) {
	l := &Layout{Lanes: 1, Offsets: map[*ir.Buffer]int{}, places: map[*ir.Node]int{}}
	if m.OneRow && !slices.ContainsFunc(m.Blocks(), needsBlock) {
		l.Lanes = warp
	}
	for _, block := range m.Blocks() {
		for _, n := range block.Nodes {
			l.placeConstant(n)
		}
	}
	l.Seed = &ir.Buffer{Name: "the seed", Type: ir.Int}
	l.Inputs = &ir.Buffer{Name: "the inputs", Shape: []int{len(l.InputValues)}}
	for _, b := range append([]*ir.Buffer{l.Seed, l.Inputs}, m.Buffers...) {
		l.Offsets[b] = l.Words
		l.Words += roundUp(b.Size(), vector)
	}
	l.Words = roundUp(l.Words, warp) // a whole number of cache lines
	if words := max(l.Words, len(l.Constants)); words > maxWords {
		return nil, fmt.Errorf("one seed needs %d MB on the GPU, and the limit is %d MB; make replay, envs, horizon or hidden smaller",
			words>>18, maxWords>>18)
	}
	return l, nil
}

func (l *Layout) placeConstant(n *ir.Node) {
	switch {
	case n.Input != "":
		l.places[n] = len(l.InputValues)
		l.InputValues = append(l.InputValues, n.Data[0])
	case n.Op == ir.Const:
		l.places[n] = len(l.Constants)
		l.Constants = append(l.Constants, n.Data...)
		l.Constants = append(l.Constants, make([]uint32, roundUp(n.Size, vector)-n.Size)...)
	}
}

// needsBlock reports whether a block of a one-row module is too much for one thread.
func needsBlock(b *ir.Block) bool {
	// Long arrays go to local memory, which the driver reserves for every thread
	// that the card can hold.
	const maxMatrix, maxLocal = 64, 2048
	local := 0
	for _, n := range b.Nodes {
		if !n.IsLeaf() && n.Size > unrolled {
			local += n.Size
		}
		if n.K*n.N > maxMatrix || local > maxLocal {
			return true
		}
	}
	return false
}

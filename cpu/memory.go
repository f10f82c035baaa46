package cpu

import (
	"unsafe"

	"github.com/shoal-rl/shoal/cpu/internal/kernel"
)

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// offsetBy moves an operand on by some words.
func offsetBy(o kernel.Operand, words int) kernel.Operand {
	o.Ptr = unsafe.Add(o.Ptr, 4*words)
	return o
}

// offsets makes a table of n offsets for a kernel.
func offsets(n int, at func(i int) int) kernel.Operand {
	table := make([]uint32, n)
	for i := range table {
		table[i] = uint32(at(i))
	}
	return kernel.At(table)
}

// A pool hands out memory while code is compiled. What was freed last is used
// first, since at run time it will still be in the cache.
type pool map[int][]*slab

// A slab is memory from a pool, with the number of values that live in it.
type slab struct {
	words []uint32
	pool  pool
	users int
}

func (p pool) take(words int) *slab {
	words = roundUp(words, kernel.Lanes)
	free := p[words]
	if len(free) == 0 {
		return &slab{words: kernel.Aligned(words), pool: p, users: 1}
	}
	s := free[len(free)-1]
	p[words] = free[:len(free)-1]
	s.users = 1
	return s
}

// release drops one user. A nil slab stands for memory that no pool owns.
func (s *slab) release() {
	if s == nil {
		return
	}
	s.users--
	// A single vector is not used again, so that the calls on such values can run in any order.
	if s.users == 0 && len(s.words) > kernel.Lanes {
		s.pool[len(s.words)] = append(s.pool[len(s.words)], s)
	}
}

// A lease is memory that is released all at once.
type lease []*slab

func (l *lease) take(p pool, words int) kernel.Operand {
	*l = append(*l, p.take(words))
	return kernel.At((*l)[len(*l)-1].words)
}

func (l *lease) release() {
	for _, s := range *l {
		s.release()
	}
	*l = nil
}

// A tile is a value's rows in lanes, feature after feature.
type tile struct {
	kernel.Operand
	features int
	slab     *slab
}

// repeats reports whether the tile stores less than it stands for: one feature
// for all, or one vector. Only maps can read such a tile.
func (t tile) repeats() bool { return t.Wrap != -1 }

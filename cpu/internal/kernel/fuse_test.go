package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/graph/ir"
)

// stepSets lists the sets that have steps.
func stepSets(t *testing.T) []*Set {
	sets := vectorSets()
	if len(sets) == 0 {
		t.Skip("this processor has no assembly kernels")
	}
	return sets
}

func normals(r *rand.Rand, n int) []uint32 {
	words := Aligned(n)
	for i := range words {
		words[i] = ir.Word(r.NormFloat64())
	}
	return words
}

func runAll(calls []Call) {
	for i := range calls {
		calls[i].Run(&calls[i], 0)
	}
}

func sameFloat(a, b uint32) bool {
	return a == b || math.IsNaN(float64(math.Float32frombits(a))) && math.IsNaN(float64(math.Float32frombits(b)))
}

// randomCalls makes calls on a few regions of memory, so that they often read and overwrite each other's words.
func randomCalls(r *rand.Rand, s *Set, memory []uint32, regions int) (calls []Call) {
	size := len(memory) / regions
	words := 0
	for range 40 {
		if words == 0 || r.IntN(4) == 0 {
			words = []int{1, 5, 16, 40, 64, 100, 192, 512, 600, 1000}[r.IntN(10)]
		}
		target := r.IntN(regions)
		dst := At(memory[target*size+Block*r.IntN(2):])
		elsewhere := func() Operand { return At(memory[(target+1+r.IntN(regions-1))%regions*size+Block*r.IntN(2):]) }
		argument := func() Operand {
			if r.IntN(4) == 0 {
				return dst
			}
			o := elsewhere()
			o.Wrap = []int32{-1, -1, -1, -1, 15, 31, 63, 127, 511}[r.IntN(9)]
			return o
		}
		index := At([]uint32{uint32(r.IntN(8) - 2)})
		switch r.IntN(12) {
		case 0:
			calls = append(calls, Broadcast(dst, words, elsewhere()))
		case 1:
			calls = append(calls, Move(dst.from(r.IntN(20)), elsewhere().from(r.IntN(20))))
		case 2:
			calls = append(calls, LoadEntry(dst, elsewhere(), index, 4, 1+r.IntN(16)))
		case 3:
			calls = append(calls, StoreEntry(dst, elsewhere(), index, 4, 1+r.IntN(16)))
		case 4:
			calls = append(calls, s.Multiply(Call{
				Dst: dst, A: elsewhere(), B: elsewhere(), C: elsewhere(), M: 1, N: 48, K: 3, AK: 1, BK: 48, Start: LaneBias,
			})...)
		case 5:
			calls = append(calls, Map(ir.Copy, dst.from(r.IntN(20)), words, elsewhere()))
		default:
			fn := []ir.Fn{ir.Add, ir.Sub, ir.Min, ir.Tanh, ir.Select, ir.Sin}[r.IntN(6)]
			calls = append(calls, Map(fn, dst, words, []Operand{argument(), argument(), argument()}[:fn.Arity()]...))
		}
	}
	return calls
}

func TestFusedCallsDoWhatTheyWouldOneByOne(t *testing.T) {
	const regions, size = 5, 1152
	for _, s := range stepSets(t) {
		for seed := range uint64(300) {
			r := rand.New(rand.NewPCG(seed, 0))
			memory := normals(r, regions*size)
			before, calls := slices.Clone(memory), randomCalls(r, s, memory, regions)
			for _, c := range calls {
				runAll(s.Fuse([]Call{c}))
			}
			want := slices.Clone(memory)
			copy(memory, before)
			runAll(s.Fuse(calls))
			if !slices.EqualFunc(memory, want, sameFloat) {
				t.Fatalf("%s, seed %d: the memory differs", s.Name, seed)
			}
		}
	}
}

func TestEntriesAreClampedAsInPlainGo(t *testing.T) {
	for _, s := range stepSets(t) {
		for index, entry := range map[int32]int{math.MinInt32: 0, -1: 0, 0: 0, 1: 1, 2: 2, 3: 2, math.MaxInt32: 2} {
			table, dst, at := []uint32{0, 1, 2, 3, 4, 5}, []uint32{9, 9, 9}, At([]uint32{uint32(index)})
			runAll(s.Fuse([]Call{LoadEntry(At(dst), At(table), at, 3, 2), StoreEntry(At(table), At([]uint32{7, 8}), at, 3, 2)}))
			want := slices.Replace([]uint32{0, 1, 2, 3, 4, 5}, 2*entry, 2*entry+2, 7, 8)
			if first := uint32(2 * entry); !slices.Equal(dst, []uint32{first, first + 1, 9}) || !slices.Equal(table, want) {
				t.Errorf("%s, index %d: loaded %v, and left %v", s.Name, index, dst, table)
			}
		}
	}
}

// unchained computes a term one function at a time.
func unchained(s *Set, t Term, operands [][]uint32, words int) Operand {
	switch {
	case t.Scalar:
		return At(slices.Repeat(operands[t.Operand][:1], words+Lanes))
	case t.Args == nil:
		return At(operands[t.Operand])
	}
	var args []Operand
	for _, arg := range t.Args {
		args = append(args, unchained(s, arg, operands, words))
	}
	dst := At(Aligned(words))
	runAll(s.Fuse([]Call{Map(t.Fn, dst, words, args...)}))
	return dst
}

func TestAChainGivesTheBitsOfItsFunctions(t *testing.T) {
	const words = 2*Block + 20
	r := rand.New(rand.NewPCG(1, 0))
	for _, s := range stepSets(t) {
		for f := Formula(ir.NumFns); f < NumFormulas; f++ {
			var operands [][]uint32
			var args []Operand
			for i := range f.Term().Operands() {
				operands = append(operands, normals(r, words))
				args = append(args, At(operands[i]))
				if f.Term().IsScalar(i) {
					args[i].Wrap = 0
				}
			}
			got, want := Aligned(words), unchained(s, f.Term(), operands, words)
			runAll(s.Fuse([]Call{f.Map(At(got), words, args...)}))
			for i := range words {
				if !sameFloat(got[i], *want.word(0, i)) {
					t.Fatalf("%s, chain %d, word %d: got %x, want %x", s.Name, f-Formula(ir.NumFns), i, got[i], *want.word(0, i))
				}
			}
		}
	}
}

package kernel

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/conformance"
)

func generate(t *testing.T, m *graph.Module, sharedLimit int) (kernels []*Kernel) {
	t.Helper()
	module, err := m.Lower()
	if err != nil {
		t.Fatal(err)
	}
	layout, err := NewLayout(module)
	if err != nil {
		t.Fatal(err)
	}
	kernels, err = layout.Kernels(module, Target{SharedLimit: sharedLimit})
	if err != nil {
		t.Fatal(err)
	}
	return kernels
}

// The source is the key of the cache, so it must not vary from run to run.
func TestKernelsFitTheCardAndAreWrittenAlikeEachTime(t *testing.T) {
	for _, c := range conformance.Cases(30) {
		for _, limit := range []int{48 << 10, 99 << 10, 227 << 10} {
			again := generate(t, c.Build().Module, limit)
			for i, k := range generate(t, c.Build().Module, limit) {
				if k.Shared > limit || k.Threads%warp != 0 || k.Source != again[i].Source {
					t.Errorf("%s: %d threads and %d of %d bytes; the same source twice: %t",
						c.Name, k.Threads, k.Shared, limit, k.Source == again[i].Source)
				}
			}
		}
	}
}

func TestALayerAndItsGradientStayOnTheChip(t *testing.T) {
	const rows, width = 2048, 64
	m := graph.NewModule()
	inputs, weights := m.Float("inputs", rows, width), m.Float("weights", width, width)
	m.Program("step", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) {
			w := b.Get(weights)
			b.Set(weights, w.Sub(b.Grad(b.Get(inputs).MatMul(w).Tanh().Sum(), w)[0]))
		})
	})
	k := generate(t, m, 227<<10)[0]
	const products, inputBytes = 2 * 2 * rows * width * width, 4 * rows * width
	// Each of the two products reads the inputs, and a tile needs a barrier after each.
	if c := k.Cost; k.Scratch != 0 || c.Bytes != 2*inputBytes || c.FLOPs < products || c.FLOPs > 1.02*products || c.Barriers > 2*rows/64+4 {
		t.Errorf("%d words of scratch memory, and %+v", k.Scratch, c)
	}
}

func TestBarriersStandOnlyBetweenPassesThatRace(t *testing.T) {
	x, y := &slot{space: inShared, words: 8}, &slot{space: inShared, offset: 8, words: 8}
	overX := &slot{space: inShared, offset: 4, words: 4}
	read := func(s *slot) *step { return &step{code: "read", uses: []use{{slot: s}}} }
	write := func(s *slot) *step { return &step{code: "write", uses: []use{{slot: s, write: true}}} }
	for want, steps := range map[string][]*step{
		"read read write":              {read(x), read(x), write(y)},
		"write | read read":            {write(x), read(x), read(x)},
		"read | write":                 {read(x), write(overX)},
		"write | for { write read | }": {write(x), enclose("for {", 2, []*step{write(y), read(x)})},
		"for { write | read | } write": {enclose("for {", 2, []*step{write(x), read(x)}), write(x)},
	} {
		w := writer{code: new(strings.Builder), barriers: true}
		w.steps(steps, 1)
		got := strings.Join(strings.Fields(strings.ReplaceAll(w.code.String(), "__syncthreads();", "|")), " ")
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSlotsInUseTogetherNeverOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := newMemory(&Layout{Lanes: 1})
		for i := range rapid.IntRange(1, 30).Draw(t, "slots") {
			s := m.slot(i, slot{words: rapid.IntRange(1, 100).Draw(t, "words"), period: 8 * rapid.IntRange(0, 2).Draw(t, "period")})
			s.first = rapid.IntRange(0, 10).Draw(t, "first")
			s.last = s.first + rapid.IntRange(0, 5).Draw(t, "length")
			s.accesses = float64(rapid.IntRange(1, 500).Draw(t, "accesses"))
		}
		limit := rapid.IntRange(0, 500).Draw(t, "limit")
		shared, scratch := m.place(limit)
		for i, s := range m.slots {
			if end := s.offset + s.extent(s.space); shared > limit || s.offset%vector != 0 || end > map[space]int{inShared: shared, inScratch: scratch}[s.space] {
				t.Fatalf("%+v is outside %d shared and %d scratch words", s, shared, scratch)
			}
			for _, other := range m.slots[:i] {
				if s.first <= other.last && other.first <= s.last && s.overlaps(other) {
					t.Fatalf("%+v overlaps %+v", s, other)
				}
			}
		}
	})
}

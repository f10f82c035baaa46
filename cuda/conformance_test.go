//go:build gpu

package cuda

import (
	"flag"
	"testing"

	"github.com/shoal-rl/shoal/internal/conformance"
	"github.com/shoal-rl/shoal/internal/standin"
)

var randomPrograms = flag.Int("random", 40, "how many random programs to check")

// The tests named TestCard… need nothing of the stand-in. The GPU bundle runs
// them on a real card.
func TestMain(m *testing.M) { standin.Main(m, standin.Large, standin.Small) }

// open returns an executor of the first card, with at most the given shared
// memory for a block.
func open(t *testing.T, sharedKB int) *Executor {
	t.Helper()
	e := openAll(t)
	e.cards = e.cards[:1]
	e.cards[0].SharedPerBlock = min(e.cards[0].SharedPerBlock, sharedKB<<10)
	return e
}

const allShared = 1 << 10

func openAll(t *testing.T) *Executor {
	t.Helper()
	e, err := Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { check(t, e.Close()) })
	return e
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// cases is the conformance suite, or with -short a few of its cases.
func cases(random int) []conformance.Case {
	if testing.Short() {
		return conformance.Quick()
	}
	return conformance.Cases(random)
}

func TestCardConforms(t *testing.T) {
	e := open(t, allShared)
	for _, c := range cases(*randomPrograms) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			check(t, c.Check(e))
		})
	}
}

// With 1 KB nearly every value is in scratch memory, and the barriers move.
func TestCardGivesTheSameBitsWithLessSharedMemory(t *testing.T) {
	large, small, tiny := open(t, allShared), open(t, 64), open(t, 1)
	for _, c := range cases(*randomPrograms / 4) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			k, seeds := c.Build(), []int{3, 4}
			want := must(k.Run(large, seeds, len(seeds)))
			for _, e := range []*Executor{small, tiny} {
				got := must(k.Run(e, seeds, len(seeds)))
				for i, b := range k.Buffers() {
					check(t, conformance.Case{}.Compare(b, got[i], want[i]))
				}
			}
		})
	}
}

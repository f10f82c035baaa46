//go:build gpu

package cuda

import (
	"errors"
	"flag"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/conformance"
	"github.com/shoal-rl/shoal/internal/testing/standin"
)

var randomPrograms = flag.Int("random", 40, "how many random programs to check")

// The tests named TestCard… need nothing of the stand-in, and no file. The GPU bundle
// runs them on a real card, each at one precision at a time.
func TestMain(m *testing.M) { standin.Main(m, standin.Large, standin.Small) }

func atBothPrecisions(t *testing.T, test func(t *testing.T, precision graph.Precision)) {
	for _, precision := range []graph.Precision{graph.Float32, graph.TF32} {
		t.Run(string(precision), func(t *testing.T) {
			if precision == graph.TF32 && !slices.ContainsFunc(Diagnose().Cards, HasTensorCores) {
				t.Skip("no card has TF32")
			}
			test(t, precision)
		})
	}
}

// open returns an executor of the first card, with at most the given shared
// memory for a block.
func open(t *testing.T, precision graph.Precision, sharedKB int) *Executor {
	t.Helper()
	all := openAll(t, precision)
	all.cards[0].SharedPerBlock = min(all.cards[0].SharedPerBlock, sharedKB<<10)
	return &Executor{cards: all.cards[:1], compiler: all.compiler, precision: precision}
}

const allShared = 1 << 10

func openAll(t *testing.T, precision graph.Precision) *Executor {
	t.Helper()
	e, err := OpenAt(precision)
	check(t, err)
	t.Cleanup(func() { check(t, e.Close()) })
	if why := errors.Join(e.PassedOver...); errors.Is(why, ErrSelfCheck) {
		t.Fatal(why)
	}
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
	atBothPrecisions(t, func(t *testing.T, precision graph.Precision) {
		e := open(t, precision, allShared)
		for _, c := range cases(*randomPrograms) {
			t.Run(c.Name, func(t *testing.T) {
				t.Parallel()
				check(t, c.Check(e))
			})
		}
	})
}

// With 1 KB nearly every value is in scratch memory, and the barriers move.
func TestCardGivesTheSameBitsWithLessSharedMemory(t *testing.T) {
	atBothPrecisions(t, func(t *testing.T, precision graph.Precision) {
		large, small, tiny := open(t, precision, allShared), open(t, precision, 64), open(t, precision, 1)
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
	})
}

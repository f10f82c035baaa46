//go:build gpu

package cuda

import (
	"fmt"
	"testing"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/conformance"
)

// A probe is a block that takes one of the generator's rarer paths. Its inputs
// are random, and it returns the values to compare.
type probe func(b *graph.Block, normal func(shape ...int) graph.Expr) []graph.Expr

var probes = map[string]probe{
	"one value padded for two readers": func(_ *graph.Block, normal func(...int) graph.Expr) []graph.Expr {
		x := normal(32, 16).Tanh()
		return []graph.Expr{x.MatMul(normal(16, 24)), normal(32, 16).MatMul(x.Transpose()), x.Reshape(64, 8).MatMul(normal(8, 12))}
	},
	"a prime number of rows": func(_ *graph.Block, normal func(...int) graph.Expr) []graph.Expr {
		x := normal(211, 12)
		y := x.MatMul(normal(12, 40)).Tanh()
		return []graph.Expr{y, x.Transpose().MatMul(y), y.Sum(0), y.Sum(1), y.Sum(1).Sum()}
	},
	"several matrix rows to a row": func(_ *graph.Block, normal func(...int) graph.Expr) []graph.Expr {
		x := normal(37*5, 6)
		y := x.MatMul(normal(6, 10)).Tanh()
		pooled := y.Reshape(37, 5, 10).Sum(1)
		return []graph.Expr{pooled.MatMul(normal(10, 2)), x.Transpose().MatMul(y), y.Sum(0)}
	},
	"more sums than registers": func(_ *graph.Block, normal func(...int) graph.Expr) (sums []graph.Expr) {
		x := normal(150, 16)
		for range 8 {
			sums = append(sums, x.Transpose().MatMul(normal(150, 16).Add(x)))
		}
		return sums
	},
	"rows in vectors": func(_ *graph.Block, normal func(...int) graph.Expr) []graph.Expr {
		x := normal(1300)
		centred := x.Sub(x.Mean())
		return []graph.Expr{centred, centred.Square().Sum(), x.Gt(0).Int()}
	},
	"duplicates in different tiles": func(b *graph.Block, normal func(...int) graph.Expr) []graph.Expr {
		b.SetAt(b.Module().Float("table", 50, 12), b.Random("entries", 0).Below(50, 333), normal(333, 12))
		return nil
	},
	"one row in a block of threads": func(b *graph.Block, normal func(...int) graph.Expr) []graph.Expr {
		table, x := b.Module().Float("table", 5, 20), normal(1, 20)
		y := x.MatMul(normal(20, 20)).Tanh().Reshape(20)
		entry := y.Sum().Abs().Int()
		b.SetAt(table, entry, b.Get(table).At(entry.Add(1)).Add(y))
		return []graph.Expr{y.At(entry), y.Unsqueeze().MatMul(x)}
	},
}

func TestCardOnAwkwardTiles(t *testing.T) {
	atBothPrecisions(t, func(t *testing.T, precision graph.Precision) {
		executors := []graph.Executor{open(t, precision, allShared), open(t, precision, 1)}
		for name, build := range probes {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				k := &conformance.Kit{Module: graph.NewModule()}
				k.Program("probe", func(s *graph.Steps) { s.Block(build.store) })
				want := must(k.Run(graph.Reference(1), []int{7, 8}, 1))
				for _, e := range executors {
					got := must(k.Run(e, []int{7, 8}, 2))
					for i, b := range k.Buffers() {
						check(t, conformance.Case{Tolerance: 5e-5, Floor: 4}.At(precision).Compare(b, got[i], want[i]))
					}
				}
			})
		}
	})
}

func (p probe) store(b *graph.Block) {
	draws := 0
	values := p(b, func(shape ...int) graph.Expr {
		draws++
		return b.Random(fmt.Sprint("input ", draws), 0).Normal(shape...)
	})
	for i, x := range values {
		b.Set(b.Module().Float(fmt.Sprint("value ", i), x.Shape()...), x.Float())
	}
}

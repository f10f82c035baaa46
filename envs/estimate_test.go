package envs_test

import (
	"math"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func TestEstimateEqualsTheStatistic(t *testing.T) {
	statistics := []envs.Statistic{
		envs.Mean, envs.Deviation, envs.Ratio, envs.Shortfall(0.01), envs.Shortfall(0.3), envs.Shortfall(1),
		envs.CertaintyEquivalent(1e-6), envs.CertaintyEquivalent(1), envs.CertaintyEquivalent(1e4),
	}
	for _, samples := range [][]float32{{3, -1, 4, 1, -5, 9, 2}, {2, 2, 2, 2, 7}, {-900, 300, 1000}, {0, 0}} {
		tally := envs.Tally{Count: float64(len(samples))}
		for _, x := range slices.Sorted(slices.Values(samples)) {
			tally.Sum += float64(x)
			tally.Squares += float64(x * x)
			tally.Sorted = append(tally.Sorted, float64(x))
		}
		for _, s := range statistics {
			got := testutil.Eval(t, func(b *graph.Block) graph.Expr { return s.Estimate(b.Const(samples, len(samples))) })
			want := s.Of(tally)
			testutil.Near(t, "the estimate", got, 1e-4*max(1, math.Abs(want)), want)
		}
	}
}

package graph_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/graph"
)

const draws = 200_000

func drawn(seed int, build func(b bench) graph.Expr) []float64 {
	return widen(must(evaluate(cpu.New(1), seed, build)))
}

func studentT(dof float64) func(graph.Draw, ...int) graph.Expr {
	return func(d graph.Draw, shape ...int) graph.Expr { return d.StudentT(graph.Input("dof", dof), shape...) }
}

func TestDrawsFollowTheirDistributions(t *testing.T) {
	for name, c := range map[string]struct {
		cdf  func(float64) float64
		draw func(graph.Draw, ...int) graph.Expr
	}{
		"uniform":     {distuv.UnitUniform.CDF, graph.Draw.Uniform},
		"normal":      {distuv.UnitNormal.CDF, graph.Draw.Normal},
		"exponential": {distuv.Exponential{Rate: 1}.CDF, graph.Draw.Exponential},
		"t(0.4)":      {distuv.StudentsT{Sigma: 1, Nu: 0.4}.CDF, studentT(0.4)},
		"t(1)":        {distuv.StudentsT{Sigma: 1, Nu: 1}.CDF, studentT(1)},
		"t(3.5)":      {distuv.StudentsT{Sigma: 1, Nu: 3.5}.CDF, studentT(3.5)},
		"t(30)":       {distuv.StudentsT{Sigma: 1, Nu: 30}.CDF, studentT(30)},
	} {
		x := drawn(1, func(b bench) graph.Expr { return c.draw(b.Random("x", 0), draws) })
		slices.Sort(x)
		distance := 0.0
		for i, v := range x {
			distance = max(distance, math.Abs(c.cdf(v)-(float64(i)+0.5)/draws))
		}
		if limit := 1.95 / math.Sqrt(draws); distance > limit { // Kolmogorov's, at 0.1%
			t.Errorf("%s: the distributions are %v apart, above %v", name, distance, limit)
		}
	}
}

// expectShares holds the frequencies of 0, 1, … within four standard errors.
func expectShares(t *testing.T, x []float64, shares ...float64) {
	t.Helper()
	counts, n := make([]float64, len(shares)), float64(len(x))
	for _, v := range x {
		counts[int(v)]++
	}
	for i, p := range shares {
		if math.Abs(counts[i]/n-p) > 4*math.Sqrt(p*(1-p)/n) {
			t.Errorf("%d has a share of %v, want %v", i, counts[i]/n, p)
		}
	}
}

func TestChoicesFollowTheirWeights(t *testing.T) {
	expectShares(t, drawn(1, func(b bench) graph.Expr { return b.Random("x", 0).Below(3, draws) }), 1./3, 1./3, 1./3)
	expectShares(t, drawn(1, func(b bench) graph.Expr {
		return b.Random("x", 0).Categorical(b.vector(0, 1, 0, 3, 0).Broadcast(draws, 5))
	}), 0, 0.25, 0, 0.75, 0)
}

func TestADrawDependsOnItsSeedPurposeAndStepAlone(t *testing.T) {
	normal := func(seed int, purpose string, step, n int) []float64 {
		return drawn(seed, func(b bench) graph.Expr { return b.Random(purpose, step).Normal(n) })
	}
	base := normal(1, "x", 0, draws)
	if !slices.Equal(normal(1, "x", 0, 5), base[:5]) {
		t.Error("a shorter draw is not the start of a longer one")
	}
	shared := func(seed int) []float64 {
		return drawn(seed, func(b bench) graph.Expr { return b.Random("x", 0).Shared().Normal(draws) })
	}
	if !slices.Equal(shared(1), shared(2)) {
		t.Error("a shared draw differs between seeds")
	}
	for name, other := range map[string][]float64{
		"seed": normal(2, "x", 0, draws), "purpose": normal(1, "y", 0, draws), "step": normal(1, "x", 1, draws),
		"element": append(slices.Clone(base[1:]), 0), "sharing": shared(1),
	} {
		if r := stat.Correlation(base, other, nil); math.Abs(r) > 4/math.Sqrt(draws) {
			t.Errorf("another %s has a correlation of %v", name, r)
		}
	}
}

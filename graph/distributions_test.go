package graph_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/shoal-rl/shoal/graph"
)

func TestPoissonCountsFollowTheirDistribution(t *testing.T) {
	for _, c := range []struct{ mean, largest float64 }{
		{0.002, 0.002}, {0.3, 1}, {0.3, 1000}, {3, 3}, {10, 10}, {10.01, 11}, {40, 40}, {1000, 1000}, {1e5, math.Inf(1)},
	} {
		x := drawn(1, func(b bench) graph.Expr {
			return b.Random("x", 0).Poisson(b.vector(float32(c.mean)).Broadcast(draws), c.largest)
		})
		mean, variance := stat.MeanVariance(x, nil)
		if math.Abs(mean-c.mean) > 4*math.Sqrt(c.mean/draws) || math.Abs(variance-c.mean) > 4*math.Sqrt((c.mean+2*c.mean*c.mean)/draws) {
			t.Errorf("%v: the mean is %v and the variance %v", c, mean, variance)
		}

		seen := map[float64]float64{}
		for _, count := range x {
			seen[count]++
		}
		// Neighbouring counts share a bin until it expects 50 draws. The last bin takes the tail.
		observed, expected := []float64{0}, []float64{0}
		left := float64(draws)
		highest := slices.Max(x)
		for k := 0.0; k <= highest; k++ {
			if expected[len(expected)-1] >= 50 && left >= 50 {
				observed, expected = append(observed, 0), append(expected, 0)
			}
			share := draws * distuv.Poisson{Lambda: c.mean}.Prob(k)
			observed[len(observed)-1] += seen[k]
			expected[len(expected)-1] += share
			left -= share
		}
		chi := distuv.ChiSquared{K: float64(len(observed) - 1)}
		if p := chi.Survival(stat.ChiSquare(observed, expected)); !(p > 0.001) {
			t.Errorf("%v: the chi-square test gives p = %v", c, p)
		}
	}
}

func TestPoissonAtTheEdges(t *testing.T) {
	counts := func(mean float32, largest float64) []float64 {
		return drawn(1, func(b bench) graph.Expr { return b.Random("x", 0).Poisson(b.vector(mean).Broadcast(1000), largest) })
	}
	for _, largest := range []float64{0, 2, 50} {
		if slices.Max(counts(0, largest)) != 0 || slices.Max(counts(-1, largest)) != 0 {
			t.Errorf("up to %v: a mean of 0 or less gives a count", largest)
		}
		if !slices.Equal(counts(99, largest), counts(float32(largest), 1000)) {
			t.Errorf("up to %v: a larger mean does not count as that one", largest)
		}
		if got := counts(float32(math.NaN()), largest)[0]; !math.IsNaN(got) {
			t.Errorf("up to %v: a mean of NaN gives %v", largest, got)
		}
	}
	refuse(t, func(b bench) graph.Expr { return b.Random("fills", 0).Poisson(b.vector(1), -1) }, "fills", "0 or more")
}

func TestStudentTAtTheEdges(t *testing.T) {
	normal := drawn(1, func(b bench) graph.Expr { return b.Random("x", 0).Normal(100) })
	for _, dof := range []float64{1e8, math.Inf(1)} {
		for i, v := range drawn(1, func(b bench) graph.Expr { return b.Random("x", 0).StudentT(dof, 100) }) {
			if !(math.Abs(v-normal[i]) < 1e-5) {
				t.Fatalf("with %v degrees of freedom element %d is %v, want the normal %v", dof, i, v, normal[i])
			}
		}
	}
	for _, dof := range []graph.Operand{0, graph.Input("dof", -1)} {
		refuse(t, func(b bench) graph.Expr { return b.Random("shock", 0).StudentT(dof, 3) }, "shock", "positive")
	}
}

func TestAShorterDrawIsTheStartOfALongerOne(t *testing.T) {
	for name, draw := range map[string]func(b bench, n int) graph.Expr{
		"exponential": func(b bench, n int) graph.Expr { return b.Random("x", 3).Exponential(n) },
		"student":     func(b bench, n int) graph.Expr { return b.Random("x", 3).StudentT(4, n) },
		"poisson":     func(b bench, n int) graph.Expr { return b.Random("x", 3).Poisson(b.vector(count(n)...), float64(n)) },
	} {
		short := drawn(1, func(b bench) graph.Expr { return draw(b, 20) })
		long := drawn(1, func(b bench) graph.Expr { return draw(b, 2000) })
		if !slices.Equal(short, long[:20]) {
			t.Errorf("%s: %v is not %v", name, short, long[:20])
		}
	}
}

package supervised

import (
	"math"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// evaluate returns the values of an expression in seed 0.
func evaluate(t *testing.T, build func(b *graph.Block) graph.Expr) []float32 {
	m := graph.NewModule()
	program := m.Program("evaluate", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) {
			x := build(b)
			b.Set(m.Float("x", x.Shape()...), x)
		})
	})
	return testutil.Start(t, cpu.New(1), m, 0).Run(program, 1).Get("x")
}

func TestAnExampleHasAveragesOfThePastAndATargetFromTheFuture(t *testing.T) {
	f := forecast{target: volatilityTarget, horizon: 2, delay: 1, only: []average{{span: 2}, {span: 5}, {decay: 0.5}}}
	got := evaluate(t, func(b *graph.Block) graph.Expr {
		x, y := f.examples(b.Const([]float32{0, 1, -2, 3, 100, 6, -8, 100}, 8), nil, b.Iota(1).Add(3))
		return graph.Concat(0, x.Reshape(-1), y)
	})
	testutil.Near(t, "the example at bar 3", got, 1e-6, math.Sqrt(13.0/2), math.Sqrt(14.0/3), math.Sqrt((9+2+0.25)/1.75), math.Sqrt(50))
}

func TestGARCHFollowsItsRecursion(t *testing.T) {
	g := with(func(g *GARCH) { g.Horizon = 1 })
	got := evaluate(t, func(b *graph.Block) graph.Expr {
		_, sizes, variances := g.draw(b, "test", 3000)
		return graph.Stack(sizes, variances)
	})
	for i := 0; i+3 < len(got); i += 2 {
		want := 0.02 + 0.08*float64(got[i]*got[i]) + 0.9*float64(got[i+1])
		testutil.Near(t, "the next variance", got[i+3:i+4], 1e-5*want, want)
	}
}

func TestTheBestForecastOfOneBarIsTheMeanSizeOfANormalNumber(t *testing.T) {
	g := with(func(g *GARCH) { g.Horizon = 1 })
	got := evaluate(t, func(b *graph.Block) graph.Expr { return g.bestForecast(b.Const([]float32{0.25, 1, 9}, 3)) })
	size := math.Sqrt(2 / math.Pi)
	testutil.Near(t, "the forecasts", got, 2e-4, size/2, size, 3*size)
}

// The noise of a forecast that is the conditional mean has a mean of 0, and no correlation with the forecast.
func TestTheBestForecastLeavesNothingToForecast(t *testing.T) {
	g := with(func(g *GARCH) { g.Horizon, g.Tests = 10, 100_000 })
	got := evaluate(t, func(b *graph.Block) graph.Expr {
		_, y, noise := g.TestWithNoise(b)
		best := y.Sub(noise)
		return graph.Stack(noise.Mean(), noise.Mul(best.Sub(best.Mean())).Mean())
	})
	testutil.Near(t, "the noise's mean and covariance", got, 0.01, 0, 0)
}

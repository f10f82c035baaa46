package supervised

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/shoal-rl/shoal/graph"
)

// GARCH is a simulated series of normal returns with no drift, whose variance follows
//
//	v′ = (1 − α − β) + α·r² + β·v,
//
// and so is 1 on average. The test is a path of its own. For one seed, a shorter training
// path is the start of a longer one, and both targets come from the same returns.
type GARCH struct {
	Target   string  `key:"target" default:"volatility" oneof:"volatility return" help:"What is predicted of the next returns: the root of their mean square, or their mean."`
	Horizon  int     `key:"horizon" default:"5" range:"[1, 256]" unit:"bars" help:"Returns in a target."`
	Alpha    float64 `key:"alpha" default:"0.08" range:"[0, 1)" help:"Weight of the last squared return in the next variance."`
	Beta     float64 `key:"beta" default:"0.9" range:"[0, 1)" help:"Weight of the last variance in the next."`
	Window   int     `key:"window" default:"1" range:"[1, 256]" unit:"bars" help:"Bars in an example, the oldest first. Each gives nine averages of the returns up to it."`
	Examples int     `key:"examples" default:"8000" range:"[2, 1e7]" help:"Bars to train on."`
	Tests    int     `key:"test_examples" default:"20000" range:"[2, 1e7]" help:"Bars of a fresh path to score on."`

	only []average
}

// burnIn is the bars before a path's first example, over which the variance and the averages forget their start.
const burnIn = 1000

// Check implements [Checked].
func (g *GARCH) Check() error {
	if g.Alpha+g.Beta >= 1 {
		return fmt.Errorf("beta: alpha + beta is %.6g, so the variance has no mean; allowed: a sum below 1", g.Alpha+g.Beta)
	}
	return g.forecast().checkSize(max(g.Examples, g.Tests), 0)
}

func (g *GARCH) forecast() forecast {
	return forecast{target: g.Target, horizon: g.Horizon, window: g.Window, only: g.only}
}

func (g *GARCH) showing(only []average) Task {
	shown := *g
	shown.only = only
	return &shown
}

// Spec implements [Task].
func (g *GARCH) Spec() Spec {
	return Spec{Features: g.forecast().width(0), Examples: g.Examples, Tests: g.Tests, Series: true, Overlap: g.Horizon - 1}
}

// Train implements [Task].
func (g *GARCH) Train(b *graph.Block) (x, y graph.Expr) {
	x, y, _ = g.draw(b, "train", g.Examples)
	return x, y
}

// Test implements [Task].
func (g *GARCH) Test(b *graph.Block) (x, y graph.Expr) {
	x, y, _ = g.TestWithNoise(b)
	return x, y
}

// TestWithNoise implements [Known].
func (g *GARCH) TestWithNoise(b *graph.Block) (x, y, noise graph.Expr) {
	x, y, next := g.draw(b, "test", g.Tests)
	if g.Target == returnTarget {
		return x, y, y
	}
	return x, y, y.Sub(g.bestForecast(next))
}

// draw also returns the variance of each example's next return.
func (g *GARCH) draw(b *graph.Block, name string, rows int) (x, y, next graph.Expr) {
	shocks := b.Random(name+"/shocks", 0).Normal(burnIn + rows + g.Horizon)
	bars := b.Iota(shocks.Size())
	first := bars.Eq(0)
	// Since r² = v·shock², each variance is linear in the one before.
	slopes := shocks.At(bars.Sub(1)).Square().Mul(graph.Input("alpha", g.Alpha)).Add(graph.Input("beta", g.Beta))
	variances := recurrence(slopes, first.Select(1, b.Input("omega", g.omega())))

	examples := b.Iota(rows).Add(burnIn)
	x, y = g.forecast().examples(variances.Sqrt().Mul(shocks), nil, examples)
	return x, y, variances.At(examples.Add(1))
}

func (g *GARCH) omega() float64 { return 1 - g.Alpha - g.Beta }

// bestForecast is the expected volatility over the horizon, given the variance of the next return.
// Its logarithm is nearly linear in that of the variance, and is read from a table.
func (g *GARCH) bestForecast(next graph.Expr) graph.Expr {
	const entries, largest = 128, 1e4
	low := math.Log(g.omega())
	step := (math.Log(largest) - low) / (entries - 1)
	paths := g.futures()
	table := make([]float32, entries)
	for i := range table {
		table[i] = float32(math.Log(paths.meanVolatility(math.Exp(low + step*float64(i)))))
	}

	place := next.Log().Sub(low).Div(step)
	below := place.Floor().Clip(0, entries-2)
	logs := next.Block().Const(table, entries)
	from, to := logs.At(below.Int()), logs.At(below.Int().Add(1))
	return from.Add(to.Sub(from).Mul(place.Sub(below))).Exp()
}

// futures are paths over the horizon. The mean squared return of each is slope·v + intercept, if it starts from a variance of v.
type futures struct{ slopes, intercepts []float64 }

// futures draws a Latin hypercube: at each bar the paths share out the normal quantiles. That puts their mean within about 0.3%.
func (g *GARCH) futures() futures {
	const paths = 8192
	squares := make([]float64, paths)
	for i := range squares {
		squares[i] = math.Pow(distuv.UnitNormal.Quantile(0.5+(float64(i)+0.5)/(2*paths)), 2)
	}
	f := futures{make([]float64, paths), make([]float64, paths)}
	// The variance at a bar is slope·v + intercept too.
	slopes, intercepts := make([]float64, paths), make([]float64, paths)
	floats.AddConst(1, slopes)
	random := rand.New(rand.NewPCG(1, 1))
	for range g.Horizon {
		for path, place := range random.Perm(paths) {
			square := squares[place]
			f.slopes[path] += slopes[path] * square / float64(g.Horizon)
			f.intercepts[path] += intercepts[path] * square / float64(g.Horizon)
			slopes[path] *= g.Alpha*square + g.Beta
			intercepts[path] = intercepts[path]*(g.Alpha*square+g.Beta) + g.omega()
		}
	}
	return f
}

func (f futures) meanVolatility(variance float64) (mean float64) {
	for path, slope := range f.slopes {
		mean += math.Sqrt(slope*variance+f.intercepts[path]) / float64(len(f.slopes))
	}
	return mean
}

package supervised

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/graph"
)

// Factors is a simulated panel. With f a row's standard normal factors, and u and v two
// directions that each seed draws for each asset, the asset's signal is
//
//	√(1 − curvature)·(u·f) + √curvature·((v·f)² − 1)/√2.
//
// Its two terms are uncorrelated. With the noise, every asset has a variance of 1.
type Factors struct {
	Assets    int     `key:"assets" default:"20" range:"[2, 1024]" help:"Columns of the panel."`
	Count     int     `key:"factors" default:"3" range:"[1, 256]" help:"Factors that drive the assets."`
	Code      int     `key:"code" default:"0" range:"[0, 256]" unit:"factors" help:"How many each model keeps, unless it has a code of its own; 0 keeps as many as there are."`
	Curvature float64 `key:"curvature" default:"0" range:"[0, 1]" help:"Share of the signal's variance that is quadratic in the factors; 0 is a linear factor model."`
	Noise     float64 `key:"noise" default:"0.2" range:"[0, 1]" help:"Share of each asset's variance that is its own."`
	Examples  int     `key:"examples" default:"4000" range:"[2, 1e7]" help:"Rows to train on."`
	Tests     int     `key:"test_examples" default:"4000" range:"[2, 1e7]" help:"Fresh rows to score on."`
	Planting
}

// Check implements [Checked].
func (f *Factors) Check() error {
	if f.Count >= f.Assets {
		return fmt.Errorf("factors: %d are no fewer than the %d assets; allowed: up to %d", f.Count, f.Assets, f.Assets-1)
	}
	return checkPanelSize(f.Spec(), "examples, test_examples or assets")
}

// Spec implements [Task].
func (f *Factors) Spec() Spec {
	return Spec{Features: f.Assets, Examples: f.Examples, Tests: f.Tests, Code: cmp.Or(f.Code, f.Count), Factors: f.Count}
}

// Labels implements [Panel]. Simulated rows are all alike, so only the test's first are written out.
func (f *Factors) Labels() Labels {
	const written = 1000
	l := Labels{Centres: make([]float64, f.Assets), Scales: slices.Repeat([]float64{1}, f.Assets), First: f.Examples}
	for i := range f.Assets {
		l.Assets = append(l.Assets, fmt.Sprint("asset ", i+1))
	}
	for i := range min(f.Tests, written) {
		l.Dates = append(l.Dates, fmt.Sprint("row ", i+1))
	}
	return l
}

// Train implements [Task].
func (f *Factors) Train(b *graph.Block) (x, y graph.Expr) {
	x, _ = f.draw(b, "train", f.Examples)
	return x, x
}

// Test implements [Task].
func (f *Factors) Test(b *graph.Block) (x, y graph.Expr) {
	x, y, _ = f.TestWithNoise(b)
	return x, y
}

// TestWithNoise implements [Known]. A code also carries the noise that lies along the factors, so that part is left out.
func (f *Factors) TestWithNoise(b *graph.Block) (x, y, noise graph.Expr) {
	b.Redraw() // the directions are those of the training rows
	x, noise = f.draw(b, "test", f.Tests)
	return x, x, noise.Mul(math.Sqrt(1 - float64(f.Count)/float64(f.Assets)))
}

func (f *Factors) draw(b *graph.Block, name string, rows int) (x, noise graph.Expr) {
	factors := b.Random(name+"/factors", 0).Normal(rows, f.Count)
	along := func(purpose string) graph.Expr {
		directions := b.Random(purpose, 0).Normal(f.Count, f.Assets)
		return factors.MatMul(directions.Div(directions.Square().Sum(0).Sqrt()))
	}
	linear := along("linear directions").Mul(graph.Input("linear", math.Sqrt((1-f.Noise)*(1-f.Curvature))))
	curved := along("curved directions").Square().Sub(1).Mul(graph.Input("curved", math.Sqrt((1-f.Noise)*f.Curvature/2)))
	noise = b.Random(name+"/noise", 0).Normal(rows, f.Assets).Mul(graph.Input("noise", math.Sqrt(f.Noise)))
	return linear.Add(curved).Add(noise), noise
}

package supervised

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
)

// Tasks holds the tasks that a config can name.
var Tasks settings.Kinds[Task]

func init() {
	Tasks.Register("regression", "Ten normal features, and a target that is a partly nonlinear signal plus noise.", &Regression{})
	Tasks.Register("prices", "The bars of a price file or a pair, with your own features, split in time order. "+
		"The target is the next move that can be traded, or the return or the volatility of the next bars.", &Prices{})
	Tasks.Register("garch", "Simulated returns whose volatility comes in clusters, so that it can be forecast and they cannot.", &GARCH{})
	Tasks.Register("factors", "A simulated panel of assets that follow a few factors, along lines or curves.", &Factors{})
	Tasks.Register("panel", "The returns of many assets, from price files, split in time order.", &Assets{})
}

// A Task is a source of examples: features of shape [rows, Features], and a
// target for each row. A module calls Train and Test once each.
type Task interface {
	Spec() Spec
	// Train returns the examples to fit. If they have an order in time, the
	// latest come last, since those are the ones that a model holds out.
	Train(b *graph.Block) (x, y graph.Expr)
	// Test returns the examples to score, which no model sees before then.
	Test(b *graph.Block) (x, y graph.Expr)
}

// A Checked task has keys that must suit each other, or files to read.
type Checked interface {
	Task
	// Check is called before any other method. Its error starts with a key and a colon.
	Check() error
}

// A Known task is simulated, and says which part of its targets no model can foresee.
type Known interface {
	Task
	// TestWithNoise is called in the place of Test.
	TestWithNoise(b *graph.Block) (x, y, noise graph.Expr)
}

// A Historical task has one history for all seeds, in time order.
type Historical interface {
	Checked
	// Validation is the task on which a grid's points are chosen. It has none of this one's test.
	Validation() Task
}

// A Spec holds the sizes of a task.
type Spec struct {
	Features int
	Examples int // to train on
	Tests    int // examples to score on

	Series  bool // whether the examples are the bars of one series of returns
	Overlap int  // how many later examples have a return in their target that one's own has

	Code    int  // factors that a model keeps unless it says otherwise; 0 unless the task is a [Panel]
	Factors int  // that drive a simulated panel
	Gaps    bool // whether some of a panel's values are missing
}

// Regression has ten standard normal features. Its signal is the sum of
//
//	0.8·x₀ − 0.6·x₁   and   tanh(x₂·x₃) + 0.5·(x₄² − 1),
//
// each at the same deviation, and its target adds N(0, 1). For one seed, a
// smaller training set is the start of a larger one, and the test is the same.
type Regression struct {
	Signal   float64 `key:"signal" default:"1" range:"[0, 1000]" help:"Deviation of the signal, beside noise of deviation 1: 1 is strong, and 0.07 is like a market's."`
	Examples int     `key:"examples" default:"8000" range:"[2, 1e7]" help:"Examples to train on."`
	Tests    int     `key:"test_examples" default:"20000" range:"[2, 1e7]" help:"Fresh examples to score on."`
}

const regressionFeatures = 10

// Spec implements [Task].
func (r *Regression) Spec() Spec {
	return Spec{Features: regressionFeatures, Examples: r.Examples, Tests: r.Tests}
}

// Ceiling is the R² of the signal itself, which no model can expect to beat.
func (r *Regression) Ceiling() float64 { return r.Signal * r.Signal / (1 + r.Signal*r.Signal) }

// Train implements [Task].
func (r *Regression) Train(b *graph.Block) (x, y graph.Expr) { return r.draw(b, "train", r.Examples) }

// Test implements [Task].
func (r *Regression) Test(b *graph.Block) (x, y graph.Expr) { return r.draw(b, "test", r.Tests) }

func (r *Regression) draw(b *graph.Block, name string, rows int) (x, y graph.Expr) {
	x = b.Random(name+"/features", 0).Normal(rows, regressionFeatures)
	linear := x.Column(0).Mul(0.8).Sub(x.Column(1).Mul(0.6))
	curved := x.Column(2).Mul(x.Column(3)).Tanh().Add(x.Column(4).Square().Sub(1).Mul(0.5))
	// The two parts are independent, and the linear one has a deviation of 1.
	signal := linear.Add(curved.Div(curvedDeviation())).Mul(graph.Input("signal", r.Signal/math.Sqrt2))
	return x, signal.Add(b.Random(name+"/noise", 0).Normal(rows))
}

// curvedDeviation is that of tanh(x₂·x₃) + 0.5·(x₄² − 1), whose second term has a variance of 0.5.
func curvedDeviation() float64 {
	meanOfEven := func(f func(float64) float64) float64 {
		return 2 * quad.Fixed(func(x float64) float64 { return f(x) * distuv.UnitNormal.Prob(x) }, 0, 8, 64, nil, 0)
	}
	return math.Sqrt(0.5 + meanOfEven(func(a float64) float64 {
		return meanOfEven(func(b float64) float64 { return math.Tanh(a*b) * math.Tanh(a*b) })
	}))
}

package supervised

import (
	"cmp"
	"fmt"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
)

// Prices is the table that the prices environment shows its agents. An example is a bar,
// and its target is the move that an order placed there would earn. With another target, it is a series of returns.
//
// The test is the end of the history, and the training examples are the latest whose targets
// are known by its first bar. Scales and the hedge ratio are fitted to those alone.
type Prices struct {
	history.Source

	HedgeRatio float64 `key:"hedge_ratio" default:"0" range:"[-1e12, 1e12]" help:"Units of the hedge that are sold for each unit bought; 0 fits it to the training examples."`
	Delay      int     `key:"delay" default:"1" range:"[0, 256]" unit:"bars" help:"How long after an example's bar the move that it predicts starts."`
	Window     int     `key:"window" default:"1" range:"[1, 256]" unit:"bars" help:"Bars in an example, the oldest first. Each gives its spread, its change and the features."`
	Examples   int     `key:"examples" default:"0" range:"[0, 1e7]" help:"Examples to train on: the last ones before the test. 0 takes all."`
	Tests      int     `key:"test_examples" default:"0" range:"[0, 1e7]" help:"Examples to score on: the last ones of the history. 0 takes a fifth."`
	history.Calibrator
	Target   string `key:"target" default:"move" oneof:"move return volatility" help:"What is predicted: one bar's move in price; or, of the returns over the horizon, their mean or the root of their mean square."`
	Horizon  int    `key:"horizon" default:"5" range:"[1, 256]" unit:"bars" help:"Returns in a target of return or volatility. A move is always one bar's."`
	Relative bool   `key:"relative" default:"true" help:"Whether a return is a move over the last price, if all prices before the test are positive. Otherwise it is the move itself."`

	table *history.History
	only  []average
}

const (
	fewestExamples = 10
	mostValues     = 1 << 27
)

// Check implements [Historical]. It reads the files.
func (p *Prices) Check() (err error) {
	if p.table, err = p.Read(); err != nil {
		return err
	}
	spec := p.Spec()
	before := p.firstTest() - p.gap()                                 // examples whose targets are known when the test starts
	fewest := max(2*fewestExamples+p.Delay, fewestExamples+2*p.gap()) // which leave validation some
	switch {
	case spec.Tests < fewestExamples || before < fewest:
		return fmt.Errorf("test_examples: %d of the history's %d bars leave %d to train on; "+
			"allowed: at least %d to test on and %d to train on",
			spec.Tests, p.table.Len(), max(0, before), fewestExamples, fewest)
	case spec.Examples < fewestExamples || spec.Examples > before:
		return fmt.Errorf("examples: %d are asked for; allowed: from %d to the %d that come before the test",
			spec.Examples, fewestExamples, before)
	case spec.Features*max(spec.Examples, spec.Tests) > mostValues:
		return fmt.Errorf("window: examples of %d numbers make a table of over %d; allowed: a shorter window, or fewer examples",
			spec.Features, mostValues)
	}
	return p.checkReturns()
}

// gap is the number of bars whose targets are still unknown at the next one.
func (p *Prices) gap() int { return p.Delay + p.forecast().horizon - 1 }

// rows counts the bars whose target is known.
func (p *Prices) rows() int { return p.table.Len() - p.gap() - 1 }

func (p *Prices) firstTest() int { return p.rows() - cmp.Or(p.Tests, p.rows()/5) }

// Spec implements [Task].
func (p *Prices) Spec() Spec {
	features := p.Window * (2 + len(p.table.Features))
	if p.showsReturns() {
		features = p.forecast().width(len(p.table.Features))
	}
	return Spec{
		Series: true, Overlap: p.forecast().horizon - 1,
		Features: features,
		Examples: cmp.Or(p.Examples, p.firstTest()-p.gap()),
		Tests:    p.rows() - p.firstTest(),
	}
}

// Validation implements [Historical]: its test is the last quarter of what comes before this one's.
func (p *Prices) Validation() Task {
	inner := *p
	inner.table = p.table.Slice(0, p.firstTest()+1)
	inner.Tests = inner.rows() / 4
	inner.Examples = min(p.Spec().Examples, inner.firstTest()-p.gap())
	return &inner
}

// Train implements [Task].
func (p *Prices) Train(b *graph.Block) (x, y graph.Expr) {
	return p.examples(b, p.firstTrained(), p.Spec().Examples)
}

// Test implements [Task].
func (p *Prices) Test(b *graph.Block) (x, y graph.Expr) {
	return p.examples(b, p.firstTest(), p.Spec().Tests)
}

func (p *Prices) firstTrained() int { return p.firstTest() - p.gap() - p.Spec().Examples }

func (p *Prices) trainingBars() *history.History {
	return p.table.Slice(p.firstTrained(), p.firstTest()+1)
}

// HasOutliers reports whether the key scaling makes a difference to the fit or to its validation.
func (p *Prices) HasOutliers() bool {
	inner := p.Validation().(*Prices)
	return p.trainingBars().HasOutliers(p.HedgeRatio) || inner.trainingBars().HasOutliers(p.HedgeRatio)
}

func (p *Prices) examples(b *graph.Block, first, count int) (x, y graph.Expr) {
	if p.showsReturns() {
		return p.returnExamples(b, first, count)
	}
	market := history.Frozen(p.table.Slice(0, first+count+p.Delay+1), p.Fit(p.trainingBars(), p.HedgeRatio), p.Delay)
	// One row of bars for each example gives all the steps of its window at once.
	bars := b.Iota(count).Add(first)
	steps := bars.Unsqueeze().Add(b.Iota(p.Window)).Sub(p.Window - 1).Reshape(-1).Float()
	features := market.Spec().Features
	var columns []graph.Expr
	for i, seen := range market.Observe(envs.State{steps, steps}) {
		if i != envs.Position {
			columns = append(columns, seen.Div(features[i].Scale))
		}
	}
	return graph.Stack(columns...).Reshape(count, -1), market.Gain(bars).Div(market.Calibration.Sizes.Change)
}

package supervised

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/graph"
)

// The values of the key target.
const (
	moveTarget       = "move"
	returnTarget     = "return"
	volatilityTarget = "volatility"
)

// An average is a mean over the bars so far: of the last few, or with weights that decay.
type average struct {
	span  int
	decay float64 // if there is no span
}

// of returns the average at each bar. Bar 0 has no return, and so no weight.
func (a average) of(values graph.Expr) graph.Expr {
	b := values.Block()
	bars := b.Iota(values.Size())
	sum := func(x graph.Expr) graph.Expr {
		if a.span > 0 { // the index of a bar before the first is clamped to bar 0
			return x.At(bars.Unsqueeze().Sub(b.Iota(a.span))).Sum(1)
		}
		return recurrence(b.Input("decay", a.decay).Broadcast(values.Size()), x)
	}
	weights := bars.Gt(0)
	return sum(values.Mul(weights)).Div(sum(weights).Max(1))
}

// recurrence solves x[t] = slopes[t]·x[t−1] + terms[t] from x[−1] = 0. Each pass doubles the
// number of bars that it has summed, so that no loop runs over time. No x depends on a later bar.
func recurrence(slopes, terms graph.Expr) graph.Expr {
	bars := terms.Block().Iota(terms.Size())
	for reach := 1; reach < terms.Size(); reach *= 2 {
		earlier := bars.Sub(reach)
		slopes = earlier.Ge(0).Select(slopes, 0)
		terms = terms.Add(slopes.Mul(terms.At(earlier)))
		slopes = slopes.Mul(slopes.At(earlier)).Flush()
	}
	return terms
}

// The averages that a model of a series sees at each bar, unless it names its own.
var (
	usualReturns      = []average{{span: 1}, {span: 5}, {span: 22}}
	usualVolatilities = []average{{span: 1}, {span: 5}, {span: 22}, {decay: 0.85}, {decay: 0.94}, {decay: 0.98}}
)

// A forecast turns a series of returns into examples. The return at a bar is the one that ends there.
type forecast struct {
	target                 string
	horizon, delay, window int
	// only, unless nil, has the averages of the target's own kind that a model sees, and no other inputs.
	only []average
}

// width is the number of inputs, with so many features of the user's own.
func (f forecast) width(features int) int {
	if f.only != nil {
		return len(f.only)
	}
	return f.window * (len(usualReturns) + len(usualVolatilities) + features)
}

// checkSize refuses a series whose examples are too large for one seed's memory.
func (f forecast) checkSize(bars, features int) error {
	const longestUsualSpan = 22
	if each := max(f.width(features), f.horizon, longestUsualSpan); each*bars > mostValues {
		return fmt.Errorf("examples: %d bars of %d numbers make a table of over %d; allowed: fewer examples, or a shorter window or horizon",
			bars, each, mostValues)
	}
	return nil
}

// examples has one for each of the given bars. Features are the user's own, with a value at every bar of the series.
func (f forecast) examples(returns graph.Expr, features []graph.Expr, bars graph.Expr) (x, y graph.Expr) {
	b := returns.Block()
	ahead := returns.At(bars.Unsqueeze().Add(b.Iota(f.horizon)).Add(f.delay + 1))
	y = ahead.Mean(1)
	if f.target == volatilityTarget {
		y = ahead.Square().Mean(1).Sqrt()
	}

	means, volatilities := usualReturns, usualVolatilities
	switch {
	case f.only == nil:
		bars = bars.Unsqueeze().Add(b.Iota(f.window)).Sub(f.window - 1).Reshape(-1)
	case f.target == volatilityTarget:
		means, volatilities, features = nil, f.only, nil
	default:
		means, volatilities, features = f.only, nil, nil
	}
	var columns []graph.Expr
	for _, a := range means {
		columns = append(columns, a.of(returns))
	}
	for _, a := range volatilities {
		columns = append(columns, a.of(returns.Square()).Sqrt())
	}
	return graph.Stack(append(columns, features...)...).At(bars).Reshape(y.Size(), -1), y
}

// A series is a task on one series of returns, which can show a model the averages that it names.
type series interface {
	showing(only []average) Task
}

// An averager is a model that sees a series only through averages of the target's own past.
type averager interface {
	averages() []average
}

// TaskFor returns the task as a model that passed Check sees it. Its targets are the same for all models.
func TaskFor(model Model, task Task) Task {
	if a, ok := model.(averager); ok {
		return task.(series).showing(a.averages())
	}
	return task
}

func (s Spec) needSeries() error {
	if !s.Series {
		return errors.New("kind: it averages the past of a series, and this data is none; allowed: data of kind garch or prices")
	}
	return nil
}

// EWMA is least squares on one exponential average: of squared returns under a root for volatility, and else of returns.
// Fitting the level and the slope spares it the bias of the bare average, whose root lies above most realised volatilities.
type EWMA struct {
	Decay float64 `key:"decay" default:"0.94" range:"[0, 1)" help:"Weight of each bar against the next; 0.94 is usual for days."`
	Linear
}

// Check implements [Model].
func (*EWMA) Check(spec Spec) error { return spec.needSeries() }

// Parameters implements [Model].
func (*EWMA) Parameters(Spec) int { return 2 }

func (e *EWMA) averages() []average { return []average{{decay: e.Decay}} }

// HAR is the heterogeneous autoregression: least squares on the target's own past over a day, a week and a month.
type HAR struct {
	Spans []int `key:"spans" default:"[1, 5, 22]" range:"[1, 256]" length:"[1, 16]" unit:"bars" help:"Lengths of the stretches, each up to the latest bar, whose volatilities or mean returns are the regressors."`
	Linear
}

// Check implements [Model].
func (h *HAR) Check(spec Spec) error {
	if longest := slices.Max(h.Spans); longest*(spec.Examples+spec.Tests) > mostValues {
		return fmt.Errorf("spans: %d bars for each example make a table of over %d; allowed: shorter spans, or fewer examples",
			longest, mostValues)
	}
	return spec.needSeries()
}

// Parameters implements [Model].
func (h *HAR) Parameters(Spec) int { return len(h.Spans) + 1 }

func (h *HAR) averages() (all []average) {
	for _, span := range h.Spans {
		all = append(all, average{span: span})
	}
	return all
}

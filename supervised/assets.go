package supervised

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
)

// Assets is a panel of the returns in price files. A row is a date on which at least two assets have one.
//
// The test is the last rows, and the training rows are the latest before them. Those alone decide each asset's
// mean and deviation, and whether it is in the panel. So one that ends early stays, with its later values missing.
type Assets struct {
	history.Source `defaults:"assets=[all]"`

	Code     int `key:"code" default:"3" range:"[1, 256]" unit:"factors" help:"How many each model keeps, unless it has a code of its own."`
	Examples int `key:"examples" default:"0" range:"[0, 1e7]" help:"Dates to train on: the last ones before the test. 0 takes all."`
	Tests    int `key:"test_examples" default:"0" range:"[0, 1e7]" help:"Dates to score on: the last ones of the history. 0 takes a fifth."`
	Planting

	returns returnTable
	part    *split
}

// A returnTable has a return for each asset and date, or NaN.
type returnTable struct {
	names, dates []string
	columns      [][]float64
	notes        []string // of reading the files
}

// A split is the training rows and the test's, of the assets that are kept.
type split struct {
	spec   Spec
	labels Labels
	values []float32 // standardised, row after row
}

const (
	// longestReturn is the most dates that a return may span, as it does when its own market was closed and others were open.
	longestReturn = 5
	// fewestReturns are needed among the training rows to scale an asset, unless half of those are fewer.
	fewestReturns = 30
)

// Check implements [Checked]. It reads the files.
func (a *Assets) Check() error {
	if len(a.Features) > 0 {
		return errors.New("features: a panel has only returns; allowed: leaving the key out")
	}
	panel, err := a.ReadAssets()
	if err != nil {
		return err
	}
	if count := len(panel.Assets); count < 2 || count > maxAssets {
		return fmt.Errorf("assets: %s gives %d; allowed: from 2 to %d", a.File, count, maxAssets)
	}
	if err := checkPanelSize(Spec{Features: len(panel.Assets), Examples: panel.Len()}, "assets, or dates between from and until"); err != nil {
		return err
	}
	a.returns = returnsOf(panel)

	dates := len(a.returns.dates)
	tests := cmp.Or(a.Tests, dates/5)
	examples := cmp.Or(a.Examples, dates-tests)
	switch {
	case tests < fewestExamples || dates-tests < 2*fewestExamples:
		return fmt.Errorf("test_examples: %d of the %d dates with two returns or more leave %d to train on; "+
			"allowed: at least %d to test on and %d to train on", tests, dates, max(0, dates-tests), fewestExamples, 2*fewestExamples)
	case examples < fewestExamples || examples > dates-tests:
		return fmt.Errorf("examples: %d are asked for; allowed: from %d to the %d that come before the test",
			examples, fewestExamples, dates-tests)
	}
	a.part = a.returns.split(dates-tests, examples, tests)
	if kept := a.part.spec.Features; kept < 2 || !slices.ContainsFunc(a.part.values[examples*kept:], isKnown) {
		return fmt.Errorf("assets: %d have returns to train on, and a panel needs two, with returns in the test; "+
			"allowed: files, or dates between from and until, that overlap more", kept)
	}
	return nil
}

func isKnown(x float32) bool { return !math.IsNaN(float64(x)) }

// returnsOf has no return across a long gap, nor to or from a price that is not positive.
func returnsOf(panel *history.Panel) returnTable {
	t := returnTable{notes: slices.Clip(panel.Notes)}
	counts := make([]int, panel.Len())
	skipped := 0
	for i, h := range panel.Assets {
		column := slices.Repeat([]float64{math.NaN()}, panel.Len())
		prices, bars := h.Price.Values, panel.Bars[i]
		for k := 1; k < len(bars); k++ {
			if bars[k]-bars[k-1] <= longestReturn && min(prices[k-1], prices[k]) > 0 {
				column[bars[k]] = prices[k]/prices[k-1] - 1
				counts[bars[k]]++
			} else {
				skipped++
			}
		}
		t.names = append(t.names, h.Price.Name)
		t.columns = append(t.columns, column)
	}
	if skipped > 0 {
		const note = "The panel treats %s as missing, for a gap of over %d of its dates or a price that is not positive."
		t.notes = append(t.notes, fmt.Sprintf(note, english.Plural(skipped, "return", ""), longestReturn))
	}
	for bar, count := range counts {
		if count < 2 {
			continue
		}
		for _, column := range t.columns {
			column[len(t.dates)] = column[bar]
		}
		t.dates = append(t.dates, panel.Date(bar))
	}
	for i, column := range t.columns {
		t.columns[i] = column[:len(t.dates)]
	}
	return t
}

func (t returnTable) split(firstTest, examples, tests int) *split {
	from, to := firstTest-examples, firstTest+tests
	labels := Labels{Dates: t.dates[from:to], Notes: slices.Clip(t.notes)}
	var kept [][]float64
	var leftOut []string
	for i, column := range t.columns {
		trained := slices.DeleteFunc(slices.Clone(column[from:firstTest]), math.IsNaN)
		if len(trained) < min(fewestReturns, examples/2) || slices.Min(trained) == slices.Max(trained) {
			leftOut = append(leftOut, t.names[i])
			continue
		}
		centre, scale := stat.PopMeanStdDev(trained, nil)
		labels.Assets = append(labels.Assets, t.names[i])
		labels.Centres = append(labels.Centres, centre)
		labels.Scales = append(labels.Scales, scale)
		kept = append(kept, column)
	}
	if leftOut != nil {
		labels.Notes = append(labels.Notes, leftOutNote(leftOut, t.dates[from], t.dates[firstTest-1]))
	}

	s := &split{spec: Spec{Features: len(kept), Examples: examples, Tests: tests}, labels: labels}
	for row := from; row < to; row++ {
		for i, column := range kept {
			s.values = append(s.values, float32((column[row]-labels.Centres[i])/labels.Scales[i]))
			s.spec.Gaps = s.spec.Gaps || math.IsNaN(column[row])
		}
	}
	return s
}

func leftOutNote(names []string, from, to string) string {
	const mostNamed = 20
	if len(names) > mostNamed {
		names = append(names[:mostNamed:mostNamed], fmt.Sprint(len(names)-mostNamed, " more"))
	}
	return fmt.Sprintf("The panel leaves out %s, for too few returns that vary in the training rows, from %s to %s.",
		english.WordSeries(names, "and"), from, to)
}

// Spec implements [Task].
func (a *Assets) Spec() Spec {
	spec := a.part.spec
	spec.Code = a.Code
	return spec
}

// Labels implements [Panel].
func (a *Assets) Labels() Labels { return a.part.labels }

// Validation implements [Historical]: its test is the last quarter of what comes before this one's.
func (a *Assets) Validation() Task {
	before := len(a.returns.dates) - a.part.spec.Tests
	tests := before / 4
	inner := *a
	inner.part = a.returns.split(before-tests, min(a.part.spec.Examples, before-tests), tests)
	return &inner
}

// Train implements [Task].
func (a *Assets) Train(b *graph.Block) (x, y graph.Expr) {
	spec := a.Spec()
	x = b.Const(a.part.values[:spec.Examples*spec.Features], spec.Examples, spec.Features)
	return x, x
}

// Test implements [Task].
func (a *Assets) Test(b *graph.Block) (x, y graph.Expr) {
	spec := a.Spec()
	x = b.Const(a.part.values[spec.Examples*spec.Features:], spec.Tests, spec.Features)
	return x, x
}

package study_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study/backtest"
)

func TestTheTrainingDataIsRecognisedByItsPrices(t *testing.T) {
	const trained = 200 // bars, of files that go on
	a, b := testutil.Reverting(1, 300, 100, 0.8), testutil.Reverting(2, 300, 50, 0.8)
	other := testutil.Reverting(3, 300, 500, 0.8)
	c := onFiles(t, "seeds: 1\nenv: {kind: prices, file: a.csv, hedge: b.csv, hedge_ratio: 1, centre: fixed}\nagents: [{kind: rule}]",
		map[string][]float64{"a.csv": a[:trained], "b.csv": b[:trained]})
	runInFolder(t, c)

	for name, files := range map[string]struct {
		price, hedge []float64
		known        int    // bars that signal marks
		inSample     int    // bars that eval scores apart
		says         string // in a note or an error
	}{
		"grown":         {a, b, trained, trained, ""},
		"swapped":       {b, a, 0, 0, "the legs are swapped"},
		"one leg twice": {b, b, 0, 0, "the legs are swapped"},
		"another asset": {other, b, 0, trained, "On 200 bars within the training dates, the prices are not"},
		"far out":       {other[:50], b[:50], 0, 50, "On 50 new bars the spread is over 5"},
		"dated later":   {slices.Concat(testutil.Reverting(4, 233, 101, 0.8), a), slices.Concat(testutil.Reverting(5, 233, 50, 0.8), b), trained, 233 + trained, "under other dates"},
	} {
		dir := t.TempDir()
		target := backtest.Target{File: testutil.PriceFile(t, dir, "x.csv", files.price), Hedge: testutil.PriceFile(t, dir, "y.csv", files.hedge)}
		use, err := backtest.Open(c.Dir(), target)
		if err != nil {
			if files.inSample > 0 || !strings.Contains(err.Error(), files.says) {
				t.Errorf("%s: %v", name, err)
			}
			continue
		}
		if notes := strings.Join(use.Notes, " "); !strings.Contains(notes, files.says) || files.says == "" && notes != "" {
			t.Errorf("%s: the notes are %q; want %q", name, notes, files.says)
		}
		signal, err := use.Signal("rule", 0)
		if err != nil {
			t.Fatal(err)
		}
		known := 0
		for bar := range signal.Market.Len() {
			if signal.InTraining(signal.Market.Instruments[0], bar) {
				known++
			}
		}
		if known != files.known {
			t.Errorf("%s: %d bars are in training; want %d", name, known, files.known)
		}
		if got := barsInSample(t, use); got != files.inSample {
			t.Errorf("%s: %d bars are in sample; want %d", name, got, files.inSample)
		}
	}
}

func barsInSample(t *testing.T, use *backtest.Backtest) (bars int) {
	t.Helper()
	eval, err := use.Eval("eval", 0)
	if err != nil {
		t.Fatal(err)
	}
	r, err := eval.Run(t.Context(), cpu.New(1))
	if err != nil {
		t.Fatal(err)
	}
	for bar := range r.Ledger.Bars {
		if bar.Agent == "rule" && bar.Test == "in-sample" {
			bars++
		}
	}
	return bars
}

func TestAnOldFolderKeepsItsScales(t *testing.T) {
	dir := filepath.Join("testdata", "format-1-prices") // whose prices have a bad tick
	use, err := backtest.Open(dir, backtest.Target{Market: -1})
	if err != nil {
		t.Fatal(err)
	}
	signal, err := use.Signal("rule", 0)
	if err != nil {
		t.Fatal(err)
	}
	m := signal.Market
	if centre, scale := stat.PopMeanStdDev(m.Assets[0].Price.Values, nil); m.Calibration.Centre != centre || math.Abs(m.Calibration.Sizes.Spread/scale-1) > 1e-12 {
		t.Errorf("the calibration is %+v; want the centre %v and the scale %v of all the prices", m.Calibration, centre, scale)
	}
	if !m.Assets[0].HasOutliers(0) {
		t.Error("the folder has no outliers, so this shows nothing")
	}
}

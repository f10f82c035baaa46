package study_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/backtest"
)

// keepRows rewrites an asset's file with only some of its rows, which are counted from 0 below the header.
func keepRows(t *testing.T, file string, keep func(row int) bool) {
	text, err := os.ReadFile(file)
	testutil.Must(t, err)
	lines := strings.SplitAfter(string(text), "\n")
	kept := lines[0]
	for row, line := range lines[1:] {
		if keep(row) {
			kept += line
		}
	}
	write(t, file, kept)
}

func TestAnAllocationNeverBorrowsOverAHoliday(t *testing.T) {
	dir := manyAssets(t, 300)
	keepRows(t, filepath.Join(dir, "A1.csv"), func(row int) bool { return row%3 > 0 })
	r := run(t, onAssets(t, dir, "file: ., trade: allocate", "{kind: momentum, horizon: 1}"), 1)
	weights, totals := map[string]float64{}, map[string]float64{}
	for bar := range r.Ledger.Bars {
		if bar.Agent == "momentum" {
			weights[bar.Asset] = bar.Weight
			totals[bar.Date] = weights["A0"] + weights["A1"] + weights["A2"] + weights["A3"]
		}
	}
	largest := 0.0
	for _, total := range totals {
		largest = max(largest, total)
	}
	if math.Abs(largest-1) > 1e-9 {
		t.Errorf("up to %v of the capital is at work; want 1", largest)
	}
}

func TestAnAgentsFileOfFeaturesIsNotTradedAsAnAsset(t *testing.T) {
	dir := manyAssets(t, 300)
	testutil.PriceFile(t, dir, "mood.csv", geometric(9, 300, 0.5))
	const text = "{env: {kind: prices, file: ., splits: keep}, agents: [{kind: tabular, features: [mood.csv]}]}"
	_, err := study.Parse(filepath.Join(dir, "s.yaml"), strings.NewReader(text))
	if err == nil || !strings.Contains(err.Error(), "mood.csv would be traded as an asset too") {
		t.Errorf("it gives %v", err)
	}
}

func TestOrdersInManyAssets(t *testing.T) {
	c := onAssets(t, manyAssets(t, 300), "file: ., lookback: 50, volatility_bars: 20", "{kind: rule}")
	runInFolder(t, c)
	signal := func(file string) (*backtest.Signal, error) {
		use, err := backtest.Open(c.Dir(), backtest.Target{File: file, Market: -1})
		testutil.Must(t, err)
		return use.Signal("buy-and-hold", backtest.Vote)
	}
	next := func(file string, held map[string]float64) (*backtest.Signal, []backtest.Order) {
		s, err := signal(file)
		testutil.Must(t, err)
		testutil.Must(t, s.Hold(held))
		orders, err := s.Run(t.Context(), cpu.New(1))
		testutil.Must(t, err)
		return s, orders.Next
	}

	t.Run("an asset on holiday keeps its share", func(t *testing.T) {
		dir := manyAssets(t, 300)
		keepRows(t, filepath.Join(dir, "A1.csv"), func(row int) bool { return row < 299 })
		s, orders := next(dir, map[string]float64{"A0": 1, "A1": 1, "A2": 1})
		if len(orders) != 2 || orders[0].To.Weight != 1.0/3 || orders[0].Trade.Asset != 0 {
			t.Errorf("the orders are %+v", orders)
		}
		if !slices.ContainsFunc(s.Notes, func(note string) bool { return strings.HasPrefix(note, `"A1" has no bar after`) }) {
			t.Errorf("the notes are %q", s.Notes)
		}
	})
	t.Run("one short file is refused", func(t *testing.T) {
		dir := manyAssets(t, 300)
		keepRows(t, filepath.Join(dir, "A1.csv"), func(row int) bool { return row >= 285 })
		if _, err := signal(dir); err == nil || !strings.Contains(err.Error(), `"A1" has 15 bars`) {
			t.Errorf("it gives %v", err)
		}
		testutil.Must(t, os.Rename(filepath.Join(dir, "A1.csv"), filepath.Join(dir, "NEW.csv")))
		if s, _ := next(dir, nil); !strings.Contains(strings.Join(s.Notes, " "), `"NEW" has 15 bars`) {
			t.Errorf("of a new asset the notes are %q", s.Notes)
		}
	})
	t.Run("a wide file serves for a folder", func(t *testing.T) {
		text := "date,X,Y\n"
		for bar := range 60 {
			text += testutil.Day(400+bar) + ",10,20\n"
		}
		file := filepath.Join(t.TempDir(), "wide.csv")
		write(t, file, text)
		if _, orders := next(file, nil); len(orders) != 2 || orders[1].Holdings.Asset != 0.5/20 {
			t.Errorf("the orders are %+v", orders)
		}
	})
	t.Run("a lone asset's position needs no name", func(t *testing.T) {
		dir := t.TempDir()
		testutil.PriceFile(t, dir, "X.csv", geometric(1, 100, 1))
		if _, orders := next(dir, map[string]float64{"": -1}); orders[0].From.Weight != -1 {
			t.Errorf("the orders are %+v", orders)
		}
	})
}

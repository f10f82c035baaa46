package study_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/backtest"
)

func TestAPolicyMeetsCleanedPricesOfTheSharesThatItKnows(t *testing.T) {
	clean := testutil.Reverting(1, 300, 100, 0.8)
	quoted := testutil.Scaled(clean, 0, 100, 2)
	c := onFiles(t, "seeds: 1\nenv: {kind: prices, file: a.csv, splits: adjust}\nagents: [{kind: rule}]", map[string][]float64{"a.csv": quoted[:200]})
	runInFolder(t, c)
	openOn := func(values []float64) (*backtest.Backtest, error) {
		return backtest.Open(c.Dir(), backtest.Target{File: testutil.PriceFile(t, t.TempDir(), "x.csv", values)})
	}

	use, err := openOn(testutil.Scaled(quoted, 250, 251, 100))
	if err != nil {
		t.Fatal(err)
	}
	if got := use.Env.(*history.Prices).Panel().Assets[0].Price.Values; !slices.Equal(got, slices.Delete(slices.Clone(clean), 250, 251)) {
		t.Errorf("it meets %d bars, from %v", len(got), got[0])
	}
	for name, values := range map[string][]float64{"a later split": testutil.Scaled(quoted, 250, 300, 0.5), "a bad last tick": testutil.Scaled(quoted, 299, 300, 100)} {
		if _, err := openOn(values); err == nil || !strings.Contains(err.Error(), "run the study on the new file") {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestAnOldPolicyChecksNewFilesIfItsOwnWasClean(t *testing.T) {
	clean := testutil.Reverting(1, 300, 100, 0.8)
	dirty := testutil.Scaled(clean, 250, 251, 0)
	for bars, trainedOn := range map[int][]float64{299: clean, 300: dirty} {
		c := onFiles(t, "seeds: 1\nenv: {kind: prices, file: a.csv, reader: first, bad_prices: keep, splits: keep}\nagents: [{kind: rule}]",
			map[string][]float64{"a.csv": trainedOn})
		runInFolder(t, c)
		use, err := backtest.Open(c.Dir(), backtest.Target{File: testutil.PriceFile(t, t.TempDir(), "x.csv", dirty)})
		if err != nil {
			t.Fatal(err)
		}
		if got := use.Env.(*history.Prices).Panel().Assets[0].Len(); got != bars {
			t.Errorf("it meets %d bars; want %d", got, bars)
		}
	}
}

func TestASupervisedStudyStopsAtASplit(t *testing.T) {
	file := testutil.PriceFile(t, t.TempDir(), "a.csv", testutil.Scaled(testutil.Reverting(1, 300, 100, 0.8), 0, 100, 2))
	text := fmt.Sprintf("data: {kind: prices, file: %q}\nagents: [{kind: linear}]", filepath.ToSlash(file))
	if _, err := study.Parse("s.yaml", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), "2-for-1 on line 102") {
		t.Errorf("got %v", err)
	}
	parse(t, text, "data.splits=adjust")
}

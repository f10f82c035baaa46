package study_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study/results"
)

var writeFormat = flag.Bool("write-format", false, "write testdata/format-2* again, which is allowed only until that format is released")

// format2 returns the study of each folder. One has episodes, and the other a zero and a split.
func format2(t *testing.T) map[string]string {
	prices := testutil.Reverting(1, 70, 100, 0.8)
	prices[10] = 0
	for bar := 50; bar < len(prices); bar++ {
		prices[bar] /= 2
	}
	file := testutil.PriceFile(t, t.TempDir(), "a.csv", prices)
	return map[string]string{
		"format-2-episodes": "{seeds: 2, drawn_seeds: 0, env: {cost: 0.25, episode: 10}, tests: [{name: same, steps: 200}], " +
			"curves: {points: 2, steps: 20}, agents: [{kind: rule}, {kind: tabular, steps: 200}]}",
		"format-2-prices": "{seeds: 1, drawn_seeds: 0, env: {kind: prices, file: '" + file + "', splits: adjust, train_bars: 35}, " +
			"agents: [{kind: tabular, steps: 200}]}",
	}
}

func TestFoldersOfFormat2StillOpen(t *testing.T) {
	for name, text := range format2(t) {
		kept := filepath.Join("testdata", name)
		if *writeFormat {
			writeFolder(t, kept, text)
		}
		dir := copyOf(t, kept)
		old := readRun(t, dir)
		if s := status(t, dir); old.Record.Format != 2 || !s.Merged || s.Damaged != nil {
			t.Errorf("%s has the format %d and the status %+v", name, old.Record.Format, s)
		}
		e := meddle(1)
		if finish(t, parse(t, text), dir, e); e.iterations.Load() != 0 {
			t.Errorf("%s was trained again", name)
		}
		keepsScores(t, dir, old)
	}
	dir := filepath.Join("testdata", "format-2-episodes")
	got := float32(retest(t, open(t, dir), 0, 0, 1))
	testutil.Near(t, "the rule's P&L", []float32{got}, 1e-6, readRun(t, dir).Scores[0].Values["mean_pnl"][1])
}

func writeFolder(t *testing.T, dir, text string) {
	if results.Format != 2 {
		t.Fatal("this version writes another format")
	}
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	finish(t, parse(t, text), dir, cpu.New(1))
	if err := os.RemoveAll(filepath.Join(dir, "writers")); err != nil {
		t.Fatal(err)
	}
}

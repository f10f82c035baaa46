package study_test

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/report"
	"github.com/shoal-rl/shoal/study/results"
)

var writeFormat = flag.Bool("write-format", false, "write the folders of the current format in testdata, until that format is released")

// studiesOf returns the study of each folder of a format. One has episodes, one a zero and a split,
// and from format 3 on one has pictures and optima.
func studiesOf(t *testing.T, format int) map[string]string {
	prices := testutil.Reverting(1, 70, 100, 0.8)
	prices[10] = 0
	for bar := 50; bar < len(prices); bar++ {
		prices[bar] /= 2
	}
	file := testutil.PriceFile(t, t.TempDir(), "a.csv", prices)
	studies := map[string]string{
		"episodes": "{seeds: 2, drawn_seeds: 0, env: {cost: 0.25, episode: 10}, tests: [{name: same, steps: 200}], " +
			"curves: {points: 2, steps: 20}, agents: [{kind: rule}, {kind: tabular, steps: 200}]}",
		"prices": "{seeds: 1, drawn_seeds: 0, env: {kind: prices, file: '" + file + "', splits: adjust, train_bars: 35}, " +
			"agents: [{kind: tabular, steps: 200}]}",
	}
	if format < 3 {
		studies["prices"] = strings.Replace(studies["prices"], "splits:",
			"units: price, centre: fixed, horizons: [], early_stopping: false, carry_positions: false, splits:", 1)
	} else {
		studies["pictures"] = "{seeds: 1, tests: [{name: same, steps: 20}], agents: [{kind: rule}]}"
	}
	return studies
}

func TestFoldersOfEachFormatStillOpen(t *testing.T) {
	for format := 2; format <= results.Format; format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) { testFormat(t, format) })
	}
}

func testFormat(t *testing.T, format int) {
	prefix := filepath.Join("testdata", fmt.Sprintf("format-%d-", format))
	if format == results.Format && *writeFormat {
		for name, text := range studiesOf(t, format) {
			writeFolder(t, prefix+name, text)
		}
	}
	for name, text := range studiesOf(t, format) {
		dir := copyOf(t, prefix+name)
		old := readRun(t, dir)
		if s := status(t, dir); old.Record.Format != format || !s.Merged || s.Damaged != nil {
			t.Errorf("%s has the format %d and the status %+v", name, old.Record.Format, s)
		}
		if name == "pictures" && (len(old.Pictures) != 1 || report.Write(io.Discard, old) != nil) {
			t.Errorf("its pictures are %+v", old.Pictures)
		}
		e := meddle(1)
		finish(t, parse(t, text), dir, e)
		if e.iterations.Load() != 0 {
			t.Errorf("%s was trained again", name)
		}
		keepsScores(t, dir, old)
	}
	dir := prefix + "episodes"
	got := float32(retest(t, open(t, dir), 0, 0, 1))
	testutil.Near(t, "the rule's P&L", []float32{got}, 1e-6, readRun(t, dir).Scores[0].Values["mean_pnl"][1])
}

func writeFolder(t *testing.T, dir, text string) {
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	finish(t, parse(t, text), dir, cpu.New(1))
	if err := os.RemoveAll(filepath.Join(dir, "writers")); err != nil {
		t.Fatal(err)
	}
}

//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

const watchedStudy = `{seeds: 5, exact: false, drawn_seeds: 0, curves: {points: 3, steps: 100}, tests: [{name: same, steps: 100}],
  agents: [{kind: tabular, steps: 1000}, {kind: ppo, steps: 6144}], grid: [{key: agents.ppo.rate, values: [0.001, 0.01]}]}`

// finishWatched runs a command that finishes the run in a folder, while TensorBoard's reader has that open.
func (d desk) finishWatched(out string, command ...string) {
	d.Helper()
	script, err := filepath.Abs("testdata/compare_events.py")
	d.must(err)
	python := testutil.PythonOf(d, "tensorboard", "tensorboard")
	compare := d.command(python, append([]string{script, out, "shoal"}, command...)...)
	said, err := compare.Output()
	if err != nil {
		d.Fatalf("%v\n%s", err, stderrOf(compare))
	}
	d.Logf("%s", said)
}

func TestEventFilesHaveTheValuesOfTheCurves(t *testing.T) {
	d := newDesk(t, watchedStudy)
	d.ends(d.study("plain"), 0, "wrote")

	// Two shards are merged, and then another run is given more seeds.
	d.ends(d.study("shared", "--tensorboard", "--shard", "0/2"), 0, "tensorboard --logdir shared/tensorboard")
	d.ends(d.study("shared", "--tensorboard", "--shard", "1/2"), 0, "is done")
	d.finishWatched("shared", "report", "shared")
	d.compare("shared", "plain")

	d.ends(d.study("grown", "--tensorboard", "--seeds", "2"), 0, "wrote")
	d.finishWatched("grown", "run", "a.yaml", "--device", "cpu", "--out", "grown", "--tensorboard")
	d.compare("grown", "plain")
}

func TestAnUnfinishedRunIsDrawnAsPartial(t *testing.T) {
	d := newDesk(t, watchedStudy)
	d.ends(d.study("out", "--shard", "0/2"), 0, "is done")
	var printed strings.Builder
	report := d.command("shoal", "report", "out")
	report.Stdout = &printed
	d.ends(report, 1, "shard 1/2 is missing")
	page, err := os.ReadFile(filepath.Join(d.dir, "out", partialFile))
	d.must(err)
	for text, wants := range map[string][]string{
		printed.String(): {`^PARTIAL`, `tabular +3 +0 +0 +2\n`, `ppo, rate 0.01 +test same +daily P&L +3 +-?\d`, `out/partial.html\n$`},
		string(page):     {`<h1><bdi>a \(partial\)`, `support no verdict`, `<svg class="chart"`, `ppo · rate 0.01`},
	} {
		for _, want := range wants {
			if !regexp.MustCompile(want).MatchString(text) {
				t.Errorf("%s is not in\n%.3000s", want, text)
			}
		}
	}
	if d.has("out/report.html") || d.has("out/*.csv") {
		t.Error("the folder looks finished")
	}
	d.ends(d.command("shoal", "report", "out", "--out", "out/report.html"), 2, "is for the finished run")

	d.ends(d.study("out"), 0, "wrote")
	if d.has("out/" + partialFile) {
		t.Error("the partial page outlives the run")
	}
}

func TestASeedUnderWayIsWatched(t *testing.T) {
	d := newDesk(t, "{seeds: 1, exact: false, curves: {points: 1000, steps: 100}, agents: [{kind: ppo, steps: 2e8}]}")
	run := d.study("out", "--tensorboard", "--workers", "1")
	d.must(run.Start())
	for deadline := time.Now().Add(time.Minute); !d.has("out/tensorboard/ppo/*") && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	d.must(run.Process.Signal(syscall.SIGTERM))
	d.ends(run, 1, "interrupted")
	printed, _ := d.command("shoal", "report", "out").Output() // its status is 1
	if !d.has("out/tensorboard/ppo/*") || !regexp.MustCompile(`ppo +step [\d,]+ +daily P&L +1 +-?\d`).Match(printed) {
		t.Errorf("the seed's curve is not shown:\n%s", printed)
	}
}

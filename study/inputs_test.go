package study_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

// A desk is a study beside a price file that grows.
type desk struct {
	*testing.T
	home, dir string
}

func newDesk(t *testing.T) desk {
	d := desk{t, t.TempDir(), t.TempDir()}
	write(t, filepath.Join(d.home, "s.yaml"), "{seeds: 2, drawn_seeds: 0, env: {kind: prices, file: a.csv, train_bars: 60}, agents: [{kind: tabular, steps: 200}]}")
	return d
}

// grow writes the first bars of the history.
func (d desk) grow(bars int) {
	testutil.PriceFile(d.T, d.home, "a.csv", testutil.Reverting(1, 200, 50, 0.9)[:bars])
}

func (d desk) study() *study.Config {
	c, err := study.Decode(filepath.Join(d.home, "s.yaml"))
	if err != nil {
		d.Fatal(err)
	}
	return c
}

// run does a shard, and checks what is said of it.
func (d desk) run(shard study.Shard, wantNotice string) {
	d.Helper()
	_, notices, err := attempt(d.Context(), d.study(), d.dir, shard, cpu.New(1))
	if err != nil || !strings.Contains(notices, wantNotice) || wantNotice == "" && notices != "" {
		d.Fatalf("got %v, with the notices %q; want %q", err, notices, wantNotice)
	}
}

func barsOf(t *testing.T, dir string) int {
	return open(t, dir).Config.Env.(*history.Prices).Panel().Assets[0].Len()
}

const (
	fromTheCopy = "a.csv has changed, so the unfinished work goes on from the folder's own copy"
	runsAgain   = "the run so far is kept in"
)

func TestUnfinishedWorkGoesOnFromTheFoldersCopy(t *testing.T) {
	d := newDesk(t)
	d.grow(150)
	want := run(t, d.study(), 1)
	if err := study.Announce(placed(d.study(), d.dir), 3, nil); err != nil {
		t.Fatal(err)
	}
	d.grow(151)
	d.run(study.Shard{Index: 0, Count: 3}, fromTheCopy)
	write(t, filepath.Join(d.home, "a.csv"), "half a download")
	d.run(study.Shard{Index: 1, Count: 3}, fromTheCopy)
	if err := os.Remove(filepath.Join(d.home, "a.csv")); err != nil {
		t.Fatal(err)
	}
	d.run(study.Shard{}, fromTheCopy)
	same(t, d.dir, want)
}

func TestAFinishedStudyRunsAgainOnAGrownFileAndLosesNothing(t *testing.T) {
	d := newDesk(t)
	d.grow(150)
	first := finish(t, d.study(), d.dir, cpu.New(1))
	pieces := len(files(t, d.dir, "*", "*.safetensors"))

	// Until the next run is finished, the folder's policies are those of the last.
	d.grow(151)
	second := run(t, d.study(), 1)
	d.run(study.Shard{Index: 0, Count: 2}, runsAgain)
	if s := status(t, d.dir); s.Merged || len(s.Missing) != 1 || barsOf(t, d.dir) != 150 {
		t.Errorf("the status is %+v, with policies for %d bars", s, barsOf(t, d.dir))
	}
	d.grow(152)
	d.run(study.Shard{Index: 1, Count: 2}, fromTheCopy)
	if merged, err := study.Merge(t.Context(), d.dir, cpu.New(1), nil); !merged || err != nil {
		t.Fatal(merged, err)
	}
	same(t, d.dir, second)

	d.run(study.Shard{}, runsAgain)
	d.run(study.Shard{}, "")
	same(t, d.dir, run(t, d.study(), 1))
	if now := len(files(t, d.dir, "*", "*.safetensors")); now != pieces || len(files(t, d.dir, "inputs", "*")) != 1 {
		t.Errorf("the folder had %d pieces and now has %d, with the inputs %v", pieces, now, files(t, d.dir, "inputs", "*"))
	}

	earlier := files(t, d.dir, "earlier", "*")
	if len(earlier) != 2 {
		t.Fatalf("the earlier runs are %v", earlier)
	}
	for _, dir := range earlier {
		same(t, dir, map[int]*results.Run{150: first, 151: second}[barsOf(t, dir)])
		if s := status(t, dir); !s.Merged || s.Missing != nil || s.Damaged != nil {
			t.Errorf("%s has the status %+v", dir, s)
		}
	}
}

func TestAGrownFileExcusesNoOtherChange(t *testing.T) {
	d := newDesk(t)
	d.grow(150)
	finish(t, d.study(), d.dir, cpu.New(1))
	d.grow(151)
	for text, want := range map[string]string{
		"cost_bps: 6": "another study (env.cost_bps is 5 there and 6 here)",
		"delay: 1":    "would drop (seeds is 2 there and 1 here)",
	} {
		c := parse(t, fmt.Sprintf("{name: s, seeds: 1, env: {kind: prices, file: %q, train_bars: 60, %s}, agents: [{kind: tabular, steps: 200}]}",
			filepath.Join(d.home, "a.csv"), text))
		if _, _, err := attempt(t.Context(), c, d.dir, study.Shard{}, cpu.New(1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
	if earlier := files(t, d.dir, "earlier"); earlier != nil {
		t.Errorf("a refusal made %v", earlier)
	}
}

package study_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/report"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/backtest"
	"github.com/shoal-rl/shoal/study/results"
)

// The folders testdata/format-1* were written by the first release. Never write them again:
// a change that fails these tests would strand users' runs.

func readRun(t *testing.T, dir string) *results.Run {
	t.Helper()
	r, err := results.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// keepsScores fails unless a folder's first rows have the P&L that they had.
func keepsScores(t *testing.T, dir string, old *results.Run) {
	t.Helper()
	now := readRun(t, dir)
	for _, before := range old.Scores {
		i := slices.IndexFunc(now.Scores, func(s results.Scores) bool { return s.Agent == before.Agent && s.Test == before.Test })
		want := before.Values["mean_pnl"]
		if got := now.Scores[i].Values["mean_pnl"][:len(want)]; !slices.Equal(got, want) {
			t.Errorf("in %s, %s had %v, and now has %v", before.Test, before.Agent, want, got)
		}
	}
}

// One has episodes and a PPO that would now be refused. The other has a split, a zero and a bad tick.
func TestOldFoldersMergeToTheirOldScores(t *testing.T) {
	for _, name := range []string{"format-1-episodes", "format-1-prices"} {
		dir := copyOf(t, filepath.Join("testdata", name))
		old := readRun(t, dir)
		if s := status(t, dir); !s.Merged || s.Missing != nil || s.Damaged != nil {
			t.Errorf("%s has the status %+v", name, s)
		}
		if _, err := backtest.Open(dir, backtest.Target{Market: -1}); err != nil {
			t.Error(err)
		}
		if err := os.Remove(filepath.Join(dir, results.ResultsFile)); err != nil {
			t.Fatal(err)
		}
		if _, err := study.Merge(t.Context(), dir, cpu.New(1), func(string) {}); err != nil {
			t.Fatal(err)
		}
		keepsScores(t, dir, old)
	}
}

func TestAnOldPolicyIsTestedAsItWas(t *testing.T) {
	dir := filepath.Join("testdata", "format-1-episodes")
	got := float32(retest(t, open(t, dir), 0, 0, 0))
	testutil.Near(t, "the rule's P&L", []float32{got}, 1e-6, readRun(t, dir).Scores[0].Values["mean_pnl"][0])
}

func TestAnOldStudyGoesOnWhereNoNewDefaultMatters(t *testing.T) {
	dir := copyOf(t, filepath.Join("testdata", "format-1"))
	old, config := readRun(t, dir), read(t, dir, results.ConfigFile)
	for _, seeds := range []string{"seeds=3", "seeds=4"} { // the second meets a folder of format 2
		e := meddle(1)
		_, notices, err := attempt(t.Context(), parse(t, config, seeds), dir, study.Shard{}, e)
		if err != nil || !strings.Contains(notices, "goes on with free_close: true") {
			t.Fatal(err, notices)
		}
		if e.iterations.Load() > 200+10 {
			t.Errorf("one more seed took %d iterations", e.iterations.Load())
		}
		keepsScores(t, dir, old)
	}
	fresh := run(t, parse(t, config, "seeds=4", "env.free_close=true"), 1)
	got, want := readRun(t, dir).Scores[0].Values["mean_pnl"][2:], fresh.Scores[0].Values["mean_pnl"][2:]
	if !slices.Equal(got, want) {
		t.Errorf("the rule's further seeds have %v; want %v", got, want)
	}
}

func TestAnOldStudyThatANewDefaultWouldChangeIsRefusedWithTheOldWay(t *testing.T) {
	dir := copyOf(t, filepath.Join("testdata", "format-1-episodes"))
	config := read(t, dir, results.ConfigFile)
	err := study.CheckFolder(placed(parse(t, config, "agents.ppo.minibatches=1"), dir))
	if err == nil || !strings.Contains(err.Error(), "go on in the old way with --set env.free_close=true, or") {
		t.Errorf("got %v", err)
	}
	err = study.CheckFolder(placed(parse(t, config, "agents.ppo.minibatches=1", "env.free_close=true"), dir))
	if err == nil || strings.Contains(err.Error(), "free_close") {
		t.Errorf("got %v", err)
	}
}

func TestAnOldFolderKeepsItsDirtyBars(t *testing.T) {
	saved := open(t, filepath.Join("testdata", "format-1-prices"))
	source := saved.Config.Env.(*history.Prices)
	bars := saved.Config.Env.(*history.Prices).Panel().Assets[0].Price.Values
	text, err := os.ReadFile(source.File)
	if err != nil {
		t.Fatal(err)
	}
	if rows := strings.Count(string(text), "\n") - 1; len(bars) != rows || !slices.Contains(bars, 0) || source.Reader != "first" {
		t.Errorf("its %d rows give %d bars, by the %s reader", rows, len(bars), source.Reader)
	}

	// Its study does not go on with cleaned bars.
	dir := copyOf(t, filepath.Join("testdata", "format-1-prices"))
	config := read(t, dir, results.ConfigFile)
	err = study.CheckFolder(placed(parse(t, config, "env.file="+source.File, "env.splits=keep"), dir))
	if err == nil || !strings.Contains(err.Error(), "--set env.bad_prices=keep") || !strings.Contains(err.Error(), "--set env.scaling=plain") {
		t.Errorf("got %v", err)
	}
	if err = study.CheckFolder(placed(parse(t, config, "env.file="+source.File, "env.splits=keep", "env.bad_prices=keep", "env.scaling=plain",
		"env.units=price", "env.centre=fixed", "env.horizons=[]", "env.early_stopping=false", "env.carry_positions=false"), dir)); err != nil {
		t.Error(err)
	}
}

func TestAnOldRunComparesWithANewOneByItsOldValues(t *testing.T) {
	dir := filepath.Join("testdata", "format-1")
	config := read(t, dir, results.ConfigFile)
	for free, want := range map[string]string{"true": "", "false": "free_close is true in the one and false in the other"} {
		old, fresh := readRun(t, dir), run(t, parse(t, config, "env.free_close="+free), 1)
		study.AlignSettings(old, fresh)
		got := strings.Join(report.Incomparable(old, fresh), " ")
		if (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("with free_close: %s, got %q", free, got)
		}
	}
}

func TestAUsersNewKeyIsNotTakenForOneOfFormat2(t *testing.T) {
	dir := t.TempDir()
	finishWith := func(env envs.Env) {
		c := parse(t, pair, "seeds=1", "agents=[{kind: tabular, steps: 10}]")
		c.Env, c.Tests[0].Env = env, env
		finish(t, c, dir, cpu.New(1))
	}
	{
		type own struct{ stroll }
		finishWith(&own{})
	}
	type own struct {
		stroll
		Scaling float64 `key:"scaling" default:"1" range:"[0, 9]"`
		Splits  bool    `key:"splits" default:"false"`
	}
	finishWith(&own{Scaling: 1})
}

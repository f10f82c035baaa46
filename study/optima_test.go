package study_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

// A wage is a draft with an optimum, which is a third of its pay, and an optimal baseline.
type wage struct {
	Pay float64 `key:"pay" default:"2" range:"[0, 100]" help:"Three times the optimum."`
	draft
}

// These are called whenever a wage is solved, and whenever its baseline acts.
var (
	onSolve = func(float64) {}
	onAct   = func() {}
)

func init() { envs.Kinds.Register("wage", "For tests.", &wage{}) }

func (w *wage) Spec() envs.Spec {
	spec := w.draft.Spec()
	spec.Optima = func() []envs.Optimum {
		onSolve(w.Pay)
		return []envs.Optimum{{Metric: "gain", Value: w.Pay / 3, Bound: true, Policy: "wait", Parameters: map[string]float64{"until": math.Inf(1)}}}
	}
	return spec
}

func (*wage) Baselines() []envs.Baseline {
	return []envs.Baseline{{Name: "optimal", Summary: "For tests.", Act: func(obs envs.Observation) graph.Expr {
		onAct()
		return obs[0].Mul(0).Int()
	}}}
}

const wageStudy = "seeds: 1\nenv: {kind: wage}\nagents: [{kind: tabular, steps: 100}]\ntests: [{name: a, steps: 10}]\n"

// solving calls during whenever a wage is solved.
// The result returns the pays that were solved for since it was last called.
func solving(t *testing.T, during func()) (solved func() []float64) {
	var (
		mu   sync.Mutex
		pays []float64
	)
	onSolve = func(pay float64) {
		during()
		mu.Lock()
		defer mu.Unlock()
		pays = append(pays, pay)
	}
	t.Cleanup(func() { onSolve = func(float64) {} })
	return func() []float64 {
		defer func() { pays = nil }()
		return slices.Sorted(slices.Values(pays))
	}
}

func wagesOf(t *testing.T, pays string, pairs ...string) *study.Config {
	return parse(t, wageStudy+"grid: [{key: env.pay, values: "+pays+"}]", pairs...)
}

func wantSolved(t *testing.T, what string, got []float64, want ...float64) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s solved for %v; want %v", what, got, want)
	}
}

// wantOptima fails unless each market has its own optimum, to the bit.
func wantOptima(t *testing.T, r *results.Run, pays ...float64) {
	t.Helper()
	for i, pay := range pays {
		want := []results.Optimum{{
			Metric: "gain", Value: results.Number(pay / 3), Bound: true, Policy: "wait",
			Parameters: map[string]results.Number{"until": results.Number(math.Inf(1))},
		}}
		if got := r.Record.Markets[i].Optima; !reflect.DeepEqual(got, want) {
			t.Errorf("market %d has the optima %v; want %v", i, got, want)
		}
	}
}

func TestAFolderSolvesEachMarketOnce(t *testing.T) {
	solved, dir := solving(t, func() {}), t.TempDir()
	finish(t, wagesOf(t, "[1, 2]"), dir, cpu.New(1))
	wantSolved(t, "the first run", solved(), 1, 2)

	wantOptima(t, finish(t, wagesOf(t, "[1, 2]"), dir, cpu.New(1)), 1, 2)
	status(t, dir)
	finish(t, wagesOf(t, "[1, 2]", "seeds=2"), dir, cpu.New(1))
	wantSolved(t, "a rerun, its status and a further seed", solved())

	grown := wagesOf(t, "[4, 1, 2]", "seeds=2")
	wantOptima(t, finish(t, grown, dir, cpu.New(1)), 4, 1, 2)
	wantSolved(t, "a further market", solved(), 4)

	revised(t, func(s *envs.Spec) { s.Metrics[0].Scale = 100 })
	finish(t, grown, dir, cpu.New(1))
	wantSolved(t, "a changed metric", solved(), 1, 2, 4)
}

func TestOptimaOfAnotherStudyAreNotRead(t *testing.T) {
	solved, dir, other := solving(t, func() {}), t.TempDir(), t.TempDir()
	finish(t, parse(t, wageStudy, "env.pay=1"), other, cpu.New(1))
	testutil.Must(t, os.Rename(filepath.Join(other, "optima"), filepath.Join(dir, "optima")))
	wantOptima(t, finish(t, parse(t, wageStudy, "env.pay=5", "tests.a.env.pay=6"), dir, cpu.New(1)), 5)
	wantSolved(t, "two studies and a changed test", solved(), 1, 5, 6)
}

func TestDamagedAndMissingOptimaAreSolvedAgain(t *testing.T) {
	solved, dir, c := solving(t, func() {}), t.TempDir(), parse(t, wageStudy)
	finish(t, c, dir, cpu.New(1))
	kept := files(t, dir, "optima", "*")[0]
	write(t, kept, strings.Replace(read(t, kept), "0.6", "9.6", 1))
	if damaged := status(t, dir).Damaged; !slices.Equal(damaged, []string{kept}) {
		t.Errorf("the status names %q as damaged", damaged)
	}
	r, notices, err := attempt(t.Context(), c, dir, study.Shard{}, cpu.New(1))
	if err != nil || !strings.HasPrefix(notices, kept+" is damaged") {
		t.Fatal(err, notices)
	}
	wantOptima(t, r, 2)

	testutil.Must(t, os.Remove(kept))
	wantOptima(t, finish(t, c, dir, cpu.New(1)), 2)
	wantSolved(t, "a first run and two repairs", solved(), 2, 2, 2)
}

func TestShardsShareTheSolvingAndLeaveNoneToTheMerge(t *testing.T) {
	solved, dir, c := solving(t, func() {}), t.TempDir(), wagesOf(t, "[1, 2, 4]")
	for i, want := range [][]float64{{1, 4}, {2}} {
		_, _, err := attempt(t.Context(), c, dir, study.Shard{Index: i, Count: 2}, cpu.New(1))
		testutil.Must(t, err)
		wantSolved(t, fmt.Sprint("shard ", i), solved(), want...)
	}
	merge := func(dir string) (notices string) {
		_, err := study.Merge(t.Context(), dir, cpu.New(1), func(sentence string) { notices += sentence })
		testutil.Must(t, err)
		return notices
	}
	bare := copyOf(t, dir)
	merge(dir)
	wantSolved(t, "the merge", solved())

	testutil.Must(t, os.RemoveAll(filepath.Join(bare, "optima")))
	if notices := merge(bare); !strings.HasPrefix(notices, "solving 3 markets") {
		t.Errorf("a merge with no optima said %q", notices)
	}
	wantSolved(t, "a merge with no optima", solved(), 1, 2, 4)
}

func TestAStoppedRunKeepsTheMarketsThatItSolved(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	solved, dir, c := solving(t, cancel), filepath.Join(t.TempDir(), "new"), wagesOf(t, "[1, 2, 4]", "workers=1")
	if _, _, err := attempt(ctx, c, dir, study.Shard{}, cpu.New(1)); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	wantSolved(t, "the stopped run", solved(), 1)
	finish(t, c, dir, cpu.New(1))
	wantSolved(t, "the next run", solved(), 2, 4)
}

func TestMarketsAreSolvedSideBySideAndCounted(t *testing.T) {
	meeting := make(chan struct{})
	solving(t, func() {
		select {
		case meeting <- struct{}{}:
		case <-meeting:
		case <-time.After(20 * time.Second):
			t.Error("a market was solved alone")
		}
	})
	folder, err := study.OpenFolder(placed(wagesOf(t, "[1, 2]", "workers=2"), t.TempDir()), study.Shard{}, nil)
	testutil.Must(t, err)
	defer folder.Close() //nolint:errcheck // the folder is thrown away
	var counts []string
	folder.WatchSolving(func(solved, all int) { counts = append(counts, fmt.Sprint(solved, "/", all)) })
	_, err = folder.Run(t.Context(), cpu.New(2), nil)
	testutil.Must(t, err)
	if !slices.Equal(counts, []string{"0/2", "1/2", "2/2"}) {
		t.Errorf("the counts were %q", counts)
	}
}

// An optimal baseline solves its market when it is first asked to act.
func TestABaselineWithNoPictureDoesNotActInAFinishedFolder(t *testing.T) {
	acts := 0
	onAct = func() { acts++ }
	t.Cleanup(func() { onAct = func() {} })
	c, dir := parse(t, wageStudy, "env.solvable=true", "agents=[{kind: optimal}]"), t.TempDir()
	if r := finish(t, c, dir, cpu.New(1)); acts == 0 || r.Scores[0].Values["exact_gain"][0] != 7 {
		t.Fatalf("it acted %d times, for the scores %v", acts, r.Scores)
	}
	acts = 0
	status(t, dir)
	if r := finish(t, c, dir, cpu.New(1)); acts != 0 || r.Scores[0].Values["exact_gain"][0] != 7 {
		t.Errorf("in a status and a rerun it acted %d times, for the scores %v", acts, r.Scores)
	}
}

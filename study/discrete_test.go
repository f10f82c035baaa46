package study_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

// The folder holds a table and a network that the first release trained on a small FrozenLake, which it showed one-hot.
func TestAnOldFolderKeepsItsOneHotObservations(t *testing.T) {
	testutil.Python(t, "gymnasium")
	dir := copyOf(t, filepath.Join("testdata", "format-1-discrete"))
	old, saved := readRun(t, dir), open(t, dir)
	for agent, scores := range old.Scores {
		want := scores.Values["episode_return"][0] / scores.Values["episode_length"][0]
		testutil.Near(t, scores.Agent+"'s reward a step", []float32{float32(retest(t, saved, agent, 0, 0))}, 1e-6, want)
	}

	config, e := read(t, dir, results.ConfigFile), meddle(1)
	resumed, notices, err := attempt(t.Context(), parse(t, config, "seeds=2"), dir, study.Shard{}, e)
	if err != nil || !strings.Contains(notices, "goes on with one_hot: true") || e.iterations.Load() != 300+10 {
		t.Fatal(err, notices, e.iterations.Load())
	}
	// With levels the table has another shape, and both agents learn just the same.
	fresh := parse(t, config, "seeds=2")
	if old, now := len(saved.Config.Env.Spec().Features), fresh.Env.Spec().Features; old != 4 || len(now) != 1 || now[0].Levels != 4 {
		t.Errorf("the old folder has %d features, and a new study has %+v", old, now)
	}
	if got, want := linesOf(t, run(t, fresh, 1).WriteScores), linesOf(t, resumed.WriteScores); !slices.Equal(got, want) {
		t.Errorf("a new study has %q, and the old one %q", got, want)
	}
}

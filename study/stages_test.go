package study_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study"
)

// The folds start at the bars 100 and 200.
const twoFolds = `
seeds: 2
drawn_seeds: 0
env: {kind: prices, file: a.csv, train_bars: 100}
agents: [{kind: tabular, steps: 400}]
`

// changedFrom returns 300 prices, of which those from a bar on follow another path.
func changedFrom(bar int) map[string][]float64 {
	return map[string][]float64{"a.csv": append(testutil.Reverting(1, 300, 100, 0.8)[:bar], testutil.Reverting(2, 300-bar, 100, 0.9)...)}
}

func TestNoBarOfAFoldsTestHasASayInItsSearch(t *testing.T) {
	const search = "search: {points: 5, rounds: 1, seeds: 2, ranges: [{key: agents.tabular.bands, from: 2, to: 9}, " +
		"{key: agents.tabular.lookback, from: 5, to: 50}]}"
	c := onFiles(t, twoFolds+search, changedFrom(300))
	r := runInFolder(t, c)
	other := run(t, onFiles(t, twoFolds+search, changedFrom(200)), 1)
	for i, fold := range []string{"fold 1", "fold 2", ""} {
		s := r.Record.Searches[i]
		if same := reflect.DeepEqual(s, other.Record.Searches[i]); s.Fold != fold || same != (fold != "") {
			t.Errorf("with other prices in the test of fold 2, the search for %q is the same: %v", s.Fold, same)
		}
	}

	// A fold's policies are those of a plain study with its own winner's values.
	saved, differ := open(t, c.Dir()), false
	for i, s := range r.Record.Searches[:2] {
		values := s.Winner().Values
		plain := onFiles(t, twoFolds, changedFrom(300), "agents.tabular.bands="+values[0], "agents.tabular.lookback="+values[1])
		want := runInFolder(t, plain).Summary.WalkAgentOf("tabular", 0).Folds[i]
		if got := r.Summary.WalkAgentOf("tabular", 0).Folds[i]; got.InSample != want.InSample || got.Chosen != s.Describe(s.Winner()) {
			t.Errorf("%s has %+v, want %+v", s.Fold, got, want)
		}
		policies, err := saved.Policies("tabular", 0, s.Fold, []int{1})
		if wanted, _ := open(t, plain.Dir()).Policies("tabular", 0, s.Fold, []int{1}); err != nil || !reflect.DeepEqual(policies, wanted) {
			t.Errorf("the policies of %s differ, or %v", s.Fold, err)
		}
		differ = differ || !slices.Equal(values, r.Record.Searches[2].Winner().Values)
	}
	if !differ {
		t.Error("every fold has the final winner, which shows nothing")
	}

	from := sets([]string{"env.file=" + testutil.PriceFile(t, t.TempDir(), "a.csv", changedFrom(300)["a.csv"]), "agents.tabular.start_from=" + c.Dir()})
	if _, err := study.Parse("mine.yaml", strings.NewReader(twoFolds), from...); err == nil || !strings.Contains(err.Error(), "chose different") {
		t.Errorf("going on from folds with different inputs gave %v", err)
	}
}

func TestAFoldStartsFromNoPolicyThatKnowsItsTest(t *testing.T) {
	source := onFiles(t, twoFolds+"grid: [{key: agents.tabular.alpha, values: [0.02, 0.9]}]", changedFrom(300))
	before := runInFolder(t, source)
	from := "agents.tabular.start_from=" + source.Dir()
	c := onFiles(t, twoFolds, changedFrom(300), from, "agents.tabular.alpha=1e-60")
	after := runInFolder(t, c)
	for i, want := range before.Summary.WalkAgentOf("tabular", 0).Folds {
		if got := after.Summary.WalkAgentOf("tabular", 0).Folds[i]; got.OutOfSample != want.OutOfSample || got.InSample != want.InSample {
			t.Errorf("with no learning fold %d has %+v, want %+v", i+1, got, want)
		}
	}

	// One bar earlier, even the first fold's policies know a bar of the test. So do those that went on from them.
	for _, dir := range []string{source.Dir(), c.Dir()} {
		file := testutil.PriceFile(t, t.TempDir(), "a.csv", changedFrom(300)["a.csv"])
		changes := sets([]string{"env.file=" + file, "env.train_bars=99", "agents.tabular.start_from=" + dir})
		_, err := study.Parse("mine.yaml", strings.NewReader(twoFolds), changes...)
		if err == nil || !strings.Contains(err.Error(), "fold 1 is tested from "+testutil.Day(99)) {
			t.Errorf("an earlier fold gave %v", err)
		}
	}
}

func TestLaterPricesChangeNoPolicyThatWentOnFromAnotherRun(t *testing.T) {
	secondFold := func(prices map[string][]float64) []algos.Trained {
		source := onFiles(t, twoFolds, prices)
		runInFolder(t, source)
		c := onFiles(t, twoFolds, prices, "agents.tabular.start_from="+source.Dir())
		runInFolder(t, c)
		policies, err := open(t, c.Dir()).Policies("tabular", 0, "fold 2", []int{0, 1})
		if err != nil {
			t.Fatal(err)
		}
		return policies
	}
	if !reflect.DeepEqual(secondFold(changedFrom(300)), secondFold(changedFrom(200))) {
		t.Error("the policies of fold 2 change with the prices of its test")
	}
}

//go:build long

package study_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/study/results"
)

// The shipped search has wide ranges of PPO's rate, entropy, gamma and width, at 50,000 steps a seed.
// Here it has the cost of ou.yaml.
func shippedSearch(t *testing.T, pairs ...string) *results.Run {
	t.Helper()
	alone := []string{"agents=[{kind: ppo, steps: 50000}]", "env.cost=0.05", "compare=[]", "curves.points=0", "drawn_seeds=0"}
	return run(t, shipped(t, "search", append(alone, pairs...)...), 2)
}

// A full random search is one with a single round, in which every point has all the steps and all the seeds.
func TestASearchWithAFifthOfTheStepsFindsAPointAsGood(t *testing.T) {
	asGood := 0
	for draw := range 10 {
		repeat := []string{"search.points=32", "search.seeds=4", fmt.Sprint("search.draw=", draw), fmt.Sprint("first_seed=", 20*draw)}
		halved, full := shippedSearch(t, repeat...), shippedSearch(t, append(repeat, "search.rounds=1")...)
		if spent, all := halved.Record.Searches[0].Steps(), full.Record.Searches[0].Steps(); 5*spent > all {
			t.Fatalf("the search took %d steps, and the full one %d", spent, all)
		}
		got, want := distribution(halved, "ppo", "mean_pnl"), distribution(full, "ppo", "mean_pnl")
		if got.Mean >= want.MeanInterval.Low {
			asGood++
		}
		exact, best := distribution(halved, "ppo", "exact_pnl_share"), distribution(full, "ppo", "exact_pnl_share")
		t.Logf("draw %d: %.4f against %.4f (from %.4f); exactly, %.1f%% of the most against %.1f%% (from %.1f%%)",
			draw, got.Mean, want.Mean, want.MeanInterval.Low, 100*exact.Mean, 100*best.Mean, 100*best.MeanInterval.Low)
	}
	if t.Logf("%d of 10 are as good", asGood); asGood < 8 {
		t.Error("want 8")
	}
}

// With no costs, trading a random walk loses nothing, so the luckiest point does show a profit in validation.
func TestASearchOf200PointsFindsNoEdgeInARandomWalk(t *testing.T) {
	r := shippedSearch(t, "search.points=200", "search.seeds=4", "env.phi=1", "env.cost=0")
	s, v := r.Record.Searches[0], verdictOn(r, "ppo")
	t.Logf("the winner had %.4f in validation. %s", s.Winner().Last().Validation, v.Sentence)
	if len(s.Ranking) != 200 || v.Edge == results.Better || v.Edge == "" {
		t.Errorf("of %d points, the edge is %q", len(s.Ranking), v.Edge)
	}
}

func TestGoingOnFromARunBeatsStartingAfreshInAChangedMarket(t *testing.T) {
	source := t.TempDir()
	const common = "seeds: 60, drawn_seeds: 0, curves: {points: 0}, tests: [{name: same, steps: 100}], "
	finish(t, parse(t, "{"+common+"agents: [{kind: ppo, steps: 100000}, {kind: dqn, steps: 100000}]}"), source, cpu.New(2))
	for _, kind := range []string{"ppo", "dqn"} {
		text := fmt.Sprintf("{%s env: {phi: 0.95, cost: 0.15}, agents: [{name: fresh, kind: %[2]s, steps: 10000}, "+
			"{kind: %[2]s, steps: 10000, start_from: '%s'}], compare: [[%[2]s, fresh]]}", common, kind, source)
		r := run(t, parse(t, text), 2)
		fresh, begun := distribution(r, "fresh", "exact_pnl_share"), distribution(r, kind, "exact_pnl_share")
		t.Logf("%s earns %.1f%% of the most, and afresh %.1f%%", kind, 100*begun.Mean, 100*fresh.Mean)
		exact := slices.IndexFunc(r.Summary.Comparisons, func(c results.Comparison) bool { return c.Metric == "exact_pnl" })
		c := r.Summary.Comparisons[exact]
		if t.Logf("it is ahead in %.0f%% of the seeds", 100*c.WinShare); c.Outcome != results.Better {
			t.Errorf("the comparison is %+v", c)
		}
	}
}

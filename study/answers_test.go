package study_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/internal/testing/manual"
	"github.com/shoal-rl/shoal/report/terminal"
	"github.com/shoal-rl/shoal/study/results"
)

// The population values below come from an independent implementation in NumPy:
// Sharpe ratios on paths of 10,000 days, and long-run values by quadrature.

func TestBaselinesAndTheTableMatchTheirPopulationValues(t *testing.T) {
	const seeds = 2000
	r := run(t, parse(t, `
seeds: 2000
exact: false
curves: {points: 0}
agents: [{kind: rule}, {kind: optimal}, {kind: tabular}]
tests:
  - {name: same}
  - {name: weak, env: {phi: 0.995}}
  - {name: strong, env: {phi: 0.9}}
  - {name: walk, env: {phi: 1}}
`), 2)
	const rule, optimal, tabular = "rule", "optimal", "tabular"
	for _, c := range []struct {
		agent           string
		test            int
		mean, deviation float64
	}{
		{rule, 0, 1.649, 0.094}, {rule, 1, 0.667, 0.100}, {rule, 2, 2.281, 0.097}, {rule, 3, 0, 0.158},
		{tabular, 0, 0.824, 0.495}, {tabular, 1, 0.266, 0.298},
	} {
		got := r.Summary.CellOf(c.agent, 0, r.Record.Tests[c.test]).Metrics["sharpe"]
		t.Logf("%s, %s: Sharpe %.3f (%.3f)", c.agent, r.Record.Tests[c.test], got.Mean, got.Deviation)
		// Four standard errors of a difference, since the reference is a simulation too.
		tolerance := 4 * c.deviation * math.Sqrt(2.0/seeds)
		if !(math.Abs(float64(got.Mean)-c.mean) < tolerance && math.Abs(float64(got.Deviation)-c.deviation) < tolerance) {
			t.Errorf("want %v (%v)", c.mean, c.deviation)
		}
	}
	for agent, want := range map[string]float64{rule: 0.071804, optimal: 0.093688} {
		got := distribution(r, agent, "mean_pnl")
		t.Logf("%s: daily P&L %.5f", agent, got.Mean)
		if !(math.Abs(float64(got.Mean)-want) < 4*float64(got.Deviation)/math.Sqrt(seeds)) {
			t.Errorf("want %v", want)
		}
	}
	c := r.Summary.Comparisons[slices.IndexFunc(r.Summary.Comparisons, func(c results.Comparison) bool { return c.Agent == tabular && c.Metric == "sharpe" })]
	if t.Logf("the table beats the rule in %.2f%% of seeds", 100*c.WinShare); c.WinShare > 0.02 || c.Outcome != results.Worse {
		t.Errorf("want about 0.8%%; got %+v", c)
	}
}

func TestExactColumnsHoldTheLongRunValues(t *testing.T) {
	r := run(t, parse(t, `
seeds: 2
agents: [{kind: rule}, {kind: optimal}, {name: steady, kind: optimal, reward: sharpe}]
tests: [{name: same, steps: 10}, {name: walk, steps: 10, env: {phi: 1}}]
`), 2)
	for agent, want := range map[string][2]float64{"rule": {0.071804, 1.6488}, "optimal": {0.093688, 1.4824}, "steady": {0.07855, 1.6654}} {
		for metric, want := range map[string]float64{
			"exact_pnl": want[0], "exact_sharpe": want[1], "exact_pnl_share": want[0] / 0.093688, "exact_sharpe_share": want[1] / 1.6654,
		} {
			if got := float64(distribution(r, agent, metric).Mean); !(math.Abs(got/want-1) < 1e-4) {
				t.Errorf("%s has an %s of %v; want %v", agent, metric, got, want)
			}
			if got := r.ScoresOf(agent, 0, "walk").Values[metric][0]; !math.IsNaN(got) {
				t.Errorf("on a random walk, %s has an %s of %v", agent, metric, got)
			}
		}
	}
}

func TestDeepAgentsEarnNearlyTheMostInTheShippedStudy(t *testing.T) {
	if testing.Short() {
		t.Skip("trains 40 networks in full")
	}
	r := run(t, shipped(t, "ou"), 2)
	for _, agent := range []string{"dqn", "ppo"} {
		share := distribution(r, agent, "exact_pnl_share")
		if t.Logf("%s: the median seed earns %.2f%% of the most, and the worst %.2f%%", agent, 100*share.Median, 100*share.Min); !(share.Median >= 0.99 && share.Min >= 0.97) {
			t.Error("want 99% and 97%")
		}
		if v := verdictOn(r, agent); !strings.HasPrefix(v.Sentence, agent+" beats rule on daily P&L") {
			t.Error(v.Sentence)
		}
	}
	// The README shows this study's output. It is checked here, so that the suite trains the study only once.
	blocks := manual.Blocks(t, "../README.md")
	shown := slices.IndexFunc(blocks, func(b manual.Block) bool { return b.Language == "text" })
	if shown < 0 {
		t.Fatal("the README shows no output")
	}
	if err := manual.Shows(terminal.Summary(r), blocks[shown].Text); err != nil {
		t.Error("README.md:", err)
	}
}

// With no costs, any edge would be a leak from the future or from training.
func TestNobodyHasAnEdgeOnARandomWalk(t *testing.T) {
	r := run(t, parse(t, small, "seeds=100", "env={phi: 1, cost: 0}", "tests=[{name: same, steps: 3000}]"), 2)
	for _, v := range r.Summary.Verdicts {
		if v.Edge != results.Unclear {
			t.Error(v.Sentence)
		}
	}
}

func TestTheRuleHasNoEdgeOnShortCostlyPaths(t *testing.T) {
	const costly = "{seeds: 20, env: {cost: 0.25, episode: 10}, agents: [{kind: rule}], tests: [{name: a, steps: 100000}]}"
	if pnl := distribution(run(t, parse(t, costly), 2), "rule", "mean_pnl"); pnl.Mean >= 0 {
		t.Errorf("it earns %v a day", pnl.Mean)
	}
	if pnl := distribution(run(t, parse(t, costly, "env.free_close=true"), 2), "rule", "mean_pnl"); pnl.Mean <= 0 {
		t.Errorf("closing for free, it earns %v a day", pnl.Mean)
	}
}

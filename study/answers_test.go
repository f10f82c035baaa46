package study_test

import (
	"math"
	"testing"

	"github.com/shoal-rl/shoal/study"
)

// The population values below come from an independent implementation in NumPy:
// Sharpe ratios on paths of 10,000 days, and long-run values by quadrature.

func TestBaselinesAndTheTableMatchTheirPopulationValues(t *testing.T) {
	const seeds = 2000
	r := run(t, parse(t, `
seeds: 2000
agents: [{kind: rule}, {kind: optimal}, {kind: tabular}]
tests:
  - {name: same}
  - {name: weak, env: {phi: 0.995}}
  - {name: strong, env: {phi: 0.9}}
  - {name: walk, env: {phi: 1}}
`), 2)
	const rule, optimal, tabular = 0, 1, 2
	for _, c := range []struct {
		agent, test     int
		mean, deviation float64
	}{
		{rule, 0, 1.649, 0.094}, {rule, 1, 0.667, 0.100}, {rule, 2, 2.281, 0.097}, {rule, 3, 0, 0.158},
		{tabular, 0, 0.824, 0.495}, {tabular, 1, 0.266, 0.298},
	} {
		got := r.Summary(c.agent, c.test).Sharpe
		t.Logf("%s, %s: Sharpe %.3f (%.3f)", r.Config.Agents[c.agent].Name, r.Config.Tests[c.test].Name, got.Mean, got.Deviation)
		// Four standard errors of a difference, since the reference is a simulation too.
		tolerance := 4 * c.deviation * math.Sqrt(2.0/seeds)
		if !(math.Abs(got.Mean-c.mean) < tolerance && math.Abs(got.Deviation-c.deviation) < tolerance) {
			t.Errorf("want %v (%v)", c.mean, c.deviation)
		}
	}
	for agent, want := range map[int]float64{rule: 0.071804, optimal: 0.093688} {
		got := r.Summary(agent, 0).MeanPnL
		t.Logf("%s: daily P&L %.5f", r.Config.Agents[agent].Name, got.Mean)
		if !(math.Abs(got.Mean-want) < 4*got.Deviation/math.Sqrt(seeds)) {
			t.Errorf("want %v", want)
		}
	}
	wins := 0.0
	for seed := range seeds {
		if r.Score(tabular, seed, 0).Sharpe > r.Score(rule, seed, 0).Sharpe {
			wins++
		}
	}
	if t.Logf("the table beats the rule in %.2f%% of seeds", 100*wins/seeds); wins/seeds > 0.02 {
		t.Error("want about 0.8%")
	}
}

// earnAtLeast holds dqn and ppo to a share of optimal's P&L in the first test, as means over seeds.
func earnAtLeast(t *testing.T, c *study.Config, share float64) {
	t.Helper()
	r := run(t, c, 2)
	pnl := map[string]float64{}
	for i, agent := range c.Agents {
		pnl[agent.Name] = r.Summary(i, 0).MeanPnL.Mean
	}
	dqn, ppo := pnl["dqn"]/pnl["optimal"], pnl["ppo"]/pnl["optimal"]
	t.Logf("dqn earns %.1f%% and ppo %.1f%% of optimal's %.5f", 100*dqn, 100*ppo, pnl["optimal"])
	if r.Failed() > 0 || !(min(dqn, ppo) >= share) {
		t.Errorf("want %v%% and no failed rows, of which there are %d", 100*share, r.Failed())
	}
}

func TestDeepAgentsEarnNearlyTheMostInTheShippedStudy(t *testing.T) {
	if testing.Short() {
		t.Skip("trains 40 networks in full")
	}
	c, err := study.Load("../configs/ou.yaml")
	if err != nil {
		t.Fatal(err)
	}
	earnAtLeast(t, c, 0.97)
}

// With no costs, any edge would be a leak from the future or from training.
func TestNobodyHasAnEdgeOnARandomWalk(t *testing.T) {
	c := parse(t, small, "seeds=100", "env={phi: 1, cost: 0}", "tests=[{name: same, steps: 3000}]")
	r := run(t, c, 2)
	for i, agent := range c.Agents {
		s := r.Summary(i, 0)
		t.Logf("%s: daily P&L %.4f (%.4f)", agent.Name, s.MeanPnL.Mean, s.MeanPnL.Deviation)
		if s.Failed > 0 || !(math.Abs(s.MeanPnL.Mean) <= 4*s.MeanPnL.Deviation/math.Sqrt(100)) {
			t.Errorf("%s has the summary %+v", agent.Name, s)
		}
	}
}

//go:build long

package study_test

import (
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study/results"
)

// medianShare is an agent's P&L over the optimum's on the same paths, in the median seed.
func medianShare(r *results.Run, agent string) float64 {
	pnl := func(name string) []float64 {
		return r.Scores[slices.IndexFunc(r.Scores, func(s results.Scores) bool { return s.Agent == name })].Values["mean_pnl"]
	}
	shares := floats.DivTo(make([]float64, len(pnl(agent))), pnl(agent), pnl("optimal"))
	slices.Sort(shares)
	return (shares[(len(shares)-1)/2] + shares[len(shares)/2]) / 2
}

func TestEveryPolicyWithAWindowNearsTheKalmanOptimum(t *testing.T) {
	r, best := run(t, shipped(t, "depth"), 2), 0.0
	for _, a := range r.Record.Agents[1:] {
		share := medianShare(r, a.Name)
		t.Logf("%s earns %.1f%%", a.Name, 100*share)
		if plain := strings.HasPrefix(a.Name, "plain-"); plain != (share < 0.95) {
			t.Errorf("want 95%% for %s just if it has a window", a.Name)
		}
		best = max(best, share)
	}
	if !(best >= 0.98) || r.Failed() > 0 {
		t.Errorf("want 98%% for the best and no failed rows, of which there are %d", r.Failed())
	}
}

func TestAResidualPolicyOfEightWideLayersLearns(t *testing.T) {
	share := distribution(run(t, shipped(t, "residual"), 2), "residual", "exact_pnl_share")
	if t.Logf("the median seed earns %.1f%% of the most, and the worst %.1f%%", 100*share.Median, 100*share.Min); !(share.Min >= 0.95) {
		t.Error("want 95% in every seed")
	}
}

func TestPPOLandsTheLunarLander(t *testing.T) {
	testutil.Python(t, "gymnasium", "Box2D")
	score := distribution(run(t, shipped(t, "lunarlander"), 2), "ppo", "episode_return")
	if t.Logf("the median return is %.1f", score.Median); !(score.Median >= 200) {
		t.Error("want 200")
	}
}

func TestATableCrossesTheFrozenLake(t *testing.T) {
	testutil.Python(t, "gymnasium")
	score := distribution(run(t, shipped(t, "frozenlake", "curves.points=0"), 2), "tabular", "episode_return")
	if t.Logf("the median seed succeeds in %.3f of episodes, and the worst in %.3f", score.Median, score.Min); !(score.Median >= 0.7) {
		t.Error("want 0.7")
	}
}

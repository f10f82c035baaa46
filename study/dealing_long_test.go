//go:build long

package study_test

import (
	"testing"

	"github.com/shoal-rl/shoal/study/results"
)

func medianExact(r *results.Run, agent string) float64 {
	return float64(distribution(r, agent, "exact_objective").Median)
}

// gapClosed is the share of the way from a baseline to the agent optimal that the best of some agents comes.
func gapClosed(t *testing.T, r *results.Run, baseline string, agents ...string) (share float64) {
	t.Helper()
	from, to := medianExact(r, baseline), medianExact(r, "optimal")
	for _, agent := range agents {
		closed := (medianExact(r, agent) - from) / (to - from)
		t.Logf("%s has %.7g, and closes %.1f%% of the gap", agent, medianExact(r, agent), 100*closed)
		share = max(share, closed)
	}
	return share
}

func TestMarketMakingMeetsItsTargets(t *testing.T) {
	r := run(t, shipped(t, "market-making"), 2)
	for _, agent := range []string{"ppo", "sac"} {
		if !(gapClosed(t, r, "stoikov", agent) > 0) {
			t.Errorf("%s does not beat stoikov", agent)
		}
	}
	if !(max(medianExact(r, "ppo"), medianExact(r, "sac")) >= 63.5) {
		t.Error("no learner reaches 63.5")
	}
}

func TestExecutionMeetsItsTargets(t *testing.T) {
	r := run(t, shipped(t, "execution"), 2)
	for _, agent := range []string{"ppo", "sac"} {
		if !(gapClosed(t, r, "twap", agent) >= 0.95) {
			t.Errorf("%s closes less than 95%% of the gap", agent)
		}
	}
	if cost := -medianExact(r, "pathwise"); !(cost <= 1_580_000) {
		t.Errorf("pathwise costs %.0f", cost)
	}
	r = run(t, shipped(t, "execution", "env.signal=0.5", "agents=[{kind: pathwise}]"), 2)
	if cost := -medianExact(r, "pathwise"); !(cost <= 1_537_000) {
		t.Errorf("with a signal, pathwise costs %.0f", cost)
	}
}

func TestDefaultsHoldOnAnotherDealersMarket(t *testing.T) {
	const text = `
seeds: 10
env: {kind: market-making, episode: 100, arrivals: 50, decay: 30, volatility: 0.3, limit: 8, running_penalty: 0.2, terminal_penalty: 0.02}
agents: [{kind: ppo}, {kind: sac}]`
	if !(gapClosed(t, run(t, parse(t, text), 2), "stoikov", "ppo", "sac") >= 0.6) {
		t.Error("no learner closes 60% of the gap")
	}
}

func TestDefaultsHoldOnAnotherOrder(t *testing.T) {
	const text = `
seeds: 10
env: {kind: execution, shares: 2e4, days: 1, episode: 40, temporary: 1e-5, permanent: 2e-6, volatility: 2, risk_aversion: 1e-4}
agents: [{kind: sac}, {kind: pathwise}]`
	if !(gapClosed(t, run(t, parse(t, text), 2), "twap", "sac", "pathwise") >= 0.85) {
		t.Error("no learner closes 85% of the gap")
	}
}

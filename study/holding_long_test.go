//go:build long

package study_test

import (
	"testing"

	"github.com/shoal-rl/shoal/study/results"
)

func TestHedgingMeetsItsTargets(t *testing.T) {
	for cost, most := range map[string]float64{"0.002": 2.660, "0.01": 3.52} {
		r := run(t, shipped(t, "hedging", "env.cost="+cost, "agents=[{kind: band}, {kind: pathwise}]"), 2)
		price, onPaths := -medianExact(r, "pathwise"), float64(distribution(r, "pathwise", "price").Median)
		t.Logf("at a cost of %s, pathwise asks %.4f, and %.4f on paths", cost, price, onPaths)
		if !(max(price, onPaths) <= most && price < -medianExact(r, "band")) {
			t.Errorf("want at most %g, and less than band", most)
		}
	}
}

func TestDefaultsHoldOnAnotherOption(t *testing.T) {
	const text = `
seeds: 10
env: {kind: hedging, spot: 50, strike: 52, volatility: 0.3, episode: 30, cost: 0.0005, risk_aversion: 3}
agents: [{kind: pathwise}]`
	if !(gapClosed(t, run(t, parse(t, text), 2), "delta", "pathwise") >= 0.85) {
		t.Error("pathwise closes less than 85% of the gap")
	}
}

// A network is not linear, so in a portfolio it has no exact score.
func TestPortfolioMeetsItsTargets(t *testing.T) {
	five := run(t, shipped(t, "portfolio"), 2)
	twenty := run(t, shipped(t, "portfolio", "env.assets=20", "agents=[{kind: pathwise}]"), 2)
	for assets, r := range map[int]*results.Run{5: five, 20: twenty} {
		share := medianObjective(r, "pathwise") / medianExact(r, "optimal")
		if t.Logf("with %d assets, pathwise earns %.2f%% of the optimum", assets, 100*share); !(share >= 0.98) {
			t.Error("want 98%")
		}
	}
	if ppo := medianObjective(five, "ppo"); !(ppo > medianExact(five, "myopic")) {
		t.Errorf("ppo earns %.4f, which does not beat myopic", ppo)
	}
}

func TestDefaultsHoldOnAnotherPortfolio(t *testing.T) {
	const text = `
seeds: 10
env: {kind: portfolio, assets: 8, signal: 0.03, fast: 0.2, slow: 0.95, correlation: 0.6, risk_aversion: 2, cost: 100}
agents: [{kind: pathwise}]`
	r := run(t, parse(t, text), 2)
	from, to := medianObjective(r, "myopic"), medianObjective(r, "optimal")
	closed := (medianObjective(r, "pathwise") - from) / (to - from)
	if t.Logf("pathwise closes %.1f%% of the gap", 100*closed); !(closed >= 0.85) {
		t.Error("want 85%")
	}
}

func medianObjective(r *results.Run, agent string) float64 {
	return float64(distribution(r, agent, "objective").Median)
}

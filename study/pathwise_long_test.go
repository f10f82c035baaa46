//go:build long

package study_test

import (
	"testing"

	"github.com/shoal-rl/shoal/study/results"
)

func runPathwise(t *testing.T, env string) *results.Run {
	t.Helper()
	return run(t, parse(t, "{seeds: 10, drawn_seeds: 0, curves: {points: 0}, agents: [{kind: pathwise}]}", "env="+env), 2)
}

func TestPathwiseDefaultsHoldOnOtherMarkets(t *testing.T) {
	for _, c := range []struct {
		env, baseline string
		score         func(*results.Run, string) float64
	}{
		{"{kind: execution, episode: 100, risk_aversion: 2e-5, signal: 1}", "twap", medianExact},
		{"{kind: hedging, episode: 10, risk_aversion: 0.1, cost: 0.001}", "delta", medianExact},
		{"{kind: hedging, episode: 60, risk_aversion: 5, cost: 0.005}", "delta", medianExact},
		{"{kind: portfolio, cost: 20, risk_aversion: 0.02}", "myopic", medianObjective},
		{"{kind: portfolio, assets: 10, cost: 2, risk_aversion: 1, correlation: 0.7}", "myopic", medianObjective},
	} {
		r := runPathwise(t, c.env)
		from := c.score(r, c.baseline)
		closed := (c.score(r, "pathwise") - from) / (c.score(r, "optimal") - from)
		if t.Logf("%s: it closes %.1f%% of the gap", c.env, 100*closed); !(closed >= 0.85) {
			t.Error("want 85%")
		}
	}
}

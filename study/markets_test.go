package study_test

import (
	"math"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/study"
)

func TestNoAgentWeighsTheRiskOfAStandIn(t *testing.T) {
	const tested = "tests: [{name: a, env: {feedback: expected}}]"
	for text, remedy := range map[string]string{
		"env: {kind: market-making}":                            "env.feedback to realised",
		"env: {kind: execution}":                                "env.feedback to realised",
		"env: {kind: portfolio}":                                "env.feedback to realised",
		"env: {kind: hedging}":                                  "env.risk_aversion",
		"env: {kind: portfolio, feedback: realised}, " + tested: "tests.a.env",
	} {
		for _, reward := range []string{"sharpe", "mean-variance"} {
			_, err := study.Parse("study", strings.NewReader("{"+text+", agents: [{kind: ppo, reward: "+reward+"}]}"))
			if err == nil || !strings.Contains(err.Error(), "agents.ppo.reward") || !strings.Contains(err.Error(), remedy) {
				t.Errorf("%s under %s: got %v", text, reward, err)
			}
		}
	}
}

// With no costs, the optimum's charge for risk takes half of its mean P&L, and little of the deviation.
func TestARealisedRewardHasTheSharpeRatioOfTheRealProfit(t *testing.T) {
	r := run(t, parse(t, `
seeds: 1
curves: {points: 0}
env: {kind: portfolio, feedback: realised, cost: 0}
agents: [{kind: pathwise, reward: sharpe, steps: 1024, envs: 4, hidden: [4]}]
tests: [{name: a, steps: 8192}]
`), 1)
	step, year := distribution(r, "optimal", "reward_sharpe").Mean, distribution(r, "optimal", "sharpe").Mean
	if ratio := float64(step/year) * math.Sqrt(252); !(ratio > 0.3 && ratio < 0.7) {
		t.Errorf("a step's reward has a Sharpe ratio of %v, and a year's P&L %v", step, year)
	}
}

func TestATestHasExactScoresWhateverItsTrainingWas(t *testing.T) {
	for _, values := range []string{"[0, 0.5]", "[0.5, 0]"} {
		r := run(t, parse(t, `
seeds: 1
env: {kind: market-making}
agents: [{kind: unclustered}]
grid: [{key: env.clustering, values: `+values+`}]
tests: [{name: plain, steps: 20000, env: {clustering: 0}}]
`), 1)
		for point := range 2 {
			scores := r.ScoresOf("unclustered", point, "plain").Values
			if exact := scores["exact_objective"]; len(exact) != 1 || !(math.Abs(exact[0]-64.1426) < 1e-3) {
				t.Errorf("point %d of %s has an exact objective of %v; want 64.1426", point, values, exact)
			}
			if deviation := scores["inventory_deviation"][0]; !(deviation > 1 && deviation < 3) {
				t.Errorf("point %d of %s has an inventory with a deviation of %v", point, values, deviation)
			}
		}
	}
}

func TestBaselinesThatNoPathAffectsDifferForCertain(t *testing.T) {
	r := run(t, parse(t, "{seeds: 2, env: {kind: execution}, agents: [{kind: twap}], tests: [{name: a, steps: 20}]}"), 1)
	if v := verdictOn(r, "optimal"); !strings.HasPrefix(v.Sentence, "optimal beats twap") {
		t.Error(v.Sentence)
	}
}

func TestABoundIsNotCalledAnOptimum(t *testing.T) {
	const text = "{seeds: 2, env: {kind: execution, episode: 5}, agents: [{kind: almgren-chriss}], tests: [{name: a, steps: 5000}]}"
	for want, changes := range map[string][]string{
		"100.0% of the gap from twap to the optimum": nil,
		"from twap to a bound on the optimum":        {"env.signal=0.5"},
	} {
		if v := verdictOn(run(t, parse(t, text, changes...), 1), "almgren-chriss"); !strings.Contains(v.Sentence, want) {
			t.Errorf("%v: got %q; want %q", changes, v.Sentence, want)
		}
	}
}

//go:build long

package study_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/shoal-rl/shoal/study/results"
)

func TestDefaultsHoldOnOtherMarkets(t *testing.T) {
	for _, market := range [][2]float64{
		{0.85, 0}, {0.85, 0.5}, {0.99, 0}, {0.99, 0.5}, // the corners
		{0.9, 0.1}, {0.95, 0.3}, {0.99, 0.15},
	} {
		env := fmt.Sprintf("{phi: %v, cost: %v}", market[0], market[1])
		t.Run(env, func(t *testing.T) {
			r := run(t, parse(t, "{seeds: 20, agents: [{kind: dqn}, {kind: ppo}]}", "env="+env), 2)
			dqn, ppo := distribution(r, "dqn", "exact_pnl_share").Mean, distribution(r, "ppo", "exact_pnl_share").Mean
			if t.Logf("dqn earns %.1f%% of the most, and ppo %.1f%%", 100*dqn, 100*ppo); r.Failed() > 0 || !(min(dqn, ppo) >= 0.96) {
				t.Errorf("want 96%% and no failed rows, of which there are %d", r.Failed())
			}
		})
	}
}

func TestPPOBeatsTheRulesSharpeRatioInTheShippedStudy(t *testing.T) {
	sharpe := distribution(run(t, shipped(t, "ou-sharpe"), 2), "ppo", "exact_sharpe")
	if t.Logf("the median is %.4f, and the lowest %.4f", sharpe.Median, sharpe.Min); !(sharpe.Median > 1.6488) {
		t.Error("want a median above the rule's 1.6488")
	}
}

func TestTheSharpeRewardTradesNoMoreOnARandomWalk(t *testing.T) {
	r := run(t, shipped(t, "ou-sharpe", "env.phi=1", "grid=[{key: agents.ppo.reward, values: [pnl, sharpe]}]"), 2)
	turnover := func(point int) results.Number { return r.Summary.CellOf("ppo", point, "same").Metrics["turnover"].Mean }
	if t.Logf("turnover is %.5f for pnl, and %.5f for sharpe", turnover(0), turnover(1)); !(turnover(1) <= turnover(0)) {
		t.Fail()
	}
}

func TestTheShippedLearningCurvesMatchTheReference(t *testing.T) {
	// R² in per cent, as mean and deviation over 30 repeats in NumPy, at each size.
	reference := map[string][4][2]float64{
		"linear, signal 1":    {{23.15, 1.11}, {24.52, 0.47}, {24.88, 0.40}, {24.94, 0.54}},
		"mlp, signal 1":       {{8.64, 5.70}, {24.50, 3.38}, {38.63, 2.21}, {45.53, 0.71}},
		"linear, signal 0.07": {{-1.81, 0.95}, {-0.34, 0.24}, {0.12, 0.10}, {0.19, 0.07}},
		"mlp, signal 0.07":    {{-12.36, 4.40}, {-3.80, 1.07}, {-0.71, 0.36}, {0.01, 0.10}},
	}
	curves := run(t, shipped(t, "learning-curve"), 2).Summary.DataCurves
	if len(curves) != len(reference) {
		t.Fatalf("there are %d curves", len(curves))
	}
	for _, c := range curves {
		for i, want := range reference[c.Agent+", "+c.Label] {
			mean, deviation := 100*float64(c.Sizes[i].R2.Mean), 100*float64(c.Sizes[i].R2.Deviation)
			z := (mean - want[0]) / math.Hypot(deviation, want[1]) * math.Sqrt(30)
			if t.Logf("%s, %s, %d examples: %.2f, off by %.1f standard errors", c.Agent, c.Label, c.Sizes[i].Examples, mean, z); !(math.Abs(z) <= 4) {
				t.Fail()
			}
		}
	}
	if curves[0].Rising != results.Level || curves[1].Rising != results.Better || curves[1].Overtakes != 8000 || curves[3].Overtakes != 0 {
		t.Errorf("the curves are %+v", curves)
	}
}

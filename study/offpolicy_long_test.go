//go:build long

package study_test

import "testing"

func TestSACAndTD3SwingThePendulumUpWithin20000Steps(t *testing.T) {
	r := run(t, shipped(t, "pendulum", "agents=[{kind: sac, steps: 20000}, {kind: td3, steps: 20000}]"), 2)
	for _, agent := range []string{"sac", "td3"} {
		returns := distribution(r, agent, "episode_return")
		if t.Logf("%s has a median return of %.1f, and at worst %.1f", agent, returns.Median, returns.Min); !(returns.Median >= -200) {
			t.Error("want a median of at least −200")
		}
	}
}

func TestSACBeatsTheMyopicPortfolio(t *testing.T) {
	r := run(t, parse(t, "{seeds: 10, env: {kind: portfolio}, agents: [{kind: myopic}, {kind: sac}]}"), 2)
	sac, myopic := distribution(r, "sac", "objective").Median, distribution(r, "myopic", "objective").Median
	if t.Logf("sac has a median of %.4f, and myopic %.4f", sac, myopic); !(sac > myopic) {
		t.Fail()
	}
}

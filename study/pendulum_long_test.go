//go:build long

package study_test

import (
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/study"
)

func TestPPOSwingsThePendulumUpInTheShippedStudy(t *testing.T) {
	c := shipped(t, "pendulum")
	c.Agents = slices.DeleteFunc(c.Agents, func(a study.Agent) bool { return a.Name != "ppo" })
	r := run(t, c, 2)
	returns := distribution(r, "ppo", "episode_return")
	t.Logf("the median is %.1f, and the lowest %.1f", returns.Median, returns.Min)
	if r.Failed() > 0 || !(returns.Median >= -200) {
		t.Errorf("want a median of -200 or better and no failed rows, of which there are %d", r.Failed())
	}
}

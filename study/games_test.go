package study_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/report"
)

func TestAGameIsScoredByItsReturnWithNoTalkOfMarkets(t *testing.T) {
	r := run(t, parse(t, `{seeds: 4, env: {kind: cartpole}, agents: [{kind: random}, {kind: lean}, {kind: a2c, steps: 2000}],
		tests: [{name: same}, {name: heavy, env: {pole_mass: 1}}],
		grid: [{key: agents.a2c.rate, values: [0.001, 0.01]}, {key: env.force, values: [10, 5]}]}`), 2)
	if head := linesOf(t, r.WriteScores)[0]; !strings.HasPrefix(head, "agent,seed,test,status,episode_return,episode_length,") {
		t.Errorf("the columns are %s", head)
	}
	// Random pushes keep Gymnasium's pole up for 22 steps, with a deviation of 12 over episodes.
	if got := distribution(r, "random", "episode_return").Mean; !(17 < got && got < 27) || got != distribution(r, "random", "episode_length").Mean {
		t.Errorf("random returns %v", got)
	}
	if said := verdictOn(r, "random").Sentence; !strings.HasPrefix(said, "random trails lean on mean return by 4") {
		t.Error(said)
	}
	var page strings.Builder
	if err := report.Write(&page, r); err != nil {
		t.Fatal(err)
	}
	if talk := regexp.MustCompile(`(?i).{0,40}(P&amp;L|\bdays?\b|market|Sharpe|trad(e|ing)).{0,40}`).FindAllString(page.String(), -1); talk != nil {
		t.Errorf("the report says %q", talk)
	}
}

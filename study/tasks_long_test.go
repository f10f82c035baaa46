//go:build long

package study_test

import (
	"testing"

	"github.com/shoal-rl/shoal/study/results"
)

func TestTheShippedStudiesReachTheirTargets(t *testing.T) {
	type target struct {
		agent  string
		point  int
		median results.Number
	}
	for _, c := range []struct {
		study, metric string
		targets       []target
	}{
		{"sine", "episode_return", []target{{"reinforce", 0, 15.4}}},
		{"sine-noisy", "episode_return", []target{{"ppo", 0, 7}, {"ppo", 1, 10}}},
		{"ou-episodes", "episode_return", []target{{"ppo", 0, 19.5}}},
		{"cartpole", "episode_return", []target{{"ppo", 0, 490}, {"dqn", 0, 490}, {"a2c", 0, 475}, {"trpo", 0, 475}}},
		{"policy-gradients", "exact_pnl_share", []target{{"reinforce", 0, 0.95}, {"a2c", 0, 0.95}, {"trpo", 0, 0.95}}},
	} {
		t.Run(c.study, func(t *testing.T) {
			r := run(t, shipped(t, c.study, "curves.points=0"), 2)
			for _, want := range c.targets {
				got := r.Summary.CellOf(want.agent, want.point, "same").Spread(c.metric).Median
				if t.Logf("%s at point %d has %.3f, of a wanted %v", want.agent, want.point, got, want.median); !(got >= want.median) {
					t.Fail()
				}
			}
		})
	}
}

func TestSelfPlayHoldsThePerfectPlayerToDraws(t *testing.T) {
	r := run(t, shipped(t, "tictactoe", "curves.points=0"), 2)
	for _, side := range []string{"first", "second"} {
		losses := func(agent string) results.Statistics { return r.Summary.CellOf(agent, 0, side).Spread("loss_rate") }
		table, network := losses("value-table").Max, losses("value-network").Median
		if t.Logf("moving %s, the worst table loses %v and the median network %v", side, table, network); table != 0 || !(network < 0.02) {
			t.Fail()
		}
	}
}

func TestTheTableExploitsAFlawAndThenAnother(t *testing.T) {
	r := run(t, shipped(t, "tictactoe-flawed", "curves.points=0"), 2)
	wins := func(agent, test string) results.Number {
		return r.Summary.CellOf(agent, 0, test).Spread("win_rate").Median
	}
	perfect, before := max(wins("minimax", "old-flaw"), wins("minimax", "new-flaw")), wins("before-the-change", "old-flaw")
	fallen, after := wins("before-the-change", "new-flaw"), wins("value-table", "new-flaw")
	t.Logf("minimax wins %v; the table wins %v, then %v when the flaw changes, and %v in the end", perfect, before, fallen, after)
	if !(before > perfect && after > perfect && fallen < 0.8*before && after > 0.95*before) {
		t.Fail()
	}
}

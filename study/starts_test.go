package study_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/study"
)

const learners = `
seeds: 3
exact: false
drawn_seeds: 0
tests: [{name: same, steps: 200}]
curves: {points: 0}
agents: [{kind: rule}, {kind: dqn, steps: 1600, hidden: [8]}]
`

func decoded(t *testing.T, text string, pairs ...string) *study.Config {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mine.yaml")
	write(t, path, text)
	c, err := study.Decode(path, sets(pairs)...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAnAgentGoesOnFromAnotherRunSeedBySeed(t *testing.T) {
	source := filepath.Join(t.TempDir(), "source")
	before := finish(t, parse(t, learners), source, cpu.New(1))
	from := "agents.dqn.start_from=" + source

	t.Run("with no learning, it scores as it did", func(t *testing.T) {
		r := run(t, parse(t, learners, from, "first_seed=1", "seeds=2", "agents.dqn.rate=1e-30"), 1)
		got, want := r.Scores[1].Values["mean_pnl"], before.Scores[1].Values["mean_pnl"][1:]
		if !slices.Equal(got, want) || got[0] == got[1] {
			t.Errorf("it scores %v, want %v", got, want)
		}
		start := r.Record.Agents[1].Start
		if start.Run != source || start.Steps != 1600 || !strings.Contains(r.Config, "epsilon_start: 0.2") {
			t.Errorf("the start is recorded as %+v in\n%s", start, r.Config)
		}
	})

	t.Run("what does not fit is refused", func(t *testing.T) {
		for change, want := range map[string]string{
			"seeds=4":                              "has the seeds 0 to 2, and this study has 0 to 3",
			"agents.dqn.hidden=[9]":                "has hidden: [8], and this agent [9]",
			"agents.dqn.activation=tanh":           "has activation: relu, and this agent tanh",
			"env.window=3":                         "allowed: the same features and actions",
			"agents.dqn.start_agent=rule":          "is a baseline",
			"agents.dqn.start_agent=other":         "allowed under start_agent: rule, dqn",
			"agents.dqn.start_market=1":            "start_market must say which",
			"agents.dqn.start_hold=1":              "start_hold: 1 is out of range",
			"agents.dqn.kind=ppo":                  "is of the kind dqn, and this agent of the kind ppo",
			"agents.dqn.start_from=" + t.TempDir(): "is not a run folder",
		} {
			text := strings.Replace(learners, "{kind: dqn", "{name: dqn, kind: dqn", 1)
			_, err := study.Parse("mine.yaml", strings.NewReader(text), sets([]string{from, change})...)
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s gave %v; want %q", change, err, want)
			}
		}
	})

	t.Run("it resumes and grows without the source", func(t *testing.T) {
		changes := []string{from, "agents.dqn.start_hold=0.5", "env.cost=0.2"}
		want := run(t, parse(t, learners, changes...), 1)
		dir := t.TempDir()
		interrupt(t, decoded(t, learners, append(changes, "seeds=2")...), dir, meddle(1), 20) // while the policy is held
		if err := os.RemoveAll(source); err != nil {
			t.Fatal(err)
		}
		finish(t, decoded(t, learners, changes...), dir, cpu.New(2))
		same(t, dir, want)
		if s := status(t, dir); !s.Merged || s.Damaged != nil {
			t.Errorf("the status is %+v", s)
		}
		err := study.CheckFolder(decoded(t, learners, "env.cost=0.2", "agents.dqn.epsilon_start=0.2", "out="+dir))
		if err == nil || !strings.Contains(err.Error(), "start_from is dqn-") {
			t.Errorf("leaving out the start gave %v", err)
		}
		if steps := run(t, parse(t, learners, "agents.dqn.start_from="+dir), 1).Record.Agents[1].Start.Steps; steps != 3200 {
			t.Errorf("the third run of a chain has %d steps behind it", steps)
		}
	})
}

func TestAFolderOfAnEarlierFormatCanBeStartedFrom(t *testing.T) {
	const source = "testdata/format-2-episodes"
	r := run(t, parse(t, "{seeds: 2, drawn_seeds: 0, env: {cost: 0.25, episode: 10}, tests: [{name: same, steps: 200}], "+
		"curves: {points: 0}, agents: [{kind: tabular, steps: 1, alpha: 1e-60, start_from: "+source+"}]}"), 1)
	if got, want := r.Scores[0].Values["mean_pnl"], readRun(t, source).Scores[1].Values["mean_pnl"]; !slices.Equal(got, want) {
		t.Errorf("it scores %v, want %v", got, want)
	}
}

package study_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/report"
	"github.com/shoal-rl/shoal/study"
)

// mixedSeats has a network against a table, and tables in every seat.
const mixedSeats = `{seeds: 3, env: {kind: duopoly}, drawn_seeds: 1, curves: {points: 3, steps: 30}, tests: [{name: same, steps: 50}], agents: [
  {kind: ppo, steps: 960, horizon: 16, epochs: 1, hidden: [8], rivals: [{kind: tabular}]},
  {kind: tabular, steps: 300, epsilon_rate: 0.01, initial: mean-reward}]}`

func TestAGameResumesAndShardsToTheSameBytes(t *testing.T) {
	c, whole := parse(t, mixedSeats), meddle(2)
	want := finish(t, c, t.TempDir(), whole)

	dir, first, last := t.TempDir(), meddle(1), meddle(2)
	interrupt(t, c, dir, first, 90)
	finish(t, c, dir, last)
	same(t, dir, want)
	if first.iterations.Load()+last.iterations.Load() != whole.iterations.Load() {
		t.Errorf("%d and %d iterations, of %d", first.iterations.Load(), last.iterations.Load(), whole.iterations.Load())
	}

	dir = t.TempDir()
	for index := range 2 {
		if _, _, err := attempt(t.Context(), c, dir, study.Shard{Index: index, Count: 2}, meddle(1)); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := study.Merge(t.Context(), dir, meddle(1), func(s string) { t.Error(s) }); err != nil {
		t.Fatal(err)
	}
	same(t, dir, want)
}

func TestRivalsFollowTheAgentsKeysThroughAGridAndASavedConfig(t *testing.T) {
	c := parse(t, `{env: {kind: dealers, dealers: 4}, agents: [{kind: tabular, steps: 4096, rivals: [
		{name: twin, kind: tabular}, {name: slow, kind: tabular, alpha: 0.01}, {kind: ppo}]}],
		grid: [{key: agents.tabular.alpha, values: [0.01, 0.3]}, {key: agents.tabular.gamma, values: [0.5]}]}`,
		"agents.tabular.rivals.ppo.rate=0.02")
	saved := parse(t, strings.Join(linesOf(t, c.WriteYAML), "\n"))
	for _, config := range []*study.Config{c, saved} {
		var got []string
		for _, rival := range algos.RivalsOf(config.At(1).Agents[0].Algorithm) {
			keys := settings.Values(rival.Algorithm)
			shown := []string{keys["alpha"] + keys["rate"], keys["gamma"], keys["steps"], keys["envs"] + keys["horizon"]}
			got = append(got, strings.Join(shown, " "))
		}
		// Beside a table ppo steps one episode, and its rollout keeps its 2,048 steps.
		if want := []string{"0.3 0.5 4096 ", "0.01 0.5 4096 ", "0.02 0.5 4096 12048"}; !slices.Equal(got, want) {
			t.Errorf("the rivals have %q; want %q", got, want)
		}
	}
}

func TestWrongSeatsAreRefusedByTheirKeys(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{`{agents: [{kind: ppo, rivals: [{kind: rule}]}]}`,
			"mine.yaml:1: agents.ppo.rivals: this study has one player"},
		{`{env: {kind: dilemma}, agents: [{kind: ppo, rivals: [{kind: grim}, {kind: pavlov}]}]}`,
			"agents.ppo.rivals: there are 2, and the game has 2 seats"},
		{`{env: {kind: dilemma}, agents: [{kind: ppo, rivals: [{kind: tit-for-tet}]}]}`,
			"did you mean tit-for-tat"},
		{`{env: {kind: duopoly}, agents: [{kind: ppo, rivals: [{kind: td3}]}]}`,
			"agents.ppo.rivals.td3.kind: td3 chooses real numbers"},
		{`{env: {kind: duopoly}, agents: [{kind: ppo, start_from: earlier}]}`,
			"agents.ppo.start_from: the seats of a game cannot"},
		{`{env: {kind: duopoly}, agents: [{kind: tabular, initial: mean-reward, gamma: 1}]}`,
			"agents.tabular.initial: with a gamma of 1"},
		{`{env: {kind: dealers}, agents: [{kind: nash}], tests: [{name: more, env: {dealers: 3}}]}`,
			"tests.more.env: its observations or actions differ"},
		{`{env: {kind: dilemma}, agents: [{name: a, kind: ppo, rivals: [{kind: dqn}]}],
			grid: [{key: agents.a.kind, values: [ppo, a2c]}]}`,
			"agents.a.kind cannot be swept, since its rivals learn"},
		{`{env: {kind: dilemma}, agents: [{kind: ppo, rivals: [{kind: dqn}]}],
			search: {ranges: [{key: agents.ppo.gamma, from: 0.5, to: 0.9}]}}`,
			"agents.ppo.gamma cannot be searched"},
	} {
		if _, err := study.Parse("mine.yaml", strings.NewReader(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gives the error %v; want %q", c.text, err, c.want)
		}
	}
}

func TestTheVerdictPlacesTheOutcomeAndSaysWhetherPlayHasSettled(t *testing.T) {
	r := run(t, parse(t, `{seeds: 8, env: {kind: dealers}, drawn_seeds: 2, curves: {steps: 100}, tests: [{name: same, steps: 100}], agents: [
		{kind: fixed-spread},
		{name: steady, kind: tabular, steps: 20000, gamma: 0, epsilon: 1, rivals: [{kind: cartel}]},
		{name: restless, kind: tabular, steps: 3000, alpha: 1, epsilon: 1}]}`), 2)
	// Five ticks earn 0.05, between the 0.014 of three and the 0.056 of six.
	for agent, wants := range map[string][]string{
		"fixed-spread": {"With fixed-spread in both seats, play lies 85.7% of the way", "is 0.500, against 0.300 under competition and 0.600"},
		"steady":       {"With tabular against cartel", "Play has settled", "in 8 of 8 seeds"},
		"restless":     {"95% interval", "Play has not settled", "under 90% of them"},
	} {
		for _, want := range wants {
			if said := verdictOn(r, agent).Sentence; !strings.Contains(said, want) {
				t.Errorf("%q lacks %q", said, want)
			}
		}
	}
	if got := r.Record.Agents[2].Parameters; got != 2*100*10 {
		t.Errorf("two tables of 100 states and 10 actions have %d parameters", got)
	}
	if got := verdictOn(r, "steady").Objective; got != "own_profit" {
		t.Errorf("an agent with rivals is judged on %s", got)
	}
	page := strings.Join(linesOf(t, func(w io.Writer) error { return report.Write(w, r) }), "\n")
	for _, want := range []string{"Best spread. Against training steps", "A forced price cut", "2 of 8 seeds"} {
		if !strings.Contains(page, want) {
			t.Errorf("the report lacks %q", want)
		}
	}
}

// BenchmarkDuopoly runs the shipped study with 1,000 seeds on two cores.
func BenchmarkDuopoly(b *testing.B) {
	c, err := study.Load("../configs/duopoly.yaml", sets([]string{"seeds=1000"})...)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := study.Run(b.Context(), c, cpu.New(2), nil); err != nil {
			b.Fatal(err)
		}
	}
}

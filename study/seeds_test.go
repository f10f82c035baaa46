package study_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/study"
)

func TestASeedIsTheSameWhereverTheStudyStarts(t *testing.T) {
	for _, text := range []string{
		"{tests: [{name: same, steps: 100}], exact: false, curves: {points: 2, steps: 20}, agents: [{kind: tabular, steps: 300}]}",
		"{data: {examples: 50, test_examples: 50}, agents: [{kind: linear}]}",
	} {
		whole := run(t, parse(t, text, "seeds=5"), 1)
		dir := t.TempDir()
		finish(t, parse(t, text, "seeds=2", "first_seed=3"), dir, cpu.New(1))
		late := readRun(t, dir)
		if got, want := linesOf(t, late.WriteScores)[1:], linesOf(t, whole.WriteScores)[4:]; !slices.Equal(got, want) {
			t.Errorf("seeds 3 and 4 gave %q, want %q", got, want)
		}
		if got := late.Record.Agents[0].ComputedBy[0].Seeds; got != "3-4" {
			t.Errorf("the seeds that were computed are %s", got)
		}
		if late.Pictures != nil && late.Pictures[0].Pictures[0].Seeds[0] != 3 {
			t.Errorf("the seeds that are drawn are %v", late.Pictures[0].Pictures[0].Seeds)
		}

		err := study.CheckFolder(parse(t, text, "seeds=2", "first_seed=4", "out="+dir))
		if err == nil || !strings.Contains(err.Error(), "the seeds are 3 to 4 there and 4 to 5 here") {
			t.Errorf("dropping a seed gave %v", err)
		}
		finish(t, parse(t, text, "seeds=5"), dir, cpu.New(1))
		extended := readRun(t, dir)
		if !slices.Equal(linesOf(t, extended.WriteScores), linesOf(t, whole.WriteScores)) ||
			!slices.Equal(linesOf(t, extended.WriteCurves), linesOf(t, whole.WriteCurves)) {
			t.Error("a folder that gained earlier seeds differs from a whole run")
		}
	}
}

const sweptKinds = `
seeds: 2
drawn_seeds: 0
exact: false
tests: [{name: same, steps: 100}]
validation: {steps: 100}
curves: {points: 1, steps: 20}
agents:
  - {kind: rule}
  - {name: learner, kind: tabular, steps: 320, per_kind: [{kind: dqn, hidden: [4]}]}
grid: [{key: agents.learner.kind, values: [tabular, dqn]}]
`

func TestAGridSweepsKindsAndMarksOneRowOfEachAgentAsChosen(t *testing.T) {
	dir := t.TempDir()
	finish(t, parse(t, sweptKinds), dir, cpu.New(1))
	r := readRun(t, dir)
	if saved := open(t, dir).Config.At(1).Agents[1]; saved.Kind() != "dqn" || !strings.Contains(r.Config, "hidden: [4]") {
		t.Errorf("the saved study has the kind %s:\n%s", saved.Kind(), r.Config)
	}
	lines := linesOf(t, r.WriteScores)
	if !strings.HasSuffix(lines[0], ",point,agents.learner.kind,validation,chosen") {
		t.Errorf("the header is %s", lines[0])
	}
	if chosen := strings.Count(strings.Join(lines, "\n")+"\n", ",true\n"); chosen != 4 {
		t.Errorf("%d rows are chosen, want one for each agent and seed", chosen)
	}
	for _, c := range r.Summary.SelectionOf("learner", 0).Candidates {
		seeds := r.ScoresOf("learner", c.Point, "same").Validation
		if miss := (seeds[0]+seeds[1])/2 - float64(c.Validation); !(miss*miss < 1e-12) {
			t.Errorf("the column has %v, and the choice went by %v", seeds, c.Validation)
		}
	}

	const ppo = "agents: [{name: a, kind: ppo}]\n"
	for _, c := range [][2]string{
		{"agents: [{kind: ppo, per_kind: [{kind: dqn, clip: 1}]}]", "agents.ppo.per_kind.dqn.clip: unknown key"},
		{ppo + "grid: [{key: agents.a.kind, values: [ppo, dqn]}, {key: agents.a.clip, values: [1]}]", "not a key of every kind"},
	} {
		if _, err := study.Parse("mine.yaml", strings.NewReader(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s gave %v", c[0], err)
		}
	}
}

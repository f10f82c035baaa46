package study_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

const swept = `
seeds: 4
exact: false
agents: [{kind: rule}, {kind: tabular, steps: 2000}, {name: other, kind: tabular, steps: 1000}]
tests: [{name: same, steps: 300}, {name: cheap, steps: 300, env: {cost: 0.05}}]
validation: {steps: 300}
grid:
  - {key: env.cost, values: [0.05, .20]}
  - {key: agents.tabular.bands, values: [3, 5, 7]}
`

func TestAPointsRowsAreThoseOfARunWithItsValues(t *testing.T) {
	all := rows(t, parse(t, swept), 2)
	if !strings.HasSuffix(all[0], ",point,env.cost,agents.tabular.bands,validation,chosen") || !strings.HasPrefix(all[1+3*6*4*2], "agent,") {
		t.Fatalf("%d lines, starting %q", len(all), all[0])
	}
	for _, line := range rows(t, parse(t, swept, "grid=[]", "env.cost=0.2", "agents.tabular.bands=5"), 2) {
		atPoint4 := func(row string) bool { return strings.HasPrefix(row, line+",4,0.2,5,") }
		if !strings.HasPrefix(line, "agent,") && !slices.ContainsFunc(all, atPoint4) {
			t.Errorf("point 4 lacks the row %s", line)
		}
	}
}

// counting counts the modules that train.
type counting struct {
	graph.Executor
	trainings atomic.Int64
}

func (c *counting) Load(m *graph.Module) (graph.Machine, error) {
	if m.Buffer("broken") != nil {
		c.trainings.Add(1)
	}
	return c.Executor.Load(m)
}

func TestNothingIsTrainedTwice(t *testing.T) {
	executor := &counting{Executor: cpu.New(2)}
	c := parse(t, swept+"  - {key: tests.same.env.phi, values: [0.9, 1]}")
	if _, err := study.Run(t.Context(), c, executor, nil); err != nil || executor.trainings.Load() != 2*3+2 {
		t.Errorf("%d trainings, and the error %v", executor.trainings.Load(), err)
	}
}

func TestTheChoiceOwesNothingToTheTests(t *testing.T) {
	choices := func(tests string) (list []string) {
		for _, s := range run(t, parse(t, swept, "tests="+tests), 2).Summary.Selections {
			list = append(list, fmt.Sprint(s.Agent, s.Market, s.Point, s.Tried, s.Candidates))
		}
		return list
	}
	a, b := choices("[{name: validation, steps: 300}]"), choices("[{name: b, steps: 7, env: {phi: 0.1}}]")
	if len(a) != 2 || !slices.Equal(a, b) {
		t.Errorf("got %v and %v", a, b)
	}
}

func TestSweptObjectivesAreNotRankedAgainstEachOther(t *testing.T) {
	r := run(t, parse(t, swept, "grid=[{key: agents.tabular.reward, values: [pnl, sharpe, mean-variance]}]"), 2)
	var objectives []string
	for _, v := range r.Summary.Verdicts {
		if v.Agent == "tabular" && v.Test == "same" {
			objectives = append(objectives, v.Objective)
		}
	}
	if len(r.Summary.Selections) > 0 || !slices.Equal(objectives, []string{"mean_pnl", "sharpe", "mean_variance_0.05"}) {
		t.Errorf("got %v, and the selections %v", objectives, r.Summary.Selections)
	}
}

func TestAFiftyPointGridFindsNoEdgeOnARandomWalk(t *testing.T) {
	r := run(t, parse(t, `
agents: [{kind: rule}, {kind: tabular, steps: 2000}]
env: {phi: 1}
tests: [{name: same, steps: 2000}]
validation: {steps: 2000}
curves: {points: 0}
grid:
  - {key: env.cost, values: [0, 0.05]}
  - {key: agents.tabular.bands, values: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}
  - {key: agents.tabular.alpha, values: [0.01, 0.03, 0.1, 0.3, 0.5]}
`), 2)
	for _, v := range r.Summary.Verdicts {
		if v.Edge == results.Better || !strings.Contains(v.Sentence, "no edge") || strings.Contains(v.Sentence, "beats") {
			t.Error(v.Sentence)
		}
	}
	for market := range 2 {
		if s := r.Summary.SelectionOf("tabular", market); s.Tried != 50 || !(s.DeflatedSharpe["same"] < 0.5) {
			t.Errorf("got %+v", s)
		}
	}
}

func TestTheDeflatedSharpeRatioIsOfTheStepsTraded(t *testing.T) {
	deflated := func(steps string) []results.Selection {
		return run(t, parse(t, `
seeds: 4
env: {episode: 200}
agents: [{kind: tabular, steps: 5000}]
validation: {steps: 400}
grid:
  - {key: env.bars_per_year, values: [252, 6000]}
  - {key: agents.tabular.bands, values: [3, 5]}
`, "tests=[{name: same, steps: "+steps+"}]"), 1).Summary.Selections
	}
	all := append(deflated("400"), deflated("490")...) // two episodes each
	want := all[0].DeflatedSharpe["same"]
	for _, s := range all {
		if got := s.DeflatedSharpe["same"]; !(math.Abs(float64(got-want)) < 1e-5) || got > 0.99 {
			t.Errorf("in market %d it is %v; want %v, whatever the length of a year", s.Market, got, want)
		}
	}
}

func TestAFlagPinsASweptKey(t *testing.T) {
	t.Setenv("SHOAL_AGENTS_TABULAR_BANDS", "9")
	for set, want := range map[string][]string{"env.cost=0.3": {"0.3"}, "grid.env.cost.values=[1, 2, 3]": {"1", "2", "3"}} {
		if got := parse(t, swept, set).Grid; !reflect.DeepEqual(got, []study.Axis{{Key: "env.cost", Values: want}, {Key: "agents.tabular.bands", Values: []string{"9"}}}) {
			t.Errorf("%s gave %v", set, got)
		}
	}
}

func TestTheResolvedConfigKeepsATestApartFromTheSweep(t *testing.T) {
	var text strings.Builder
	if err := parse(t, swept).WriteYAML(&text); err != nil {
		t.Fatal(err)
	}
	tests := parse(t, text.String()).Points[5].Tests
	if same, cheap := tests[0].Env.(*spread.OU).Cost, tests[1].Env.(*spread.OU).Cost; same != 0.2 || cheap != 0.05 {
		t.Errorf("the costs are %v and %v", same, cheap)
	}
}

func TestBadGridsAreRefusedWhole(t *testing.T) {
	hundred := "[" + strings.Repeat("1, ", 99) + "1]"
	for grid, want := range map[string]string{
		"{key: env.cost}":                                            "grid: a mapping is not a list",
		"[{key: env.cost}]":                                          "grid.env.cost.values: no value is given",
		"[{values: [1]}]":                                            "grid[0].key: no value is given",
		"[{key: env.cost, value: [1]}]":                              "grid.env.cost.value: unknown key (did you mean values?)",
		"[{key: env.cost, values: []}]":                              "the list has 0 entries",
		"[{key: env.cots, values: [1]}]":                             "mine.yaml:2: grid: env.cots: unknown key (did you mean env.cost?)",
		"[{key: env.phi, values: [0.9, 1.5]}]":                       "mine.yaml:2: grid: env.phi: 1.5 is out of range",
		"[{key: env.phi, values: [0.9, 0.90]}]":                      "0.9 is given twice",
		"[{key: env, values: [{phi: 1}]}]":                           "entry 1 is neither a value nor a list of values",
		"[{key: seeds, values: [1, 2]}]":                             "seeds cannot be swept",
		"[{key: agents.ppo.kind, values: [ppo, dqn]}]":               "give a name to each agent whose kind is swept",
		"[{key: env.phi, values: [1]}, {key: ENV.phi, values: [0]}]": "duplicate name",
		"[{key: agents.ppo.minibatches, values: [4, 3]}]":            "at the grid's point agents.ppo.minibatches=3: agents.ppo.minibatches: 3 does not split",
		"[{key: env.phi, values: " + hundred + "}, {key: env.cost, values: " + hundred + "}]": "it has 10000 points or more; allowed: up to 4096",
	} {
		_, err := study.Parse("mine.yaml", strings.NewReader("agents: [{kind: ppo}]\ngrid: "+grid))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %q", grid, err, want)
		}
	}
}

func TestASupervisedStudyHasItsOwnColumnsAndValidatesOnOtherExamples(t *testing.T) {
	const text = "{seeds: 2, data: {signal: 0.2, examples: 200, test_examples: 500}, agents: [{kind: linear}, {kind: mlp, epochs: 5}]}"
	if got := rows(t, parse(t, text), 2); got[0] != "agent,signal,examples,seed,r2,train_r2,status" || !strings.HasPrefix(got[4], "mlp,0.2,200,1,") {
		t.Errorf("got %q", got)
	}
	r := run(t, parse(t, text, "grid=[{key: agents.mlp.rate, values: [1000, 0.01]}]"), 2)
	s := r.Summary.SelectionOf("mlp", 0)
	if s.Point != 1 || s.Candidates[0].Failed != 2 || fmt.Sprintf("%.4f", s.Candidates[1].Validation) == fmt.Sprintf("%.4f", distribution(r, "mlp", "r2").Mean) {
		t.Errorf("got %+v", s)
	}
}

package study_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study"
)

// A draft pays 2 at every step. Its author keeps changing what it declares.
type draft struct {
	Solvable bool `key:"solvable" default:"false" help:"Whether it has an exact score."`
	envs.FullyObserved
}

// revise edits the Spec of every draft, as a new build of its program would.
var revise = func(*envs.Spec) {}

func init() { envs.Kinds.Register("draft", "For tests.", &draft{}) }

func (d *draft) Spec() envs.Spec {
	spec := envs.Spec{
		State: []string{"x"}, Features: []envs.Feature{{Name: "x", Scale: 1}}, Actions: 2,
		Metrics: []envs.Metric{{Name: "gain", Role: envs.Score}},
	}
	if d.Solvable {
		spec.Metrics = append(spec.Metrics, envs.Metric{Name: "exact_gain", Role: envs.Exact, Of: "gain"})
		spec.Exact = func(envs.Query) func() []float64 { return func() []float64 { return []float64{7} } }
	}
	revise(&spec)
	return spec
}

func (*draft) Reset(_ *graph.Block, noise envs.Noise, _ envs.Use) envs.State {
	return envs.State{noise.Normal("x")}
}

func (*draft) Step(s envs.State, _ graph.Expr, _ envs.Noise) envs.Transition {
	return envs.Transition{Next: s, Reward: s[0].Mul(0).Add(2)}
}

const draftStudy = `{seeds: 1, env: {kind: draft}, agents: [{kind: tabular, steps: 100}],
  curves: {points: 1, steps: 10}, tests: [{name: a, steps: 10}]}`

func revised(t *testing.T, edit func(*envs.Spec)) {
	t.Helper()
	revise = edit
	t.Cleanup(func() { revise = func(*envs.Spec) {} })
}

func TestAMetricThatChangesIsMeasuredAgain(t *testing.T) {
	dir := t.TempDir()
	for _, scale := range []float64{1, 100, 1} {
		revised(t, func(s *envs.Spec) { s.Metrics[0].Scale = scale })
		r := finish(t, parse(t, draftStudy), dir, cpu.New(1))
		if score, curve := r.Scores[0].Values["gain"][0], r.Curves[0].Values["gain"][0][0]; score != 2*scale || curve != 2*scale {
			t.Errorf("scaled by %g, the score is %g and the curve has %g", scale, score, curve)
		}
		if pieces, _ := filepath.Glob(filepath.Join(dir, "policies", "*")); len(pieces) != 1 {
			t.Errorf("the policies are %q; want only the ones that were scored", pieces)
		}
	}

	revised(t, func(s *envs.Spec) { s.Metrics[0].Statistic = envs.Largest })
	saved, err := study.Open(dir)
	testutil.Must(t, err)
	_, err = saved.Policies("tabular", 0, "", []int{0})
	testutil.Must(t, err)
}

func TestAFaultySolverIsNamed(t *testing.T) {
	gives := func(score func() []float64) func(*envs.Spec) {
		return func(s *envs.Spec) { s.Exact = func(envs.Query) func() []float64 { return score } }
	}
	for _, c := range []struct {
		edit func(*envs.Spec)
		want string
	}{
		{gives(func() []float64 { return nil }), "Spec.Exact: it gives []; allowed"},
		{gives(func() []float64 { return []float64{1, 2} }), "Spec.Exact: it gives [1 2]; allowed"},
		{gives(func() []float64 { panic("late") }), "Spec.Exact: it panics at"},
		{func(s *envs.Spec) { s.Exact = func(envs.Query) func() []float64 { panic("early") } }, "Spec.Exact: it panics at"},
		{func(s *envs.Spec) { s.Optima = func() []envs.Optimum { panic("unsolved") } }, "Spec.Optima: it panics at"},
	} {
		revised(t, c.edit)
		_, err := study.Run(t.Context(), parse(t, draftStudy, "env.solvable=true"), cpu.New(1), nil)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v; want %s", err, c.want)
		}
	}
}

func TestAnExactScoreThatOnlyATestHasReplacesNoOther(t *testing.T) {
	r := run(t, parse(t, draftStudy, "tests.a.env.solvable=true"), 1)
	if gain := r.Scores[0].Values["gain"][0]; gain != 2 {
		t.Errorf("the gain is %g; want 2", gain)
	}
}

func TestAUtilityIsNotWorkedOutFromAScaledMetric(t *testing.T) {
	revised(t, func(s *envs.Spec) { s.Metrics[0].Scale = 100 })
	r := run(t, parse(t, draftStudy, "agents.tabular.reward=mean-variance", "agents.tabular.risk_aversion=0.25"), 1)
	if utility := r.Scores[0].Values["mean_variance_0.25"][0]; utility != 2-0.25*4 {
		t.Errorf("the utility is %g; want 1", utility)
	}
}

func TestAMetricCannotTakeTheNameOfAUtilitysColumn(t *testing.T) {
	revised(t, func(s *envs.Spec) { s.Metrics[0].Name = "reward_sharpe" })
	if _, err := study.Parse("mine.yaml", strings.NewReader(draftStudy)); err == nil || !strings.Contains(err.Error(), "another Name") {
		t.Errorf("got %v; want the name refused", err)
	}
}

func TestAnAgentCannotTakeTheNameOfAnAddedBaseline(t *testing.T) {
	_, err := study.Parse("mine.yaml", strings.NewReader("{env: {kind: execution}, agents: [{kind: ppo, name: twap}]}"))
	if want := "agents.twap: the baseline twap is added"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v; want %s", err, want)
	}
}

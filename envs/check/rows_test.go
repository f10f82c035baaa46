package check

import (
	"fmt"
	"math"
	"regexp"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/graph"
)

// A mixer has rows of state and actions, and declares all that an environment can. It is sound but for its mistake.
type mixer struct {
	envs.FullyObserved
	mistake string
	choices bool // in the place of controls
}

func (m mixer) Spec() envs.Spec {
	spec := envs.Spec{
		State: []string{"x"}, Widths: map[string]int{"x": 2}, Features: []envs.Feature{{Name: "x", Width: 2, Scale: 1}}, Limit: 20,
		Controls: []envs.Control{{Name: "a", Low: 0, High: 2}, {Name: "b", Low: 0, High: 2, OpenAbove: true}},
		Metrics: []envs.Metric{
			{Name: "size", Of: "size", Role: envs.Score},
			{Name: "exact_size", Of: "size", Role: envs.Exact},
		},
		Pictures: []envs.Picture{{Title: "Sizes", OfPaths: m.drawPaths, Paths: 2, Steps: 30}, {Title: "Policy", OfPolicy: m.drawPolicy}},
		Exact:    m.exact,
		Optima:   func() []envs.Optimum { return []envs.Optimum{{Metric: m.swap("optimum", "sighs", "size")}} },
	}
	spec.Metrics[0].Of = m.swap("no Of", "sighs", m.swap("Of a row", "row", "size"))
	if m.choices {
		spec.Controls = nil
		spec.Choices = []int{3, 3}
	}
	return spec
}

// swap returns the wrong name if the mixer has this mistake.
func (m mixer) swap(mistake, wrong, right string) string {
	if m.mistake == mistake {
		return wrong
	}
	return right
}

func (mixer) Reset(_ *graph.Block, noise envs.Noise, _ envs.Use) envs.State {
	return envs.State{noise.Wide(2).Normal("start")}
}

func (m mixer) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	push := action.Float()
	x := s[0].Mul(0.5).Add(push.Sub(1)).Add(noise.Wide(2).Normal("shock"))
	t := envs.Transition{Next: envs.State{x}, Reward: x.Sum(-1), Info: envs.Info{"size": x.Abs().Sum(-1), "row": x}}
	switch m.mistake {
	case "low":
		t.Reward = push.Column(1).Log()
	case "high":
		t.Info["row"] = push.Neg().Add(2).Log()
	case "middle":
		t.Info["size"] = push.Sub(1).Abs().Sum(-1).Log()
	case "corner":
		t.Reward = push.Column(0).Sub(push.Column(1)).Add(2).Log()
	case "second column":
		t.Next[0] = graph.Stack(x.Column(0), x.Column(1).Sqrt())
	case "mean":
		t.Next[0] = x.Sub(push.Mean(0))
	}
	return t
}

func (m mixer) Baselines() []envs.Baseline {
	return []envs.Baseline{{Name: "lean", Act: func(obs envs.Observation) graph.Expr {
		action := obs[0].Gt(0).Mul(2)
		switch m.mistake {
		case "narrow":
			action = action.Column(0)
		case "beyond": // which controls allow
			action = action.Add(1)
		case "NaN action":
			action = obs[0].Sqrt()
		case "baseline panics":
			action = obs[1]
		}
		if m.choices != (m.mistake == "type") {
			return action.Int()
		}
		return action
	}}}
}

func (m mixer) drawPaths(paths []envs.Path) figure.Figure {
	if m.mistake == "paths panic" {
		paths = paths[len(paths):]
	}
	line := figure.Line{X: paths[1].Steps(), Y: paths[1].Info[m.swap("no Info", "sighs", "row-2")]}
	return figure.Figure{Panes: []figure.Pane{{Y: "size", Lines: []figure.Line{line}}}}
}

func (m mixer) drawPolicy(q envs.Query) figure.Figure {
	if m.mistake == "blank" {
		return figure.Figure{}
	}
	return figure.Figure{Panes: []figure.Pane{{Lines: []figure.Line{{X: []float32{0, 1}, Y: q.Ask([]float32{0, 1})}}}}}
}

func (m mixer) exact(q envs.Query) func() []float64 {
	action := q.Ask([]float32{0, 1})
	return func() []float64 {
		switch m.mistake {
		case "two scores":
			return []float64{1, 2}
		case "infinite score":
			return []float64{math.Inf(1)}
		case "exact panics":
			action = nil
		}
		return []float64{float64(action[1])}
	}
}

func TestEachMistakeInRowsIsNamed(t *testing.T) {
	for env, want := range map[mixer]string{
		{}:                         "^<nil>$",
		{choices: true}:            "^<nil>$",
		{mistake: "low"}:           "step 1, Reward is -Inf",
		{mistake: "high"}:          `step 1, Info\["row"\] is -Inf`,
		{mistake: "middle"}:        `step 1, Info\["size"\] is -Inf`,
		{mistake: "corner"}:        "Reward is -Inf",
		{mistake: "second column"}: `feature 1 \(x-2\) is NaN`,
		{mistake: "mean"}:          "depends on the actions in the others",
		{mistake: "no Of"}:         `metric size is Of "sighs", .* has \["row" "size"\]`,
		{mistake: "Of a row"}:      `metric size is Of "row", which is a row`,
		{mistake: "narrow"}:        `baseline lean: .*shape \[11\]; allowed here: \[11 2\]`,
	} {
		_, err := Env(t.Context(), env)
		matches(t, env, err, want)
	}
}

func TestEachMistakeInDeclarationsIsNamed(t *testing.T) {
	for env, want := range map[mixer]string{
		{mistake: "beyond"}:                "^<nil>$",
		{mistake: "type"}:                  "baseline lean: .*convert it with Float",
		{mistake: "type", choices: true}:   "baseline lean: .*convert it with Int",
		{mistake: "beyond", choices: true}: "baseline lean: .*is 3; allowed: from 0 to 2",
		{mistake: "NaN action"}:            "baseline lean: .*is NaN",
		{mistake: "baseline panics"}:       `baseline lean: it panics at .*rows_test.go:\d+`,
		{mistake: "paths panic"}:           `picture "Sizes": it panics at .*rows_test.go:\d+`,
		{mistake: "no Info"}:               `picture "Sizes": .*30 values of X and 0 of Y.*the Info \["row-1" "row-2" "size"\]`,
		{mistake: "blank"}:                 `picture "Policy": a figure needs either panes or a map`,
		{mistake: "two scores"}:            `Spec.Exact: it gives \[1 2\]`,
		{mistake: "infinite score"}:        `Spec.Exact: it gives \[\+Inf\]`,
		{mistake: "exact panics"}:          `Spec.Exact: it panics at .*rows_test.go:\d+`,
		{mistake: "optimum"}:               `Spec.Optima: .*"sighs"`,
	} {
		matches(t, env, checkDeclarations(t.Context(), env), want)
	}
}

func matches(t *testing.T, env mixer, err error, want string) {
	t.Helper()
	if !regexp.MustCompile(want).MatchString(fmt.Sprint(err)) {
		t.Errorf("%+v gives %v; want %s", env, err, want)
	}
}

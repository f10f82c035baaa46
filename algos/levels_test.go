package algos

import (
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// aiming shows a cue of 0 or 1, and pays 1 less the distance of each number of the action from twice the cue.
type aiming struct {
	envs.CueProbe
	choices  []int
	controls []envs.Control
}

func (a *aiming) Spec() envs.Spec {
	spec := a.CueProbe.Spec()
	spec.Actions, spec.Choices, spec.Controls = 0, a.choices, a.controls
	return spec
}

func (a *aiming) Step(s envs.State, action graph.Expr, _ envs.Noise) envs.Transition {
	miss := action.Float().Sub(s[0].Mul(2).Unsqueeze()).Abs().Sum(-1)
	return envs.Transition{Next: s, Reward: miss.Neg().Add(1), Terminated: action.Block().Float(1)}
}

func withControls(n int) *aiming {
	return &aiming{controls: slices.Repeat([]envs.Control{{Name: "aim", Low: -2, High: 2}}, n)}
}

func TestJointActionsCountThroughTheLevels(t *testing.T) {
	decoded := func(levels int, env envs.Env) []float32 {
		joint := Discretisation{levels}.discrete(env).(*jointActions)
		return testutil.Eval(t, func(b *graph.Block) graph.Expr { return joint.decode(b.Iota(joint.Spec().Actions)) })
	}
	two := &aiming{controls: []envs.Control{{Name: "a", Low: -1, High: 1}, {Name: "b", Low: 2, High: 3}}}
	testutil.Near(t, "the controls", decoded(3, two), 0, -1, 2, -1, 2.5, -1, 3, 0, 2, 0, 2.5, 0, 3, 1, 2, 1, 2.5, 1, 3)
	testutil.Near(t, "the choices", decoded(0, &aiming{choices: []int{2, 3}}), 0, 0, 0, 0, 1, 0, 2, 1, 0, 1, 1, 1, 2)
}

func TestValueLearnersFindTheBestLevels(t *testing.T) {
	for name, env := range map[string]*aiming{"controls": withControls(2), "choices": {choices: []int{3, 4}}} {
		var levels Discretisation
		if env.controls != nil {
			levels.Levels = 3
		}
		for _, a := range []Algorithm{
			testutil.With(func(a *Tabular) { a.Steps, a.Discretisation = 5000, levels }),
			testutil.With(func(d *DQN) { d.Steps, d.Window, d.Rate, d.Discretisation = 20000, 2, 0.01, levels }),
		} {
			testutil.Must(t, a.Check(env))
			plan := a.Plan(env)
			if got := meanReward(t, plan.Policy, learn(t, plan), env, 100); got != 1 {
				t.Errorf("%s earns %v with %s", KindOf(a), got, name)
			}
		}
	}
}

func TestLevelsThatMakeNoSense(t *testing.T) {
	for _, c := range []struct {
		levels int
		env    envs.Env
		want   string
	}{
		{5, &envs.CueProbe{}, "levels: this environment has no real action"},
		{1, withControls(1), "levels: 1 leaves nothing"},
		{17, withControls(3), "levels: 17 for each of 3 real actions make over 4096 joint actions; allowed: up to 16, or a learner"},
		{0, withControls(100), "levels: 3 for each of 100 real actions make over 4096 joint actions; allowed: a learner"},
		{0, &aiming{choices: []int{100, 100}}, "kind: this environment's 2 choices make over 4096"},
	} {
		for _, a := range []Algorithm{
			testutil.With(func(a *Tabular) { a.Levels = c.levels }),
			testutil.With(func(d *DQN) { d.Levels = c.levels }),
		} {
			if err := a.Check(c.env); err == nil || !strings.HasPrefix(err.Error(), c.want) {
				t.Errorf("%s gave %v; want %s", KindOf(a), err, c.want)
			}
		}
	}
}

package envs_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study/evaluation"
)

// An echo shows its age and its latest action, pays the action's sum, and reports its product.
type echo struct {
	envs.Plain
	spec envs.Spec
}

func newEcho(choices []int, controls ...envs.Control) *echo {
	return &echo{spec: envs.Spec{
		Features: []envs.Feature{{Name: "last", Width: 2, Scale: 1}, {Name: "age", Scale: 1}},
		Choices:  choices, Controls: controls, Limit: 2,
		Info:    []string{"product"},
		Metrics: []envs.Metric{{Name: "product", Of: "product", Over: envs.EpisodeEnd}},
	}}
}

var echoControls = []envs.Control{{Name: "a", Low: -1, High: 1.5}, {Name: "b", Low: 2, High: 5}}

func (e *echo) Spec() envs.Spec {
	return e.SimulateRows(e.spec, func() envs.RowSimulator { return new(echoer) })
}

type echoer struct {
	age  float32
	info [1]float64 // used again and again
}

func (e *echoer) Reset(*rand.Rand, envs.Use) ([]float32, error) {
	*e = echoer{}
	return []float32{0, 0, 0}, nil
}

func (e *echoer) Step(a []float32, _ *rand.Rand) (envs.Outcome, error) {
	if !(min(a[0], a[1]) >= -1 && max(a[0], a[1]) <= 5) {
		return envs.Outcome{}, fmt.Errorf("the simulator was given %v", a)
	}
	e.age++
	e.info[0] = float64(a[0] * a[1])
	return envs.Outcome{Seen: []float32{a[0], a[1], e.age}, Reward: float64(a[0] + a[1]), Info: e.info[:]}, nil
}

func TestPlainGoTakesRowsOfActionsAndGivesRowsAndInfo(t *testing.T) {
	open := envs.Control{Name: "a", Low: -1, High: 1.5, OpenAbove: true}
	// The policy adds 1 and 3 to its latest action, and so goes beyond the second range.
	for env, first := range map[*echo]float64{newEcho(nil, echoControls...): 1.5, newEcho(nil, open, echoControls[1]): 2, newEcho([]int{3, 6}): 2} {
		testutil.Must(t, envs.Validate("env", env))
		agent := agenttest.Fixed(env, func(obs envs.Observation) graph.Expr {
			return env.Spec().ActionOf(obs[0].Add(obs[0].Block().Const([]float32{1, 3}, 2)))
		})
		path := agent.Record(t, env, 3, 3)[2]
		testutil.Near(t, "the second number shown", path.Obs["last-2"], 0, 0, 3, 0)
		testutil.Near(t, "the age", path.Obs["age"], 0, 0, 1, 0)
		testutil.Near(t, "the rewards", path.Reward, 0, 4, first+5, 4)
		testutil.Near(t, "the products", path.Info["product"], 0, 3, first*5, 3)
	}
}

func TestALearnerOfLevelsWithAWindowPlaysPlainGo(t *testing.T) {
	env := newEcho(nil, echoControls...)
	dqn := new(algos.DQN)
	settings.SetDefaults(dqn)
	dqn.Steps = 40_000
	dqn.Levels = 2
	dqn.Window = 2
	if got := agenttest.Train(t, dqn, env).Measure(t, env, 2)["episode_return"]; got != 2*(1.5+5) {
		t.Errorf("it earns %v, and not the two highest levels twice", got)
	}
}

func TestAnActionThatIsNaNFailsItsSeedAlone(t *testing.T) {
	env := newEcho(nil, echoControls...)
	policy := func(m *graph.Module) algos.Actor {
		action := m.Float("action", 1, 2)
		return algos.Actor{Weights: []*graph.Buffer{action}, Act: func(obs envs.Observation) graph.Expr {
			return obs[0].Block().Get(action)
		}}
	}
	test := evaluation.NewTest(policy, env, env.spec.Metrics, "test", 2)
	values, err := test.Run(t.Context(), evaluation.Wave{Machine: testutil.Load(t, cpu.New(1), test.Module), Seeds: []algos.Trained{
		{Seed: 0, Weights: [][]uint32{graph.Words([]float32{1, float32(math.NaN())})}},
		{Seed: 1, Weights: [][]uint32{graph.Words([]float32{1, float32(math.Inf(1))})}},
	}})
	if got := fmt.Sprint(values); err != nil || got != "[[] [5]]" {
		t.Errorf("got %s and %v; want no score for the first seed, and a product of 5 for the second", got, err)
	}
}

// misfit hands a Simulator a Spec with Controls.
type misfit struct{ *echo }

func (m misfit) Spec() envs.Spec {
	return m.Simulate(m.spec, func() envs.Simulator { return climber{} })
}

func TestPlainGoIsHeldToItsActionsAndItsInfo(t *testing.T) {
	env := newEcho(nil, echoControls...)
	if err := envs.Validate("env", misfit{env}); err == nil || !strings.Contains(err.Error(), "call SimulateRows") {
		t.Errorf("got %v", err)
	}
	env.spec.Info = []string{"product", "sum"}
	agent := agenttest.Of(t, "random", env)
	test := evaluation.NewTest(agent.Policy, env, nil, "test", 2)
	_, err := test.Run(t.Context(), agent.Wave(t, test.Module))
	if err == nil || !strings.Contains(err.Error(), "1 numbers of Info, but Spec.Info has 2") {
		t.Errorf("got %v", err)
	}
}

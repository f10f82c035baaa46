package check_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/check"
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/graph"
)

// A walk is a sound environment in plain Go, but for its mistake.
type walk struct {
	envs.Plain
	mistake string
	one     *walker
}

type walker struct {
	mistake string
	x       float32
	age     int
	own     *rand.Rand
}

const walkLimit = 50

func (w *walk) Spec() envs.Spec {
	spec := envs.Spec{Features: []envs.Feature{{Name: "x", Scale: 5}}, Actions: 2, Limit: walkLimit}
	switch w.mistake {
	case "scale":
		spec.Features[0].Scale = 0.01
	case "no scale":
		spec.Features[0].Scale = 0
	case "no Simulate":
		return spec
	}
	return w.Simulate(spec, func() envs.Simulator {
		if w.mistake != "one simulator" || w.one == nil {
			w.one = &walker{mistake: w.mistake, own: rand.New(rand.NewPCG(1, 2))}
		}
		return w.one
	})
}

func (w *walker) Reset(random *rand.Rand, _ envs.Use) ([]float32, error) {
	switch w.age = 0; w.mistake {
	case "no reset":
	case "fixed seed":
		w.x, w.own = 0, rand.New(rand.NewPCG(1, 2))
	case "random restart":
		w.x = random.Float32()
	default:
		w.x = 0
	}
	return []float32{w.x}, nil
}

func (w *walker) Step(action int, random *rand.Rand) (envs.Outcome, error) {
	shock, before := random.NormFloat64(), w.x
	switch w.mistake {
	case "global source":
		shock = rand.NormFloat64()
	case "own source", "fixed seed":
		shock = w.own.NormFloat64()
	}
	w.x, w.age = w.x+float32(shock)+float32(action)-0.5, w.age+1
	o := envs.Outcome{Seen: []float32{w.x}, Reward: shock}
	if w.age != walkLimit {
		return o, nil
	}
	switch w.mistake {
	case "no final":
		o.Seen = nil
	case "stale final":
		o.Seen[0] = before
	case "restart", "random restart":
		o.Seen, _ = w.Reset(random, envs.Training)
	case "stand-in":
		o.Seen[0] = -99
	case "crash":
		o.Seen[0] += 99
	case "long":
		o.Seen = append(o.Seen, 0)
	case "NaN":
		o.Seen[0] = float32(math.NaN())
	case "huge reward":
		o.Reward = 1e39
	case "undeclared ending":
		o.Terminated = true
	case "panic":
		o.Seen[w.age] = 0
	case "error":
		return o, errors.New("the exchange is closed")
	}
	return o, nil
}

// A drift is the same as a graph.
type drift struct{ mistake string }

func (d drift) Spec() envs.Spec {
	spec := envs.Spec{State: []string{"x"}, Features: []envs.Feature{{Name: "x", Scale: 5}}, Actions: 2, Limit: walkLimit, Terminates: true}
	if d.mistake == "levels" {
		spec.Features[0].Levels = 3
	}
	return spec
}

func (d drift) Reset(b *graph.Block, _ envs.Noise, use envs.Use) envs.State {
	if d.mistake == "NaN in tests" && use == envs.Testing {
		return envs.State{b.Float(math.NaN())}
	}
	return envs.State{b.Float(0)}
}

func (drift) Observe(s envs.State) envs.Observation { return envs.Observation(s) }

func (d drift) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	b, x := action.Block(), s[0].Add(noise.Normal("shock")).Add(action.Float().Sub(0.5))
	t := envs.Transition{Next: envs.State{x}, Reward: x, Terminated: x.Abs().Gt(10)}
	switch d.mistake {
	case "long":
		t.Next = append(t.Next, x)
	case "matrix":
		t.Reward = graph.Stack(x, x)
	case "integer":
		t.Reward = action
	case "no Terminated":
		t.Terminated = graph.Expr{}
	case "count":
		t.Terminated = t.Terminated.Mul(2)
	case "logarithm":
		t.Reward = x.Log()
	case "global source":
		t.Reward = x.Add(rand.Float64())
	case "own draw":
		t.Reward = b.Random("mine", 0).Normal(x.Shape()...)
	case "same draw":
		t.Reward = noise.Normal("shock")
	case "mean":
		t.Reward = x.Sub(x.Mean())
	case "mean of shocks":
		t.Reward = noise.Normal("common").Mean()
	case "restart":
		t.Next[0], t.Truncated, t.Terminated = x.Abs().Gt(2).Select(0, x), x.Abs().Gt(2), b.Float(0)
	case "panic":
		t.Reward = s[1]
	}
	return t
}

type unbooked struct{ *spread.OU }

func (u unbooked) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	t := u.OU.Step(s, action, noise)
	t.Trade.Traded = action.Block().Float(0)
	return t
}

func TestEachMistakeIsNamed(t *testing.T) {
	for env, want := range map[envs.Env]string{
		&walk{mistake: "no scale"}:          `feature 0 \(x\) has Centre 0, Scale 0`,
		&walk{mistake: "no Simulate"}:       "must return the result of Simulate",
		&walk{mistake: "long"}:              "has 2 numbers, but Spec.Features has 1",
		&walk{mistake: "NaN"}:               `NaN for feature 0 \(x\)`,
		&walk{mistake: "huge reward"}:       `1e\+39 in its reward`,
		&walk{mistake: "undeclared ending"}: "set Spec.Terminates",
		&walk{mistake: "global source"}:     "one seed and the same actions gave different episodes",
		&walk{mistake: "own source"}:        "depends on those that its simulator played before",
		&walk{mistake: "no reset"}:          "depends on those that its simulator played before",
		&walk{mistake: "one simulator"}:     "depends on the actions in the others",
		&walk{mistake: "no final"}:          "final observation is missing",
		&walk{mistake: "stale final"}:       "repeats the one before",
		&walk{mistake: "restart"}:           "the next episode's first",
		&walk{mistake: "panic"}:             `panics at .*check_test.go:\d+: .*index out of range`,
		&walk{mistake: "error"}:             "the exchange is closed",

		drift{"long"}:                  "Step gives 2 entries, but Spec.State has 1",
		drift{"matrix"}:                `Reward from Step has the shape \[11 2\]`,
		drift{"integer"}:               "Reward from Step is an integer",
		drift{"no Terminated"}:         "Terminated from Step is not set",
		drift{"count"}:                 "Terminated is 2",
		drift{"logarithm"}:             "Reward is NaN",
		drift{"NaN in tests"}:          `at step 1, feature 0 \(x\) is NaN`,
		drift{"levels"}:                "whole numbers from 0 to 2",
		drift{"global source"}:         "one seed and the same actions gave different episodes",
		drift{"same draw"}:             `check_test.go:\d+: the random purpose`,
		drift{"own draw"}:              "random numbers of its own",
		drift{"mean"}:                  "depends on the actions in the others",
		drift{"mean of shocks"}:        "depends on the others beside it",
		unbooked{spread.NewOU(0.9, 0)}: "Trade.Traded is always 0",
		drift{"restart"}:               "the next episode's first",
		drift{"panic"}:                 `panics at .*check_test.go:\d+: .*index out of range`,
	} {
		if _, err := check.Env(t.Context(), env); err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("%+v gives %v; want %s", env, err, want)
		}
	}
}

func TestWhatMayBeMeantIsOnlyDoubted(t *testing.T) {
	for mistake, want := range map[string]string{
		"fixed seed":     "two seeds trained on the same episodes",
		"scale":          "its Scale is 0.01",
		"stand-in":       "a stand-in for the final observation",
		"random restart": "as far in an episode's last step",
	} {
		report, err := check.Env(t.Context(), &walk{mistake: mistake})
		if err != nil || len(report.Doubts) != 1 || !strings.Contains(report.Doubts[0], want) {
			t.Errorf("%s gives %+v and %v; want %s", mistake, report, err, want)
		}
	}
}

func TestAFreeCloseIsDoubtedWhereTradesCost(t *testing.T) {
	for cost, want := range map[float64]int{0: 0, 0.05: 1} {
		market := spread.NewOU(0.9, cost)
		market.FreeClose = true
		report, err := check.Env(t.Context(), market)
		if err != nil || strings.Count(strings.Join(report.Doubts, " "), "closes its last position for free") != want {
			t.Errorf("a cost of %g gives %+v and %v", cost, report, err)
		}
	}
}

func TestSoundEnvironmentsPass(t *testing.T) {
	market := spread.NewOU(0.97, 0.05)
	market.Noise, market.Window, market.Episode = 4, 3, 100
	for _, env := range []envs.Env{&walk{}, &walk{mistake: "crash"}, drift{}, market, &envs.CueProbe{}} {
		if report, err := check.Env(t.Context(), env); err != nil || len(report.Doubts) > 0 || report.Endings < 100 {
			t.Errorf("%T gives %+v and %v", env, report, err)
		}
	}
	for _, env := range []envs.Env{&envs.ConstantProbe{Limit: 5}, &envs.LatchProbe{}, &envs.CountdownProbe{Length: 4}, &envs.RecallProbe{Delay: 2}} {
		if _, err := check.Env(t.Context(), env); err != nil {
			t.Errorf("%T gives %v", env, err)
		}
	}
}

func TestACancelledCheckStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := check.Env(ctx, &walk{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

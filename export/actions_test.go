package export

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// A desk shows a row and a level, and has either controls or choices. Nothing happens there.
type desk struct {
	envs.FullyObserved
	choices []int
}

func (desk) Reset(b *graph.Block, _ envs.Noise, _ envs.Use) envs.State {
	return envs.State{b.Float(50), b.Float(1)}
}

func (desk) Step(s envs.State, _ graph.Expr, _ envs.Noise) envs.Transition {
	return envs.Transition{Next: s, Reward: s[1]}
}

func (d desk) Spec() envs.Spec {
	spec := envs.Spec{
		Features: []envs.Feature{{Name: "prices", Width: 3, Centre: 50, Scale: 2}, {Name: "day", Lowest: 1, Levels: 4, Unordered: true}},
		State:    []string{"prices", "day"}, Widths: map[string]int{"prices": 3}, Choices: d.choices, Limit: 10,
	}
	if d.choices == nil {
		spec.Controls = []envs.Control{{Name: "bid", Low: 0.1, High: 0.7}, {Name: "size", Low: -30, High: 50, OpenBelow: true}}
	}
	return spec
}

// Baselines has one that reads a table, leaves its ranges, and gives NaN for a price below 0.
func (desk) Baselines() []envs.Baseline {
	return []envs.Baseline{{Name: "formula", Act: func(obs envs.Observation) graph.Expr {
		size := obs[1].Block().Const([]float32{-9, 2, 7, 20}, 4).At(obs[1].Sub(1).Int())
		return graph.Stack(obs[0].Column(0).Sub(50).Erf(), size.Mul(obs[0].Column(2).Log()))
	}}}
}

// actions returns what each seed does on the inputs, within the bounds.
func (s subject) actions(t *testing.T, spec envs.Spec, in testutil.Tensors) (bySeed [][]float64) {
	for seed := range s.seeds {
		bySeed = append(bySeed, s.compute(t, seed, in, func(actor algos.Actor, get func(string) []graph.Expr) graph.Expr {
			all := get("observation")
			obs := envs.Unflatten(spec.Features, all[len(all)-len(envs.Columns(spec.Features)):])
			if actor.Filter != nil {
				obs = append(obs, all...)
			}
			return spec.Bounded(actor.Act(obs))
		}))
	}
	return bySeed
}

func across(bySeed [][]float64, at int) (values []float64) {
	for _, actions := range bySeed {
		values = append(values, actions[at])
	}
	return values
}

func TestRealActionsAreTheMeanOfTheSeedsInTheirOwnUnits(t *testing.T) {
	cases := []struct {
		env          envs.Env
		agent        string
		steps, seeds int
	}{
		{desk{}, "kind: formula", 1, 2},
		{desk{}, "kind: ppo, hidden: [8]", 1, 3},
		{desk{}, "kind: trpo, hidden: [8], window: 2", 2, 1},
		{desk{}, "kind: sac, hidden: [8]", 1, 2},
		{desk{}, "kind: td3, hidden: [8]", 1, 1},
		{desk{}, "kind: dqn, hidden: [8], levels: 5", 1, 3},
		{desk{}, "kind: tabular, bands: 3, levels: 5", 1, 3},
		{configured(t, newEnv, "kind: pendulum"), "kind: energy", 1, 1},
		{configured(t, newEnv, "kind: portfolio"), "kind: pathwise, hidden: [8]", 1, 2},
		{configured(t, newEnv, "kind: hedging"), "kind: optimal", 1, 1},
		{configured(t, newEnv, "kind: execution"), "kind: optimal", 1, 1},
		{configured(t, newEnv, "kind: market-making"), "kind: optimal", 1, 1},
	}
	const rows = inputs / 10
	var calls []testutil.Call
	var want [][][]float64
	for _, c := range cases {
		s, obs := export(t, c.agent, c.env, c.seeds), observations(c.env.Spec(), c.steps)
		s.rows = rows
		in := testutil.Tensors{"observation": obs[:len(obs)/inputs*rows]}
		calls = append(calls, testutil.Call{Path: s.path, Inputs: in})
		want = append(want, s.actions(t, c.env.Spec(), in))
	}
	for i, got := range testutil.ONNXRuntime(t, calls...) {
		low, high := cases[i].env.Spec().ActionBounds()
		if len(got["action"]) != rows*len(low) || len(slices.Compact(slices.Sorted(slices.Values(got["action"])))) < 20 {
			t.Fatalf("%s gives %d numbers, or too few that differ", cases[i].agent, len(got["action"]))
		}
		least, most := cases[i].env.Spec().ActionLimits()
		for at, action := range got["action"] {
			k := at % len(low)
			mean, variance := stat.PopMeanVariance(across(want[i], at), nil)
			deviation := math.Sqrt(max(0, variance))
			if len(want[i]) == 1 {
				deviation = 0
			}
			miss := max(math.Abs(action-mean), math.Abs(got["deviation"][at]-deviation))
			if !(miss <= 1e-4*float64(high[k]-low[k])) || float32(action) < least[k] || float32(action) > most[k] {
				t.Errorf("%s: number %d is %v ± %v in onnxruntime, and %v ± %v in shoal",
					cases[i].agent, at, action, got["deviation"][at], mean, deviation)
				break
			}
		}
	}
}

func TestEachChoiceHasAVoteOfItsOwn(t *testing.T) {
	const seeds, most = 4, 5
	env := desk{choices: []int{2, most, 3}}
	s, in := export(t, "kind: ppo, hidden: [8]", env, seeds), testutil.Tensors{"observation": observations(env.Spec(), 1)}
	bySeed := s.actions(t, env.Spec(), in)
	var actions, votes []float64
	for at := range bySeed[0] {
		shares := make([]float64, most)
		for _, action := range across(bySeed, at) {
			shares[int(action)] += 1.0 / seeds
		}
		actions = append(actions, float64(floats.MaxIdx(shares)))
		votes = append(votes, shares...)
	}
	got := testutil.ONNXRuntime(t, testutil.Call{Path: s.path, Inputs: in})[0]
	same(t, "action", got["action"], actions)
	same(t, "votes", got["votes"], votes)
}

func TestARowOfActionsIsFiniteWhateverTheInput(t *testing.T) {
	in := testutil.Tensors{"observation": {50, math.NaN(), 50, 1, 99, 50, 50, 4, 50, 50, -1, 1}}
	got := testutil.ONNXRuntime(t,
		testutil.Call{Path: export(t, "kind: formula", desk{}, 2).path, Inputs: in},
		testutil.Call{Path: export(t, "kind: ppo", desk{choices: []int{4, 4}}, 2).path, Inputs: in},
	)
	if text := fmt.Sprintf("%v %.2f", got[0]["valid"], got[0]["action"]); text != "[0 1 0] [0.10 0.00 0.70 50.00 0.10 0.00]" {
		t.Errorf("the controls give %s", text)
	}
	if text := fmt.Sprint(got[1]["valid"], got[1]["action"][:2]); text != "[0 1 1] [0 0]" {
		t.Errorf("the choices give %s", text)
	}
}

package algos

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/control"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/graph/ir"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/models"
)

// withDial gives a probe that ignores its action a real one.
type withDial struct{ envs.Env }

func (w withDial) Spec() envs.Spec {
	spec := w.Env.Spec()
	spec.Actions, spec.Controls = 0, []envs.Control{{Name: "dial", Low: 0, High: 1}}
	return spec
}

// twoTransitions are in the state 0. The first pays 1 and goes on, at a discount of a half. The second pays 3 and ends.
func twoTransitions(b *graph.Block) transition {
	obs := envs.Observation{vector(b, 0, 0)}
	return transition{
		obs: obs, next: obs, action: vector(b, 0.5, -1).Unsqueeze(),
		reward: vector(b, 1, 3), terminated: vector(b, 0, 1), discount: b.Float(0.5),
	}
}

// linearCritics makes the critics 1 + 2a and 3 + a, and the target critics 10 + 4a and 11 − 4a.
func linearCritics(t *testing.T, m *graph.Module) testutil.Session {
	r := testutil.Start(t, graph.Reference(1), m, 0)
	for name, line := range map[string][2]float32{
		"critic-1": {1, 2}, "critic-2": {3, 1}, "target-critic-1": {10, 4}, "target-critic-2": {11, -4},
	} {
		r.Set(name+".0.bias", line[0]).Set(name+".0.weight", 0, line[1])
	}
	return r
}

// normals are the two numbers that seed 0 draws for a purpose.
func normals(t *testing.T, purpose string) []float32 {
	return testutil.Eval(t, func(b *graph.Block) graph.Expr { return b.Random(purpose, 0).Normal(2, 1) })
}

func TestSACLossesByHand(t *testing.T) {
	m := graph.NewModule()
	a := newSAC(m, testutil.With(func(c *SAC) { c.Steps, c.Hidden, c.TargetEntropy = 1, nil, -2 }), withControls(1))
	p := testutil.Output(m, "losses", func(b *graph.Block) graph.Expr {
		sample := twoTransitions(b)
		critic := a.criticLoss(sample, a.target(sample, b.Random("next", 0)), models.Dropout{})
		actor, entropy := a.actorLoss(b.Zeros(2, 1), b.Random("now", 0), models.Dropout{})
		return graph.Stack(critic, actor, a.temperatureLoss(entropy).Reshape())
	})
	// The policy is the tanh of a normal with a mean of 0.3 and a deviation of 1.
	const alpha = 0.25
	draw := func(z float32) (action, logProb float64) {
		action = math.Tanh(0.3 + float64(z))
		return action, -float64(z*z)/2 - math.Log(2*math.Pi)/2 - math.Log(1-action*action)
	}
	next, logProb := draw(normals(t, "next")[0])
	y := 1 + 0.5*(min(10+4*next, 11-4*next)-alpha*logProb)
	critic := ((2-y)*(2-y) + (3.5-y)*(3.5-y) + 4*4 + 1*1) / 4
	var actor, entropy float64
	for _, z := range normals(t, "now") {
		action, logProb := draw(z)
		actor += (alpha*logProb - min(1+2*action, 3+action)) / 2
		entropy -= logProb / 2
	}
	r := linearCritics(t, m).Set("actor.0.bias", 0.3, 0).Set("temperature.log", float32(math.Log(alpha)))
	testutil.Near(t, "the losses", r.Run(p, 1).Get("losses"), 1e-4, critic, actor, math.Log(alpha)*(entropy+2))
}

func TestTD3LossesByHand(t *testing.T) {
	m := graph.NewModule()
	a := newTD3(m, testutil.With(func(c *TD3) { c.Steps, c.Hidden, c.TargetNoise, c.TargetNoiseClip = 1, nil, 2, 0.01 }), withControls(1))
	p := testutil.Output(m, "losses", func(b *graph.Block) graph.Expr {
		sample := twoTransitions(b)
		actor, _ := a.actorLoss(vector(b, 0, 1).Unsqueeze(), models.Dropout{})
		return graph.Stack(a.criticLoss(sample, a.target(sample, b.Random("next", 0)), models.Dropout{}), actor)
	})
	// The target actor chooses a half, and its noise is clipped. The actor's outputs are 0 and 5, which is saturated by 2.
	next := 0.5 + math.Copysign(0.01, float64(normals(t, "next")[0]))
	y := 1 + 0.5*(11-4*next)
	critic := ((2-y)*(2-y) + (3.5-y)*(3.5-y) + 4*4 + 1*1) / 4
	actor := (-1 - (1 + 2*math.Tanh(5)) + 2*2) / 2
	r := linearCritics(t, m).Set("target-actor.0.bias", float32(math.Atanh(0.5))).Set("actor.0.weight", 5)
	testutil.Near(t, "the losses", r.Run(p, 1).Get("losses"), 1e-4, critic, actor)
}

func TestTargetsFollowByTauAndTD3DelaysItsActor(t *testing.T) {
	training := checkedPlan(t, "kind: td3, steps: 30, delay: 3, updates: 2, tau: 0.25, hidden: [4]", withControls(1)).Training
	m := training.Module
	counts := testutil.Output(m, "counts", func(b *graph.Block) graph.Expr {
		return graph.Stack(b.Get(m.Buffer("train.clock")), b.Get(m.Buffer("critics.updates")), b.Get(m.Buffer("actor.updates")))
	})
	testutil.Near(t, "the steps and the updates of critics and actor", train(t, training).Run(counts, 1).Get("counts"), 0, 30, 60, 20)

	for kind, network := range map[string]string{"sac": "critic-2", "td3": "actor"} {
		training := checkedPlan(t, "kind: "+kind+", steps: 30, tau: 0.25, rate: 0.1, hidden: [4], activation: tanh", withControls(1)).Training
		r := testutil.Start(t, cpu.New(1), training.Module, 0).Run(training.Start, 1)
		before := r.Get(network + ".1.weight")
		var want []float64
		for i, after := range r.Run(training.Iterate, 1).Get(network + ".1.weight") {
			want = append(want, float64(0.75*before[i]+0.25*after))
		}
		if slices.Equal(before, r.Get(network+".1.weight")) {
			t.Errorf("%s: %s did not move", kind, network)
		}
		testutil.Near(t, kind+"'s target", r.Get("target-"+network+".1.weight"), 1e-6, want...)
	}
}

// The temperature is too small to add to the values, and stays so.
func TestTwinCriticsFindTheProbesValues(t *testing.T) {
	for probe, c := range valueProbes() {
		for _, keys := range []string{"kind: sac, temperature: 1e-6", "kind: td3, n_step: 1", "kind: td3, n_step: 4"} {
			t.Run(probe+"/"+keys, func(t *testing.T) {
				const small = ", steps: 3000, batch: 32, gamma: 0.8, tau: 0.1, rate: 0.01, hidden: [8], activation: tanh"
				training := checkedPlan(t, keys+small, withDial{c.env}).Training
				get := func(b *graph.Block, name string) graph.Expr { return b.Get(training.Module.Buffer("critic-1." + name)) }
				p := testutil.Output(training.Module, "values", func(b *graph.Block) graph.Expr {
					states := vector(b, c.states...).Unsqueeze()
					action := b.Get(training.Module.Buffer("replay")).Reshape(3000, -1).At(2999).Slice(0, 0, 1)
					hidden := graph.Concat(1, states, action.Broadcast(len(c.states), 1)).MatMul(get(b, "0.weight")).Add(get(b, "0.bias"))
					return hidden.Tanh().MatMul(get(b, "1.weight")).Add(get(b, "1.bias"))
				})
				testutil.Near(t, "the value", train(t, training).Run(p, 1).Get("values"), 0.02, c.want...)
			})
		}
	}
}

func TestOffPolicyLearnersAimInTheControlsOwnUnits(t *testing.T) {
	env := &aiming{controls: []envs.Control{{Name: "a", Low: -1, High: 3}, {Name: "b", Low: -2, High: 4}}}
	for _, keys := range []string{"kind: sac", "kind: td3", "kind: sac, window: 2, network: gru"} {
		plan := checkedPlan(t, keys+", steps: 24000, envs: 8, batch: 32, rate: 0.01, hidden: [16]", env)
		if got := meanReward(t, plan.Policy, learn(t, plan), env, 100); got < 0.8 {
			t.Errorf("{%s} earns %v of 1, where the middle of each range earns −1", keys, got)
		}
	}
}

func TestTheTemperatureBringsTheEntropyToItsTarget(t *testing.T) {
	env := &aiming{controls: slices.Repeat([]envs.Control{{Name: "a", Low: -1, High: 3}}, 2)}
	for keys, want := range map[string]float64{"target_entropy: 0": 0, "target_entropy: -1": -2} {
		plan := checkedPlan(t, "kind: sac, steps: 24000, envs: 8, batch: 32, rate: 0.01, hidden: [16], "+keys, env)
		at := slices.Index(plan.Training.Metrics, "entropy")
		testutil.Near(t, "the entropy of two actions at "+keys, learn(t, plan).Metrics[at:at+1], 0.15, want)
	}
}

func TestALongerRunHasMoreEnvironmentsAndAsManyUpdates(t *testing.T) {
	for keys, want := range map[string][2]int{
		"steps: 5000": {5000, 5000}, "steps: 20000": {20000, 20000}, "steps: 1e6": {20000, 1e6}, "steps: 1e6, envs: 10": {1e5, 1e6},
	} {
		training := checkedPlan(t, "kind: sac, "+keys, withControls(1)).Training
		if got := [2]int{training.Iterations, training.Steps}; got != want {
			t.Errorf("{%s} gives the updates and steps %v; want %v", keys, got, want)
		}
	}
}

// A pass is one product with a network's weights for each row. The critics' update needs 3 for the
// target and 3 for each critic. The actor's needs 3 for itself and 2 for each critic, whose weights get no gradient.
func TestSACMakesNoNeedlessPass(t *testing.T) {
	training := checkedPlan(t, "kind: sac, steps: 100, batch: 256, hidden: [256, 256]", withControls(1)).Training
	if passes := ir.ProductFLOPs(training.Iterate.Steps) / (256 * 2 * 256 * 256); math.Round(passes) != 16 {
		t.Errorf("an update makes %.2f passes; want 16", passes)
	}
}

func TestOffPolicyLearnersOnTheCPUAgreeWithTheReference(t *testing.T) {
	env := testutil.With(func(p *control.Pendulum) { p.Episode = 3 })
	for _, keys := range []string{
		"kind: sac, n_step: 2, reward: mean-variance", "kind: sac, window: 2, layer_norm: true, dropout: 0.1", "kind: td3, warmup: 0.1, reward: sharpe",
	} {
		training := checkedPlan(t, keys+", steps: 60, envs: 3, batch: 5, optimiser: sgd, rate: 0.02, hidden: [8]", env).Training
		agreesWithTheReference(t, keys, training, 4, training.Learnt)
	}
}

func TestOffPolicyKeysThatMakeNoSense(t *testing.T) {
	for _, c := range []struct {
		keys string
		env  envs.Env
		want string
	}{
		{"kind: sac", &envs.CueProbe{}, "kind: sac chooses real numbers, and this environment's actions are discrete; allowed: a learner such as dqn"},
		{"kind: td3", &aiming{choices: []int{2, 2}}, "kind: td3 chooses real numbers"},
		{"kind: sac, envs: 8, replay: 4", withControls(1), "replay: 4 does not hold"},
		{"kind: td3, network: gru", withControls(1), "network: gru reads a window"},
		{"kind: td3, risk_aversion: 1", withControls(1), "risk_aversion: "},
		{"kind: sac, steps: 2e9, envs: 1, updates: 2", withControls(1), "steps: the run takes"},
	} {
		if err := agent(t, c.keys).Check(c.env); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("{%s} gave %v; want %s", c.keys, err, c.want)
		}
	}
}

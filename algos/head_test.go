package algos

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// policyGradients are the four learners, with runs that are just long enough for a probe.
var policyGradients = []string{
	"kind: ppo, steps: 30000, envs: 16, horizon: 16, gamma: 0",
	"kind: a2c, steps: 100000, gamma: 0, rate: 0.01",
	"kind: reinforce, steps: 100000, horizon: 32, gamma: 0, rate: 0.01",
	"kind: trpo, steps: 30000, envs: 16, horizon: 16, gamma: 0, max_kl: 0.05, cg_iterations: 5, epochs: 1",
}

// earns trains an agent, and returns its final policy's mean reward.
func earns(t *testing.T, keys string, env envs.Env) float64 {
	t.Helper()
	plan := checkedPlan(t, keys, env)
	return meanReward(t, plan.Policy, learn(t, plan), env, 2000)
}

func TestPolicyGradientsSolveEveryKindOfAction(t *testing.T) {
	for _, c := range []struct {
		env             envs.Env
		keys            string
		best, tolerance float64
	}{
		// A policy that ignores the cue falls short by 1/3 or more on each.
		{&envs.TargetProbe{}, "distribution: gaussian", -0.25, 0.005},
		// A tanh only ever nears its bounds.
		{&envs.TargetProbe{}, "distribution: squashed", -0.25, 0.05},
		{&envs.EchoProbe{Width: 3}, "", 0, 0.005},
		{&envs.ChoicesProbe{}, "", 1, 0},
	} {
		for _, learner := range policyGradients {
			keys := learner + ", " + c.keys
			if got := earns(t, keys, c.env); !(math.Abs(got-c.best) <= c.tolerance) {
				t.Errorf("{%s} earns %v on %T; want %v", keys, got, c.env, c.best)
			}
		}
	}
}

func TestRealActionsWorkWithWindowsDropoutAndSharedTrunks(t *testing.T) {
	probe := &envs.EchoProbe{Width: 2, Late: true}
	for i, keys := range []string{
		"shared_trunk: true, network: gru, hidden: [8]",
		"shared_trunk: true, network: conv, kernel: 2, hidden: [16]",
		"shared_trunk: true, baseline: true",
		"shared_trunk: true",
	} {
		keys = policyGradients[i] + ", window: 2, dropout: 0.05, " + keys
		if got := earns(t, keys, probe); !(got > -0.02) {
			t.Errorf("{%s} earns %v; want nearly 0", keys, got)
		}
	}
	if got := earns(t, policyGradients[0], probe); math.Abs(got+1.0/3) > 0.02 {
		t.Errorf("with no window ppo earns %v; want -1/3", got)
	}
}

// repriced pays an environment's rewards in other units, and from another zero.
type repriced struct {
	envs.Env
	factor, offset float64
}

func (r repriced) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	step := r.Env.Step(s, action, noise)
	step.Reward = step.Reward.Add(r.offset).Mul(r.factor)
	return step
}

func TestRealActionsAreLearntInAnyUnitsOfReward(t *testing.T) {
	probe := &envs.TargetProbe{}
	for _, env := range []repriced{{probe, 1e6, -100}, {probe, 1e-4, 100}} {
		for _, keys := range policyGradients[:2] {
			plan := checkedPlan(t, keys, env)
			if got := meanReward(t, plan.Policy, learn(t, plan), probe, 2000); !(got > -0.26) {
				t.Errorf("{%s} on %+v earns %v; want -0.25", keys, env, got)
			}
		}
	}
}

func TestTheEntropyBonusStopsAtTheEntropyOfAUniformAction(t *testing.T) {
	// No action earns anything, so only the bonus moves the policy.
	plan := checkedPlan(t, "kind: ppo, steps: 20000, envs: 16, deviation: 0.4", repriced{Env: &envs.GambleProbe{Real: true}})
	trained := learn(t, plan)
	entropy := float64(trained.Metrics[slices.Index(plan.Training.Metrics, "entropy")])
	// At its widest, a deviation of 0.7, the Gaussian would have an entropy of 1.06.
	if !trained.Finite || entropy < math.Ln2 || entropy > 0.9 {
		t.Errorf("the entropy is %v; want a little over ln 2", entropy)
	}
}

// normalDensity is the logarithm of a normal's density.
func normalDensity(x, mean, deviation float64) float64 {
	z := (x - mean) / deviation
	return -z*z/2 - math.Log(deviation*math.Sqrt(2*math.Pi))
}

func TestLossesOfAGaussianByHand(t *testing.T) {
	const mean, weight = 0.25, 0.1
	deviation := 0.1 + (0.3-0.1)*(1+math.Tanh(-0.5))
	entropy := math.Log(deviation * math.Sqrt(2*math.Pi*math.E))
	// The second action lies beyond its range, and counts as it was drawn.
	logp := []float64{normalDensity(0, mean, deviation), normalDensity(1.5, mean, deviation)}

	m := graph.NewModule()
	keys := testutil.With(func(p *PPO) { p.Hidden, p.Entropy, p.Deviation = nil, weight, 0.3 })
	a := newPPO(m, keys, &envs.GambleProbe{Real: true})
	losses := testutil.Output(m, "losses", func(b *graph.Block) graph.Expr {
		// The ratios are 2 and 0.9, the advantages standardise to 1 and −1.
		// The critic, at 3, misses by 1 and 0.5 of its recent error.
		old := experience{
			obs:       envs.Observation{b.Zeros(2)},
			action:    vector(b, 0, 1.5).Unsqueeze(),
			logp:      vector(b, float32(logp[0]-math.Log(2)), float32(logp[1]-math.Log(0.9))),
			advantage: vector(b, 5, 1),
			value:     vector(b, -4, 1),
		}
		surrogate := (&trpo{rollout: a.rollout}).surrogate(old, a.rollout.policy(old))
		return graph.Stack(a.loss(old), a.rollout.gain(old, old.advantage).Mean(), surrogate)
	})
	session := testutil.Start(t, graph.Reference(1), m, 0)
	session.Set("actor.0.bias", mean, -0.5).Set("returns.mean", 3).Set("returns.squared-error", 4)
	got := session.Run(losses, 1).Get("losses")
	bonus := weight * entropy
	testutil.Near(t, "PPO's loss", got[:1], 1e-5, -(1.2-0.9)/2+0.5*(1+0.25)/2-bonus)
	testutil.Near(t, "the gain of A2C and REINFORCE", got[1:2], 1e-4, (5*logp[0]+logp[1])/2+bonus)
	testutil.Near(t, "TRPO's surrogate", got[2:], 1e-5, (2-0.9)/2+bonus)
}

func TestAFinalPolicyActsByItsModeWithinTheRanges(t *testing.T) {
	for distribution, want := range map[string][]float64{
		"gaussian": {4.5 + 2.5*0.5, -30},
		"squashed": {4.5 + 2.5*math.Tanh(0.5), -20 + 10*math.Tanh(-3)},
	} {
		m := graph.NewModule()
		actor := checkedPlan(t, "kind: ppo, hidden: [1], distribution: "+distribution, &envs.TargetProbe{}).Policy(m)
		act := testutil.Output(m, "action", func(b *graph.Block) graph.Expr { return actor.Act(envs.Observation{b.Zeros(1)}) })
		got := testutil.Start(t, graph.Reference(1), m, 0).Set("policy.1.bias", 0.5, -3, 1, 1).Run(act, 1).Get("action")
		testutil.Near(t, distribution, got, 1e-5, want...)
	}
}

func TestKeysOfRealActionsAreChecked(t *testing.T) {
	for _, kind := range []string{"ppo", "a2c", "reinforce", "trpo"} {
		err := agent(t, "deviation: 0.05, kind: "+kind).Check(&envs.TargetProbe{})
		if err == nil || !strings.HasPrefix(err.Error(), "deviation: 0.05 is below least_deviation") {
			t.Errorf("%s with a deviation below the least: got %v", kind, err)
		}
		for _, key := range []string{"distribution: squashed", "deviation: 0.9", "least_deviation: 0.2"} {
			err := agent(t, fmt.Sprint("kind: ", kind, ", ", key)).Check(&envs.ChoicesProbe{})
			name, _, _ := strings.Cut(key, " ")
			if err == nil || !strings.HasPrefix(err.Error(), name+" it is for real actions") {
				t.Errorf("%s with %s: got %v", kind, key, err)
			}
		}
	}
}

func TestANetworkOfActionValuesRefusesOtherKindsOfAction(t *testing.T) {
	deep := testutil.With(func(*Deep) {})
	for want, env := range map[string]envs.Env{"real numbers": &envs.TargetProbe{}, "several choices": &envs.ChoicesProbe{}} {
		err := deep.CheckNetwork(env, 1, 1)
		if err == nil || !strings.HasPrefix(err.Error(), "kind: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("on %T: got %v", env, err)
		}
	}
}

package algos

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/graph/ir"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/models"
)

var sequenceNetworks = []string{"conv", "gru", "lstm", "transformer"}

// agent is the algorithm that a config gives by these keys.
func agent(t testing.TB, keys string) Algorithm {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	source, err := settings.Read("agent", strings.NewReader("{"+keys+"}"), nil)
	must(err)
	section, err := source.Root()
	must(err)
	kind, err := section.Word("kind", "")
	must(err)
	a, err := Kinds.New(kind)
	must(err)
	must(section.Decode(nil, a))
	return a
}

func checkedPlan(t testing.TB, keys string, env envs.Env) Plan {
	t.Helper()
	a := agent(t, keys)
	if err := a.Check(env); err != nil {
		t.Fatal(err)
	}
	return a.Plan(env)
}

// recalls is the share of the cues, shown eight steps earlier, that an agent learns to repeat.
func recalls(t *testing.T, keys string) float64 {
	probe := &envs.RecallProbe{Delay: 8}
	plan := checkedPlan(t, keys, probe)
	return meanReward(t, plan.Policy, learn(t, plan), probe, 2000)
}

const quickPPO = "kind: ppo, steps: 24000, envs: 16, horizon: 16, gamma: 0, rate: 0.02, hidden: [8], shared_trunk: true, "

func TestOnlyAWindowRecallsACueFromEightStepsEarlier(t *testing.T) {
	for _, network := range append(sequenceNetworks, "mlp") {
		if got := recalls(t, quickPPO+"window: 12, network: "+network); got < 0.99 {
			t.Errorf("%s recalls %v of the cues", network, got)
		}
	}
	// Eight observations reach back seven steps.
	for _, window := range []int{0, 8} {
		if got := recalls(t, fmt.Sprint(quickPPO, "window: ", window)); math.Abs(got-0.5) > 0.04 {
			t.Errorf("a window of %d recalls %v of the cues", window, got)
		}
	}
}

func TestEveryLearnerTrainsASequenceNetworkWithDropout(t *testing.T) {
	for _, keys := range []string{
		"kind: dqn, steps: 8000, dueling: true, double: true, network: gru",
		"kind: reinforce, steps: 16000, horizon: 16, network: conv",
		"kind: a2c, steps: 24000, network: lstm",
		"kind: trpo, steps: 8000, envs: 16, horizon: 16, max_kl: 0.05, cg_iterations: 5, shared_trunk: true, network: transformer",
	} {
		if got := recalls(t, keys+", gamma: 0, rate: 0.02, hidden: [8], window: 9, dropout: 0.1"); got < 0.99 {
			t.Errorf("{%s} recalls %v of the cues", keys, got)
		}
	}
}

// Until the weights move, a step's probability is what it was when the policy
// acted, in whatever minibatch it comes up.
func TestDropoutLeavesProbabilityRatiosAtOne(t *testing.T) {
	for _, shared := range []bool{false, true} {
		m := graph.NewModule()
		p := agent(t, fmt.Sprint("kind: ppo, envs: 4, horizon: 8, dropout: 0.5, shared_trunk: ", shared)).(*PPO)
		r := newPPO(m, p, limited(5)).rollout
		collect := m.Program("collect", func(s *graph.Steps) {
			r.net.Actor.Initialise(s, 3)
			s.Block(r.vector.Reset)
			r.collect(s)
		})
		drift := testutil.Output(m, "drift", func(b *graph.Block) graph.Expr {
			old := r.minibatch(b.Int(0), 1, b.Int(1), 2)
			whole := experience{obs: old.obs}
			mean := func(e experience) graph.Expr { return r.policy(e).LogProb(old.action).Sub(old.logp).Abs().Mean() }
			return graph.Stack(mean(old), mean(whole))
		})
		if got := testutil.Start(t, cpu.New(1), m, 0).Run(collect, 1).Run(drift, 1).Get("drift"); got[0] > 1e-6 || got[1] < 0.1 {
			t.Errorf("log-probabilities differ by %v with the step's own units, and by %v with all", got[0], got[1])
		}
	}
}

// A maximum over noisy values would be too high, and the targets would feed on it.
func TestDropoutStaysOutOfDQNsTargets(t *testing.T) {
	m := graph.NewModule()
	a := newDQN(m, agent(t, "kind: dqn, steps: 16, hidden: [1], dropout: 0.5, double: true").(*DQN), &envs.ConstantProbe{})
	p := testutil.Output(m, "loss", func(b *graph.Block) graph.Expr {
		zeros := b.Zeros(64)
		obs := envs.Observation{zeros}
		return a.loss(transition{obs: obs, next: obs, action: zeros, reward: zeros, discount: b.Float(1)}, models.Dropout{Step: b.Int(0)})
	})
	// The online network says 0. The target says 3, or with dropout 0 and 6.
	r := testutil.Start(t, graph.Reference(1), m, 0).Set("q-target.0.bias", 1).Set("q-target.1.weight", 3, 3)
	testutil.Near(t, "the loss", r.Run(p, 1).Get("loss"), 1e-6, 4.5)
}

func TestTestsDoNotSeeDropout(t *testing.T) {
	market := limited(0)
	dropping := checkedPlan(t, "kind: ppo, steps: 4096, dropout: 0.5", market)
	without, trained := checkedPlan(t, "kind: ppo", market), learn(t, dropping)
	if got, want := meanReward(t, dropping.Policy, trained, market, 500), meanReward(t, without.Policy, trained, market, 500); got != want {
		t.Errorf("the same weights earn %+v with dropout, and %+v without", got, want)
	}
}

func TestASharedTrunkIsStoredAndComputedOnce(t *testing.T) {
	flops := func(keys string) float64 {
		training := checkedPlan(t, "kind: ppo, hidden: [64, 64], "+keys, limited(0)).Training
		if shared := training.Module.Buffer("critic.0.weight") == nil; shared != strings.Contains(keys, "shared") {
			t.Errorf("with {%s}, sharing is %v", keys, shared)
		}
		return ir.ProductFLOPs(training.Iterate.Steps)
	}
	if ratio := flops("shared_trunk: true") / flops(""); ratio > 0.55 {
		t.Errorf("a shared trunk takes %v of the work of two", ratio)
	}
}

// sequence is what a sequence network is shown after some steps in an environment.
func sequence(t *testing.T, d *Deep, env envs.Env, steps int) (window [][]float32) {
	m, env := graph.NewModule(), d.Windowed(env)
	world, encoder := envs.NewVector(m, "path", env, 1, envs.Testing), d.Encoder(env.Spec())
	walk := m.Program("walk", func(s *graph.Steps) {
		s.Block(world.Reset)
		s.Loop(steps, func(*graph.Buffer) { s.Block(func(b *graph.Block) { world.Step(b, b.Int(0).Broadcast(1)) }) })
	})
	look := testutil.Output(m, "inputs", func(b *graph.Block) graph.Expr { return encoder.Inputs(world.Observe(b)) })
	inputs := testutil.Start(t, graph.Reference(1), m, 0).Run(walk, 1).Run(look, 1).Get("inputs")
	for _, columns := range encoder.Layout().Window {
		var step []float32
		for _, column := range columns {
			step = append(step, inputs[column])
		}
		window = append(window, step)
	}
	return window
}

func TestAWindowRunsFromOldestToLatestAndEndsWithItsEpisode(t *testing.T) {
	for steps, want := range [][]float32{{4, 4, 4}, {4, 4, 3}, {4, 3, 2}, {3, 2, 1}, {4, 4, 4}} {
		if got := slices.Concat(sequence(t, &Deep{Window: 3}, &envs.CountdownProbe{Length: 4}, steps)...); !slices.Equal(got, want) {
			t.Errorf("after %d steps the window is %v; want %v", steps, got, want)
		}
	}
}

func TestAMarketsWindowShowsTheSpreadsThatAnAgentWouldKeep(t *testing.T) {
	market := limited(0)
	kept := sequence(t, &Deep{Window: 3}, market, 5)
	market.Window = 3
	shown := sequence(t, &Deep{}, market, 5)
	if !slices.EqualFunc(kept, shown, func(k, s []float32) bool { return len(s) == 2 && k[0] == s[0] }) || len(kept) != 3 {
		t.Errorf("the agent keeps %v, and the market shows %v", kept, shown)
	}
}

func TestNetworksThatMakeNoSenseAreRefusedWithARemedy(t *testing.T) {
	wide := limited(0)
	wide.Window = 4
	for _, c := range []struct {
		keys        string
		env         envs.Env
		key, remedy string
	}{
		{"kind: ppo, network: gru", limited(0), "network", "window: 16"},
		{"kind: dqn, network: conv, window: 1", limited(0), "network", "at least 2 steps"},
		{"kind: a2c, window: 4", wide, "window", "not both"},
		{"kind: reinforce, shared_trunk: true", wide, "shared_trunk", "baseline: true"},
		{"kind: trpo, network: rnn", wide, "network", "gru, lstm"},
	} {
		err := agent(t, c.keys).Check(c.env)
		if err == nil || !strings.HasPrefix(err.Error(), c.key+": ") || !strings.Contains(err.Error(), c.remedy) {
			t.Errorf("{%s} gives %v", c.keys, err)
		}
	}
}

// BenchmarkNetworks trains PPO on the noisy market.
func BenchmarkNetworks(b *testing.B) {
	for _, c := range [][2]string{
		{"mlp", "window: 16, hidden: [16, 16]"},
		{"residual", "window: 16, hidden: [32, 32, 32, 32], residual: true, layer_norm: true, activation: gelu"},
		{"conv", "window: 16, network: conv, hidden: [16, 16]"},
		{"gru", "window: 16, network: gru, hidden: [16]"},
		{"lstm", "window: 16, network: lstm, hidden: [16]"},
		{"transformer", "window: 16, network: transformer, hidden: [16, 16]"},
		{"residual-8x256", "hidden: [256, 256, 256, 256, 256, 256, 256, 256], residual: true, layer_norm: true, activation: gelu"},
	} {
		b.Run(c[0], func(b *testing.B) {
			market := limited(0)
			market.Noise = 4
			training := checkedPlan(b, "kind: ppo, shared_trunk: true, "+c[1], market).Training
			r := testutil.Start(b, cpu.New(1), training.Module, 0).Run(training.Start, 1)
			for b.Loop() {
				r.Run(training.Iterate, 1)
			}
			rate := float64(b.N) / b.Elapsed().Seconds()
			b.ReportMetric(rate*float64(training.Steps/training.Iterations), "steps/s")
			b.ReportMetric(rate*ir.ProductFLOPs(training.Iterate.Steps)/1e9, "GFLOP/s")
		})
	}
}

package algos

import (
	"math"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func TestPPOLossByHand(t *testing.T) {
	m := graph.NewModule()
	a := newPPO(m, testutil.With(func(p *PPO) { p.Hidden, p.Entropy = nil, 0.1 }), &envs.CueProbe{})
	p := testutil.Output(m, "loss", func(b *graph.Block) graph.Expr {
		// Both actions now have probability 1/2, so the ratios are 2, 2, 0.625 and 0.625.
		// The advantages standardise to 1, −1, 1 and −1, and the critic says 0.
		return a.loss(experience{
			obs: envs.Observation{b.Zeros(4)}, action: vector(b, 0, 1, 0, 1), logp: vector(b, 0.25, 0.25, 0.8, 0.8).Log(),
			advantage: vector(b, 5, 1, 5, 1), value: vector(b, -4, 1, -5, -1),
		})
	})
	surrogate, valueError := (1.2-2+0.625-0.8)/4, (1.0+4+0+0)/4
	got := testutil.Start(t, graph.Reference(1), m, 0).Run(p, 1).Get("loss")
	testutil.Near(t, "the loss", got, 1e-6, -surrogate+0.5*valueError-0.1*math.Ln2)
}

// advantages collects one rollout of five steps with the critic V(x) = 2x + 1.
func advantages(t *testing.T, env envs.Env) []float32 {
	m := graph.NewModule()
	a := newPPO(m, testutil.With(func(p *PPO) { p.Envs, p.Horizon, p.Minibatches, p.Hidden, p.Gamma, p.Lambda = 1, 5, 1, nil, 0.5, 0.5 }), env)
	p := m.Program("rollout", func(s *graph.Steps) {
		s.Block(a.rollout.vector.Reset)
		a.rollout.collect(s)
		a.rollout.estimateAdvantages(s)
	})
	r := testutil.Start(t, graph.Reference(1), m, 0).Set("critic.0.weight", 2).Set("critic.0.bias", 1)
	return r.Run(p, 1).Get("rollout.advantages")
}

func TestAdvantagesNeverCrossAnEnding(t *testing.T) {
	// The states are 2, 1 | 2, 1 | 2. From 2, δ = 1 + 3/2 − 5. From 1, δ = 1 + 0 − 3.
	testutil.Near(t, "with real endings", advantages(t, &envs.CountdownProbe{Length: 2}), 1e-6, -2.5-2.0/4, -2, -3, -2, -2.5)
	// The states are 0, 1 | 0, 1 | 0. From 0, δ = 0 + 3/2 − 1. From 1, which stays 1, δ = 1 + 3/2 − 3.
	testutil.Near(t, "with time limits", advantages(t, &envs.LatchProbe{}), 1e-6, 0.5-0.5/4, -0.5, 0.375, -0.5, 0.5)
	// Every δ is 1 + 1/2 − 1.
	testutil.Near(t, "with no ending", advantages(t, &envs.ConstantProbe{}), 1e-6, 0.666015625, 0.6640625, 0.65625, 0.625, 0.5)
}

// Few environments are valued after the rollout, in parts that need not divide it, and many at each step.
func TestValuesAreTheSameWheneverTheyAreComputed(t *testing.T) {
	const horizon = 347
	firstEnvs := func(count int) (steps []float32) {
		m := graph.NewModule()
		r := newPPO(m, testutil.With(func(p *PPO) { p.Envs, p.Horizon, p.Minibatches = count, horizon, 1 }), limited(5)).rollout
		if r.valuesLater() != (count <= fewEnvs) {
			t.Fatalf("%d environments are valued at the wrong time", count)
		}
		p := m.Program("rollout", func(s *graph.Steps) {
			r.net.Initialise(s)
			s.Block(r.vector.Reset)
			r.collect(s)
			r.estimateAdvantages(s)
		})
		run := testutil.Start(t, cpu.New(1), m, 0).Run(p, 1)
		for _, name := range []string{"rollout", "rollout.advantages"} {
			all := run.Get(name)
			for step := range slices.Chunk(all, len(all)/horizon) {
				steps = append(steps, step[:2*len(step)/count]...)
			}
		}
		return steps
	}
	if !slices.Equal(firstEnvs(2), firstEnvs(fewEnvs+1)) {
		t.Error("the first two environments' steps differ")
	}
}

// A checkpoint holds the same buffers however many environments there are.
func TestCutoffsAreNoPartOfACheckpoint(t *testing.T) {
	names := func(count int) (names []string) {
		for _, b := range testutil.With(func(p *PPO) { p.Envs = count }).Plan(limited(5)).Training.Module.State() {
			names = append(names, b.Name)
		}
		return names
	}
	if few, many := names(1), names(64); !slices.Equal(few, many) {
		t.Errorf("one environment has %v, and many have %v", few, many)
	}
}

func TestEachEpochVisitsEveryTransitionOnce(t *testing.T) {
	m := graph.NewModule()
	a := newPPO(m, testutil.With(func(p *PPO) { p.Envs, p.Horizon, p.Minibatches = 3, 5, 3 }), &envs.ConstantProbe{})
	p := testutil.Output(m, "rows", func(b *graph.Block) graph.Expr {
		// The three epochs are the two of one iteration, and the first of the next.
		done := a.optimiser.Updates(b)
		b.Set(m.Buffer("actor-critic.updates"), done.Add(1))
		b.Set(m.Buffer("train.clock"), done.Add(1).Div(6).Mul(5))
		return a.rollout.minibatch(done.Div(3).Mod(2), 2, done.Mod(3), 3).advantage
	})
	labels := []float32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14}
	r := testutil.Start(t, graph.Reference(1), m, 0).Set("rollout.advantages", labels...)
	previous := labels
	for epoch := range 3 {
		var order []float32
		for range 3 {
			order = append(order, r.Run(p, 1).Get("rows")...)
		}
		if !slices.Equal(slices.Sorted(slices.Values(order)), labels) || slices.Equal(order, previous) {
			t.Errorf("epoch %d has the order %v, after %v", epoch, order, previous)
		}
		previous = order
	}
}

func TestDegenerateMinibatchesGiveNoNaN(t *testing.T) {
	for name, c := range map[string]struct {
		a   Algorithm
		env envs.Env
	}{
		"ppo on one row":              {testutil.With(func(p *PPO) { p.Steps, p.Envs, p.Horizon, p.Minibatches = 400, 1, 4, 4 }), spread.NewOU(0.9, 0)},
		"ppo on a rollout of one row": {testutil.With(func(p *PPO) { p.Steps, p.Envs, p.Horizon, p.Minibatches = 100, 1, 1, 1 }), spread.NewOU(0.9, 0)},
		"ppo on equal advantages":     {testutil.With(func(p *PPO) { p.Steps, p.Gamma = 10000, 0 }), &envs.ConstantProbe{}},
		"dqn on one row":              {testutil.With(func(d *DQN) { d.Steps, d.Envs, d.Batch, d.Replay = 100, 1, 1, 1 }), spread.NewOU(0.9, 0)},
	} {
		if !learn(t, c.a.Plan(c.env)).Finite {
			t.Errorf("%s is not finite", name)
		}
	}
}

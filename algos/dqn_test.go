package algos

import (
	"fmt"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/models"
)

func TestDQNLossByHand(t *testing.T) {
	// Online values are (1, 2) and target values (10, 4) in every state. The first
	// transition goes on, with a value of 1; the second ends, with an error of 1.
	for double, future := range map[bool]float64{false: 10, true: 4} {
		m := graph.NewModule()
		a := newDQN(m, testutil.With(func(d *DQN) { d.Steps, d.Hidden, d.Gamma, d.Double = 16, nil, 0.5, double }), &envs.CueProbe{})
		p := testutil.Output(m, "loss", func(b *graph.Block) graph.Expr {
			obs := envs.Observation{vector(b, 0, 0)}
			return a.loss(transition{obs: obs, next: obs, action: vector(b, 0, 1), reward: vector(b, 1, 3), terminated: vector(b, 0, 1), discount: b.Float(0.5)}, models.Dropout{})
		})
		r := testutil.Start(t, graph.Reference(1), m, 0).Set("q.0.bias", 1, 2).Set("q-target.0.bias", 10, 4).Run(p, 1)
		first := 1 + 0.5*future - 1
		testutil.Near(t, fmt.Sprint("the loss with double ", double), r.Get("loss"), 1e-6, (first*first+1)/4)
	}
}

func TestEpsilonDecaysAndThenStays(t *testing.T) {
	for decay, want := range map[float64][]float64{0.5: {1, 0.6, 0.2, 0.2}, 0: {0.2, 0.2, 0.2, 0.2}} {
		got := testutil.Eval(t, func(b *graph.Block) graph.Expr {
			a := dqn{DQN: &DQN{EpsilonStart: 1, EpsilonEnd: 0.2, EpsilonDecay: decay}, iterations: 4}
			return a.epsilon(b.Iota(4)).Broadcast(4)
		})
		testutil.Near(t, "epsilon", got, 1e-6, want...)
	}
}

func TestTargetNetworkIsCopiedOnSchedule(t *testing.T) {
	training := testutil.With(func(d *DQN) { d.Steps, d.TargetEvery = 1600, 3 }).Plan(spread.NewOU(0.9, 0)).Training
	r := testutil.Start(t, graph.Reference(1), training.Module, 0).Run(training.Start, 1)
	for update := range 7 {
		r.Run(training.Iterate, 1)
		if copied := slices.Equal(r.Get("q.2.weight"), r.Get("q-target.2.weight")); copied != (update%3 == 0) {
			t.Errorf("after update %d, copied is %v", update, copied)
		}
	}
}

func TestReplayKeepsTheLatestTransitions(t *testing.T) {
	r := train(t, testutil.With(func(d *DQN) { d.Steps, d.Envs, d.Replay = 5, 1, 3 }).Plan(&envs.CountdownProbe{Length: 9}).Training)
	var seen []float32
	for fields := range slices.Chunk(r.Get("replay"), 5) {
		seen = append(seen, fields[2])
	}
	testutil.Near(t, "the states in the ring", seen, 0, 6, 5, 7)
}

// An empty slot would read as a transition that pays 0, and pull the value below 1.
func TestReplaySamplesOnlyWhatWasStored(t *testing.T) {
	training := testutil.With(func(d *DQN) {
		d.Steps, d.Envs, d.Hidden, d.Gamma, d.Method, d.Rate = 1000, 1, nil, 0, "sgd", 0.5
	}).Plan(&envs.ConstantProbe{}).Training
	r := testutil.Start(t, graph.Reference(1), training.Module, 0).Run(training.Start, 1).Set("q.0.bias", 1, 1)
	testutil.Near(t, "the values", r.Run(training.Iterate, 5).Get("q.0.bias"), 0, 1, 1)
}

func TestNStepReturnsStopWhereTheyMust(t *testing.T) {
	m := graph.NewModule()
	ahead := newLookahead(m, 3, 7, 1, 0.5, &shaper{scale: 1})
	p := testutil.Output(m, "spans", func(b *graph.Block) graph.Expr {
		s := ahead.from(b.Iota(7), b.Int(9))
		return graph.Concat(0, s.reward, s.discount, s.last.Float())
	})
	// Slot 1 is the latest. The episode ends in slot 3, and the action in slot 5 explores.
	got := testutil.Start(t, graph.Reference(1), m, 0).Set("links", 1, 0, 0, 2, 0, 0, 4, 0, 0, 8, 1, 0, 16, 0, 0, 32, 0, 1, 64, 0, 0).Run(p, 1).Get("spans")
	testutil.Near(t, "the rewards", got[:7], 0, 2, 2, 8, 8, 16, 32+32+0.25, 64+0.5+0.5)
	testutil.Near(t, "the discounts", got[7:14], 0, 0.25, 0.5, 0.25, 0.5, 0.5, 0.125, 0.125)
	testutil.Near(t, "the last transitions", got[14:], 0, 1, 1, 3, 3, 4, 0, 1)
}

package algos

import (
	"math"
	"reflect"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func TestRewardsByHand(t *testing.T) {
	for name, c := range map[string]struct {
		o        Objective
		pnl, off []float32
		want     float64 // for a P&L of 2, at a scale of 4
	}{
		"pnl":                     {Objective{PnL, 0.25}, []float32{3, -1}, []float32{0, 0}, 2.0 / 4},
		"mean-variance":           {Objective{MeanVariance, 0.25}, []float32{3, -1}, []float32{0, 0}, (2 - 0.25*4) / 4},
		"sharpe":                  {Objective{Reward: Sharpe}, []float32{3, -1}, []float32{0, 0}, (2 - 0.1*4) / 4},
		"sharpe, less exploring":  {Objective{Reward: Sharpe}, []float32{4, -9}, []float32{0, 1}, (2 - 0.125*4) / 4},
		"sharpe, while losing":    {Objective{Reward: Sharpe}, []float32{-3, 1}, []float32{0, 0}, 2.0 / 4},
		"sharpe, on luck":         {Objective{Reward: Sharpe}, []float32{3, -2.9}, []float32{0, 0}, 2.0 / 4},
		"sharpe, with no trading": {Objective{Reward: Sharpe}, []float32{0, 0}, []float32{0, 0}, 2.0 / 4},
	} {
		m := graph.NewModule()
		payoff := c.o.newPayoff(m, envs.Spec{RewardScale: 4}, 2, 1000)
		p := testutil.Output(m, "reward", func(b *graph.Block) graph.Expr {
			payoff.observe(vector(b, c.pnl...), vector(b, c.off...))
			return payoff.of(b.Float(2))
		})
		testutil.Near(t, name, testutil.Start(t, graph.Reference(1), m, 0).Run(p, 100).Get("reward"), 1e-6, c.want)
	}
}

func TestSharpeRewardBeatsTheRule(t *testing.T) {
	market := envs.NewOU(0.97, 0.05)
	for _, a := range []Algorithm{testutil.With(func(p *PPO) { p.Reward = Sharpe }), testutil.With(func(d *DQN) { d.Reward = Sharpe })} {
		plan := a.Plan(market)
		trained := learn(t, plan)
		sharpe := NewScorer(market).Score(survey(t, plan.Policy, market, trained)[0]).Sharpe()
		aversion := float64(trained.Metrics[len(trained.Metrics)-1])
		if sharpe < 1.6488 || math.Abs(aversion-0.0693) > 0.01 || ObjectiveOf(a).Reward != Sharpe {
			t.Errorf("%T reaches %v, with an aversion of %v", a, sharpe, aversion)
		}
	}
}

func TestWithNoEdgeSharpeLearnsWhatPnLDoes(t *testing.T) {
	weights := func(reward string) [][]uint32 {
		return learn(t, testutil.With(func(p *PPO) { p.Steps, p.Reward = 200000, reward }).Plan(envs.NewOU(1, 0.05))).Weights
	}
	if !reflect.DeepEqual(weights(Sharpe), weights(PnL)) {
		t.Error("the policies differ")
	}
}

// Powers of two change no rounding.
func TestLearningDoesNotDependOnThePricesUnits(t *testing.T) {
	weights := func(unit float64) [][]uint32 {
		market := testutil.With(func(o *envs.OU) { o.Shock, o.Cost, o.Noise, o.Window = 2*unit, 0.1*unit, unit, 2 })
		return learn(t, testutil.With(func(a *A2C) { a.Steps, a.Reward = 100000, Sharpe }).Plan(market)).Weights
	}
	if !reflect.DeepEqual(weights(1), weights(1.0/1024)) {
		t.Error("the policies differ")
	}
}

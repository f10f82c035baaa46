package algos

import (
	"reflect"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func TestRewardsByHand(t *testing.T) {
	for name, c := range map[string]struct {
		o        envs.Utility
		pnl, off []float32
		want     float64 // for a P&L of 2, at a scale of 4
	}{
		"pnl":                     {envs.Utility{Reward: envs.RiskNeutral, RiskAversion: 0.25}, []float32{3, -1}, []float32{0, 0}, 2.0 / 4},
		"mean-variance":           {envs.Utility{Reward: envs.MeanVariance, RiskAversion: 0.25}, []float32{3, -1}, []float32{0, 0}, (2 - 0.25*4) / 4},
		"sharpe":                  {envs.Utility{Reward: envs.Sharpe}, []float32{3, -1}, []float32{0, 0}, (2 - 0.1*4) / 4},
		"sharpe, less exploring":  {envs.Utility{Reward: envs.Sharpe}, []float32{4, -9}, []float32{0, 1}, (2 - 0.125*4) / 4},
		"sharpe, while losing":    {envs.Utility{Reward: envs.Sharpe}, []float32{-3, 1}, []float32{0, 0}, 2.0 / 4},
		"sharpe, on luck":         {envs.Utility{Reward: envs.Sharpe}, []float32{3, -2.9}, []float32{0, 0}, 2.0 / 4},
		"sharpe, with no trading": {envs.Utility{Reward: envs.Sharpe}, []float32{0, 0}, []float32{0, 0}, 2.0 / 4},
	} {
		m := graph.NewModule()
		shaper := newShaper(m, c.o, envs.Spec{RewardScale: 4}, 2, 1000)
		p := testutil.Output(m, "reward", func(b *graph.Block) graph.Expr {
			shaper.observe(vector(b, c.pnl...), vector(b, c.off...))
			return shaper.of(b.Float(2))
		})
		testutil.Near(t, name, testutil.Start(t, graph.Reference(1), m, 0).Run(p, 100).Get("reward"), 1e-6, c.want)
	}
}

func TestWithNoEdgeSharpeLearnsWhatPnLDoes(t *testing.T) {
	weights := func(reward string) [][]uint32 {
		return learn(t, testutil.With(func(p *PPO) { p.Steps, p.Reward = 200000, reward }).Plan(spread.NewOU(1, 0.05))).Weights
	}
	if !reflect.DeepEqual(weights(envs.Sharpe), weights(envs.RiskNeutral)) {
		t.Error("the policies differ")
	}
}

// Powers of two change no rounding.
func TestLearningDoesNotDependOnThePricesUnits(t *testing.T) {
	weights := func(unit float64) [][]uint32 {
		market := testutil.With(func(o *spread.OU) { o.Shock, o.Cost, o.Noise, o.Window = 2*unit, 0.1*unit, unit, 2 })
		return learn(t, testutil.With(func(a *A2C) { a.Steps, a.Reward = 100000, envs.Sharpe }).Plan(market)).Weights
	}
	if !reflect.DeepEqual(weights(1), weights(1.0/1024)) {
		t.Error("the policies differ")
	}
}

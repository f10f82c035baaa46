package spread

import (
	"math"
	"testing"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread/exact"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study/evaluation"
)

func TestExactScoresOfTheBaselines(t *testing.T) {
	market := NewOU(0.97, 0.05)
	for _, c := range []struct {
		a           algos.Algorithm
		pnl, sharpe float64
	}{
		{&algos.Baseline{Kind: "rule"}, 0.071804, 1.6488},
		{optimalFor(envs.RiskNeutral, 0.05), 0.093688, 1.4824},
		{optimalFor(envs.Sharpe, 0.05), 0.07855, 1.6654},
		{optimalFor(envs.MeanVariance, 0.0693), 0.07855, 1.6654},
	} {
		got := agenttest.Train(t, c.a, market).Exact(t, market)
		if math.Abs(got[0]-c.pnl) > 1e-5 || math.Abs(got[1]-c.sharpe) > 5e-5 {
			t.Errorf("%+v has the P&L and Sharpe ratio %v", c, got)
		}
	}
}

func TestSurveyFindsEveryEdge(t *testing.T) {
	market := NewOU(0.97, 0.05)
	striped := agenttest.Fixed(market, func(obs envs.Observation) graph.Expr {
		return market.Spec().Features[envs.Spread].Band(obs[envs.Spread], 255).Int().Mod(2)
	})
	var got []float64
	striped.Query(t, func(q envs.Query) { got = survey(q).Edges })
	if len(got) != 254 {
		t.Fatalf("found %d edges of 254", len(got))
	}
	for i, edge := range envs.BandEdges(255) {
		if want := edge * market.Scale(); math.Abs(got[i]-want) > 2e-6*math.Abs(want) {
			t.Errorf("edge %d is at %v; want %v", i, got[i], want)
		}
	}
}

func TestExactScoresOfLearnersAgreeWithLongTests(t *testing.T) {
	training := NewOU(0.9, 0.1)
	for name, a := range map[string]algos.Algorithm{
		"tabular":      testutil.With(func(a *algos.Tabular) { a.Bands = 10 }),
		"dqn on bands": testutil.With(func(d *algos.DQN) { d.Steps, d.Bands = 20000, 5 }),
		"ppo":          testutil.With(func(p *algos.PPO) { p.Steps = 50000 }),
	} {
		agent := agenttest.Train(t, a, training)
		var policy exact.Policy
		agent.Query(t, func(q envs.Query) { policy = survey(q) })
		for _, market := range []*OU{training, NewOU(0.98, 0.3)} {
			got, want := market.filtered().Score(policy), longTest(t, agent, market)
			if math.Abs(got.Mean-want.Mean) > 0.004 || math.Abs(got.Deviation-want.Deviation) > 0.01 {
				t.Errorf("%s at phi %v: the exact score is %+v, and the test's %+v", name, market.Phi, got, want)
			}
		}
	}
}

func TestSharpeRewardBeatsTheRule(t *testing.T) {
	market := NewOU(0.97, 0.05)
	for _, a := range []algos.Algorithm{
		testutil.With(func(p *algos.PPO) { p.Reward = envs.Sharpe }),
		testutil.With(func(d *algos.DQN) { d.Reward = envs.Sharpe }),
	} {
		agent := agenttest.Train(t, a, market)
		sharpe := agent.Exact(t, market)[1]
		aversion := float64(agent.Trained.Metrics[len(agent.Trained.Metrics)-1])
		if sharpe < 1.6488 || math.Abs(aversion-0.0693) > 0.01 || algos.UtilityOf(a).Reward != envs.Sharpe {
			t.Errorf("%T reaches %v, with an aversion of %v", a, sharpe, aversion)
		}
	}
}

func TestExactScoresApplyOnlyWhereTheyAreRight(t *testing.T) {
	noisy := testutil.With(func(o *OU) { o.Noise = 1 })
	delayed := testutil.With(func(o *OU) { o.Delay = 1 })
	limited := testutil.With(func(o *OU) { o.Episode = 50 })
	for _, env := range []envs.Env{NewOU(1, 0), limited, noisy, delayed, testutil.With(func(o *OU) { o.Window = 1 }), noisySine()} {
		if spec := env.Spec(); spec.Exact != nil || spec.Optima != nil {
			t.Errorf("%+v has exact scores", env)
		}
	}
	if evaluation.NewQueries(agenttest.Of(t, "optimal", noisy).Policy, noisy) != nil {
		t.Error("a policy with a memory can be asked")
	}
	if optimalFor(envs.RiskNeutral, 0.05).Check(delayed) == nil {
		t.Error("a market with a delay is solved as if it had none")
	}
}

func BenchmarkExactScoreOfASeed(b *testing.B) {
	market := NewOU(0.97, 0.05)
	for name, a := range map[string]algos.Algorithm{
		"tabular": testutil.With(func(*algos.Tabular) {}),
		"dqn":     testutil.With(func(d *algos.DQN) { d.Steps = 100000 }),
	} {
		agent := agenttest.Train(b, a, market)
		queries := evaluation.NewQueries(agent.Policy, market)
		wave := agent.Wave(b, queries.Module)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				testutil.Must(b, queries.Run(b.Context(), wave, func(_ int, q envs.Query) { market.Spec().Exact(q)() }))
			}
		})
	}
}

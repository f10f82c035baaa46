package algos

import (
	"math"
	"reflect"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread/exact"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func survey(t testing.TB, policy Policy, env envs.Env, wave ...Trained) []exact.Policy {
	t.Helper()
	s := NewSurvey(policy, env)
	policies, err := s.Run(t.Context(), testutil.Load(t, cpu.New(1), s.Module), 0, wave)
	if err != nil {
		t.Fatal(err)
	}
	return policies
}

func TestExactScoresOfTheBaselines(t *testing.T) {
	market := envs.NewOU(0.97, 0.05)
	scorer := NewScorer(market)
	for _, c := range []struct {
		a           Algorithm
		pnl, sharpe float64
	}{
		{&Rule{}, 0.071804, 1.6488},
		{testutil.With(func(*Optimal) {}), 0.093688, 1.4824},
		{testutil.With(func(o *Optimal) { o.Reward = Sharpe }), 0.07855, 1.6654},
		{testutil.With(func(o *Optimal) { o.Reward, o.RiskAversion = MeanVariance, 0.0693 }), 0.07855, 1.6654},
	} {
		s := scorer.Score(survey(t, c.a.Plan(market).Policy, market, Trained{})[0])
		if math.Abs(s.Mean-c.pnl) > 1e-5 || math.Abs(s.Sharpe()-c.sharpe) > 5e-5 {
			t.Errorf("%+v earns %v at a Sharpe ratio of %v", c, s.Mean, s.Sharpe())
		}
	}
}

func TestSurveyFindsEveryEdge(t *testing.T) {
	market := envs.NewOU(0.97, 0.05)
	striped := fixed(func(seen envs.Observation) graph.Expr {
		return band(seen[envs.Spread], market.Spec().Features[envs.Spread], 255).Int().Mod(2)
	})
	got := survey(t, striped.Policy, market, Trained{})[0].Edges
	if len(got) != 254 {
		t.Fatalf("found %d edges of 254", len(got))
	}
	for i, edge := range Edges(255) {
		if want := edge * market.Scale(); math.Abs(got[i]-want) > 2e-6*math.Abs(want) {
			t.Errorf("edge %d is at %v; want %v", i, got[i], want)
		}
	}
}

func TestExactScoresOfLearnersAgreeWithLongTests(t *testing.T) {
	training := envs.NewOU(0.9, 0.1)
	for name, a := range map[string]Algorithm{
		"tabular":      testutil.With(func(a *Tabular) { a.Bands = 10 }),
		"dqn on bands": testutil.With(func(d *DQN) { d.Steps, d.Bands = 20000, 5 }),
		"ppo":          testutil.With(func(p *PPO) { p.Steps = 50000 }),
	} {
		plan := a.Plan(training)
		trained := learn(t, plan)
		alone := survey(t, plan.Policy, training, trained)[0]
		for _, market := range []*envs.OU{training, envs.NewOU(0.98, 0.3)} {
			got, want := NewScorer(market).Score(alone), longTest(t, plan.Policy, trained, market)
			if math.Abs(got.Mean-want.Mean) > 0.004 || math.Abs(got.Deviation-want.Deviation) > 0.01 {
				t.Errorf("%s at phi %v: the exact score is %+v, and the test's %+v", name, market.Phi, got, want)
			}
		}
	}
}

func TestSurveyIsTheSameOnTheReference(t *testing.T) {
	market := envs.NewOU(0.97, 0.05)
	plan := testutil.With(func(*Tabular) {}).Plan(market)
	wave, err := plan.Training.Run(t.Context(), testutil.Load(t, cpu.New(1), plan.Training.Module), 0, []int{0}, nil)
	if err != nil {
		t.Fatal(err)
	}
	s := NewSurvey(plan.Policy, market)
	together, err := s.Run(t.Context(), testutil.Load(t, graph.Reference(1), s.Module), 0, wave[:1])
	if alone := survey(t, plan.Policy, market, wave[0]); err != nil || !reflect.DeepEqual(alone, together) {
		t.Errorf("the executors give %v and %v (%v)", alone, together, err)
	}
}

func BenchmarkExactScoreOfASeed(b *testing.B) {
	market := envs.NewOU(0.97, 0.05)
	for name, a := range map[string]Algorithm{"tabular": testutil.With(func(*Tabular) {}), "dqn": testutil.With(func(d *DQN) { d.Steps = 100000 })} {
		plan := a.Plan(market)
		s, wave := NewSurvey(plan.Policy, market), []Trained{learn(b, plan)}
		machine := testutil.Load(b, cpu.New(1), s.Module)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				policies, err := s.Run(b.Context(), machine, 0, wave)
				if err != nil {
					b.Fatal(err)
				}
				NewScorer(market).Score(policies[0])
			}
		})
	}
}

package spread

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread/exact"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func positions(t *testing.T, kind string, market *OU, held float32, spreads ...float32) (next []float32) {
	agenttest.Of(t, kind, market).Query(t, func(q envs.Query) {
		for _, x := range spreads {
			next = append(next, q.Ask([]float32{x, held})[0]-envs.Flat)
		}
	})
	return next
}

func optimalFor(reward string, aversion float64) algos.Algorithm {
	return &algos.Baseline{Kind: "optimal", Keys: &envs.Utility{Reward: reward, RiskAversion: aversion}}
}

// longTest trades a million days as 32 paths side by side, which is quicker than one.
func longTest(t *testing.T, agent agenttest.Agent, market *OU) exact.Score {
	t.Helper()
	cut := *market
	cut.Episode = 31250
	got := agent.Measure(t, &cut, 1_000_000)
	return exact.Score{Mean: got["mean_pnl"], Deviation: got["pnl_deviation"]}
}

func TestRuleInEveryBand(t *testing.T) {
	for held, want := range map[float32][]float64{
		-1: {1, 1, 0, 0, -1, -1, -1},
		0:  {1, 1, 0, 0, 0, -1, -1},
		1:  {1, 1, 1, 0, 0, -1, -1},
	} {
		got := positions(t, "rule", NewOU(0, 0), held, -3, -1.5, -0.7, 0, 0.7, 1.5, 3)
		testutil.Near(t, fmt.Sprint("the position after ", held), got, 0, want...)
	}
}

func TestOptimalTradesAtItsThreshold(t *testing.T) {
	for _, held := range []float64{-1, 0, 1} {
		got := positions(t, "optimal", NewOU(0.97, 0.05), float32(held), -0.8017, -0.8013, 0.8013, 0.8017)
		testutil.Near(t, fmt.Sprint("the position after ", held), got, 0, 1, held, held, -1)
	}
	testutil.Near(t, "on a random walk", positions(t, "optimal", NewOU(1, 0), 0, -1e6, 1e6), 0, 0, 0)
}

// The same shocks serve every threshold, so the differences are much less noisy than the profits.
func TestNoNearbyThresholdEarnsMore(t *testing.T) {
	for _, market := range []*OU{NewOU(0.3, 0.5), NewOU(0.85, 0.5), NewOU(0.97, 2)} {
		profit := func(threshold float64) float64 {
			agent := agenttest.Fixed(market, func(seen envs.Observation) graph.Expr { return follow(exact.Hysteresis(threshold), seen[0], seen[1]) })
			return longTest(t, agent, market).Mean
		}
		best := market.Thresholds(envs.Utility{}).Enter
		if low, at, high := profit(0.75*best), profit(best), profit(1.25*best); at <= low || at <= high {
			t.Errorf("%+v: %v earns %v, between %v and %v", market, best, at, low, high)
		}
	}
}

func sine(change func(*Sine)) *Sine { return testutil.With(change) }

func noisySine() *Sine {
	return sine(func(s *Sine) {
		s.Amplitude, s.MomentumNoise, s.Damping, s.PriceNoise, s.Window = 1, 0.0002, 0.002, 0.1, 0
	})
}

// The references are from NumPy, and the tolerances four standard errors and their rounding.
func TestBaselinesReachTheCeilings(t *testing.T) {
	slow := testutil.With(func(o *OU) { o.Mean, o.Phi, o.Shock, o.Cost, o.Episode = 100, 0.98, 0.2, 0, 1256 })
	for name, c := range map[string]struct {
		kind            string
		env             envs.Env
		want, tolerance float64
	}{
		"the rule on the sine": {"rule", sine(func(s *Sine) { s.Window = 0 }), 16, 0.005},
		"the sine":             {"optimal", sine(func(*Sine) {}), 16, 0.005},
		"the noisy sine":       {"optimal", noisySine(), 13.0, 0.3},
		"a slow, free OU":      {"optimal", slow, 19.9, 0.25},
		"observation noise":    {"optimal", testutil.With(func(o *OU) { o.Noise, o.Episode = 4, 1256 }), 0.084 * 1256, 2.5},
	} {
		if got := agenttest.Of(t, c.kind, c.env).Measure(t, c.env, 5000*1256)["episode_return"]; math.Abs(got-c.want) > c.tolerance {
			t.Errorf("%s: %v an episode; want %v", name, got, c.want)
		}
	}
}

func TestFilteredMarketPredictsTheFiltersScore(t *testing.T) {
	market := testutil.With(func(o *OU) {
		o.Phi, o.Shock, o.Noise, o.Mean, o.Proportional, o.Impact = 0.8, 2, 3, 50, 0.002, 0.05
	})
	got := longTest(t, agenttest.Train(t, optimalFor(envs.Sharpe, 0.05), market), market)
	want := market.filtered().Score(market.Thresholds(envs.Utility{Reward: envs.Sharpe}).Policy())
	if math.Abs(got.Mean-want.Mean) > 0.005 || math.Abs(got.Deviation-want.Deviation) > 0.01 {
		t.Errorf("the test gives %+v, and the solver %+v", got, want)
	}
}

func TestAMarketsOwnRuleIsARivalOnce(t *testing.T) {
	if got := envs.Rivals(noisySine()); !slices.Equal(got, []string{"rule", "tabular"}) {
		t.Errorf("the rivals are %q", got)
	}
}

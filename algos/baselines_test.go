package algos

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread/exact"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func positions(t *testing.T, a Algorithm, market *envs.OU, held float64, spreads ...float32) []float32 {
	return testutil.Eval(t, func(b *graph.Block) graph.Expr {
		seen := envs.Observation{vector(b, spreads...), b.Float(held).Broadcast(len(spreads))}
		return a.Plan(market).Policy(b.Module()).Act(seen).Sub(envs.Flat)
	})
}

func TestRuleInEveryBand(t *testing.T) {
	for held, want := range map[float64][]float64{
		-1: {1, 1, 0, 0, -1, -1, -1},
		0:  {1, 1, 0, 0, 0, -1, -1},
		1:  {1, 1, 1, 0, 0, -1, -1},
	} {
		got := positions(t, &Rule{}, envs.NewOU(0, 0), held, -3, -1.5, -0.7, 0, 0.7, 1.5, 3)
		testutil.Near(t, fmt.Sprint("the position after ", held), got, 0, want...)
	}
}

func TestOptimalTradesAtItsThreshold(t *testing.T) {
	for _, held := range []float64{-1, 0, 1} {
		got := positions(t, testutil.With(func(*Optimal) {}), envs.NewOU(0.97, 0.05), held, -0.8017, -0.8013, 0.8013, 0.8017)
		testutil.Near(t, fmt.Sprint("the position after ", held), got, 0, 1, held, held, -1)
	}
	testutil.Near(t, "on a random walk", positions(t, testutil.With(func(*Optimal) {}), envs.NewOU(1, 0), 0, -1e6, 1e6), 0, 0, 0)
}

// The same shocks serve every threshold, so the differences are much less noisy than the profits.
func TestNoNearbyThresholdEarnsMore(t *testing.T) {
	for _, market := range []*envs.OU{envs.NewOU(0.3, 0.5), envs.NewOU(0.85, 0.5), envs.NewOU(0.97, 2)} {
		profit := func(threshold float64) float64 {
			plan := fixed(func(seen envs.Observation) graph.Expr { return follow(exact.Hysteresis(threshold), seen[0], seen[1]) })
			return longTest(t, plan.Policy, Trained{}, market).Mean
		}
		best := testutil.With(func(*Optimal) {}).Thresholds(market).Enter
		if low, at, high := profit(0.75*best), profit(best), profit(1.25*best); at <= low || at <= high {
			t.Errorf("%+v: %v earns %v, between %v and %v", market, best, at, low, high)
		}
	}
}

func sine(change func(*envs.Sine)) *envs.Sine { return testutil.With(change) }

func noisySine() *envs.Sine {
	return sine(func(s *envs.Sine) {
		s.Amplitude, s.MomentumNoise, s.Damping, s.PriceNoise, s.Window = 1, 0.0002, 0.002, 0.1, 0
	})
}

// The references are from NumPy, and the tolerances four standard errors and their rounding.
func TestBaselinesReachTheCeilings(t *testing.T) {
	optimal := testutil.With(func(*Optimal) {})
	slow := testutil.With(func(o *envs.OU) { o.Mean, o.Phi, o.Shock, o.Cost, o.Episode = 100, 0.98, 0.2, 0, 1256 })
	for name, c := range map[string]struct {
		a               Algorithm
		env             envs.Env
		want, tolerance float64
	}{
		"the rule on the sine": {&Rule{}, sine(func(s *envs.Sine) { s.Window = 0 }), 16, 0.005},
		"the sine":             {optimal, sine(func(*envs.Sine) {}), 16, 0.005},
		"the noisy sine":       {optimal, noisySine(), 13.0, 0.3},
		"a slow, free OU":      {optimal, slow, 19.9, 0.25},
		"observation noise":    {optimal, testutil.With(func(o *envs.OU) { o.Noise, o.Episode = 4, 1256 }), 0.084 * 1256, 2.5},
	} {
		if got := test(t, c.a.Plan(c.env).Policy, Trained{}, c.env, 5000*1256).Return; math.Abs(got-c.want) > c.tolerance {
			t.Errorf("%s: %v an episode; want %v", name, got, c.want)
		}
	}
}

func TestFilteredMarketPredictsTheFiltersScore(t *testing.T) {
	market := testutil.With(func(o *envs.OU) {
		o.Phi, o.Shock, o.Noise, o.Mean, o.Proportional, o.Impact = 0.8, 2, 3, 50, 0.002, 0.05
	})
	optimal := testutil.With(func(o *Optimal) { o.Reward = Sharpe })
	got, want := longTest(t, optimal.Plan(market).Policy, Trained{}, market), solvable(market).Score(optimal.Thresholds(market).Policy())
	if math.Abs(got.Mean-want.Mean) > 0.005 || math.Abs(got.Deviation-want.Deviation) > 0.01 {
		t.Errorf("the test gives %+v, and the solver %+v", got, want)
	}
}

func TestPairingsThatMakeNoSense(t *testing.T) {
	game := &envs.CueProbe{}
	for _, c := range []struct {
		a    Algorithm
		env  envs.Env
		want string
	}{
		{&Rule{}, game, "kind: rule trades a market"},
		{&Rule{}, &envs.CartPole{}, "kind: rule trades a market, such as ou or sine; allowed here: lean, random, or a learner"},
		{&Lean{}, &envs.TicTacToe{}, "kind: lean is the rule for cartpole; allowed here: minimax, random, value-table, value-network, or"},
		{&Minimax{}, limited(0), "kind: minimax plays tictactoe; allowed here: rule, or"},
		{&Random{}, limited(0), "kind: random is a baseline for games"},
		{&ValueTable{}, game, "kind: value-table plays tictactoe; allowed here: random, or"},
		{testutil.With(func(d *DQN) { d.Window = 2 }), ticTacToe("perfect", true), "window: in self-play"},
		{&ValueNetwork{}, game, "kind: value-network plays tictactoe"},
		{testutil.With(func(*Optimal) {}), game, "kind: optimal solves the ou and sine"},
		{testutil.With(func(*Optimal) {}), sine(func(s *envs.Sine) { s.Impact = 0.1 }), "kind: optimal solves the sine market only with no costs"},
		{testutil.With(func(a *A2C) { a.Reward = Sharpe }), game, "reward: sharpe needs a market"},
		{testutil.With(func(d *DQN) { d.RiskAversion = 1 }), limited(0), "risk_aversion: the reward pnl does not use it"},
		{testutil.With(func(*Tabular) {}), sine(func(*envs.Sine) {}), "bands: 7 bands on 33 features make a table of over 1048576 rows; allowed: fewer bands, an env.window of 0 or 1, or a"},
		{testutil.With(func(a *Tabular) { a.Lambda = 0.5 }), ticTacToe("perfect", false), "kind: 9 discrete features make a table of over 16384 rows; allowed: lambda 0, or a network"},
		{testutil.With(func(a *Tabular) { a.NStep, a.Lambda = 2, 0.5 }), game, "n_step: traces"},
		{testutil.With(func(p *Reinforce) { p.Envs, p.Horizon = 1, 1 }), game, "horizon: one return"},
		{testutil.With(func(p *TRPO) { p.Minibatches = 3 }), game, "minibatches: 3"},
		{testutil.With(func(d *DQN) { d.Steps, d.Replay = 5e7, 5e7 }), sine(func(*envs.Sine) {}), "replay: "},
	} {
		if err := c.a.Check(c.env); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%T on %T gave %v; want %s", c.a, c.env, err, c.want)
		}
	}
}

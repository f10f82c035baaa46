package portfolio

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func market(change func(*Market)) *Market { return testutil.With(change) }

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.7g; want %.7g ± %g", what, got, want, tolerance)
	}
}

func TestScoresMatchAnIndependentImplementation(t *testing.T) {
	for assets, scores := range map[int]map[string]float64{
		5:  {"optimal": 0.164646, "myopic": 0.144417, "markowitz": -0.493506},
		20: {"optimal": 0.701895, "myopic": 0.603037, "markowitz": -2.183369},
	} {
		m := market(func(m *Market) { m.Assets = assets })
		near(t, "the optimum", m.Spec().Optima()[0].Value, scores["optimal"], 1e-6)
		for kind, want := range scores {
			near(t, kind, agenttest.Of(t, kind, m).Exact(t, m)[0], want, 3e-6)
		}
	}
}

func TestPathsAgreeWithExactScoresOnAChangedMarket(t *testing.T) {
	trained := market(func(m *Market) { m.Assets = 3 })
	for _, change := range []func(*Market){
		func(m *Market) { m.Assets = 3; m.Correlation = -0.2; m.Slow = 0.8; m.Signal = 0.05 },
		func(m *Market) { m.Assets = 3; m.Slow = 0.8; m.Proportional = 0.05 },
	} {
		changed, agent := market(change), agenttest.Of(t, "optimal", trained)
		near(t, "the objective on paths", agent.Measure(t, changed, 8*pathLength)["objective"], agent.Exact(t, changed)[0], 0.002)
	}
}

func TestThePnLHasTheRiskThatTheRewardCharges(t *testing.T) {
	m := market(func(m *Market) { m.Assets = 2; m.Signal = 0; m.Correlation = 0.6 })
	fixed := agenttest.Fixed(m, func(obs envs.Observation) graph.Expr {
		return obs[signals].Block().Const([]float32{2, -1}, 2).Broadcast(obs[signals].Shape()...)
	})
	const variance = 4 + 1 - 2*2*0.6
	var gross []float64
	for _, path := range fixed.Record(t, m, 256, 100) {
		near(t, "the first reward", float64(path.Reward[0]), -(0.1+0.5)/2*variance, 1e-6)
		near(t, "the second reward", float64(path.Reward[1]), -0.1/2*variance, 1e-6)
		for _, pnl := range path.Info["gross-pnl"] {
			gross = append(gross, float64(pnl))
		}
	}
	near(t, "the variance of the P&L", stat.Variance(gross, nil), variance, 0.08)
}

func TestOnlyAStableLinearPolicyIsScoredExactly(t *testing.T) {
	m := market(func(*Market) {})
	for name, act := range map[string]func(envs.Observation) graph.Expr{
		"curved":    func(obs envs.Observation) graph.Expr { return obs[signals].Tanh() },
		"offset":    func(obs envs.Observation) graph.Expr { return obs[signals].Add(0.01) },
		"wandering": func(obs envs.Observation) graph.Expr { return obs[signals].Add(obs[holdings].Mul(1.01)) },
	} {
		if score := agenttest.Fixed(m, act).Exact(t, m)[0]; !math.IsNaN(score) {
			t.Errorf("the %s policy scores %g", name, score)
		}
	}
	idle := agenttest.Fixed(m, func(obs envs.Observation) graph.Expr { return obs[holdings].Mul(0) })
	near(t, "the score of holding nothing", idle.Exact(t, m)[0], 0, 0)
}

func TestHoldingsKeepToTheLimits(t *testing.T) {
	m := market(func(m *Market) { m.Assets = 2; m.LongOnly = true; m.Leverage = 1.5 })
	path := agenttest.Of(t, "markowitz", m).Record(t, m, 1, 500)[0]
	var lowest, most float32
	for i, first := range path.Info["held-1"] {
		lowest = min(lowest, first, path.Info["held-2"][i])
		most = max(most, first+path.Info["held-2"][i])
	}
	near(t, "the lowest holding", float64(lowest), 0, 0)
	near(t, "the largest exposure", float64(most), 1.5, 1e-6)
	for _, picture := range m.Spec().Pictures {
		testutil.Must(t, figure.Check(picture.OfPaths([]envs.Path{path})))
	}
}

func TestRefusalsNameTheKey(t *testing.T) {
	for key, change := range map[string]func(*Market){
		"correlation": func(m *Market) { m.Correlation = -0.25 },
		"fast":        func(m *Market) { m.Fast = 0.99 },
	} {
		if err := envs.Validate("env", market(change)); err == nil || !strings.HasPrefix(err.Error(), "env."+key+":") {
			t.Errorf("for %s the error is %v", key, err)
		}
	}
	for key, change := range map[string]func(*Market){
		"long_only":         func(m *Market) { m.LongOnly = true },
		"leverage":          func(m *Market) { m.Leverage = 1 },
		"proportional_cost": func(m *Market) { m.Proportional = 0.1 },
	} {
		m := market(change)
		if err := m.checkSolved(); err == nil || !strings.Contains(err.Error(), key) || m.Spec().Optima != nil {
			t.Errorf("for %s the error is %v", key, err)
		}
	}
}

func TestKeysAtTheEndsOfTheirRangesAreStillSolved(t *testing.T) {
	for _, change := range []func(*Market){
		func(m *Market) { m.Assets = 1; m.Cost = 0; m.Fast = 0; m.Signal = 100; m.RiskAversion = 1e-4 },
		func(m *Market) {
			m.Cost = 1e4
			m.RiskAversion = 1e-4
			m.Fast = 0.999
			m.Slow = 0.999
			m.Correlation = 0.999
		},
		func(m *Market) { m.Assets = 40; m.Correlation = -0.0255; m.RiskAversion = 1e4 },
		func(m *Market) { m.Signal = 0 },
	} {
		m := market(change)
		testutil.Must(t, envs.Validate("env", m))
		near(t, "the optimal policy's score", agenttest.Of(t, "optimal", m).Exact(t, m)[0], m.best(), 1e-3*m.best())
	}
}

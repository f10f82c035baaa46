package execution

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func plain() *Market { return testutil.With(func(*Market) {}) }

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.9g; want %.9g ± %g", what, got, want, tolerance)
	}
}

func TestCostsMatchTheReference(t *testing.T) {
	m := plain()
	for kind, cost := range map[string]float64{"optimal": 1_578_752, "almgren-chriss": 1_578_752, "twap": 2_074_484} {
		agent := agenttest.Of(t, kind, m)
		near(t, kind+"'s exact objective", agent.Exact(t, m)[0], -cost, 1)
		near(t, kind+"'s objective", agent.Measure(t, m, m.Episode)["objective"], -cost, 1)
	}
	near(t, "the optimum", m.optima()[0].Value, -1_578_752, 1)
}

func TestTheScheduleMatchesThePapersExample(t *testing.T) {
	m := testutil.With(func(m *Market) { m.Episode = 5 })
	near(t, "the optimum", m.optima()[0].Value, -1_275_356, 1)
	paths := agenttest.Of(t, "optimal", m).Record(t, m, 1, 5)
	for _, line := range m.drawSchedules(paths).Panes[0].Lines {
		testutil.Near(t, "the percentage left", line.Y, 1e-4, 100, 54.1956, 28.9854, 14.7897, 6.2142, 0)
	}
}

func TestTheShortfallOfTWAP(t *testing.T) {
	m := plain()
	got := agenttest.Of(t, "twap", m).Measure(t, m, 10_000*m.Episode)
	// A share pays 0.0625 in fees, 0.5 in temporary impact and 0.11875 in permanent impact, of a price of 50.
	near(t, "the shortfall", got["shortfall"], 136.25, 1e-3)
	// The squares of 19/20, 18/20 and so on sum to 6.175.
	near(t, "its deviation", got["shortfall_deviation"], 0.95*math.Sqrt(0.25*6.175)/50*1e4, 5)
}

func TestWithASignalTheOptimumIsABound(t *testing.T) {
	m := testutil.With(func(m *Market) { m.Signal = 0.5 })
	bound := m.optima()[0]
	near(t, "the bound", bound.Value, -1_532_847, 1)
	if !bound.Bound {
		t.Error("it passes for an optimum")
	}
	near(t, "twap", agenttest.Of(t, "twap", m).Exact(t, m)[0], -2_074_484, 1)

	agent := agenttest.Of(t, "optimal", m)
	exact := agent.Exact(t, m)[0]
	near(t, "optimal on paths", agent.Measure(t, m, 100_000*m.Episode)["objective"], exact, 600)
	if !(exact < bound.Value && exact > -1_534_450) {
		t.Errorf("optimal has %.0f; want it between the bound and a learner's −1,534,450", exact)
	}
}

// A weak signal never calls for buying, so the quadrature must find what the Riccati recursion does.
func TestTheQuadratureFindsTheGainFromASignal(t *testing.T) {
	m := testutil.With(func(m *Market) { m.Signal, m.Episode = 0.1, 5 })
	near(t, "the exact objective", agenttest.Of(t, "optimal", m).Exact(t, m)[0], m.optima()[0].Value, 3)
	if gain := m.optima()[0].Value + 1_275_356; gain < 1000 {
		t.Errorf("the signal is worth only %.0f", gain)
	}
}

func TestNoSmallChangeImprovesTheOptimumOfOtherImpacts(t *testing.T) {
	for name, change := range map[string]func(*Market){
		"transient":   func(m *Market) { m.Transient = 3e-6 },
		"square root": func(m *Market) { m.Temporary, m.SquareRoot = 0, 0.002 },
		"both":        func(m *Market) { m.Transient, m.SquareRoot = 3e-6, 0.002 },
	} {
		m := testutil.With(change)
		best, agent := m.optima()[0], agenttest.Of(t, "optimal", m)
		near(t, name+", exactly", agent.Exact(t, m)[0], best.Value, 2)
		near(t, name+", on a path", agent.Measure(t, m, m.Episode)["objective"], best.Value, 2)

		rules := m.solve().rules
		for _, nudge := range [][2]float64{{0, -0.05}, {0, 0.05}, {0.25, -0.1}, {0.25, 0.1}} {
			nudged := agenttest.Fixed(m, func(obs envs.Observation) graph.Expr {
				return m.follow(rules, obs).Add(obs[clock].Eq(nudge[0]).Mul(nudge[1]).Unsqueeze())
			})
			if got := nudged.Exact(t, m)[0]; !(got < best.Value) {
				t.Errorf("%s: the change %v gives %.0f, above the optimum of %.0f", name, nudge, got, best.Value)
			}
		}
	}
}

func TestOtherImpactsCostWhatTheyShould(t *testing.T) {
	m := &Market{Shares: 8, Days: 2, Episode: 2, Price: 1, SquareRoot: 3, Transient: 5, HalfLife: 1}
	// Each sale of 4 pays 3·√4 a share and half of its own 5·4. The second also meets half of the first's.
	near(t, "the objective", agenttest.Of(t, "twap", m).Measure(t, m, 2)["objective"], -(8*6 + 8*10 + 4*10), 1e-4)
}

func TestEachFeedbackRanksPoliciesAsTheObjectiveDoes(t *testing.T) {
	sum := func(m *Market, of func(envs.Path) [][]float32) float64 {
		var all []float64
		for _, values := range of(agenttest.Of(t, "optimal", m).Record(t, m, 1, m.Episode)[0]) {
			for _, x := range values {
				all = append(all, float64(x))
			}
		}
		return floats.Sum(all)
	}
	saved := sum(plain(), func(p envs.Path) [][]float32 { return [][]float32{p.Reward} })
	near(t, "the expected rewards", saved, 2_074_484-1_578_752, 3)

	realised := testutil.With(func(m *Market) { m.Feedback = "realised" })
	net := sum(realised, func(p envs.Path) [][]float32 { return [][]float32{p.Reward, p.Info["shortfall"], p.Info["penalty"]} })
	near(t, "the realised rewards with the costs", net, 0, 1)
}

func TestAPolicyIsTestedOnWhatItNeverSaw(t *testing.T) {
	trained := plain()
	test := testutil.With(func(m *Market) { m.Signal, m.Transient = 0.5, 2e-6 })
	if !envs.Adapt(test, trained) {
		t.Fatal("the features differ")
	}
	agent := agenttest.Of(t, "optimal", trained)
	exact := agent.Exact(t, test)[0]
	near(t, "the objective", agent.Measure(t, test, 100*test.Episode)["objective"], exact, 5)
	if exact > -1_700_000 {
		t.Errorf("the transient impact leaves the objective at %.0f", exact)
	}
}

func TestRefusalsNameTheirKeys(t *testing.T) {
	for key, err := range map[string]error{
		"env.shares":      envs.Validate("env", testutil.With(func(m *Market) { m.Shares, m.Temporary = 1e10, 1 })),
		"env.square_root": testutil.With(func(m *Market) { m.Signal, m.SquareRoot = 1, 1 }).checkSolvable(),
		"env.permanent":   testutil.With(func(m *Market) { m.Permanent = 1e-4 }).checkSolvable(),
	} {
		if err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("the error for %s is %v", key, err)
		}
	}
}

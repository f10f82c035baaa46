package making

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func plain() *Market { return testutil.With(func(*Market) {}) }

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.8g; want %.8g ± %g", what, got, want, tolerance)
	}
}

func TestExactScoresMatchTheReference(t *testing.T) {
	m := plain()
	for kind, want := range map[string]float64{"optimal": 64.1426, "stoikov": 62.0921, "fixed-depth": 23.9147} {
		near(t, kind, agenttest.Of(t, kind, m).Exact(t, m)[0], want, 1e-4)
	}
	near(t, "the optimum", m.Spec().Optima()[0].Value, 64.1426, 1e-4)
}

func TestStoikovMatchesThePapersTable(t *testing.T) {
	m := testutil.With(func(m *Market) { m.RunningPenalty, m.TerminalPenalty = 0, 0 })
	got := agenttest.Of(t, "stoikov", m).Measure(t, m, 4000*m.Episode)
	near(t, "the P&L", got["pnl"], 64.89, 0.35)
	near(t, "its deviation", got["pnl_deviation"], 6.54, 0.25)
	near(t, "the last inventory's deviation", got["inventory_deviation"], 2.92, 0.11)
}

func small(m *Market) {
	m.Episode, m.Arrivals, m.Limit = 20, 14, 2
	m.Adverse, m.Volatility, m.TerminalPenalty = 0.3, 0.5, 0.4
}

func TestPathsAgreeWithExactScoresAtTheLimitAndWithAdverseMoves(t *testing.T) {
	m := testutil.With(small)
	for _, kind := range []string{"optimal", "fixed-depth"} {
		agent := agenttest.Of(t, kind, m)
		got, want := agent.Measure(t, m, 20_000*m.Episode), agent.Exact(t, m)[0]
		near(t, kind+"'s objective", got["objective"], want, 0.04)
		near(t, kind+"'s P&L less its penalty", got["pnl"]-got["penalty"], want, 0.07)
	}
}

func TestEachFeedbackSumsToTheObjective(t *testing.T) {
	for _, feedback := range []string{"expected", "realised"} {
		m := testutil.With(small)
		m.Feedback = feedback
		path := agenttest.Of(t, "stoikov", m).Record(t, m, 1, m.Episode)[0]
		for step, reward := range path.Reward {
			want := path.Info["pnl"][step] - path.Info["penalty"][step]
			if feedback == "expected" {
				want = path.Info["expected"][step] - float32(m.typicalIncome())
			}
			near(t, "the "+feedback+" reward", float64(reward), float64(want), 1e-5)
		}
	}
}

func TestNoQuotesBeatTheBest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := choice{decay: 1, buy: rapid.Float64Range(-20, 3).Draw(t, "buy"), sell: rapid.Float64Range(-20, 3).Draw(t, "sell")}
		c.both = -c.buy - c.sell
		c.bidArrival = rapid.Float64Range(0.01, 1).Draw(t, "arrival")
		c.askArrival = c.bidArrival
		best := c.value(c.best())
		for i := range 50 * 50 {
			if depths := [2]float64{float64(i/50) / 5, float64(i%50) / 5}; c.value(depths) > best+1e-9 {
				t.Fatalf("%v is worth %g, and %v only %g", depths, c.value(depths), c.best(), best)
			}
		}
	})
}

func TestClusteredArrivalsKeepTheirMeanRate(t *testing.T) {
	m := testutil.With(func(m *Market) { m.Arrivals, m.Clustering = 60, 0.8 })
	var flows []float64
	for _, path := range agenttest.Of(t, "fixed-depth", m).Record(t, m, 400, m.Episode) {
		for _, flow := range path.Obs["bid-flow"][m.Episode/2:] {
			flows = append(flows, float64(flow))
		}
	}
	mean, deviation := stat.MeanStdDev(flows, nil)
	near(t, "the mean rate", mean, m.Arrivals, 5)
	near(t, "its deviation", deviation, m.flowDeviation(), 3)
	if spec := m.Spec(); spec.Exact != nil || spec.Optima != nil {
		t.Error("the market claims to be solved")
	}
}

func TestAPolicyCanBeTestedWithOrWithoutClustering(t *testing.T) {
	bursts := func() *Market { return testutil.With(func(m *Market) { m.Clustering = 0.9 }) }
	trained, test := plain(), bursts()
	if !envs.Adapt(test, trained) {
		t.Fatal("a policy that saw no flow cannot be tested on bursts")
	}
	if got := agenttest.Of(t, "optimal", trained).Measure(t, test, 500*test.Episode)["objective"]; !(got < 62) {
		t.Errorf("bursts leave the objective at %g", got)
	}
	trained, test = bursts(), plain()
	if !envs.Adapt(test, trained) {
		t.Fatal("a policy that saw the flow cannot be tested without bursts")
	}
	near(t, "the exact objective", agenttest.Of(t, "unclustered", trained).Exact(t, test)[0], 64.1426, 1e-4)
}

func TestAFillProbabilityAboveOneIsRefused(t *testing.T) {
	err := envs.Validate("env", testutil.With(func(m *Market) { m.Episode = 100 }))
	if err == nil || !strings.HasPrefix(err.Error(), "env.arrivals: 140 in 100 steps make a fill probability of 1.4") {
		t.Errorf("the error is %v", err)
	}
}

func TestTheOptimalPolicyIsDrawnOnItsReference(t *testing.T) {
	m := plain()
	agenttest.Of(t, "optimal", m).Query(t, func(q envs.Query) {
		for side, pane := range m.Spec().Pictures[0].OfPolicy(q).Panes {
			own, reference := pane.Lines[0], pane.Lines[1]
			rises := own.Y[len(own.Y)-1] > own.Y[0]
			if !slices.Equal(own.Y, reference.Y) || reference.Style != figure.Reference || rises != (side == bid) {
				t.Errorf("%s is %v beside %v", pane.Y, own.Y, reference.Y)
			}
		}
	})
}

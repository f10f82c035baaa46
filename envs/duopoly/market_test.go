package duopoly

import (
	"testing"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	testutil.Near(t, what, []float32{float32(got)}, tolerance, want)
}

func TestTheBenchmarksAreThePapers(t *testing.T) {
	m := testutil.With(func(*Market) {})
	s := m.solve()
	near(t, "the Nash price", s.nash, 1.472927, 1e-6)
	near(t, "the cartel's price", s.cartel, 1.924981, 1e-6)
	near(t, "the Nash profit", m.profit(s.nash, s.nash), 0.22293, 1e-5)
	near(t, "the cartel's profit", m.profit(s.cartel, s.cartel), 0.33749, 1e-5)
	near(t, "the lowest price", s.price(0), 1.472927-0.0452054, 1e-6)
	near(t, "the highest price", s.price(14), 1.924981+0.0452054, 1e-6)
}

func TestEachFirmEarnsItsLogitShare(t *testing.T) {
	m := testutil.With(func(*Market) {})
	s := m.solve()
	got := agenttest.Fixed(m, func(obs envs.Observation) graph.Expr {
		return obs[0].Block().Const([]float32{2, 11}, 1, 2).Int()
	}).Measure(t, m, 10)
	first, second := m.profit(s.price(2), s.price(11)), m.profit(s.price(11), s.price(2))
	near(t, "own_profit", got["own_profit"], first, 1e-6)
	near(t, "rival_profit", got["rival_profit"], second, 1e-6)
	near(t, "profit_gain", got["profit_gain"], ((first+second)/2-0.22293)/(0.33749-0.22293), 1e-4)
}

func TestTablesStartAtTheMeanProfitForEverAndTestsWhereTrainingEnded(t *testing.T) {
	m := testutil.With(func(*Market) {})
	table := func(gamma float64) *algos.Tabular {
		return testutil.With(func(a *algos.Tabular) {
			a.Steps, a.Gamma, a.Epsilon, a.Initial = 1, gamma, 1, "mean-reward"
			a.Alpha = 1e-9
		})
	}
	agent := agenttest.Train(t, &algos.Lineup{Agent: table(0.9), Rivals: []algos.Rival{{Name: "rival", Algorithm: table(0.5)}}}, m)
	s, mean := m.solve(), 0.0
	for rivals := range m.Prices {
		mean += m.profit(s.price(4), s.price(rivals)) / 15
	}
	weights := agent.Trained.Weights
	for _, row := range []int{0, 224} {
		near(t, "the first table's value", float64(graph.Floats(weights[0])[15*row+4]), mean/0.1, 1e-6)
		near(t, "the second table's value", float64(graph.Floats(weights[1])[15*row+4]), mean/0.5, 1e-6)
	}
	first := agent.Record(t, m, 1, 1)[0].Obs
	testutil.Near(t, "the first prices of a test", []float32{first["last-1"][0], first["last-2"][0]}, 0,
		float64(graph.Floats(weights[2])[0]), float64(graph.Floats(weights[3])[0]))
}

func TestAForcedCutIsTheBestReplyForOneStep(t *testing.T) {
	m := testutil.With(func(*Market) {})
	match := algos.Rival{Name: "match", Algorithm: &algos.Baseline{Kind: "match"}}
	lineup := &algos.Lineup{Agent: &algos.Baseline{Kind: "cartel"}, Rivals: []algos.Rival{match}}
	picture := m.Spec().Pictures[0]
	panes := picture.OfPaths(agenttest.Train(t, lineup, m).Record(t, picture.Forced(m), 1, picture.Steps)).Panes
	// The cartel's price is the 14th, and the best reply to it the 7th. The figure starts four steps before the cut.
	high, low := m.solve().price(13), m.solve().price(6)
	testutil.Near(t, "the first firm's prices", panes[0].Lines[0].Y[3:7], 1e-6, high, low, high, high)
	testutil.Near(t, "the rival's prices", panes[1].Lines[0].Y[3:7], 1e-6, high, high, low, high)
}

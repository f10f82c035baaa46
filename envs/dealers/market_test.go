package dealers

import (
	"testing"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func quoting(m *Market, ticks ...float32) agenttest.Agent {
	return agenttest.Fixed(m, func(obs envs.Observation) graph.Expr { return obs[0].Block().Const(ticks, 1, len(ticks)).Sub(1).Int() })
}

// With the defaults, the spread s earns 0.5s − 0.4s² − 0.1: −0.016 at 0.2, 0.014 at 0.3, 0.05 at 0.5, and most at 0.6.
func TestTheNarrowestQuotesShareTheTrade(t *testing.T) {
	m := testutil.With(func(m *Market) { m.Dealers = 3 })
	if m.competitive() != 3 || m.cartel() != 6 {
		t.Errorf("the benchmarks are %d and %d ticks", m.competitive(), m.cartel())
	}
	path := quoting(m, 5, 7, 5).Record(t, m, 1, 2)[0]
	got := []float32{path.Info["profit-1"][1], path.Info["profit-2"][1], path.Info["profit-3"][1], path.Info["gain"][1]}
	testutil.Near(t, "the profits and the gain", got, 1e-6, 0.025, 0, 0.025, (0.05-0.014)/(0.056-0.014))
	testutil.Near(t, "what the second dealer sees", []float32{path.Obs["own-2"][1], path.Obs["rivals-2"][1]}, 0, 7, 5)
}

func TestRealisedProfitsAverageToTheExpected(t *testing.T) {
	m := testutil.With(func(m *Market) { m.Feedback = "realised" })
	got := quoting(m, 2, 9).Measure(t, m, 100_000)["own_profit"]
	testutil.Near(t, "the mean profit", []float32{float32(got)}, 0.002, -0.016) // three standard errors
}

func TestMeanProfitsAreThoseAgainstRandomRivals(t *testing.T) {
	m := testutil.With(func(m *Market) { m.Dealers = 4 })
	lineup := &algos.Lineup{
		Agent:  &algos.Baseline{Kind: "fixed-spread", Keys: &fixedKeys{Ticks: 4}},
		Rivals: []algos.Rival{{Name: "random", Algorithm: &algos.Baseline{Kind: "random"}}},
	}
	got := agenttest.Train(t, lineup, m).Measure(t, m, 100_000)["own_profit"]
	testutil.Near(t, "the mean profit", []float32{float32(got)}, 0.0002, m.meanProfits()[3])
}

package walkforward

import (
	"math"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/prices"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study/evaluation"
)

// coinMarket has prices that wander about 60,000, in cents, with a cost of 5 basis points.
func coinMarket(bars int) *history.Market {
	series := &prices.Series{Values: make([]float64, bars), Times: make([]int64, bars)}
	for bar, x := range testutil.Reverting(1, bars, 0, 0.999) {
		series.Values[bar] = math.Round(100*60_000*math.Exp(0.005*x)) / 100
	}
	h := &history.History{Price: series}
	return &history.Market{History: h, Terms: history.Terms{Cost: 5}, Calibration: history.Calibrator{}.Fit(h, 0)}
}

func responsesOf(t testing.TB, a agenttest.Agent, m *history.Market) []byte {
	t.Helper()
	asked := evaluation.NewResponses(a.Policy, m, envs.Position, m.Len())
	responses, err := asked.Run(t.Context(), a.Wave(t, asked.Module))
	testutil.Must(t, err)
	return responses[0]
}

func TestEveryMetricOfAMarketIsTheSameOnTheHostAsInTheGraph(t *testing.T) {
	const bars = 20_000
	m := coinMarket(bars)
	rule := agenttest.Of(t, "rule", m)
	inGraph := rule.Measure(t, m, bars-1)

	// A step of the graph pays for its order and earns the move after it, which the host books a bar later.
	var steps tally
	var last history.Entry
	for bar, entry := range m.Book(history.Fold{End: bars}, following(responsesOf(t, rule, m), 0), false) {
		if bar > 0 {
			last.PnL = entry.PnL + entry.Cost - last.Cost
			steps.add(last, 1)
		}
		last = entry
	}
	s := newScorer(0)
	onHost := s.values(steps)
	for _, metric := range s.declared {
		got, want := onHost[metric.Name], inGraph[metric.Name]
		if !(math.Abs(got/want-1) < 1e-6) {
			t.Errorf("%s is %v on the host, and %v in the graph", metric.Name, got, want)
		}
	}
}

// BenchmarkVote follows a vote of 20 seeds through 10,000 bars: on the host from saved
// responses, and at the least cost of doing without them, which is one pass of each seed's network.
func BenchmarkVote(b *testing.B) {
	const seeds, bars = 20, 10_000
	m := coinMarket(bars)
	ppo, err := algos.New("ppo", m)
	testutil.Must(b, err)
	ppo.(*algos.PPO).Steps = 4096
	agent := agenttest.Train(b, ppo, m)

	b.Run("responses", func(b *testing.B) {
		e := newEnsemble(m, seeds, 0, nil, []history.Fold{{End: bars}})
		responses := responsesOf(b, agent, m)
		for seed := range seeds {
			e.add(seed, responses)
		}
		for b.Loop() {
			e.tally(e.strategy(vote), e.unseen...)
		}
	})
	b.Run("networks", func(b *testing.B) {
		test := evaluation.NewTest(agent.Policy, m, agenttest.Metrics(m)[:1], "test", bars-1)
		wave := agent.Wave(b, test.Module)
		for b.Loop() {
			for seeds := range slices.Chunk(slices.Repeat(wave.Seeds, seeds), wave.Machine.Wave()) {
				_, err := test.Run(b.Context(), evaluation.Wave{Machine: wave.Machine, Seeds: seeds})
				testutil.Must(b, err)
			}
		}
	})
}

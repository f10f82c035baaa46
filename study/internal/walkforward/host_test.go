package walkforward

import (
	"math"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study/evaluation"
)

// coinMarket has prices that wander about 60,000, in cents, with a cost of 5 basis points.
func coinMarket(bars int) *history.Market {
	values := testutil.Reverting(1, bars, 0, 0.999)
	for bar, x := range values {
		values[bar] = math.Round(100*60_000*math.Exp(0.005*x)) / 100
	}
	m := plainMarket(values)
	m.Cost = 5
	return m
}

func responsesOf(t testing.TB, a agenttest.Agent, e *ensemble) []byte {
	t.Helper()
	asked := evaluation.NewResponses(a.Policy, e.asked)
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
	var last history.Close
	e := newEnsemble(m, 1, 0, nil, nil)
	stage := history.Stage{Fold: m.Part, Market: m, Strategy: e.following(responsesOf(t, rule, e), 0)}
	for c := range history.Book([]history.Stage{stage}, false) {
		if c.Bar > 0 {
			last.PnL = c.PnL + c.Cost - last.Cost
			steps.add(&last, false)
		}
		last = *c
	}
	s := newScorer(0, false)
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
		responses := responsesOf(b, agent, e)
		for seed := range seeds {
			e.add(seed, responses)
		}
		for b.Loop() {
			tallyOf(history.Stage{Fold: m.Part, Market: m, Strategy: e.strategy(vote)})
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

package export

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study/evaluation"
)

// growing has three assets of 260 bars, whose prices differ a thousandfold. The second follows the first.
func growing(t *testing.T, keys string) *history.Prices {
	dir := t.TempDir()
	first := testutil.Reverting(1, 260, 0, 1)
	for asset := range 3 {
		price := testutil.Reverting(uint64(2+asset), len(first), 0, 0.9)
		for bar := range price {
			price[bar] = math.Pow(30, float64(asset)) * math.Exp(0.02*first[bar]*float64(1-asset/2)+0.01*price[bar])
		}
		testutil.PriceFile(t, dir, fmt.Sprint(asset, ".csv"), price)
	}
	p := configured(t, newEnv, "kind: prices, lookback: 40, horizons: [3, 12], volatility_bars: 15, "+keys).(*history.Prices)
	p.Locate(dir)
	must(t, p.Check())
	return p
}

// Each example has the last order that the book has. An allocation's batch is the instruments of one bar.
func TestOnnxruntimeComputesTheInputsAndTheSizesThatShoalDoes(t *testing.T) {
	const indicators = "features: [zscore:9, trend:5, volatility:4, rsi:7, return:1]"
	cases := [][2]string{
		{"file: 0.csv, window: 2, " + indicators, "kind: ppo, hidden: [8]"},
		{"file: 0.csv, units: price, sizes: 2, volatility_target: 0.1", "kind: dqn, hidden: [8], window: 3"},
		{"file: 0.csv, hedge: 1.csv, hedge_lookback: 25, sizes: 0, volatility_target: 0.1, " + indicators, "kind: ppo, hidden: [8]"},
		{"file: ., long_only: true, sizes: 3", "kind: ppo, hidden: [8]"},
		{"file: ., trade: allocate", "kind: ppo, hidden: [8]"},
		{"file: ., trade: pairs, pairs: 1", "kind: rule"},
	}
	var calls []testutil.Call
	var want []testutil.Tensors
	for _, c := range cases {
		p := growing(t, c[0])
		s, m := export(t, c[1], p, 1), p.Final()
		bars := m.Memory()
		if filter := s.policy(graph.NewModule()).Filter; filter != nil {
			bars += filter.Steps - 1
		}
		stage := history.Stage{Fold: history.Fold{Start: bars - 1, End: m.Len()}, Market: m, Strategy: strategyOf(t, s, m)}
		orders := map[float64]bool{}
		for booked := range history.Book([]history.Stage{stage}, false) {
			if m.Trade == history.Allocate && booked.Bar%40 > 0 {
				continue
			}
			if m.Trade == history.Allocate || len(orders) == 0 {
				calls = append(calls, testutil.Call{Path: s.path, Inputs: testutil.Tensors{}})
				want = append(want, testutil.Tensors{"case": {float64(slices.Index(cases, c))}})
			}
			in, out := calls[len(calls)-1].Inputs, want[len(want)-1]
			for _, e := range booked.Entries {
				latest := e.Slice(e.Bar+1-bars, e.Bar+1)
				in["price"] = append(in["price"], latest.Price.Values...)
				in["position"] = append(in["position"], e.Seen)
				weight := e.Ordered.Weight
				if m.Trade == history.Each {
					weight *= float64(len(booked.Entries))
				}
				units := e.Holdings(e.Bar, weight, e.Ordered.Ratio, m.InReturns)
				out["order"], out["units"] = append(out["order"], e.Order), append(out["units"], units.Asset)
				if e.Hedge != nil {
					in["hedge"], out["units"] = append(in["hedge"], latest.Hedge.Values...), append(out["units"], units.Hedge)
				}
				if m.Trade == history.Pairs {
					in["ratio"] = append(in["ratio"], e.Ordered.Ratio)
				}
				orders[e.Order] = true
			}
		}
		if len(orders) < 2 {
			t.Errorf("%v always orders %v, which shows nothing", c, orders)
		}
	}
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }
	for i, got := range testutil.ONNXRuntime(t, calls...) {
		for _, name := range []string{"order", "units"} {
			if !slices.EqualFunc(got[name], want[i][name], near) {
				t.Fatalf("%v: %s is %v; want %v", cases[int(want[i]["case"][0])], name, got[name], want[i][name])
			}
		}
	}
}

// strategyOf is the first seed's, from the first bar of a market on.
func strategyOf(t *testing.T, s subject, m *history.Market) history.Strategy {
	everyBar, steps := m.EveryBar()
	asked := evaluation.NewResponses(s.policy, evaluation.NewQuestionnaire(everyBar, envs.Position, len(m.Instruments), steps))
	answers, err := asked.Run(t.Context(), evaluation.Wave{Machine: testutil.Load(t, cpu.New(1), asked.Module), Seeds: s.seeds})
	must(t, err)
	return func(instrument, bar int, last float64) float64 {
		return m.Position(asked.Answer(answers[0], bar, instrument, m.Level(last)), asked.Actions)
	}
}

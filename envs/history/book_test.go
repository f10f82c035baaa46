package history_test

import (
	"math"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study/evaluation"
)

// entries books some orders from the first bar on, and closes the position at the last.
func entries(m *history.Market, orders ...float64) (all []history.Entry) {
	follow := func(_, bar int, _ float64) float64 { return orders[bar] }
	for c := range history.Book([]history.Stage{{Fold: history.Fold{End: len(orders)}, Market: m, Strategy: follow}}, true) {
		all = append(all, c.Entries...)
	}
	return all
}

func expect(t *testing.T, what string, all []history.Entry, field func(history.Entry) float64, want ...float64) {
	t.Helper()
	var got []float64
	for _, e := range all {
		got = append(got, field(e))
	}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
		t.Errorf("%s: got %v; want %v", what, got, want)
	}
}

func position(e history.Entry) float64 { return e.Position }
func cost(e history.Entry) float64     { return e.Cost }
func pnl(e history.Entry) float64      { return e.PnL }

func TestEachLegIsBookedByHand(t *testing.T) {
	p := open(t, padded(10, 12, -4, 0, 6), padded(4, 5, 3, -2, 0), func(p *history.Prices) {
		frozen(p)
		p.HedgeRatio, p.Cost, p.Borrow = 2, 100, 3.65
	})
	all := entries(p.Final(), 1, -1, -1, 1, 1)
	expect(t, "positions", all, position, 0, 1, -1, -1, 0)
	// 1% of 12 + 2·5; twice 1% of 4 + 2·3, and a day of the hedge's 10; a day of the asset's 4; 1% of 6.
	expect(t, "costs", all, cost, 0, 0.22, 0.2+0.1, 0.04, 0.06)
	expect(t, "P&L", all, pnl, 0, -0.22, -12-0.3, -14-0.04, -2-0.06)
	if first, second := all[2].Closed, all[4].Closed; math.Abs(first.PnL+12.42)+math.Abs(second.PnL+16.2) > 1e-12 || second.Entry != 2 {
		t.Errorf("the trades are %+v and %+v", first, second)
	}
}

func TestAShortPositionPaysToStayWorthTheCapital(t *testing.T) {
	p := open(t, padded(10, 11, 11), nil, func(p *history.Prices) { p.Delay, p.Cost, p.BadPrices, p.Splits = 0, 100, "keep", "keep" })
	// After a rise of 10% the position is worth 1.1 and the capital 0.9, so 0.2 is bought back.
	expect(t, "short", entries(p.Final(), -1, -1, -1), pnl, -0.01, -0.1-0.002, -0.01)
	expect(t, "long", entries(p.Final(), 1, 1, 1), pnl, -0.01, 0.1, -0.01)
}

func TestControlsCloseATradeUntilTheStrategyLeavesItsSide(t *testing.T) {
	price := padded(10, 10, 9.8, 9.4, 9.5, 9.6, 9.7, 9.8, 9.9, 10)
	p := open(t, price, nil, func(p *history.Prices) { p.StopLoss = 0.05 })
	all := entries(p.Final(), 1, 1, 1, 1, 1, 1, 0, 1, 1, 1)
	expect(t, "with a stop-loss", all, position, 0, 1, 1, 1, 0, 0, 0, 0, 1, 0)
	if closed := all[4].Closed; closed.Reason != history.StopLoss {
		t.Errorf("the trade is %+v", closed)
	}
	p = open(t, price, nil, func(p *history.Prices) { p.MaxHolding = 2 })
	expect(t, "with a holding limit", entries(p.Final(), 1, 1, 1, 1, -1, -1, -1, 1, 1, 1), position, 0, 1, 1, 0, 0, -1, -1, 0, 1, 0)
}

func TestAStopLossDoesNotJudgeAnOrderByAnEarlierTrade(t *testing.T) {
	// The first trade has lost 6% while its exit waits. The second enters at 9.4, and loses nothing.
	p := open(t, padded(10, 10, 10, 10, 9.4, 9.4, 9.4, 9.4, 9.4, 9.4), nil, func(p *history.Prices) { p.StopLoss, p.Delay = 0.05, 2 })
	expect(t, "positions", entries(p.Final(), 1, 1, 1, 0, 1, 1, 1, 1, 1, 1), position, 0, 0, 1, 1, 1, 0, 1, 1, 1, 0)
}

func TestAVolatilityTargetIsMet(t *testing.T) {
	price := testutil.Reverting(1, 3000, 0, 1)
	for bar, x := range price {
		price[bar] = math.Exp(0.02 * x)
	}
	p := open(t, price, nil, func(p *history.Prices) { p.VolatilityTarget, p.BarsPerYear = 0.1, 252 })
	squares := 0.0
	for _, e := range entries(p.Final(), slices.Repeat([]float64{1}, len(price))...) {
		squares += e.PnL * e.PnL
	}
	if got := math.Sqrt(252 * squares / 3000); math.Abs(got-0.1) > 0.005 {
		t.Errorf("the volatility is %v", got)
	}
}

func TestACarriedPositionPaysOnlyForItsNewHedge(t *testing.T) {
	p := open(t, padded(10, 10, 10, 10, 10, 10), padded(5, 5, 5, 5, 5, 5), func(p *history.Prices) { p.Units, p.Cost = history.PriceUnits, 100 })
	for carry, want := range map[bool][]float64{true: {0, 0.15, 0, 0, 0.05, 0.2}, false: {0, 0.15, 0.15, 0, 0.2, 0.2}} {
		p.Carry = carry
		var stages []history.Stage
		for i, fold := range []history.Fold{{0, 3}, {3, 6}} {
			m := p.Market(history.Calibration{Ratio: float64(i + 1)}, fold)
			stages = append(stages, history.Stage{Fold: fold, Market: m, Strategy: func(int, int, float64) float64 { return 1 }})
		}
		var all []history.Entry
		for c := range history.Book(stages, true) {
			all = append(all, c.Entries...)
		}
		expect(t, "costs", all, cost, want...)
	}
}

func TestTheGraphEarnsWhatIsBooked(t *testing.T) {
	const bars = 200
	for _, c := range []struct {
		level, unit, ratio float64
		delay              int
		units              string
		tolerance          float64
	}{
		{0, 1, 0, 0, history.PriceUnits, 1e-5}, {6e6, 0.01, 0, 1, history.PriceUnits, 1e-5}, {100, 1e-7, -0.5, 3, history.PriceUnits, 1e-5},
		// The graph charges a position's upkeep also at the bar that changes it.
		{100, 1, 0.5, 1, history.Returns, 0.02},
	} {
		price, hedge := testutil.Reverting(1, bars, c.level, 0.8), testutil.Reverting(2, bars, c.level/2, 0.8)
		for bar := range price {
			price[bar], hedge[bar] = price[bar]*c.unit, hedge[bar]*c.unit
		}
		p := open(t, price, hedge, func(p *history.Prices) {
			p.Units, p.HedgeRatio, p.Delay, p.Cost, p.Borrow = c.units, c.ratio, c.delay, 1e-4, 1e-5
		})
		market, steps := p.Final(), bars-c.delay-1
		rule := agenttest.Of(t, "rule", market)
		everyBar, _ := market.EveryBar()
		asked := evaluation.NewResponses(rule.Policy, evaluation.NewQuestionnaire(everyBar, envs.Position, 1, bars))
		responses, err := asked.Run(t.Context(), rule.Wave(t, asked.Module))
		testutil.Must(t, err)
		follow := func(_, bar int, last float64) float64 {
			if bar >= steps {
				return last // as the graph, which stops here, trades no more
			}
			return float64(asked.Answer(responses[0], bar, 0, market.Level(last)) - envs.Flat)
		}
		var pnl, costs float64
		for booked := range history.Book([]history.Stage{{Fold: market.Part, Market: market, Strategy: follow}}, false) {
			pnl, costs = pnl+booked.PnL, costs+booked.Cost
		}
		got := rule.Measure(t, market, steps)
		earned, paid := got["mean_pnl"]*float64(steps), got["costs"]*float64(steps)
		if costs == 0 || math.Abs(earned/pnl-1) > 1e-5 || math.Abs(paid/costs-1) > c.tolerance {
			t.Errorf("%+v: the graph earns %v and pays %v; the book has %v and %v", c, earned, paid, pnl, costs)
		}
	}
}

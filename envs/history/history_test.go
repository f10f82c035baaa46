package history_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study/evaluation"
)

func open(t *testing.T, price, hedge []float64, change func(*history.Prices)) *history.Prices {
	t.Helper()
	p := new(history.Prices)
	settings.SetDefaults(p)
	p.File, p.TrainBars = testutil.PriceFile(t, t.TempDir(), "a.csv", price), 20
	if hedge != nil {
		p.Hedge = testutil.PriceFile(t, t.TempDir(), "b.csv", hedge)
	}
	change(p)
	if err := envs.Validate("env", p); err != nil {
		t.Fatal(err)
	}
	return p
}

func padded(values ...float64) []float64 {
	return append(values, testutil.Reverting(1, 60, 10, 0.5)...)
}

func TestEachLegIsBookedByHand(t *testing.T) {
	p := open(t, padded(10, 12, -4, 0, 6), padded(4, 5, 3, -2, 0), func(p *history.Prices) { p.HedgeRatio, p.Cost, p.Borrow = 2, 100, 3.65 })
	orders := []int8{1, -1, -1, 1, 1}
	want := []history.Entry{
		{Order: 1},
		{Order: -1, Position: 1, Traded: 1, Cost: 0.22, PnL: -0.22},           // 1% of 12 + 2·5
		{Order: -1, Position: -1, Traded: 2, Cost: 0.2 + 0.1, PnL: -12 - 0.3}, // twice 1% of 4 + 2·3, and a day of the hedge's 10
		{Order: 1, Position: -1, Cost: 0.04, PnL: -14 - 0.04},                 // a day of the asset's 4
		{Order: 1, Traded: 1, Cost: 0.06, PnL: -2 - 0.06},                     // the fold ends flat
	}
	for bar, e := range p.Market(p.Calibrate(20), 20).Book(history.Fold{End: 5}, func(bar int, _ int8) int8 { return orders[bar] }, true) {
		w := want[bar]
		if e.Order != w.Order || e.Position != w.Position || e.Traded != w.Traded || math.Abs(e.Cost-w.Cost)+math.Abs(e.PnL-w.PnL) > 1e-12 {
			t.Errorf("bar %d is %+v; want %+v", bar, e, w)
		}
	}
}

func TestTheGraphEarnsWhatIsBooked(t *testing.T) {
	const bars = 200
	for _, c := range []struct {
		level, unit, ratio float64
		delay              int
	}{{0, 1, 0, 0}, {6e6, 0.01, 0, 1}, {100, 1e-7, -0.5, 3}} {
		price, hedge := testutil.Reverting(1, bars, c.level, 0.8), testutil.Reverting(2, bars, c.level/2, 0.8)
		for bar := range price {
			price[bar], hedge[bar] = price[bar]*c.unit, hedge[bar]*c.unit
		}
		p := open(t, price, hedge, func(p *history.Prices) { p.HedgeRatio, p.Delay, p.Cost, p.Borrow = c.ratio, c.delay, 1e-4, 1e-5 })
		market, steps := p.Market(p.Calibrate(bars), bars), bars-c.delay-1
		rule := agenttest.Of(t, "rule", market)
		asked := evaluation.NewResponses(rule.Policy, market, envs.Position, bars)
		responses, err := asked.Run(t.Context(), rule.Wave(t, asked.Module))
		testutil.Must(t, err)
		var pnl, costs float64
		for _, e := range market.Book(history.Fold{End: bars}, func(bar int, last int8) int8 {
			if bar >= steps {
				return last // as the graph, which stops here, trades no more
			}
			return int8(evaluation.Response(responses[0][bar], int(last)+envs.Flat) - envs.Flat)
		}, false) {
			pnl, costs = pnl+e.PnL, costs+e.Cost
		}
		got := rule.Measure(t, market, steps)
		earned, paid := got["mean_pnl"]*float64(steps), got["costs"]*float64(steps)
		if costs == 0 || math.Abs(earned/pnl-1) > 1e-5 || math.Abs(paid/costs-1) > 1e-5 {
			t.Errorf("%+v: the graph earns %v and pays %v; the book has %v and %v", c, earned, paid, pnl, costs)
		}
	}
}

func TestFeaturesAreSeenAsOfEachBar(t *testing.T) {
	signals := filepath.Join(t.TempDir(), "signals.csv")
	text := "date,mood\n"
	for week := range 10 {
		text += testutil.Day(3+7*week) + "," + string(rune('0'+week)) + "\n"
	}
	if err := os.WriteFile(signals, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	p := open(t, padded(1, 2, 3, 4, 6), nil, func(p *history.Prices) { p.Features, p.Window = []string{signals + ":mood", "close"}, 2 })
	if h := p.History(); h.Date(0) != testutil.Day(10) || h.Features[0].Values[0] != 0 || len(h.Notes) != 1 || !strings.Contains(h.Notes[0], "7 days after its stamp") {
		t.Errorf("by default the history starts on %s, with the moods %v and the notes %q", h.Date(0), h.Features[0].Values, h.Notes)
	}
	if account := strings.Join(p.History().Account, "\n"); !strings.Contains(account, "counts from 7 days after") {
		t.Errorf("the account is %s", account)
	}
	p.KnownAtStamp = []string{"mood"}
	if err := p.Check(); err != nil {
		t.Fatal(err)
	}
	h := p.History()
	if mood := h.Features[0].Values; h.Date(0) != testutil.Day(3) || mood[6] != 0 || mood[7] != 1 {
		t.Errorf("the history starts on %s, with the moods %v", h.Date(0), mood)
	}
	market := p.Market(history.Calibration{Centre: 1, Features: []envs.Feature{{Centre: -10}, {Centre: 0}}}, h.Len())
	seen := testutil.Eval(t, func(b *graph.Block) graph.Expr {
		return graph.Stack(market.Observe(envs.State{b.Float(1), b.Float(-1)})...)
	})
	testutil.Near(t, "spread, position, the spread before, two changes and the features", seen, 0, 5, -1, 3, 2, 0, 10, 6)
}

func TestFoldsDoNotMoveWhenTheFileGrows(t *testing.T) {
	for _, s := range []history.Schedule{{TrainBars: 125}, {TrainBars: 100, TestBars: 70}} {
		all := s.Cut(5000, 1)
		for bars := 160; bars < 5000; bars += 37 {
			folds := s.Cut(bars, 1)
			last := len(folds) - 1
			if !slices.Equal(folds[:last], all[:last]) || folds[last].Start != all[last].Start || bars-folds[last].End > 2 {
				t.Fatalf("%+v cuts %d bars into %v, and 5000 into %v", s, bars, folds, all)
			}
		}
	}
	if got, want := (history.Schedule{TrainBars: 125, Folds: 3}).Cut(1001, 1), []history.Fold{{250, 500}, {500, 750}, {750, 1001}}; !slices.Equal(got, want) {
		t.Errorf("three folds are %v; want %v", got, want)
	}
}

func TestTheSimulatorIsFittedToTheTrainingPart(t *testing.T) {
	price := append(testutil.Reverting(1, 4000, 200, 0.9), testutil.Reverting(2, 1000, 900, 0.2)...)
	p := open(t, price, nil, func(p *history.Prices) { p.TrainOn, p.Borrow = history.Fitted, 0.365 })
	simulator := p.Training(4000)
	if scale := simulator.Spec().Features[envs.Spread].Scale; math.Abs(scale*math.Sqrt(1-0.81)-1) > 0.1 {
		t.Errorf("the spread's scale is %v", scale)
	}
	r := agenttest.Of(t, "rule", simulator).Measure(t, simulator, 20_000)
	// A trade costs 5 basis points of 200, and the half of the days in the market that are short 0.1% of it.
	if math.Abs(r["costs"]/(0.1*r["turnover"]+0.2*r["time_in_market"]/2)-1) > 0.1 {
		t.Errorf("the costs of %+v are not the history's", r)
	}
}

func TestKeysThatCannotWorkAreNamed(t *testing.T) {
	for want, change := range map[string]func(*history.Prices){
		"file: no value":                 func(p *history.Prices) { p.File = "" },
		"train_bars: the history has 60": func(p *history.Prices) { p.TrainBars = 40 },
		"hedge_ratio: there is no hedge": func(p *history.Prices) { p.HedgeRatio = 1 },
		"train_on: a fitted market":      func(p *history.Prices) { p.TrainOn, p.Features = history.Fitted, []string{"close"} },
		"features: ":                     func(p *history.Prices) { p.Features = []string{"volume"} },
		"none is named \"mood\"":         func(p *history.Prices) { p.Features, p.KnownAtStamp = []string{"close"}, []string{"mood"} },
		"until: \"2020\" is no date":     func(p *history.Prices) { p.Until = "2020" },
		"it leaves 0 bars":               func(p *history.Prices) { p.From = "2020-01-01" },
		"folds: test_bars":               func(p *history.Prices) { p.Folds, p.TestBars = 2, 10 },
		"delay: no order is filled":      func(p *history.Prices) { p.Folds = 30 },
	} {
		p := open(t, padded(), nil, func(*history.Prices) {})
		change(p)
		if err := p.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v; want %q", err, want)
		}
	}
}

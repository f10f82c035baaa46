package history_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/check"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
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

// frozen sets the keys of a market in price units, about a fixed centre.
func frozen(p *history.Prices) {
	p.Units, p.Centre, p.Horizons = history.PriceUnits, history.FixedCentre, nil
	p.EarlyStopping, p.Carry = false, false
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
	p := open(t, padded(1, 2, 3, 4, 6), nil, func(p *history.Prices) {
		frozen(p)
		p.Features, p.Window = []string{signals + ":mood", "close"}, 2
	})
	if h := p.Panel().Assets[0]; h.Date(0) != testutil.Day(10) || h.Features[0].Values[0] != 0 || len(h.Notes) != 1 || !strings.Contains(h.Notes[0], "7 days after its stamp") {
		t.Errorf("by default the history starts on %s, with the moods %v and the notes %q", h.Date(0), h.Features[0].Values, h.Notes)
	}
	if account := strings.Join(p.Panel().Assets[0].Account, "\n"); !strings.Contains(account, "counts from 7 days after") {
		t.Errorf("the account is %s", account)
	}
	p.KnownAtStamp = []string{"mood"}
	if err := p.Check(); err != nil {
		t.Fatal(err)
	}
	h := p.Panel().Assets[0]
	if mood := h.Features[0].Values; h.Date(0) != testutil.Day(3) || mood[6] != 0 || mood[7] != 1 {
		t.Errorf("the history starts on %s, with the moods %v", h.Date(0), mood)
	}
	market := p.Market(history.Calibration{Centre: 1, Features: []envs.Feature{{Centre: -10}, {Centre: 0}}}, history.Fold{End: h.Len()})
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
	p := open(t, price, nil, func(p *history.Prices) {
		frozen(p)
		p.TrainOn, p.Borrow = history.Fitted, 0.365
	})
	simulator := p.Training(p.Fitted(history.Fold{End: 4000})).Env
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
		"trade: allocate needs many":     func(p *history.Prices) { p.Trade = history.Allocate },
		"hedge_lookback: there is no":    func(p *history.Prices) { p.HedgeLookback = 50 },
		"rsi:1 has too few bars":         func(p *history.Prices) { p.Features = []string{"rsi:1"} },
		"train_window: so few":           func(p *history.Prices) { p.TrainWindow = 5 },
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

func TestCheckHasNoDoubtOfAHistory(t *testing.T) {
	report, err := check.Env(t.Context(), open(t, testutil.Reverting(1, 300, 100, 0.9), nil, func(*history.Prices) {}))
	if err != nil || len(report.Doubts) > 0 {
		t.Errorf("it gives %q and %v", report.Doubts, err)
	}
}

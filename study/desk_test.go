package study_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/backtest"
	"github.com/shoal-rl/shoal/study/results"
)

// geometric is a price whose logarithm reverts by phi, and moves by 2% a bar.
func geometric(seed uint64, bars int, phi float64) []float64 {
	price := testutil.Reverting(seed, bars, 0, phi)
	for bar, x := range price {
		price[bar] = 100 * math.Exp(0.02*x)
	}
	return price
}

func TestBuyAndHoldHasTheFiguresOfPandas(t *testing.T) {
	python := testutil.Python(t, "pandas")
	c := onFiles(t, "seeds: 1\nenv: {kind: prices, file: a.csv, cost_bps: 0, bars_per_year: 52, stop_loss: 0.01}\nagents: [{kind: rule}]",
		map[string][]float64{"a.csv": geometric(1, 900, 1)})
	got := runInFolder(t, c).ScoresOf("buy-and-hold", 0, results.WalkForward).Values
	const script = `
import json, sys, pandas
bars = pandas.read_csv(sys.argv[1]).query("agent == 'buy-and-hold'")
price = bars.price.iloc[1:]  # from the first fill
r = price.pct_change().dropna()
print(json.dumps({
    "total_return": 100 * (price.iloc[-1] / price.iloc[0] - 1),
    "yearly_return": 100 * ((1 + r).prod() ** (52 / len(r)) - 1),
    "volatility": 100 * r.std() * 52**0.5,
    "sharpe": r.mean() / r.std() * 52**0.5,
    "sortino": r.mean() / (r.clip(upper=0) ** 2).mean() ** 0.5 * 52**0.5,
    "max_drawdown": 100 * (1 - price / price.cummax()).max(),
}))`
	text, err := exec.CommandContext(t.Context(), python, "-c", script, filepath.Join(c.Dir(), results.BarsFile)).Output()
	var want map[string]float64
	if err != nil || json.Unmarshal(text, &want) != nil || len(want) != 6 {
		t.Fatal(err, string(text))
	}
	for name, value := range want {
		if math.Abs(got[name][0]/value-1) > 1e-6 {
			t.Errorf("%s is %v; pandas has %v", name, got[name][0], value)
		}
	}
}

// manyAssets writes a folder of four assets of 300 bars, of which one starts late and one ends early.
// After so many bars their prices are drawn from other seeds.
func manyAssets(t *testing.T, kept int) string {
	const bars = 300
	dir := t.TempDir()
	for asset, within := range [][2]int{{0, bars}, {0, bars}, {70, bars}, {0, 230}} {
		price := geometric(uint64(asset), bars, 0.9)
		copy(price[kept:], geometric(uint64(asset+10), bars, 0.9)[kept:])
		text := "date,close,bid,ask\n"
		for bar := within[0]; bar < within[1]; bar++ {
			half := price[bar] * price[bar] / 1e5
			text += fmt.Sprintf("%s,%v,%v,%v\n", testutil.Day(bar), price[bar], price[bar]-half, price[bar]+half)
		}
		testutil.Must(t, os.WriteFile(filepath.Join(dir, fmt.Sprint("A", asset, ".csv")), []byte(text), 0o666))
	}
	return dir
}

func onAssets(t *testing.T, dir, env, agents string) *study.Config {
	t.Helper()
	text := fmt.Sprintf("seeds: 2\ndrawn_seeds: 0\nout: %q\nenv: {kind: prices, train_bars: 100, stops: 3, splits: keep, %s}\nagents: [%s]",
		t.TempDir(), env, agents)
	c, err := study.Parse(filepath.Join(dir, "s.yaml"), strings.NewReader(text))
	testutil.Must(t, err)
	return c
}

const smallPPO = "{kind: ppo, steps: 2048, envs: 16, hidden: [8], rate: 0.01"

func TestLaterPricesChangeNoEarlierOrderUnderAnyFeatureOrControl(t *testing.T) {
	const bars, kept = 300, 217
	const indicators = "features: [zscore:20, trend:10, volatility:5, rsi:14], window: 2, "
	const controls = "volatility_target: 0.2, stop_loss: 0.02, max_holding: 7, bid_column: bid, ask_column: ask, "
	for _, env := range []string{
		indicators + controls + "file: A0.csv, sizes: 2, train_window: 80",
		indicators + controls + "file: A0.csv, hedge: A1.csv, hedge_lookback: 30, sizes: 0",
		"file: A0.csv, train_on: fitted, long_only: true",
		indicators + controls + "file: .",
		"file: ., trade: allocate, stop_loss: 0.02",
		"file: ., trade: pairs, pairs: 1, test_bars: 50",
	} {
		t.Run(env, func(t *testing.T) {
			t.Parallel()
			walk := func(kept int) map[string]string {
				agents := smallPPO + "}, {kind: momentum, horizon: 9}"
				if !strings.Contains(env, "window: 2") {
					agents += ", " + smallPPO + ", name: mindful, window: 3, features: [trend:7]}"
				}
				rows := map[string]string{}
				for bar := range run(t, onAssets(t, manyAssets(t, kept), env, agents), 1).Ledger.Bars {
					rows[bar.Date+bar.Asset+" "+bar.Agent] = fmt.Sprint(bar.Order, bar.Weight, bar.Units, bar.PnL, bar.MeanPosition, bar.Seen)
				}
				return rows
			}
			rows, others := walk(bars), walk(kept)
			held, changed := 0, 0
			for key, row := range rows {
				switch early := key[:10] < testutil.Day(kept); {
				case early && row != others[key]:
					t.Fatalf("later prices turn %s from %s into %s", key, row, others[key])
				case early && strings.HasSuffix(key, "ppo") && strings.Fields(row)[4] != "0":
					held++
				case row != others[key]:
					changed++
				}
			}
			if held == 0 || changed == 0 {
				t.Errorf("%d earlier positions were held and %d later rows changed, which shows nothing", held, changed)
			}
		})
	}
}

func TestCapitalIsSharedAmongTheAssetsThatTrade(t *testing.T) {
	r := run(t, onAssets(t, manyAssets(t, 300), "file: ., trade: allocate, cost_bps: 0", "{kind: momentum}"), 1)
	weights, pnl := map[string][]float64{}, map[string]float64{}
	for bar := range r.Ledger.Bars {
		weights[bar.Agent+bar.Date] = append(weights[bar.Agent+bar.Date], bar.Weight)
		pnl[bar.Agent] += bar.PnL
	}
	for bar, want := range map[int][]float64{150: {0.25, 0.25, 0.25, 0.25}, 229: {0.25, 0.25, 0.25, 0}, 260: {1.0 / 3, 1.0 / 3, 1.0 / 3}} {
		if got := weights["equal-weight"+testutil.Day(bar)]; !slices.Equal(got, want) {
			t.Errorf("at bar %d the equal weights are %v; want %v", bar, got, want)
		}
	}
	if w := weights["inverse-volatility"+testutil.Day(260)]; math.Abs(w[0]+w[1]+w[2]-1) > 1e-12 || w[0] == w[1] {
		t.Errorf("the weights by inverse volatility are %v", w)
	}
	for trade := range r.Ledger.Trades {
		pnl[trade.Agent] -= trade.PnL
	}
	for agent, gap := range pnl {
		if math.Abs(gap) > 1e-12 {
			t.Errorf("the trades of %s miss the sum of its bars by %v", agent, gap)
		}
	}
}

func TestAnAgentsOwnFeatureGetsAPairedVerdictAndChangesNoOtherAgent(t *testing.T) {
	price, tip := geometric(1, 1500, 1), testutil.Reverting(2, 1500, 0, 0)
	for bar := range len(price) - 2 {
		tip[bar] += 100 * (price[bar+2]/price[bar+1] - 1)
	}
	const plain = "seeds: 2\nenv: {kind: prices, file: a.csv, train_bars: 500}\nagents: [{kind: tabular, bands: 3, steps: 5000}"
	files := map[string][]float64{"a.csv": price, "tip.csv": tip}
	c := onFiles(t, plain+", {kind: tabular, name: tipped, bands: 3, steps: 5000, features: [tip.csv]}]", files)
	both, alone := runInFolder(t, c), run(t, onFiles(t, plain+"]", files), 1)
	helped := func(c results.Comparison) bool {
		return c.Agent == "tipped" && c.Baseline == "tabular" && c.Decisive && c.Outcome == results.Better
	}
	if !slices.ContainsFunc(both.Summary.Comparisons, helped) || verdictOn(both, "tipped").Leaks == nil || verdictOn(both, "tabular").Leaks != nil {
		t.Errorf("%s\n%s", verdictOn(both, "tipped").Sentence, verdictOn(both, "tabular").Sentence)
	}
	sharpe := func(r *results.Run) []float64 { return r.ScoresOf("tabular", 0, results.WalkForward).Values["sharpe"] }
	if !slices.Equal(sharpe(both), sharpe(alone)) {
		t.Errorf("the plain agent has %v beside the other, and %v alone", sharpe(both), sharpe(alone))
	}
	use, err := backtest.Open(c.Dir(), backtest.Target{Market: -1})
	testutil.Must(t, err)
	_, err = use.Signal("tipped", backtest.Vote)
	testutil.Must(t, err)
}

func TestEachSeedKeepsThePolicyThatDidBestOnTheHeldOutBars(t *testing.T) {
	c := onFiles(t, "seeds: 4\nenv: {kind: prices, file: a.csv, folds: 1, stops: 8, patience: 2}\nagents: [{kind: tabular, steps: 6400}]",
		map[string][]float64{"a.csv": geometric(1, 400, 1)})
	curve, saved := runInFolder(t, c).CurveOf("tabular", 0), open(t, c.Dir())
	early := 0
	for seed := range 4 {
		best := 0
		for stop := 1; stop < len(curve.Steps) && stop <= best+2; stop++ {
			if scores := curve.Values["held_out_mean_pnl"]; scores[stop][seed] > scores[best][seed] {
				best = stop
			}
		}
		for stop, kept := range curve.Values[results.KeptMetric] {
			if (kept[seed] == 1) != (stop == best) {
				t.Errorf("seed %d is best at stop %d, and has the mark %v at stop %d", seed, best, kept[seed], stop)
			}
		}
		if best == len(curve.Steps)-1 {
			continue
		}
		// A table that is trained for just those steps is the one that was kept.
		early++
		shorter := onFiles(t, fmt.Sprintf("seeds: 4\nenv: {kind: prices, file: a.csv, folds: 1, stops: 2}\nagents: [{kind: tabular, steps: %d}]",
			curve.Steps[best]), map[string][]float64{"a.csv": geometric(1, 400, 1)})
		env := shorter.Agents[3].View(shorter.Env)
		training := shorter.Agents[3].Algorithm.Plan(env).Training
		want, err := training.Run(t.Context(), testutil.Load(t, cpu.New(1), training.Module), 0, []int{seed}, nil)
		testutil.Must(t, err)
		_, got, err := saved.Final("tabular", 0, []int{seed})
		testutil.Must(t, err)
		if !slices.Equal(got[0].Weights[0], want[0].Weights[0]) {
			t.Errorf("seed %d does not keep its table from step %d", seed, curve.Steps[best])
		}
	}
	if early == 0 {
		t.Error("no seed stops early, which shows nothing")
	}
}

func TestTheNextOrderDoesNotDependOnTheLengthOfTheFile(t *testing.T) {
	price := geometric(1, 330, 0.9)
	c := onFiles(t, "seeds: 3\nenv: {kind: prices, file: a.csv, folds: 1, lookback: 50, horizons: [5], volatility_bars: 20}\n"+
		"agents: ["+smallPPO+"}]", map[string][]float64{"a.csv": price[:200]})
	runInFolder(t, c)
	next := func(agent string, bars int, held map[string]float64) (backtest.Order, error) {
		text := "date,close\n"
		for bar := len(price) - bars; bar < len(price); bar++ {
			text += fmt.Sprintf("%s,%v\n", testutil.Day(bar), price[bar])
		}
		file := filepath.Join(t.TempDir(), "x.csv")
		write(t, file, text)
		use, err := backtest.Open(c.Dir(), backtest.Target{File: file, Market: -1})
		testutil.Must(t, err)
		signal, err := use.Signal(agent, backtest.Vote)
		if err != nil {
			return backtest.Order{}, err
		}
		if held != nil {
			testutil.Must(t, signal.Hold(held))
		}
		orders, err := signal.Run(t.Context(), cpu.New(1))
		testutil.Must(t, err)
		return orders.Next[0], nil
	}
	if _, err := next("ppo", 49, nil); err == nil || !strings.Contains(err.Error(), "has 49 bars, and what ppo sees at a bar depends on the latest 50") {
		t.Errorf("a short file gives %v", err)
	}
	for _, position := range []float64{-1, 0, 1} {
		held := map[string]float64{"": position}
		short, _ := next("ppo", 50, held)
		long, _ := next("ppo", 330, held)
		bought := (short.To.Position - position) / price[len(price)-1]
		if short.To.Position != long.To.Position || short.Agreeing != long.Agreeing || math.Abs(short.Trade.Asset-bought)+math.Abs(long.Trade.Asset-bought) > 1e-15 {
			t.Errorf("from %v, 50 bars give %+v and 330 give %+v", position, short, long)
		}
	}
	// One bar settles no position, and a long file does.
	short, _ := next("rule", 50, nil)
	long, _ := next("rule", 330, nil)
	if len(short.Cases) != 3 || long.Cases != nil {
		t.Errorf("the cases are %v and %v", short.Cases, long.Cases)
	}
}

func TestATraderThatLosesAllItsCapitalHasNoEdge(t *testing.T) {
	// The rule is short at the highest price, which then more than doubles for a bar.
	price := geometric(1, 6000, 0.5)
	top := 5000 + slices.Index(price[5000:5900], slices.Max(price[5000:5900]))
	c := onFiles(t, "seeds: 1\nenv: {kind: prices, file: a.csv, delay: 0, bad_prices: keep, splits: keep}\nagents: [{kind: rule}]",
		map[string][]float64{"a.csv": testutil.Scaled(price, top+1, top+2, 2.3)})
	if v := verdictOn(run(t, c, 1), "rule"); v.Edge == results.Better || v.EdgeTest.Unmet != results.KeepsItsCapital {
		t.Errorf("%s: %s", v.EdgeTest.Unmet, v.Sentence)
	}
}

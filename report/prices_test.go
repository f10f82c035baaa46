package report

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study/results"
)

const (
	onePair = "file: CONFIGS/pair-asset.csv, hedge: CONFIGS/pair-hedge.csv, until: 2013-12-31"
	tabular = "{kind: tabular, steps: 2000}"
)

// onPrices runs a small study with some keys of the environment, and some agents.
func onPrices(t *testing.T, name, keys, agents string) *results.Run {
	t.Helper()
	configs, err := filepath.Abs("../configs")
	testutil.Must(t, err)
	text := fmt.Sprintf("{seeds: 3, env: {kind: prices, folds: 2, %s}, agents: [%s]}", strings.ReplaceAll(keys, "CONFIGS", configs), agents)
	path := filepath.Join(t.TempDir(), name+".yaml")
	testutil.Must(t, os.WriteFile(path, []byte(text), 0o666))
	r := trained(t, path)
	r.Dir = name
	return r
}

// manyAssets writes three assets, of which the last starts late, and returns the key that names them.
func manyAssets(t *testing.T) string {
	dir := t.TempDir()
	for asset, start := range []int{0, 0, 350} {
		text := "date,close\n"
		for bar, x := range testutil.Reverting(uint64(asset+1), 600, 0, 0.9)[start:] {
			text += fmt.Sprintf("%s,%.4f\n", time.Date(2020, 1, 1+start+bar, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), 100*math.Exp(0.01*x))
		}
		testutil.Must(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("A%d.csv", asset)), []byte(text), 0o666))
	}
	return "file: " + dir
}

func near(a, b results.Number) bool { return math.Abs(float64(a-b)) <= 1e-4*math.Abs(float64(b)) }

func TestRunsOnTheSameBarsArePairedAsWithinARun(t *testing.T) {
	const finer = "{kind: tabular, name: finer, steps: 2000, bands: 11, features: [CONFIGS/pair-hedge.csv]}"
	configs, _ := filepath.Abs("../configs")
	other := strings.ReplaceAll(finer, "CONFIGS", configs)
	within := onPrices(t, "both", onePair, tabular+", "+other).Summary.Comparisons
	runs := []*results.Run{onPrices(t, "one", onePair, tabular), onPrices(t, "two", onePair, other)}
	pairs := newView(runs).pairGroups()[0].pairs
	if reasons := Incomparable(runs...); reasons != nil || len(pairs) != 2 { // two scores of the learners, and none of the rules
		t.Fatalf("there are %d comparisons, and the objections %q", len(pairs), reasons)
	}
	for _, got := range pairs {
		want := within[slices.IndexFunc(within, func(c results.Comparison) bool { return c.Baseline == "tabular" && c.Metric == got.Metric })]
		same := near(got.Difference, want.Difference) && near(got.Interval.Low, want.Interval.Low) && near(got.Interval.High, want.Interval.High)
		if !same || want.Difference == 0 || got.Baseline != "tabular in one" {
			t.Errorf("between runs: %+v; within one: %+v", *got.Comparison, want)
		}
	}
	yearly := fmt.Sprintf("%.1f", math.Abs(100*252*float64(pairs[0].Difference)))
	wantText(t, Comparison(runs...), "Mean return (% a year)", yearly, "tabular in one")
}

func TestRunsOnOtherBarsOrCostsSayWhatDiffers(t *testing.T) {
	first := onPrices(t, "first", onePair, tabular)
	for want, keys := range map[string]string{
		"env.cost_bps is 5 in the one and 7 in the other":                       onePair + ", cost_bps: 7",
		"env.borrow is 0 in the one and 0.1 in the other; env.delay is 1":       onePair + ", borrow: 0.1, delay: 2",
		"P&L is a return on capital in the one and in price units in the other": onePair + ", units: price",
		"the bars out of sample are the":                                        onePair + ", train_bars: 600",
		"the prices out of sample differ":                                       "file: CONFIGS/pair-asset.csv, until: 2013-12-31",
	} {
		second := onPrices(t, "second", keys, tabular)
		wantText(t, strings.Join(Incomparable(first, second), " "), want)
		v := newView([]*results.Run{first, second})
		if groups := v.pairGroups(); groups[0].pairs != nil || len(groups) > 1 != strings.Contains(keys, "units") {
			t.Errorf("with %s there are %d groups, and the pairs %v", keys, len(groups), groups[0].pairs)
		}
	}
}

func TestYearsAndAssetsAddUpToTheWhole(t *testing.T) {
	assets := manyAssets(t)
	r := onPrices(t, "many", assets+", train_bars: 200, cost_bps: 0", tabular)
	learner := r.Summary.WalkAgentOf("tabular", 0)
	var capital, contributions results.Number = 1, 0
	for _, year := range learner.Diary.ByYear {
		capital *= 1 + year.Profit/100
	}
	for _, a := range learner.Diary.Assets.Ends {
		contributions += a.Contribution
	}
	whole := learner.Vote.Values
	if want := 100 * 365 * whole[results.ProfitMetric]; !near(contributions, want) || !near(100*(capital-1), whole["total_return"]) {
		t.Errorf("the assets give %v and the years %v; the whole is %v", contributions, capital, whole)
	}
	if deepest := slices.Max(learner.Diary.Drawdown); math.Abs(float64(deepest)/float64(whole[results.DrawdownMetric])-1) > 0.01 {
		t.Errorf("the deepest drawdown drawn is %v; the whole is %v", deepest, whole)
	}

	// Held throughout, an asset's own figures are those of a study of it alone, whatever its share of the capital.
	alone := onPrices(t, "alone", assets+"/A0.csv, train_bars: 200, cost_bps: 0", tabular)
	want := alone.Summary.CellOf("buy-and-hold", 0, results.WalkForward).Spread(results.FoldMetric).Mean
	allocated := onPrices(t, "allocated", assets+", train_bars: 200, cost_bps: 0, trade: allocate", tabular)
	for agent, run := range map[string]*results.Run{"buy-and-hold": r, "equal-weight": allocated} {
		at := slices.IndexFunc(run.Ledger.Assets, func(a results.AssetRow) bool { return a.Agent == agent && a.Asset == "A0" })
		if got := run.Ledger.Assets[at].Sharpe; !near(got, want) {
			t.Errorf("under %s A0 has a Sharpe ratio of %v, and alone of %v", agent, got, want)
		}
	}
}

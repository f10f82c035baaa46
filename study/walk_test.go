package study_test

import (
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

// onFiles loads a study that lies beside its price files.
func onFiles(t *testing.T, text string, files map[string][]float64, pairs ...string) *study.Config {
	t.Helper()
	dir := t.TempDir()
	for name, values := range files {
		testutil.PriceFile(t, dir, name, values)
	}
	c, err := study.Parse(filepath.Join(dir, "mine.yaml"), strings.NewReader(text), sets(append(pairs, "out="+filepath.Join(dir, "run")))...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func runInFolder(t *testing.T, c *study.Config) *results.Run {
	t.Helper()
	folder, err := study.OpenFolder(c, study.Shard{}, func(notice string) { t.Error(notice) })
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close() //nolint:errcheck // in a temporary folder
	r, err := folder.Run(t.Context(), cpu.New(1), nil)
	if err == nil {
		err = folder.Save(r, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestLaterPricesChangeNoEarlierWeightOrPosition(t *testing.T) {
	const (
		bars, lastKept = 420, 199 // the folds start at 100, 200 and 400
		text           = `
seeds: 2
env: {kind: prices, file: a.csv, hedge: b.csv, train_bars: 100, borrow: 0.05}
agents: [{kind: tabular, steps: 2000}, {kind: ppo, steps: 4096, window: 2}]`
	)
	for name, pairs := range map[string][]string{
		"prices":   {"grid=[{key: agents.tabular.alpha, values: [0.02, 0.9]}]"},
		"features": {"env.features=[mood.csv, close]", "env.delay=0"},
		"fitted":   {"env.train_on=fitted"},
	} {
		t.Run(name, func(t *testing.T) {
			// walk returns each agent's weights by fold, and its positions by date.
			walk := func(kept, more int) (weights map[string]any, positions map[string][3]float64) {
				files := map[string][]float64{}
				for i, name := range []string{"a.csv", "b.csv", "mood.csv"} {
					files[name] = append(testutil.Reverting(uint64(i), kept, 50, 0.8), testutil.Reverting(uint64(10+i), more, -30, 0.99)...)
				}
				c := onFiles(t, text, files, pairs...)
				weights, positions = map[string]any{}, map[string][3]float64{}
				for bar := range runInFolder(t, c).Ledger.Bars {
					positions[bar.Date+" "+bar.Agent] = [3]float64{bar.Order, bar.Position * bar.Ratio, bar.MeanPosition}
				}
				saved, err := study.Open(c.Dir())
				if err != nil {
					t.Fatal(err)
				}
				for _, agent := range []string{"tabular", "ppo"} {
					for _, label := range []string{"fold 1", "fold 2", "fold 3", "all"} {
						if weights[agent+" "+label], err = saved.Policies(agent, 0, label, []int{0, 1}); err != nil {
							t.Fatal(err)
						}
					}
				}
				return weights, positions
			}
			weights, positions := walk(bars, 0)
			for _, last := range []int{lastKept, lastKept + 90} {
				otherWeights, otherPositions := walk(last+1, 700-last)
				for key := range weights {
					early := strings.HasSuffix(key, "1") || strings.HasSuffix(key, "2")
					if same := reflect.DeepEqual(weights[key], otherWeights[key]); same != early {
						t.Errorf("with other prices after bar %d, the weights of %s are the same: %v", last, key, same)
					}
				}
				held, changed := 0, 0
				for key, position := range positions {
					switch same := position == otherPositions[key]; {
					case key[:10] <= testutil.Day(last) && !same:
						t.Fatalf("other prices after %s change the position of %s", testutil.Day(last), key)
					case !same:
						changed++
					case key[:10] <= testutil.Day(last) && strings.HasSuffix(key, "ppo") && position[2] != 0:
						held++
					}
				}
				if held == 0 || changed == 0 {
					t.Errorf("%d earlier positions were held and %d later ones changed, which shows nothing", held, changed)
				}
			}
		})
	}
}

func TestAnEdgeIsFoundInTheOUMarket(t *testing.T) {
	r := run(t, onFiles(t, "seeds: 8\nenv: {kind: prices, file: ou.csv, bars_per_year: 252, units: price, centre: fixed}\nagents: [{kind: tabular}]",
		map[string][]float64{"ou.csv": testutil.Reverting(1, 10_000, 100, 0.97)}), 1)
	for _, agent := range []string{"rule", "tabular"} {
		if v := verdictOn(r, agent); v.Edge != results.Better || v.Test != results.WalkForward {
			t.Error(v.Sentence)
		}
	}
	// The rule's Sharpe ratio is 1.65 with no delay, and one path of this length has a deviation of 0.094.
	if s := distribution(r, "rule", "sharpe"); math.Abs(float64(s.Mean)-1.6) > 0.3 || math.Abs(float64(s.MeanInterval.High-s.MeanInterval.Low)/(4*0.094)-1) > 0.35 {
		t.Errorf("the rule's Sharpe ratio is %v, within %v", s.Mean, s.MeanInterval)
	}
	var booked float64
	for bar := range r.Ledger.Bars {
		if bar.Agent == "tabular" {
			booked += bar.MeanPnL / (10_000 - 125)
		}
	}
	if mean := float64(distribution(r, "tabular", "mean_pnl").Mean); math.Abs(booked/mean-1) > 1e-6 {
		t.Errorf("the bars have a mean P&L of %v, and the scores %v", booked, mean)
	}
}

func TestAFeatureReachesTheAgentAndADelaySpoilsIt(t *testing.T) {
	price, tip := testutil.Reverting(1, 2000, 500, 1), make([]float64, 2000)
	for bar := range len(price) - 1 {
		tip[bar] = 1e9 + price[bar+1] - price[bar]
	}
	r := run(t, onFiles(t, `
seeds: 2
env: {kind: prices, file: a.csv, features: [tip.csv], cost_bps: 1, train_bars: 1000}
agents: [{kind: tabular, bands: 3}, {kind: dqn, steps: 20000}]
grid: [{key: env.delay, values: [0, 1]}]`, map[string][]float64{"a.csv": price, "tip.csv": tip}), 1)
	for _, v := range r.Summary.Verdicts {
		if (v.Edge == results.Leaked) != (v.Market == 0 && v.Agent != "rule") {
			t.Errorf("with a delay of %d: %s", v.Market, v.Sentence)
		}
	}
}

func TestEachFoldChoosesOnItsOwnTrainingPart(t *testing.T) {
	r := run(t, onFiles(t, `
seeds: 3
env: {kind: prices, file: a.csv, train_bars: 500}
agents: [{kind: tabular}]
grid: [{key: agents.tabular.bands, values: [1, 7]}]`, map[string][]float64{"a.csv": testutil.Reverting(1, 2000, 100, 0.7)}), 1)
	for _, fold := range r.Summary.WalkAgentOf("tabular", 0).Folds {
		if fold.Chosen != "bands 7" {
			t.Errorf("a fold chose %s, which cannot see the spread", fold.Chosen)
		}
	}
	pnl := func(point int, test string) []float64 { return r.ScoresOf("tabular", point, test).Values["mean_pnl"] }
	if !slices.Equal(pnl(0, results.WalkForward), pnl(1, results.FixedPoint)) || slices.Equal(pnl(0, results.FixedPoint), pnl(1, results.FixedPoint)) || r.PointOf("tabular", 0) != 1 {
		t.Errorf("the walk-forward record is %v, and the points' own are %v and %v", pnl(0, results.WalkForward), pnl(0, results.FixedPoint), pnl(1, results.FixedPoint))
	}
}

func TestTheSupervisedStudySplitsAHistoryInTime(t *testing.T) {
	const text = `
seeds: 3
data: {kind: prices, file: a.csv, features: [tip.csv], test_examples: 400, window: 2, splits: keep}
agents: [{kind: linear}, {kind: mlp, epochs: 3}]
grid: [{key: data.examples, values: [100, 0]}, {key: agents.mlp.rate, values: [0.001, 0.05]}]`
	price, tip := testutil.Reverting(1, 1500, 500, 1), testutil.Reverting(2, 1500, 0, 0)
	for bar := range len(price) - 2 {
		tip[bar] += price[bar+2] - price[bar+1] // which explains half of the move that can be traded
	}
	r := run(t, onFiles(t, text, map[string][]float64{"a.csv": price, "tip.csv": tip}), 1)
	sizes := r.Summary.DataCurves[0].Sizes
	var forecasts, moves []float64
	for bar := 1098; bar < 1498; bar++ {
		forecasts, moves = append(forecasts, tip[bar]/2), append(moves, price[bar+2]-price[bar+1])
	}
	// Least squares is the same in every seed, so only time can give its interval a width: about 4 × 0.035.
	if r2 := sizes[1].R2; sizes[1].Examples != 1097 || math.Abs(float64(r2.Mean)-stat.RSquaredFrom(forecasts, moves, nil)) > 0.02 ||
		math.Abs(float64(r2.MeanInterval.High-r2.MeanInterval.Low)-0.14) > 0.05 {
		t.Errorf("with all examples the curve has %+v", sizes[1])
	}

	later := map[string][]float64{"a.csv": slices.Concat(price[:1099], testutil.Reverting(3, 401, 9, 0)), "tip.csv": slices.Concat(tip[:1099], testutil.Reverting(4, 401, 9, 0))}
	other := run(t, onFiles(t, text, later), 1)
	for i, s := range r.Scores {
		if o := other.Scores[i]; !slices.Equal(s.Values["train_r2"], o.Values["train_r2"]) || slices.Equal(s.Values["r2"], o.Values["r2"]) {
			t.Errorf("%s at point %d has %v, and with another test %v", s.Agent, s.Point, s.Values, o.Values)
		}
	}
	if ours, theirs := fmt.Sprint(r.Summary.Selections), fmt.Sprint(other.Summary.Selections); ours != theirs {
		t.Errorf("the test has a say in validation: %s against %s", ours, theirs)
	}
}

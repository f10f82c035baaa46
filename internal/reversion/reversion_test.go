package reversion

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func (o OU) draw(random *rand.Rand, bars int) []float64 {
	x, gap := make([]float64, bars), 0.0
	for i := range x {
		gap = o.Phi*gap + o.Shock*random.NormFloat64()
		x[i] = o.Mean + gap
	}
	return x
}

func TestFitRecoversAPair(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	x, truth := walks[0].draw(random, 20_000), OU{Phi: 0.95, Mean: -30, Shock: 0.5}
	y := Spread(truth.draw(random, len(x)), x, -1.5)
	ratio := Hedge(y, x)
	got := Fit(Spread(y, x, 1.5))
	if !floats.EqualApprox([]float64{ratio, got.Phi, got.Mean, got.Shock}, []float64{1.5, truth.Phi, truth.Mean, truth.Shock}, 0.01) {
		t.Errorf("got %+v with a ratio of %v", got, ratio)
	}
	if !Cointegration(y, x).Reverts() || UnitRoot(y).Reverts() {
		t.Errorf("the pair has %+v, and one leg %+v", Cointegration(y, x), UnitRoot(y))
	}
}

func TestHalfLife(t *testing.T) {
	for phi, want := range map[float64]float64{0: 0, 0.5: 1, 0.25: 0.5, 1: math.Inf(1)} {
		if got := (OU{Phi: phi}).HalfLife(); got != want {
			t.Errorf("phi %v has a half-life of %v; want %v", phi, got, want)
		}
	}
}

func TestSeriesWithNoNoise(t *testing.T) {
	line, burst := floats.Span(make([]float64, 50), 1, 50), floats.LogSpan(make([]float64, 50), 1, 1e6)
	step := append(make([]float64, 49), 1)
	if got := Fit(slices.Repeat([]float64{7}, 50)); got != (OU{Phi: 1, Mean: 7}) {
		t.Errorf("a flat series gives %+v", got)
	}
	for _, x := range [][]float64{line, burst, step} {
		if fit, test := Fit(x), UnitRoot(x); fit.Phi < 0.999 || fit.Phi > 1 || test.Reverts() || math.IsNaN(test.Statistic) {
			t.Errorf("%.3g… gives %+v and %+v", x[:3], fit, test)
		}
	}
}

func TestMostRevertingSeriesAreFound(t *testing.T) {
	random, found := rand.New(rand.NewPCG(2, 2)), 0
	for range 40 {
		if UnitRoot(OU{Phi: 0.97, Shock: 1}.draw(random, 1000)).Reverts() {
			found++
		}
	}
	if found < 34 {
		t.Errorf("found %d of 40", found)
	}
}

const statsmodels = `
import json, sys
from statsmodels.tsa.stattools import adfuller, coint
answers = []
for y, x in json.load(sys.stdin):
    single, pair = adfuller(y), coint(y, x)
    answers.append([single[0], single[2], *single[4].values(), pair[0], *pair[2]])
json.dump(answers, sys.stdout)
`

func TestStatisticsAndCriticalValuesMatchStatsmodels(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	var pairs [][2][]float64
	for _, bars := range []int{60, 400, 1500} {
		// A sum of two processes needs some lags.
		slow, fast := OU{Phi: 0.98, Mean: 50, Shock: 1}.draw(random, bars), OU{Phi: 0.3, Shock: 2}.draw(random, bars)
		x := walks[2].draw(random, bars)
		pairs = append(pairs, [2][]float64{Spread(slow, fast, 1), x}, [2][]float64{Spread(slow, x, -2), Spread(x, fast, 1)})
	}
	request, _ := json.Marshal(pairs)
	cmd := exec.CommandContext(t.Context(), testutil.Python(t, "statsmodels"), "-c", statsmodels)
	cmd.Stdin, cmd.Env = bytes.NewReader(request), append(cmd.Environ(), "OMP_NUM_THREADS=1")
	reply, err := cmd.Output()
	var want [][]float64
	if err != nil || json.Unmarshal(reply, &want) != nil {
		t.Fatalf("%v: %s", err, reply)
	}
	for i, p := range pairs {
		single, pair := UnitRoot(p[0]), Cointegration(p[0], p[1])
		got := slices.Concat([]float64{single.Statistic, float64(single.Lags)}, single.Critical[:], []float64{pair.Statistic}, pair.Critical[:])
		if !floats.EqualApprox(got, want[i], 1e-6) {
			t.Errorf("pair %d gives %v; want %v", i, got, want[i])
		}
	}
}

func TestNoReversionRestsOnAFewJumps(t *testing.T) {
	const files, bars = 200, 1000
	var claimed, byAllBars [2]int
	for seed := range uint64(files) {
		y := testutil.DirtyWalk(seed, bars)
		x := walks[3].draw(rand.New(rand.NewPCG(seed, 5)), bars)
		for i, test := range []Test{UnitRoot(y), Cointegration(y, x)} {
			if test.Reverts() {
				claimed[i]++
			}
			if test.Statistic < test.Critical[1] && test.P <= Level {
				byAllBars[i]++
			}
		}
	}
	t.Logf("of %d uncleaned walks, %d revert alone and %d in a pair; by all their bars, %d and %d", files, claimed[0], claimed[1], byAllBars[0], byAllBars[1])
	if max(claimed[0], claimed[1]) > files/20 {
		t.Error("that is more than 5%")
	}
}

func TestAStillPriceWithSpikesDoesNotRevert(t *testing.T) {
	x := slices.Repeat([]float64{5}, 900)
	for bar := 50; bar < len(x); bar += 100 {
		x[bar] = 6
	}
	if test := UnitRoot(x); test.Reverts() || !test.RestsOnJumps() {
		t.Errorf("got %+v", test)
	}
}

func TestTrueReversionSurvivesFatTails(t *testing.T) {
	random, found := rand.New(rand.NewPCG(4, 4)), 0
	for range 40 {
		x := stats.Moves(testutil.Walk(random, 1001, 0.001, 3))
		for bar := 1; bar < len(x); bar++ {
			x[bar] += 0.96 * x[bar-1]
		}
		if UnitRoot(x).Reverts() {
			found++
		}
	}
	if found < 36 {
		t.Errorf("found %d of 40", found)
	}
}

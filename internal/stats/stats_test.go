package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/stat/distuv"
)

var nan = math.NaN()

func check(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !scalar.Same(got, want) && !scalar.EqualWithinAbs(got, want, 1e-4) {
		t.Errorf("%s is %v; want %v", what, got, want)
	}
}

func TestFiguresOfASmallSample(t *testing.T) {
	s := NewSample([]float64{8, 1, 100, 3, 2, 5, 4, 6})
	check(t, "the mean", s.Mean().Value, 16.125)
	check(t, "the deviation", s.Deviation(), math.Sqrt((10155-129*129/8.0)/7))
	check(t, "the IQM", s.IQM().Value, 4.5)
	check(t, "the lower quartile", s.Quantile(0.25), 2.75)
	check(t, "the maximum", s.Quantile(1), 100)
}

func TestFailedSeedsRankWorst(t *testing.T) {
	s := NewSample([]float64{nan, 1, 2, 3, 4, 5, 6, nan})
	check(t, "the median", s.Quantile(0.5), 2.5)
	check(t, "the lower quartile", s.Quantile(0.25), nan)
	check(t, "the IQM", s.IQM().Value, 2.5)
	check(t, "the mean", s.Mean().Value, 3.5)
	check(t, "the IQM with more than a quarter failed", NewSample([]float64{nan, nan, 1, 2}).IQM().Value, nan)
	check(t, "the maximum of nothing", NewSample([]float64{nan}).Quantile(1), nan)
}

func TestOneSeedGivesNoInterval(t *testing.T) {
	e := NewSample([]float64{3}).Mean()
	low, high := e.Interval()
	check(t, "the mean", e.Value, 3)
	check(t, "the low end", low, nan)
	check(t, "the high end", high, nan)
	check(t, "p", e.P(), nan)

	low, high = NewSample([]float64{1, 3}).Mean().Interval()
	check(t, "the low end with two seeds", low, 2-12.7062)
	check(t, "the high end with two seeds", high, 2+12.7062)
}

func TestSurvivorsAloneWinNothing(t *testing.T) {
	a, b := make([]float64, 20), make([]float64, 20)
	for i := range a {
		a[i] = 1 + float64(i)/100
	}
	if p := Paired(a, b).P(); p > 1e-9 {
		t.Errorf("with no failures p is %v", p)
	}
	copy(a, slices.Repeat([]float64{nan}, 8))
	d := Paired(a, b)
	if d.Wins != 12 || d.Losses != 8 || d.Pairs != 12 {
		t.Errorf("got %+v", d)
	}
	check(t, "p, as that of 12 heads in 20", d.P(), 0.50344)
}

func TestHolm(t *testing.T) {
	for i, got := range Holm([]float64{0.04, nan, 0.01, 0.03, 0.005}) {
		check(t, "an adjusted p", got, []float64{0.06, nan, 0.03, 0.06, 0.02}[i])
	}
}

func TestDeflatedSharpe(t *testing.T) {
	// The best of 100 tries is expected 2.5306 deviations up.
	check(t, "a ratio that luck explains", DeflatedSharpe(0.025306, 100, 10_000), 0.5)
	check(t, "a single try", DeflatedSharpe(0.02, 1, 10_001), distuv.UnitNormal.CDF(2/math.Sqrt(1.0002)))
}

// Each law is given by its quantile function, whose integrals are the truth.
var laws = map[string]func(p float64) float64{
	"normal":      distuv.UnitNormal.Quantile,
	"uniform":     func(p float64) float64 { return p },
	"exponential": distuv.Exponential{Rate: 1}.Quantile,
	"lognormal":   distuv.LogNormal{Sigma: 1}.Quantile,
	"heavy tails": func(p float64) float64 { return math.Pow(1-p, -0.25) - math.Pow(p, -0.25) },
	"a fifth stall": func(p float64) float64 {
		if p < 0.2 {
			return 0.2 * distuv.UnitNormal.Quantile(p/0.2)
		}
		return 1.5 + 0.2*distuv.UnitNormal.Quantile((p-0.2)/0.8)
	},
}

func average(quantile func(float64) float64, from, to float64) float64 {
	const n = 200_000
	sum := 0.0
	for i := range n {
		sum += quantile(from + (to-from)*(float64(i)+0.5)/n)
	}
	return sum / n
}

func TestIntervalsCoverTheTruthAtTwentySeeds(t *testing.T) {
	const trials = 1500
	for name, quantile := range laws {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(1, 2))
			truth := [2]float64{average(quantile, 0, 1), average(quantile, 0.25, 0.75)}
			var covered [2]float64
			for range trials {
				values := make([]float64, 20)
				for i := range values {
					values[i] = quantile(random.Float64())
				}
				s := NewSample(values)
				for i, e := range []Estimate{s.Mean(), s.IQM()} {
					if low, high := e.Interval(); low <= truth[i] && truth[i] <= high {
						covered[i] += 100.0 / trials
					}
				}
			}
			t.Logf("the mean is covered %.1f%% of the time, and the IQM %.1f%%", covered[0], covered[1])
			if min(covered[0], covered[1]) < 92 || max(covered[0], covered[1]) > 98 {
				t.Error("want 92 to 98%")
			}
		})
	}
}

func TestPAgreesWithTheInterval(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		values := make([]float64, 2+random.IntN(30))
		for i := range values {
			values[i] = random.ExpFloat64() - 1.4
		}
		e := NewSample(values).Mean()
		low, high := e.Interval()
		if p := e.P(); math.Abs(p-Alpha) > 0.002 && (p < Alpha) != (low > 0 || high < 0) {
			t.Fatalf("p is %v, and the interval %v to %v", p, low, high)
		}
	}
}

func TestFewEqualDifferencesAreNoProof(t *testing.T) {
	check(t, "p of two", Paired([]float64{1, 1}, []float64{0, 0}).P(), 0.5)
	check(t, "p of six", Paired(slices.Repeat([]float64{1}, 6), make([]float64, 6)).P(), 1.0/32)
}

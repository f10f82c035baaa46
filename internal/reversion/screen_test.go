package reversion

import (
	"math"
	"math/rand/v2"
	"testing"
)

// panel draws walks of one kind. A share of the variance of each one's steps comes from a factor that all have.
func (w walk) panel(random *rand.Rand, assets, bars int, factorShare float64) [][]float64 {
	inSteps := walk{drift: w.drift, clustered: w.clustered}
	factor := inSteps.draw(random, bars)
	series := make([][]float64, assets)
	for i := range series {
		series[i] = inSteps.draw(random, bars)
		for bar, own := range series[i] {
			at := math.Sqrt(factorShare)*(factor[bar]-100) + math.Sqrt(1-factorShare)*(own-100)
			series[i][bar] = 100 + at
			if w.geometric {
				series[i][bar] = 100 * math.Exp(0.02*at)
			}
		}
	}
	return series
}

// plant makes y follow 1.5·x, with a gap that has some half-life and moves by 1% of x.
func plant(random *rand.Rand, y, x []float64, halfLife float64) {
	gap := 0.0
	for bar := range y {
		gap = math.Pow(0.5, 1/halfLife)*gap + 0.01*x[bar]*random.NormFloat64()
		y[bar] = 1.5*x[bar] + gap
	}
}

func reverting(all []Screened) (pairs []Screened) {
	for _, found := range all {
		if found.Reverts {
			pairs = append(pairs, found)
		}
	}
	return pairs
}

func TestTheStatisticFromMomentsIsThatOfTheSpread(t *testing.T) {
	series := walks[4].panel(rand.New(rand.NewPCG(1, 2)), 2, 300, 0.5)
	series[0][0], series[1][77], series[0][299] = math.NaN(), math.NaN(), math.NaN()
	y, x := shared(series[0], series[1])
	m := momentsOf(series[0], series[1])
	spreads := map[float64][]float64{m.statistic(): Spread(y, x, Hedge(y, x)), m.swapped().statistic(): Spread(x, y, Hedge(x, y))}
	for got, spread := range spreads {
		if want := plainStatistic(standardised(spread)); math.Abs(got-want) > 1e-8 {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestTheTailProbabilityAgreesWithMacKinnonOnPlainWalks(t *testing.T) {
	series := walks[0].panel(rand.New(rand.NewPCG(3, 4)), 200, 250, 0)
	for i, want := range []float64{0.01, 0.05, 0.1} {
		mean := 0.0
		for pair := range 25 {
			mean += tailProbability(critical(2, 249)[i]+1e-9*float64(pair), series[2*pair], series[2*pair+1]) / 25
		}
		if math.Abs(mean/want-1) > 0.25 {
			t.Errorf("the critical value at %v gets %.4f", want, mean)
		}
	}
}

func TestAScreenFindsThePlantedPairAndNoBadTick(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	series := walks[4].panel(random, 20, 1000, 0.5)
	plant(random, series[4], series[11], 5)
	series[2][500] *= 30
	for bar := range 980 {
		series[19][bar] = math.NaN()
	}
	series[18] = series[17]
	all := Screen(series)
	found := reverting(all)
	if len(all) != 19*18/2-1 || len(found) != 1 || found[0] != all[0] || found[0].Y != 4 || found[0].X != 11 {
		t.Fatalf("of %d pairs these revert: %+v", len(all), found)
	}
	best := found[0]
	if math.Abs(best.Ratio-1.5) > 0.02 || math.Abs(best.HalfLife-5) > 1.5 || best.Corrected != float64(len(all))*best.P {
		t.Errorf("the pair is %+v", best)
	}
	if alone := Cointegration(series[4], series[11]).Statistic; math.Abs(alone-best.Statistic) > 1e-8 {
		t.Errorf("its statistic is %v, and %v when it is tested alone", best.Statistic, alone)
	}
}

func BenchmarkScreen(b *testing.B) {
	series := walks[4].panel(rand.New(rand.NewPCG(1, 1)), 100, 2500, 0.5)
	for b.Loop() {
		Screen(series)
	}
}

func BenchmarkBestPairs(b *testing.B) {
	series := walks[4].panel(rand.New(rand.NewPCG(1, 1)), 500, 2500, 0.5)
	for b.Loop() {
		BestPairs(series, 250, 5)
	}
}

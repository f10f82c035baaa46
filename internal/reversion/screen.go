package reversion

import (
	"cmp"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/internal/stats"
)

// FamilyLevel is the chance that a screen of random walks finds any pair that reverts.
const FamilyLevel = 0.05

// The bootstrap of a screen stops at tailDraws walks that do as well as the pair, or at mostDraws in all.
const (
	tailDraws   = 50
	mostDraws   = 2000
	screenSteps = 250 // in each walk
)

// A Screened is a pair that has been tested as one of many.
type Screened struct {
	Pair
	Bars      int // that the two share
	Ratio     float64
	HalfLife  float64
	P         float64 // as if it were the only pair
	Corrected float64 // for the number of pairs, by Holm's method
	Reverts   bool    // Corrected is at most FamilyLevel, and the pair passes [Cointegration] too
}

// Screen tests each series against every later one, on the bars that the two share. The series are on the
// same bars, with NaN where one has no value. It passes over pairs with fewer than MinBars, and those that
// leave no spread. The lowest P comes first.
func Screen(series [][]float64) []Screened {
	rows := make([][]Screened, len(series))
	inParallel(len(series), func(i int) {
		for j := i + 1; j < len(series); j++ {
			if found, ok := screenPair(shared(series[i], series[j])); ok {
				found.Y, found.X = i, j
				rows[i] = append(rows[i], found)
			}
		}
	})
	all := slices.Concat(rows...)
	slices.SortStableFunc(all, func(a, b Screened) int { return cmp.Or(cmp.Compare(a.P, b.P), byStatistic(a.Pair, b.Pair)) })

	p := make([]float64, len(all))
	for i, found := range all {
		p[i] = found.P
	}
	corrected := stats.Holm(p)
	inParallel(len(all), func(i int) {
		found := &all[i]
		found.Corrected = corrected[i]
		found.Reverts = found.Corrected <= FamilyLevel && Cointegration(shared(series[found.Y], series[found.X])).Reverts()
	})
	return all
}

func inParallel(count int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(func() error {
			do(i)
			return nil
		})
	}
	_ = group.Wait() // none fails
}

// screenPair takes its P from the weakest of three statistics: with lags, with none, and without the jumps.
// Among thousands of pairs, each of the three alone is fooled by some.
func screenPair(y, x []float64) (Screened, bool) {
	m := momentsOf(y, x)
	if len(y) < MinBars || !m.leaveSpread() {
		return Screened{}, false
	}
	found := Screened{Bars: len(y), Ratio: m.ratio()}
	spread := Spread(y, x, found.Ratio)
	test := dickeyFuller(spread, false)
	found.Statistic = test.Statistic
	found.HalfLife = Fit(spread).HalfLife()
	found.P = tailProbability(max(test.weakest(), m.statistic()), y, x)
	return found, true
}

// tailProbability is like [bootstrap], and also resolves the very small shares that a correction for many pairs needs.
//
// It draws only until enough walks have done as well (Besag and Clifford's rule), which for most pairs is soon. If too
// few ever do, it extends the tail of the draws as an exponential, which falls more slowly than the true tail.
func tailProbability(statistic float64, y, x []float64) float64 {
	sizes, x := stepSizes(y, x, screenSteps)
	random := rand.New(rand.NewPCG(1, math.Float64bits(statistic))) // so that a pair always gets the same answer
	walk := make([]float64, len(sizes)+1)
	var drawn []float64
	asLow := 0
	for len(drawn) < mostDraws {
		drawWalk(walk, sizes, random)
		ofWalk := momentsOf(walk, x).statistic()
		drawn = append(drawn, ofWalk)
		if !(ofWalk > statistic) { // NaN is no evidence
			asLow++
		}
		if asLow == tailDraws {
			return tailDraws / float64(len(drawn))
		}
	}
	drawn = slices.DeleteFunc(drawn, math.IsNaN)
	slices.Sort(drawn)
	threshold := drawn[tailDraws]
	meanExcess := threshold - stat.Mean(drawn[:tailDraws], nil)
	return float64(tailDraws) / mostDraws * math.Exp(-(threshold-statistic)/meanExcess)
}

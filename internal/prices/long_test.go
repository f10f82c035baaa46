//go:build long

package prices

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// clustered draws a GARCH(1, 1) walk whose shocks have Student's distribution with 4 degrees of freedom.
func clustered(random *rand.Rand, deviation float64) []float64 {
	const unit = 0.001
	shocks := testutil.Walk(random, 2501, unit, 4)
	values := make([]float64, 2500)
	price, variance := 100.0, deviation*deviation
	for bar := range values {
		values[bar] = price
		move := math.Sqrt(variance) * math.Log(shocks[bar+1]/shocks[bar]) / unit
		price *= math.Exp(move)
		variance = 0.02*deviation*deviation + 0.08*move*move + 0.9*variance
	}
	return values
}

// rebounding adds one to three crashes of 20% to 45%, each of which wins back up to 80% on the next day.
func rebounding(random *rand.Rand, values []float64) []float64 {
	for range 1 + random.IntN(3) {
		bar := random.IntN(len(values))
		left := 0.8 - 0.25*random.Float64()
		values = testutil.Scaled(values, bar, len(values), left)
		values = testutil.Scaled(values, bar+1, len(values), math.Pow(left, -0.8*random.Float64()))
	}
	return values
}

func TestCrashesWithReboundsSeldomStop(t *testing.T) {
	for name, draw := range map[string]func(*rand.Rand) []float64{
		"clustered":                 func(r *rand.Rand) []float64 { return clustered(r, 0.01+0.02*r.Float64()) },
		"moves of 1% to 2%, t of 3": func(r *rand.Rand) []float64 { return testutil.Walk(r, 2500, 0.01+0.01*r.Float64(), 3) },
	} {
		lost, stopped := cleanAll(t, name, func(r *rand.Rand) []float64 { return rebounding(r, draw(r)) })
		if lost > 0 || stopped > 2 {
			t.Errorf("%s: %d files lose a row, and %d are stopped", name, lost, stopped)
		}
	}
}

// A price that really halves or doubles in a day cannot be told from one that is split, and so may stop a command.
func TestWorseCrashesLoseNoRow(t *testing.T) {
	for name, draw := range map[string]func(*rand.Rand) []float64{
		"crashes of up to 60%":      func(r *rand.Rand) []float64 { return crashing(r, 0.01+0.01*r.Float64(), 3+r.IntN(3), 0.6) },
		"moves of 1% to 5%, t of 5": func(r *rand.Rand) []float64 { return rebounding(r, testutil.Walk(r, 2500, 0.01+0.04*r.Float64(), 5)) },
		"moves of 1% to 5%, t of 3": func(r *rand.Rand) []float64 { return rebounding(r, testutil.Walk(r, 2500, 0.01+0.04*r.Float64(), 3)) },
	} {
		if lost, _ := cleanAll(t, name, draw); lost > 0 {
			t.Errorf("%s: %d files lose a row", name, lost)
		}
	}
}

func withSplit(random *rand.Rand, shares float64) []float64 {
	values := testutil.Walk(random, 2500, 0.01+0.01*random.Float64(), 3+random.IntN(3))
	return testutil.Scaled(values, 0, 1+random.IntN(len(values)-1), shares)
}

func TestMostSplitsStop(t *testing.T) {
	for _, shares := range []float64{2, 4, 0.1} {
		_, stopped := cleanAll(t, fmt.Sprint(shares, " shares for one"), func(r *rand.Rand) []float64 { return withSplit(r, shares) })
		if stopped < 190 {
			t.Errorf("%d of 200 splits into %v shares stop; want 190", stopped, shares)
		}
	}
}

func TestMostSplitsOfThreeForTwoAreNamed(t *testing.T) {
	named := 0
	for seed := range uint64(200) {
		s := seriesOf(withSplit(rand.New(rand.NewPCG(seed, 7)), 1.5))
		if (Cleaning{}).Clean(s) != nil || s.Warnings != nil {
			named++
		}
	}
	t.Logf("%d of 200 are named", named)
	if named < 190 {
		t.Error("want 190")
	}
}

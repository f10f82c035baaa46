//go:build long

package reversion

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFewScreensOfWalksFindAPair(t *testing.T) {
	const panels, assets, bars = 100, 15, 1000
	for k, kind := range []walk{walks[0], walks[1], walks[2], walks[4]} {
		for _, factorShare := range []float64{0, 0.7} {
			random := rand.New(rand.NewPCG(uint64(k), uint64(10*factorShare)))
			var claims, pairs, under5, under1 int
			for range panels {
				all := Screen(kind.panel(random, assets, bars, factorShare))
				claims += min(1, len(reverting(all)))
				pairs += len(all)
				under5 += slices.IndexFunc(all, func(found Screened) bool { return found.P > 0.05 })
				under1 += slices.IndexFunc(all, func(found Screened) bool { return found.P > 0.01 })
			}
			t.Logf("%s, factor %v: %d of %d panels have a claim; P is under 5%% for %.1f%% of the pairs, and under 1%% for %.2f%%",
				kind.name, factorShare, claims, panels, 100*float64(under5)/float64(pairs), 100*float64(under1)/float64(pairs))
			if claims > 9 { // which a true rate of 5% exceeds one time in 35
				t.Error("that is too many")
			}
		}
	}
}

func TestScreensOfFiftyAssetsFindThePlantedPair(t *testing.T) {
	const panels = 20
	random := rand.New(rand.NewPCG(8, 9))
	var found, others int
	for range panels {
		series := walks[4].panel(random, 50, 2500, 0.5)
		plant(random, series[7], series[31], 10)
		pairs := reverting(Screen(series))
		isPlanted := func(pair Screened) bool { return pair.Y == 7 && pair.X == 31 }
		if slices.ContainsFunc(pairs, isPlanted) {
			found++
		}
		others += min(1, len(slices.DeleteFunc(pairs, isPlanted)))
	}
	t.Logf("it is found in %d of %d panels, and another pair in %d", found, panels, others)
	if found < panels*7/10 || others > 3 {
		t.Error("want it in 70%, and another in at most 3")
	}
}

package work

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestWavesCoverEverySeedOnceAndOccupyEveryWorker(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seeds := rapid.IntRange(1, 3000).Draw(t, "seeds")
		widest := rapid.IntMin(1).Draw(t, "widest")
		workers := rapid.IntRange(1, 70).Draw(t, "workers")
		all := make([]int, seeds)
		for seed := range all {
			all[seed] = 3 * seed
		}
		waves := splitSeeds(all, widest, workers)
		if slices.ContainsFunc(waves, func(wave []int) bool { return len(wave) == 0 || len(wave) > widest }) ||
			!slices.Equal(slices.Concat(waves...), all) || len(waves) < min(seeds, workers) {
			t.Fatalf("the waves are %v", waves)
		}
	})
}

package work

import (
	"testing"

	"pgregory.net/rapid"
)

func TestWavesCoverEverySeedOnceAndOccupyEveryWorker(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seeds, widest, workers := rapid.IntRange(1, 3000).Draw(t, "seeds"), rapid.IntMin(1).Draw(t, "widest"), rapid.IntRange(1, 70).Draw(t, "workers")
		waves := countWaves(seeds, widest, workers)
		next := 0
		for wave := range waves {
			members := seedsOf(wave, waves, seeds)
			if len(members) == 0 || len(members) > widest || members[0] != next {
				t.Fatalf("wave %d of %d is %v", wave, waves, members)
			}
			next += len(members)
		}
		if next != seeds || waves < min(seeds, workers) {
			t.Fatalf("%d waves hold %d seeds", waves, next)
		}
	})
}

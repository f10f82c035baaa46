//go:build long

package prices

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/shoal-rl/shoal/internal/rig"
)

// A crash by just a third or a half cannot be told from a split, and so may stop a command.
func TestWorseCrashesLoseNoRow(t *testing.T) {
	for _, worst := range []float64{0.4, 0.6} {
		name := fmt.Sprintf("crashes of up to %.0f%%", 100*worst)
		lost, _ := cleanAll(t, name, func(r *rand.Rand) []float64 { return crashing(r, 0.01+0.01*r.Float64(), 3+r.IntN(3), worst) })
		if lost > 0 {
			t.Errorf("%s: %d files lose a row", name, lost)
		}
	}
}

func TestMostSplitsAreFound(t *testing.T) {
	for shares, least := range map[float64]int{1.5: 100, 2: 190, 4: 190, 0.1: 190} {
		_, stopped := cleanAll(t, fmt.Sprint(shares, " shares for one"), func(r *rand.Rand) []float64 {
			values := rig.Walk(r, 2500, 0.01+0.01*r.Float64(), 3+r.IntN(3))
			return rig.Scaled(values, 0, 1+r.IntN(len(values)-1), shares)
		})
		if stopped < least {
			t.Errorf("%d of 200 splits into %v shares are found; want %d", stopped, shares, least)
		}
	}
}

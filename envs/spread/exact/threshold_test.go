package exact

import (
	"math"
	"testing"
)

func TestThresholdInItsLimits(t *testing.T) {
	for name, c := range map[string]struct{ phi, cost, want, tolerance float64 }{
		"no cost":                           {0.97, 0, 0, 0},
		"one day's reversion is everything": {0, 0.7, 0.7, 1e-9},
		"a trade is never undone":           {0.5, 100, 100, 0.01},
		"a tiny cost":                       {0.97, 1e-9, 1e-9 / 0.03, 1e-9},
		// In continuous time the threshold is ∛(1.5·cost/(1 − φ)), from which daily trading takes 0.5826.
		"slow reversion":       {0.99999, 0.05, math.Cbrt(7500) - 0.5826, 0.05},
		"nearly a random walk": {1 - 1e-9, 0.5, math.Cbrt(7.5e8) - 0.5826, 1},
	} {
		if got := threshold(c.phi, c.cost); !(math.Abs(got-c.want) <= c.tolerance) {
			t.Errorf("%s: got %v; want %v", name, got, c.want)
		}
	}
}

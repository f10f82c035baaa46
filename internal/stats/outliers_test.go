package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestJumpsAreMeasuredAgainstTheirNeighbours(t *testing.T) {
	// Moves grow a hundredfold, as a price's do over decades, and two bars in three have none.
	random, moves := rand.New(rand.NewPCG(1, 2)), make([]float64, 6000)
	for bar := 0; bar < len(moves); bar += 3 {
		moves[bar] = random.NormFloat64() * math.Pow(100, float64(bar)/6000)
	}
	moves[7] = -20
	for bar, jump := range Jumps(moves) {
		if jump != (bar == 7) {
			t.Errorf("bar %d moves by %v, and is a jump: %v", bar, moves[bar], jump)
		}
	}
}

func TestInliers(t *testing.T) {
	ramp := make([]float64, 50)
	for i := range ramp {
		ramp[i] = float64(i + 1)
	}
	rare := append(make([]float64, 400), ramp...)
	for name, c := range map[string]struct{ values, want []float64 }{
		"a bad tick":               {append([]float64{5000}, ramp...), ramp},
		"a rare signal":            {rare, rare},
		"a bad tick in a rare one": {append([]float64{-5000}, rare...), rare},
		"a flag":                   {append(make([]float64, 99), 1), append(make([]float64, 99), 1)},
		"a constant":               {[]float64{3, 3}, []float64{3, 3}},
	} {
		if got := Inliers(c.values); !slices.Equal(got, c.want) {
			t.Errorf("%s leaves %d values; want %d", name, len(got), len(c.want))
		}
	}
}

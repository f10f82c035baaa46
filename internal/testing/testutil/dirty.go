package testutil

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Walk draws a geometric random walk from 100, with no drift. Its moves have some standard
// deviation, and Student's distribution with some degrees of freedom above 2.
func Walk(random *rand.Rand, bars int, deviation float64, freedom int) []float64 {
	values := make([]float64, bars)
	price := 100.0
	for bar := range values {
		values[bar] = price
		squares := 0.0
		for range freedom {
			z := random.NormFloat64()
			squares += z * z
		}
		shock := random.NormFloat64() / math.Sqrt(squares/float64(freedom-2))
		price *= math.Exp(deviation*shock - deviation*deviation/2)
	}
	return values
}

// Scaled returns a copy of some prices in which those from one bar up to another are multiplied by a factor.
func Scaled(values []float64, from, to int, factor float64) []float64 {
	values = slices.Clone(values)
	for bar := from; bar < min(to, len(values)); bar++ {
		values[bar] *= factor
	}
	return values
}

// DirtyWalk draws a walk with one to nine faults, at any bars. By the seed they are splits, runs of zeros, or bad ticks.
func DirtyWalk(seed uint64, bars int) []float64 {
	random := rand.New(rand.NewPCG(seed, 12))
	pick := func(among ...float64) float64 { return among[random.IntN(len(among))] }
	values := Walk(random, bars, pick(0.005, 0.01, 0.02), 5)
	for range 1 + random.IntN(9) {
		bar := random.IntN(bars)
		switch seed % 3 {
		case 0:
			values = Scaled(values, bar, bars, 1/pick(1.5, 2, 2, 3, 4, 0.5, 0.1))
		case 1:
			values = Scaled(values, bar, bar+1+random.IntN(5), 0)
		default:
			values = Scaled(values, bar, bar+1+random.IntN(3), pick(0.01, 0.1, 10, 100, 1.3, 0.7))
		}
	}
	return values
}

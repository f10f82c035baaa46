package reversion

import (
	"math"
	"math/rand/v2"
	"testing"
)

// A walk is a price with no edge.
type walk struct {
	name      string
	drift     float64 // in deviations a bar
	clustered bool    // GARCH(1, 1)
	geometric bool    // each step is about 2% of the price
}

var walks = []walk{
	{name: "plain"},
	{name: "drift", drift: 0.1},
	{name: "clustered", clustered: true},
	{name: "geometric", drift: 0.03, geometric: true},
	{name: "all three", drift: 0.03, clustered: true, geometric: true},
}

func (w walk) draw(random *rand.Rand, bars int) []float64 {
	x, at, variance := make([]float64, bars), 0.0, 1.0
	for i := range x {
		shock := math.Sqrt(variance) * random.NormFloat64()
		if w.clustered {
			variance = 0.01 + 0.1*shock*shock + 0.89*variance
		}
		at += w.drift + shock
		if x[i] = 100 + at; w.geometric {
			x[i] = 100 * math.Exp(0.02*at)
		}
	}
	return x
}

// checkSize holds both tests to 7% of some files with no edge, for each kind of walk given.
func checkSize(t *testing.T, files, bars int, kinds ...[]walk) {
	for k, kind := range kinds {
		random := rand.New(rand.NewPCG(uint64(bars), uint64(k)))
		var reverts, table [2]int
		for file := range files {
			w := kind[file%len(kind)]
			y, x := w.draw(random, bars), w.draw(random, bars)
			for i, test := range []Test{UnitRoot(y), Cointegration(y, x)} {
				if test.Reverts() {
					reverts[i]++
				}
				if test.Statistic < test.Critical[1] {
					table[i]++
				}
			}
		}
		name := kind[0].name
		if len(kind) > 1 {
			name = "mixed"
		}
		t.Logf("%s, %d files of %d bars: %d singles and %d pairs revert; by the table alone %d and %d", name, files, bars, reverts[0], reverts[1], table[0], table[1])
		if 100*max(reverts[0], reverts[1]) > 7*files {
			t.Errorf("%s: that is more than 7%%", name)
		}
	}
}

func TestFewRandomWalksSeemToRevert(t *testing.T) { checkSize(t, 500, 250, walks) }

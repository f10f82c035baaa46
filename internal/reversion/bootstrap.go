package reversion

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/internal/stats"
)

const (
	draws = 399
	// A longer series is thinned to this many bars, which keep the shape of its volatility.
	maxSteps = 1000
)

// bootstrap is the share of random walks with a statistic as low as the one given. Each
// takes y's own steps with random signs (a wild bootstrap), and is hedged with the real x, if any.
func bootstrap(statistic float64, y, x []float64) float64 {
	sizes, x := stepSizes(y, x, maxSteps)
	random := rand.New(rand.NewPCG(1, 1)) // so that a file always gets the same answer
	walk := make([]float64, len(sizes)+1)
	lower := 1.0
	for range draws {
		drawWalk(walk, sizes, random)
		floats.AddConst(-stat.Mean(walk, nil), walk)
		if x != nil {
			floats.AddScaled(walk, -floats.Dot(walk, x)/floats.Dot(x, x), x)
		}
		if !(plainStatistic(walk) > statistic) { // NaN is no evidence
			lower++
		}
	}
	return lower / (draws + 1)
}

// drawWalk fills a walk from 0 with steps of the sizes given, and random signs.
func drawWalk(walk, sizes []float64, random *rand.Rand) {
	walk[0] = 0
	for i, size := range sizes {
		walk[i+1] = walk[i] + size*float64(int(random.Uint64()&2)-1)
	}
}

// stepSizes thins y to at most so many steps, and returns their sizes without its drift and without what x explains.
// It also returns x, if there is one, on the same bars.
func stepSizes(y, x []float64, most int) (sizes, thinnedX []float64) {
	stride := (len(y)-1)/most + 1
	steps := stats.Moves(standardised(y))
	if x != nil {
		x = standardised(x)
		steps = Spread(steps, stats.Moves(x), Hedge(steps, stats.Moves(x)))
		x = standardised(every(stride, x))
	}
	floats.AddConst(-stat.Mean(steps, nil), steps)
	sizes = make([]float64, len(steps)/stride)
	for i := range sizes {
		sizes[i] = floats.Norm(steps[i*stride:(i+1)*stride], 2)
	}
	return sizes, x
}

func every(stride int, x []float64) (thinned []float64) {
	for i := 0; i < len(x); i += stride {
		thinned = append(thinned, x[i])
	}
	return thinned
}

// plainStatistic is Dickey and Fuller's with no lags, for a series of mean 0.
func plainStatistic(x []float64) float64 {
	before, after := x[:len(x)-1], x[1:]
	xx := floats.Dot(before, before)
	xy := floats.Dot(before, after)
	yy := floats.Dot(after, after)
	return (xy/xx - 1) * math.Sqrt(xx*float64(len(before)-1)/(yy-xy*xy/xx))
}

package stats

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Panel is a figure of seeds that all met one history: a row for each seed, and a
// column for each block of time. A failed seed's row is nil. More seeds cannot remove
// the luck of that history, so an interval must resample the blocks as well.
type Panel [][]float64

// MaxBlocks is the most columns of a panel.
const MaxBlocks = 200

// Blocks is the number of blocks that so many bars are cut into. Both it and their length
// grow as the root of the bars, so that blocks come to outlast what one bar leaves to the next.
func Blocks(bars int) int { return max(1, min(int(math.Sqrt(float64(bars))), MaxBlocks)) }

// Less subtracts another panel, seed by seed. A panel of one row stands for every seed.
func (p Panel) Less(other Panel) Panel {
	gaps := make(Panel, len(p))
	for seed, row := range p {
		if theirs := other[seed%len(other)]; row != nil && theirs != nil {
			gaps[seed] = floats.SubTo(make([]float64, len(row)), row, theirs)
		}
	}
	return gaps
}

// Mean is the mean over the seeds that did not fail and over time. Each resample draws
// seeds and blocks anew. As for any [Estimate], the interval holds both Student's, here
// on the resamples' deviation, and the studentised bootstrap's.
func (p Panel) Mean() Estimate {
	const mostRows = 100
	rows := p.Pooled(mostRows)
	if len(rows) == 0 {
		return estimate(nil, 0)
	}
	blocks := len(rows[0])
	overSeeds := func(into []float64, pick func(i int) int) []float64 {
		clear(into)
		for i := range rows {
			floats.AddScaled(into, 1/float64(len(rows)), rows[pick(i)])
		}
		return into
	}
	columns := overSeeds(make([]float64, blocks), func(i int) int { return i })
	drawn := make([]float64, blocks)
	if blocks < 2 {
		return estimate(columns, 0)
	}
	value, overTime := trimmedMean(columns, 0)
	e := Estimate{Value: value, student: distuv.StudentsT{Sigma: 1, Nu: float64(blocks - 1)}, min: math.Inf(1), max: math.Inf(-1)}

	random := rand.New(rand.NewPCG(uint64(blocks), 1))
	means := make([]float64, resamples)
	for i := range means {
		overSeeds(columns, func(int) int { return random.IntN(len(rows)) })
		for k := range drawn {
			drawn[k] = columns[random.IntN(blocks)]
		}
		e.min = min(e.min, floats.Min(drawn))
		e.max = max(e.max, floats.Max(drawn))
		var stdErr float64
		means[i], stdErr = trimmedMean(drawn, 0)
		if stdErr > 0 {
			e.pivots = append(e.pivots, (means[i]-value)/stdErr*overTime)
		}
	}
	e.stdErr = stat.StdDev(means, nil) * math.Sqrt(float64(blocks)/float64(blocks-1))
	if e.stdErr > 0 {
		floats.Scale(1/e.stdErr, e.pivots)
	}
	slices.Sort(e.pivots)
	return e
}

// Pooled leaves out failed seeds, and adds many seeds up into at most so many rows of the same
// mean, which resample to the same spread at a fraction of the cost.
func (p Panel) Pooled(most int) Panel {
	rows := slices.DeleteFunc(slices.Clone(p), func(row []float64) bool { return row == nil })
	if len(rows) <= most {
		return rows
	}
	mean := make([]float64, len(rows[0]))
	for _, row := range rows {
		floats.AddScaled(mean, 1/float64(len(rows)), row)
	}
	pools := make(Panel, most)
	for i := range pools {
		pools[i] = slices.Clone(mean)
	}
	// Only the distances from the mean are pooled, so that a pool of more seeds is no larger for that.
	weight := float64(most) / float64(len(rows))
	for i, row := range rows {
		floats.AddScaled(pools[i%most], weight, row)
		floats.AddScaled(pools[i%most], -weight, mean)
	}
	return pools
}

// LessOther subtracts a panel of the same blocks and any number of rows. Neither may have a failed seed.
func (p Panel) LessOther(other Panel) Panel {
	if len(p) == 1 {
		p = slices.Repeat(p, len(other))
	}
	if len(other) > 1 {
		p, other = p.Pooled(len(other)), other.Pooled(len(p))
	}
	return p.Less(other)
}

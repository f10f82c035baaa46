package spread

import (
	"cmp"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread/exact"
)

const (
	surveySplit  = 32      // the most parts that a gap is cut into at once
	surveyPoints = 1 << 16 // the most spreads to ask about, should rounding make a policy flicker
)

// A sample is a policy's move at one spread.
type sample struct {
	spread float32
	move   exact.Move
}

// survey reads a policy's move at every spread. It asks on a grid, and then again between
// neighbours that differ, until each edge is known to six digits. It can miss only a
// range narrower than the grid whose two neighbours make the same move.
func survey(q envs.Query) (p exact.Policy) {
	spreads := surveyGrid(q.Trained.Features[envs.Spread].Scale)
	finest := 1e-4 * spreads[len(spreads)/2]
	var known []sample
	for asked := 0; len(spreads) > 0 && asked < surveyPoints; {
		asked += len(spreads)
		known = append(known, askMoves(q, spreads)...)
		slices.SortFunc(known, func(a, b sample) int { return cmp.Compare(a.spread, b.spread) })
		known = endsOfRuns(known)
		spreads = splitGaps(known, finest)
	}
	for i, s := range known {
		p.Extend((float64(known[max(i-1, 0)].spread)+float64(s.spread))/2, s.move)
	}
	return p
}

// surveyGrid is finer than the narrowest band out to four scales, and beyond
// them geometric, out to any spread that a market can reach. It closes in on 0
// as well, for a test market that moves much less than the training one.
func surveyGrid(scale float64) []float32 {
	var grid []float32
	for x := 1e-4; x < 1e9; x += max(min(x/4, 1.0/64), (x-4)/5) {
		grid = append(grid, float32(-x*scale), float32(x*scale))
	}
	slices.Sort(grid)
	return grid
}

// askMoves asks at each spread from each of the three positions.
func askMoves(q envs.Query, spreads []float32) []sample {
	observations := make([]float32, 0, 6*len(spreads))
	for _, x := range spreads {
		observations = append(observations, x, -1, x, 0, x, 1)
	}
	samples := make([]sample, len(spreads))
	for i, action := range q.Ask(observations) {
		samples[i/3].spread = spreads[i/3]
		samples[i/3].move[i%3] = int8(action) - envs.Flat
	}
	return samples
}

// splitGaps returns spreads between the neighbours that differ and are still too far apart.
func splitGaps(known []sample, finest float32) (spreads []float32) {
	for i := 1; i < len(known); i++ {
		low, high := known[i-1], known[i]
		if low.move == high.move {
			continue
		}
		gap := high.spread - low.spread
		enough := max(2e-6*math.Abs(float64(low.spread)), float64(finest))
		parts := float32(min(surveySplit, math.Ceil(float64(gap)/enough)))
		for part := float32(1); part < parts; part++ {
			spreads = append(spreads, low.spread+gap*part/parts)
		}
	}
	return spreads
}

// endsOfRuns keeps the first and the last of each run of equal moves.
func endsOfRuns(samples []sample) (ends []sample) {
	for i, s := range samples {
		if i == 0 || i == len(samples)-1 || s.move != samples[i-1].move || s.move != samples[i+1].move {
			ends = append(ends, s)
		}
	}
	return ends
}

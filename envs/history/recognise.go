package history

import (
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/internal/prices"
)

// A run is so many prices in a row that two series do not share them by chance.
// Prices are compared in float32, so that digits lost in a spreadsheet do not matter.
type run [20]float32

func runAt(s *prices.Series, start int) (r run) {
	for i := range r {
		r[i] = float32(s.Values[start+i])
	}
	return r
}

// distinctive is false for a price that stands still, or bounces between a few ticks.
func (r run) distinctive() bool {
	sorted := r[:]
	slices.Sort(sorted)
	return len(slices.Compact(sorted)) >= len(r)/2
}

// Shared marks the bars of a series that another has too: with the same price at the
// same time, or in the same run of prices whatever their dates.
func Shared(s, other *prices.Series) []bool {
	shared := make([]bool, s.Len())
	same := func(bar, at int) bool {
		return bar >= 0 && bar < s.Len() && at >= 0 && at < other.Len() && float32(s.Values[bar]) == float32(other.Values[at])
	}

	starts := map[run]int{}
	for at := 0; at+len(run{}) <= other.Len(); at += len(run{}) {
		if r := runAt(other, at); r.distinctive() {
			starts[r] = at
		}
	}
	for bar := 0; bar+len(run{}) <= s.Len(); bar++ {
		if shared[bar] {
			continue
		}
		at, found := starts[runAt(s, bar)]
		if !found {
			continue
		}
		for i := 0; same(bar+i, at+i); i++ {
			shared[bar+i] = true
		}
		for i := 1; same(bar-i, at-i) && !shared[bar-i]; i++ {
			shared[bar-i] = true
		}
	}

	for bar, time := range s.Times {
		at, found := slices.BinarySearch(other.Times, time)
		if found && same(bar, at) {
			shared[bar] = true
		}
	}
	return shared
}

// CheckShares refuses a history that is adjusted for a split after the training's end, since its prices are of other shares.
func (h *History) CheckShares(trained *History) error {
	end := trained.Date(trained.Len() - 1)
	for _, leg := range []*prices.Series{h.Price, h.Hedge} {
		if leg != nil && leg.LastSplit > end {
			return fmt.Errorf("the prices are adjusted for a split on %s, and the policies know those of the shares up to %s; "+
				"run the study on the new file, or if the move is real use --set env.splits=keep", leg.LastSplit, end)
		}
	}
	return nil
}

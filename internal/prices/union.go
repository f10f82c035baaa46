package prices

import (
	"cmp"
	"maps"
	"slices"
)

// Union returns the times at which any of the series has a bar, as a series with no values, and for
// each series the index there of each of its bars. As in [Join], bars are matched by date if no
// series has two on any day. It refuses series that could not be the legs of a pair.
func Union(all []*Series) (times *Series, bars [][]int32, err error) {
	byDate := !slices.ContainsFunc(all, func(s *Series) bool { return !s.isDaily() })
	if err := checkAlike(all, byDate); err != nil {
		return nil, nil, err
	}
	key := func(s *Series, i int) int64 {
		if byDate {
			return dateOf(s.wallAt(i))
		}
		return s.Times[i]
	}
	walls := map[int64]int64{}
	for _, s := range slices.Backward(all) {
		for i := range s.Times {
			walls[key(s, i)] = s.wallAt(i)
		}
	}
	times = &Series{Times: slices.Sorted(maps.Keys(walls)), clock: all[0].clock, daily: byDate}
	if byDate {
		times.clock = dates
	}
	if times.clock == instants {
		for _, time := range times.Times {
			times.wall = append(times.wall, walls[time])
		}
	}
	for _, s := range all {
		indices := make([]int32, s.Len())
		at := 0
		for i := range indices {
			for times.Times[at] < key(s, i) {
				at++
			}
			indices[i] = int32(at)
		}
		bars = append(bars, indices)
	}
	return times, bars, nil
}

// checkAlike compares each series with the one that lasts longest of those that start before it.
func checkAlike(all []*Series, byDate bool) error {
	all = slices.SortedStableFunc(slices.Values(all), func(a, b *Series) int { return cmp.Compare(a.Times[0], b.Times[0]) })
	longest := all[0]
	for _, s := range all[1:] {
		if err := checkRates("assets", s, longest); err != nil {
			return err
		}
		if err := checkClocks(s, longest); err != nil && !byDate {
			return err
		}
		if s.Times[s.Len()-1] > longest.Times[longest.Len()-1] {
			longest = s
		}
	}
	return nil
}

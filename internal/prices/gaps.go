package prices

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// LongGaps lists the gaps that no weekend or holiday explains, or is empty. A gap is long if
// it is over five usual gaps, and over a week, or over a day in a market that never closes.
func (s *Series) LongGaps() string {
	closure := 7 * day
	if strings.HasSuffix(s.Calendar().Kind, everyDay) {
		closure = day
	}
	usual := s.usualGap()
	var items []string
	for i, gap := range s.gaps() {
		if gap > closure && gap/5 > usual {
			items = append(items, fmt.Sprintf("%s from %s to %s", english.Plural(int(gap/day), "day", ""), s.Date(i), s.Date(i+1)))
		}
	}
	return list(items)
}

func (s *Series) gaps() []int64 {
	gaps := make([]int64, s.Len()-1)
	for i := range gaps {
		gaps[i] = s.Times[i+1] - s.Times[i]
	}
	return gaps
}

func (s *Series) usualGap() int64 { return median(s.gaps()) }

// CheckRates refuses the legs of a pair if, for over a fifth of the time that they share, one has
// longer bars. A long bar is often stamped at its start, and so holds a price from the other leg's future.
func CheckRates(a, b *Series) error { return checkRates("legs", a, b) }

func checkRates(what string, a, b *Series) error {
	frequencyA, frequencyB := frequency{times: a.Times}, frequency{times: b.Times}
	var shared, apart float64
	var first error
	j := 0
	for i := 1; i < a.Len() && a.Times[i] <= b.Times[b.Len()-1]; i++ {
		if a.Times[i-1] < b.Times[0] {
			continue
		}
		for b.Times[j] < a.Times[i] {
			j++
		}
		here, there := frequencyA.at(i), frequencyB.at(j)
		length := float64(a.Times[i] - a.Times[i-1])
		shared += length
		if here == 0 || there == 0 || max(here, there) < min(here, there)*3/2 {
			continue
		}
		apart += length
		if first == nil {
			first = fmt.Errorf("the %s come at different rates: around %s, %s has a bar every %s and %s every %s, "+
				"so one stamp may stand for closes at different times; give both the same bars",
				what, a.Date(i), a.origin(), here, b.origin(), there)
		}
	}
	if apart > shared/5 {
		return first
	}
	return nil
}

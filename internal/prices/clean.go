package prices

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Cleaning says what to do with bad prices and splits, which would otherwise be booked as profit or loss.
type Cleaning struct {
	BadPrices string `key:"bad_prices" default:"drop" oneof:"drop keep" help:"Whether to drop what is plainly no price: a code such as -999, a zero among prices far from zero, and ticks that are off by a factor and come back."`
	Splits    string `key:"splits" default:"stop" oneof:"stop adjust keep" help:"What to do with a jump that may be a split: stop and name its line; adjust the earlier prices by its ratio; or keep it as a real move."`
}

// Clean drops bad prices from each series and handles its splits, in place. One error names
// the splits of all the series, since one key decides for all of them.
func (c Cleaning) Clean(all ...*Series) error {
	for _, s := range all {
		if err := c.DropBadPrices(s); err != nil {
			return err
		}
	}
	return c.HandleSplits(all...)
}

// DropBadPrices is the first half of [Cleaning.Clean].
func (c Cleaning) DropBadPrices(s *Series) error {
	if c.BadPrices != "keep" {
		s.drop(codedBars(s.Values), "with a code such as -999 for a price")
		s.drop(zeroBars(s.Values), "with a price of zero among prices far from zero")
		s.drop(badTicks(s.Values), "with a price that is off by a factor and comes back")
	}
	if s.Len() < MinRows {
		return TooFew(fmt.Errorf("%s has %s once those with bad prices are dropped; it needs at least %d",
			s.origin(), rowCount(s.Len()), MinRows))
	}
	return nil
}

// HandleSplits is the second half of [Cleaning.Clean].
func (c Cleaning) HandleSplits(all ...*Series) error {
	var unresolved []string
	for _, s := range all {
		splits := s.findSplits()
		switch {
		case len(splits) == 0:
		case c.Splits == "keep":
			s.addDetail("kept: as real moves, what may be %s", s.describe(splits))
		case c.Splits == "adjust":
			s.warn("adjusted", "earlier prices, for "+s.describe(splits))
			s.adjust(splits)
		case slices.ContainsFunc(splits, func(found split) bool { return found.likely }):
			unresolved = append(unresolved, fmt.Sprintf("%s may have unadjusted splits: %s", s.origin(), s.describe(splits)))
		default:
			s.warn("kept", "as real moves what may be splits: "+s.describe(splits)+"; if they are, set the key splits (--splits) to adjust")
		}
	}
	if more := len(unresolved) - mostUnresolved; more > 0 {
		unresolved = append(unresolved[:mostUnresolved], fmt.Sprintf("and so may %d more", more))
	}
	if len(unresolved) > 0 {
		return errors.New(strings.Join(unresolved, "; ") + "; set the key splits (--splits in shoal data and fit) " +
			"to adjust, which rescales the earlier prices, or to keep, if the moves are real; if a price is wrong, delete its line")
	}
	return nil
}

// drop removes the values at some indices, given in rising order.
func (s *Series) drop(indices []int, why string) {
	if len(indices) == 0 {
		return
	}
	s.warn("dropped", fmt.Sprintf("%s %s, on %s", rowCount(len(indices)), why, s.nameLines(indices)))
	s.Times = without(s.Times, indices)
	s.Values = without(s.Values, indices)
	s.HalfSpread = without(s.HalfSpread, indices)
	s.wall = without(s.wall, indices)
	s.lines = without(s.lines, indices)
}

func without[T any](all []T, indices []int) (kept []T) {
	for i, x := range all {
		if len(indices) > 0 && indices[0] == i {
			indices = indices[1:]
		} else {
			kept = append(kept, x)
		}
	}
	return kept
}

// nameLines spells the lines of some values, as in "lines 5, 22-24".
func (s *Series) nameLines(indices []int) string {
	var lines []int32
	for _, i := range indices {
		lines = append(lines, s.lines[i])
	}
	if len(lines) == 1 {
		return fmt.Sprint("line ", lines[0])
	}
	slices.Sort(lines)
	var runs []string
	for first := 0; first < len(lines); {
		last := first
		for last+1 < len(lines) && lines[last+1] == lines[last]+1 {
			last++
		}
		if last == first {
			runs = append(runs, fmt.Sprint(lines[first]))
		} else {
			runs = append(runs, fmt.Sprintf("%d-%d", lines[first], lines[last]))
		}
		first = last + 1
	}
	return "lines " + listUpTo(mostNamed, runs)
}

// mostNamed is how many runs of lines, or splits, a message lists.
const mostNamed = 50

// mostUnresolved is how many assets with splits an error lists.
const mostUnresolved = 10

// warn records a finding both in [Series.Account] and among the warnings.
func (s *Series) warn(label, text string) {
	s.addDetail("%s: %s", label, text)
	s.Warnings = append(slices.Clip(s.Warnings), fmt.Sprintf("In %s, shoal %s %s.", filepath.Base(s.path)+s.tickerSuffix(), label, text))
}

package prices

import (
	"fmt"
	"slices"
	"time"
)

const day = int64(24 * time.Hour)

// A clock says what a series' times mean.
type clock int

const (
	dates      clock = iota // plain dates, each of which may mean any hour of its day
	localTimes              // readings of a clock in an unknown zone
	instants                // times in a known zone
)

// A Series is values in time order.
type Series struct {
	Name   string    // of its column, or among many assets its ticker
	Times  []int64   // Unix nanoseconds, strictly rising; a plain date is its midnight in UTC
	Values []float64 // finite

	HalfSpread []float64 // half the distance from bid to ask, in units of the values; nil without quotes

	Warnings  []string // a sentence for each thing that [Cleaning.Clean] did
	LastSplit string   // the date of the last split that it adjusted for, if any

	path    string
	ticker  string // if its file has several
	zoneKey string // the key that names its zone, for errors
	clock   clock
	daily   bool     // no date has two times
	wall    []int64  // the market's local (wall-clock) times; only for instants
	lines   []int32  // of the file; nil after a join
	details []string // the lines of [Series.Account]
}

// Len is the number of values.
func (s *Series) Len() int { return len(s.Times) }

// origin names the series in messages: by its file, and by its ticker if the file has several.
func (s *Series) origin() string { return s.path + s.tickerSuffix() }

func (s *Series) tickerSuffix() string {
	if s.ticker == "" {
		return ""
	}
	return " (" + s.ticker + ")"
}

// wallAt is the local time of a value.
func (s *Series) wallAt(i int) int64 {
	if s.clock == instants {
		return s.wall[i]
	}
	return s.Times[i]
}

func dateOf(wall int64) int64 { return wall - (wall%day+day)%day }

func weekday(wall int64) time.Weekday { return time.Unix(0, wall).UTC().Weekday() }

// Date is a value's time in ISO 8601: just the date, unless some day has several values.
func (s *Series) Date(i int) string {
	switch {
	case s.isDaily():
		return time.Unix(0, s.wallAt(i)).UTC().Format(time.DateOnly)
	case s.clock == instants:
		return time.Unix(0, s.Times[i]).UTC().Format(time.RFC3339Nano)
	}
	return time.Unix(0, s.Times[i]).UTC().Format("2006-01-02T15:04:05.999999999")
}

// Slice is the values from one index up to another. It shares their memory.
func (s *Series) Slice(from, to int) *Series {
	part := *s
	part.Times = s.Times[from:to]
	part.Values = s.Values[from:to]
	if s.clock == instants {
		part.wall = s.wall[from:to]
	}
	if s.HalfSpread != nil {
		part.HalfSpread = s.HalfSpread[from:to]
	}
	if s.lines != nil {
		part.lines = s.lines[from:to]
	}
	return &part
}

// Account says how the file was read, and which rows were dropped.
func (s *Series) Account() []string {
	lines := []string{fmt.Sprintf("%s: %s from %s to %s", s.origin(), rowCount(s.Len()), s.Date(0), s.Date(s.Len()-1))}
	for _, line := range s.details {
		lines = append(lines, "  "+line)
	}
	return lines
}

// addDetail adds a line to [Series.Account]. Copies of the series do not see it.
func (s *Series) addDetail(format string, args ...any) {
	s.details = append(slices.Clip(s.details), fmt.Sprintf(format, args...))
}

func (s *Series) isDaily() bool { return s.daily || s.clock == dates }

// Join keeps the bars that two series share: by date if neither has two bars on
// any day, and otherwise by time. A bar takes the earlier of its two times.
func Join(a, b *Series) (*Series, *Series, error) {
	byDate := a.isDaily() && b.isDaily()
	if !byDate {
		if err := checkClocks(a, b); err != nil {
			return nil, nil, err
		}
	}
	key := func(s *Series, i int) int64 {
		if byDate {
			return dateOf(s.wallAt(i))
		}
		return s.Times[i]
	}
	x, y := *a, *b
	x.Times, x.wall = nil, nil
	x.Values, y.Values = nil, nil
	x.HalfSpread, y.HalfSpread = nil, nil
	x.lines, y.lines = nil, nil
	x.daily = byDate
	if a.clock != b.clock {
		x.clock = dates
	}
	for i, j := 0, 0; i < a.Len() && j < b.Len(); {
		switch here, there := key(a, i), key(b, j); {
		case here < there:
			i++
		case here > there:
			j++
		default:
			if x.clock != dates {
				here = min(a.Times[i], b.Times[j])
			}
			if x.clock == instants {
				x.wall = append(x.wall, min(a.wall[i], b.wall[j]))
			}
			x.Times = append(x.Times, here)
			x.appendValue(a, i)
			y.appendValue(b, j)
			i, j = i+1, j+1
		}
	}
	if x.Len() < MinRows {
		return nil, nil, fmt.Errorf("%s (%s to %s) and %s (%s to %s) share %d dates, and a pair needs at least %d; "+
			"export both for the same period, with the same bars",
			a.origin(), a.Date(0), a.Date(a.Len()-1), b.origin(), b.Date(0), b.Date(b.Len()-1), x.Len(), MinRows)
	}
	y.Times = x.Times
	y.wall = x.wall
	y.clock = x.clock
	y.daily = x.daily
	const dropped = "joined: %s had no partner in the other file"
	x.addDetail(dropped, rowCount(a.Len()-x.Len()))
	y.addDetail(dropped, rowCount(b.Len()-y.Len()))
	return &x, &y, nil
}

func (s *Series) appendValue(from *Series, i int) {
	s.Values = append(s.Values, from.Values[i])
	if from.HalfSpread != nil {
		s.HalfSpread = append(s.HalfSpread, from.HalfSpread[i])
	}
}

// checkClocks refuses two series whose bars cannot be matched by their times.
func checkClocks(a, b *Series) error {
	if a.clock == dates {
		a, b = b, a
	}
	if a.clock != dates && b.clock == dates {
		return fmt.Errorf("%s has times of day and %s has only dates, so their bars cannot be paired; "+
			"give both the same bars, or if the times are a market's midnights, name its zone with %s", a.origin(), b.origin(), a.zoneKey)
	}
	return sameClock(a, b)
}

// sameClock refuses to compare a time in an unknown zone with an instant.
func sameClock(a, b *Series) error {
	if a.clock == instants {
		a, b = b, a
	}
	if a.clock == localTimes && b.clock == instants {
		return fmt.Errorf("the times in %s name no zone and those in %s do, so they cannot be lined up; give the zone of the first with %s",
			a.origin(), b.origin(), a.zoneKey)
	}
	return nil
}

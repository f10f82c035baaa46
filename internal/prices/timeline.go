package prices

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
)

// A timeline is the times of a file's rows.
type timeline struct {
	zone     *time.Location // the user's, or nil
	times    []int64        // in the file's order
	wall     []int64        // the same in the market's local (wall-clock) time
	lineOf   []int32        // of each row
	lastLine int

	zoned, local bool    // whether some time of day named a zone, or named none
	sorted       []int32 // the rows in time order
	direction    string  // how the file orders its rows, for the account
	clock        clock
	daily        bool
}

func (t *timeline) reserve(rows int) {
	t.times = make([]int64, 0, rows)
	t.wall = make([]int64, 0, rows)
	t.lineOf = make([]int32, 0, rows)
}

// wallOf is a time's local (wall-clock) reading, as Unix nanoseconds.
func wallOf(t time.Time) int64 {
	_, offset := t.Zone()
	return t.UnixNano() + int64(offset)*int64(time.Second)
}

// add appends a row, unless its time cannot be compared with the others.
func (t *timeline) add(s timestamp, line int) bool {
	instant := s.Time
	if !s.zoned && t.zone != nil {
		instant = t.disambiguate(inZone(s.Time, t.zone))
	}
	t.zoned = t.zoned || s.zoned
	t.local = t.local || !s.zoned
	t.times = append(t.times, instant.UnixNano())
	t.wall = append(t.wall, wallOf(s.Time))
	t.lineOf = append(t.lineOf, int32(line))
	t.lastLine = line
	return t.zone != nil || !t.zoned || !t.local
}

// disambiguate chooses between the two instants that have one local time when summer time
// ends. It takes the first that carries on in the file's direction.
func (t *timeline) disambiguate(instant time.Time) time.Time {
	if len(t.times) < 2 {
		return instant
	}
	last := t.times[len(t.times)-1]
	direction := cmp.Compare(last, t.times[0])
	for hours := -1; hours <= 1; hours++ {
		other := instant.Add(time.Duration(hours*direction) * time.Hour)
		if wallOf(other) == wallOf(instant) && cmp.Compare(other.UnixNano(), last) == direction {
			return other
		}
	}
	return instant
}

// firstOutOfOrder is the first line at which the times change direction, or 0.
func (t *timeline) firstOutOfOrder() int {
	direction := 0
	for i := 1; i < len(t.times); i++ {
		step := cmp.Compare(t.times[i], t.times[i-1])
		if step*direction < 0 {
			return int(t.lineOf[i])
		}
		direction = cmp.Or(direction, step)
	}
	return 0
}

// sortRows sorts the rows, and tells plain dates from times.
func (t *timeline) sortRows() {
	t.detectClock()
	t.sorted = make([]int32, len(t.times))
	for i := range t.sorted {
		t.sorted[i] = int32(i)
	}
	switch {
	case slices.IsSorted(t.times):
		t.direction = "oldest first"
	case t.firstOutOfOrder() == 0:
		t.direction = "newest first"
		slices.Reverse(t.sorted)
	default:
		t.direction = fmt.Sprintf("out of order from line %d, and sorted", t.firstOutOfOrder())
		slices.SortFunc(t.sorted, func(a, b int32) int { return cmp.Or(cmp.Compare(t.times[a], t.times[b]), cmp.Compare(a, b)) })
	}
	t.daily = t.clock == dates || t.oneADay()
}

// detectClock finds whether the times are plain dates, local times or instants.
func (t *timeline) detectClock() {
	notMidnight := func(wall int64) bool { return wall%day != 0 }
	in := func(zone *time.Location, instant int64) int64 { return wallOf(time.Unix(0, instant).In(zone)) }
	zone := t.zone
	if zone == nil && t.zoned { // American vendors stamp daily bars with New York's midnight, in UTC
		newYork := namedZone("America/New_York")
		if !slices.ContainsFunc(t.times, func(instant int64) bool { return notMidnight(in(newYork, instant)) }) {
			zone = newYork
		}
	}
	if zone != nil && slices.ContainsFunc(t.wall, notMidnight) {
		for i, instant := range t.times {
			t.wall[i] = in(zone, instant)
		}
	}
	switch {
	case !slices.ContainsFunc(t.wall, notMidnight):
		t.clock, t.times = dates, t.wall
	case t.zoned || t.zone != nil:
		t.clock = instants
	default:
		t.clock = localTimes
	}
}

// oneADay reports whether each row has a date to itself, and that date is the market's.
func (t *timeline) oneADay() bool {
	var evenings [7]int
	for k, i := range t.sorted {
		if before := t.sorted[max(0, k-1)]; t.times[before] != t.times[i] && dateOf(t.wall[before]) >= dateOf(t.wall[i]) {
			return false
		}
		if t.wall[i]-dateOf(t.wall[i]) >= day/2 {
			evenings[weekday(t.wall[i])]++
		}
	}
	// Evenings from Sunday to Thursday are the starts of the next days' bars.
	return evenings[time.Sunday] == 0 || evenings[time.Friday] > 0
}

// series keeps the rows in which a column has a value, once each.
func (r *reader) series(column int, values []float64) (*Series, error) {
	n := len(r.sorted)
	s := &Series{
		Name: r.name(column), Times: make([]int64, 0, n), Values: make([]float64, 0, n),
		path: r.path, clock: r.clock, daily: r.daily, zoneKey: r.option("zone"),
	}
	if r.oneOfMany {
		s.ticker = r.ticker
	}
	var empty, repeated, differing int
	var last int32
	for _, i := range r.sorted {
		switch {
		case math.IsNaN(values[i]):
			empty++
		case s.Len() == 0 || r.times[i] != r.times[last]:
			s.Times = append(s.Times, r.times[i])
			s.Values = append(s.Values, values[i])
			last = i
			s.lines = append(s.lines, r.lineOf[i])
			if r.clock == instants {
				s.wall = append(s.wall, r.wall[i])
			}
		case values[i] == values[last]:
			repeated++
			last = r.keepOne(s, last, i, values)
		case r.Duplicates != "":
			differing++
			last = r.keepOne(s, last, i, values)
		default:
			a, b := min(i, last), max(i, last)
			hint := map[clock]string{
				dates:      fmt.Sprintf("; if a column has the time of day, add it to %s, as in Date+Hour", r.option("date_column")),
				localTimes: fmt.Sprintf("; if the clocks went back then, set %s", r.option("zone")),
			}
			if r.labelled != nil {
				hint[r.clock] += "; if a column names each row's asset, head it ticker"
			}
			return nil, r.errorAt(int(r.lineOf[b]),
				"%s has two %ss, %v here and %v on line %d; keep one row for each date by setting %s to first or last%s",
				s.Date(s.Len()-1), r.noun(column), values[b], values[a], r.lineOf[a], r.option("duplicates"), hint[r.clock])
		}
	}
	s.details = r.details(column, empty, repeated)
	if differing > 0 {
		s.addDetail("dropped: %s with another %s for the same date, keeping the %s", rowCount(differing), r.noun(column), r.Duplicates)
	}
	return s, nil
}

// keepOne ends a series with the chosen one of two rows that have the same time, and returns that row.
func (r *reader) keepOne(s *Series, a, b int32, values []float64) int32 {
	kept := min(a, b)
	if r.Duplicates == "last" {
		kept = max(a, b)
	}
	s.Values[s.Len()-1] = values[kept]
	s.lines[s.Len()-1] = r.lineOf[kept]
	return kept
}

// pricesDetail is the index of the line of [reader.details] that names the column of values.
const pricesDetail = 2

// details says how the file was read.
func (r *reader) details(column, empty, repeated int) []string {
	table := slices.Clone(r.format)
	if !r.converted {
		table = append(table, "separated by "+r.separatorName)
	}
	if r.header.line > 0 {
		table = append(table, fmt.Sprint("header on line ", r.header.line))
	} else {
		table = append(table, "no header")
	}
	if r.encoding != "" {
		table = append(table, r.encoding)
	}
	if r.nextTable > 0 {
		table = append(table, fmt.Sprintf("without another table from line %d on", r.nextTable))
	}
	when := []string{"column " + r.quoted(r.dates...), "such as " + quote(r.dateText(r.sample[0]))}
	if r.parser.ordered {
		when = append(when, [...]string{dayFirst: "day first", monthFirst: "month first", yearFirst: "year first"}[r.parser.order])
	}
	when = append(when, r.direction)
	switch {
	case r.clock == dates:
	case r.daily:
		when = append(when, "one time a day, shown as its date")
	case r.clock == instants:
		when = append(when, "shown in UTC")
	default:
		when = append(when, "in no known zone")
	}
	values := []string{"column " + r.quoted(column), "decimal " + markName(r.mark)}
	if ticker := cmp.Or(r.Ticker, r.ticker); ticker != "" {
		values = append(values, "ticker "+quote(ticker))
	}
	dropped := []string{fmt.Sprintf("%s with no %s", rowCount(empty), r.noun(column))}
	if repeated > 0 {
		dropped = append(dropped, rowCount(repeated)+" that repeated another")
	}
	if r.skipped > 0 {
		dropped = append(dropped, rowCount(r.skipped)+" of notes or headings")
	}
	return []string{
		"table: " + strings.Join(table, ", "), "dates: " + strings.Join(when, ", "),
		r.noun(column) + "s: " + strings.Join(values, ", "), "dropped: " + strings.Join(dropped, ", "),
	}
}

func rowCount(n int) string { return english.Plural(n, "row", "") }

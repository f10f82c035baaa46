package prices

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"
)

var orders = []order{dayFirst, monthFirst, yearFirst}

// isDate reports whether a cell is a date in any order.
func (f *file) isDate(cell string) bool {
	if len(cell) > 80 || !hasDigit(cell) || f.DateFormat == "" && isSmallDecimal(cell) {
		return false
	}
	for _, o := range orders {
		p := dateParser{order: o, zone: time.UTC, compact: o == yearFirst}
		if _, ok := p.parse(cell); ok {
			return true
		}
	}
	_, ok := (&dateParser{format: f.DateFormat, zone: time.UTC}).parse(cell)
	return ok
}

// isSmallDecimal is true of most prices, and spares them the trial of every layout. A month such as 2024.01 is none.
func isSmallDecimal(cell string) bool {
	isYear := func(digits string) bool { return len(digits) == 4 && digits >= "1700" && digits < "2200" }
	whole, fraction, _ := strings.Cut(cell, ".")
	return len(whole) <= 4 && allDigits(whole) && allDigits(fraction) && !isYear(whole) && !isYear(fraction)
}

func (f *file) badOption(key, value, allowed string) error {
	return fmt.Errorf("%s is %s; allowed: %s", f.option(key), quote(value), allowed)
}

// checkDateOptions returns the user's zone, or nil if there is none.
func (f *file) checkDateOptions() (*time.Location, error) {
	if !slices.Contains([]string{"", "seconds", "%s", "milliseconds", "serial"}, f.DateFormat) {
		date := time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC)
		if t, err := strftime.Parse(f.DateFormat, strftime.Format(f.DateFormat, date)); err != nil || t.Year() != date.Year() {
			return nil, f.badOption("date_format", f.DateFormat, "a strptime format with a year, such as %d/%m/%Y; "+
				"or seconds, milliseconds or serial")
		}
	}
	if f.Zone == "" {
		return nil, nil
	}
	zone := namedZone(f.Zone)
	if zone == nil {
		return nil, f.badOption("zone", f.Zone, "UTC, an offset such as +02:00, or a name such as America/New_York")
	}
	return zone, nil
}

// A candidate is an order of day, month and year, with what the dates so far look like in it.
type candidate struct {
	dateParser
	last            time.Time
	rose, fell      bool // whether some date came after the one before it, and some before
	newDay, newYear bool // whether the day of the month ever changes, and the year
}

func (c *candidate) add(at time.Time) {
	if !c.last.IsZero() {
		c.rose = c.rose || at.After(c.last)
		c.fell = c.fell || at.Before(c.last)
		c.newDay = c.newDay || at.Day() != c.last.Day()
		c.newYear = c.newYear || at.Year() != c.last.Year()
	}
	c.last = at
}

// dateParser finds the order of day, month and year. Within a year, only a date that is
// impossible in one order rules that order out: daily bars in one are monthly bars in the other.
func (t *table) dateParser(zone *time.Location) (*dateParser, error) {
	parser := dateParser{format: t.DateFormat, zone: zone, compact: t.compactDates()}
	var possible []*candidate
	for _, parser.order = range orders {
		possible = append(possible, &candidate{dateParser: parser})
	}
	var ambiguous string
	var line int
	for r := range t.body() {
		text := t.dateText(r)
		var fitting []*candidate
		for _, c := range possible {
			if s, ok := c.parse(text); ok {
				c.add(s.Time)
				fitting = append(fitting, c)
			}
		}
		if len(fitting) == 0 {
			continue // reading the rows will tell what is wrong with it
		}
		possible = fitting
		if len(possible) == 1 || t.DateFormat != "" || !possible[0].ordered && r.line > t.sample[len(t.sample)-1].line {
			break
		}
		if ambiguous == "" && slices.ContainsFunc(possible, func(r *candidate) bool { return !r.last.Equal(possible[0].last) }) {
			ambiguous, line = text, r.line
		}
	}
	// A date such as 31/01/24 could also be in 2031. So year-first is kept or ruled out by which order sorts the dates.
	if last := len(possible) - 1; last > 0 && possible[last].order == yearFirst {
		if unsorted(possible[last]) {
			possible = possible[:last]
		} else if !slices.ContainsFunc(possible[:last], func(r *candidate) bool { return !unsorted(r) }) {
			possible = possible[last:]
		}
	}
	// Prefer monthly bars over several years to the other order, which would give twelve days of each January.
	monthly := slices.DeleteFunc(slices.Clone(possible), func(r *candidate) bool { return r.newDay || !r.newYear })
	if len(monthly) == 1 && ambiguous != "" {
		possible = monthly
	}
	if len(possible) > 1 && ambiguous != "" {
		var formats []string
		for _, c := range possible {
			formats = append(formats, formatOf(ambiguous, c.order))
		}
		return nil, t.errorAt(line, "%s is ambiguous: no date in the file tells the day from the month or the year; set %s to %s",
			quote(ambiguous), t.option("date_format"), strings.Join(formats, " or "))
	}
	parser.order = possible[0].order
	if len(possible) > 1 {
		parser.order = unknownOrder
	}
	return &parser, nil
}

func unsorted(r *candidate) bool { return r.rose && r.fell }

// formatOf spells the format of a date such as 01/02/2024 in an order.
func formatOf(text string, o order) string {
	date, _ := splitClock(text)
	numbers := strings.FieldsFunc(date, func(r rune) bool { return !isDigit(r) })
	fields := [...][]string{dayFirst: {"%d", "%m", "%y"}, monthFirst: {"%m", "%d", "%y"}, yearFirst: {"%y", "%m", "%d"}}[o]
	for i, n := range numbers[:min(len(numbers), len(fields))] {
		if len(n) == 4 {
			fields[i] = "%Y"
		}
		date = strings.Replace(date, n, fields[i], 1)
	}
	return "'" + date + "'"
}

// compactDates reports whether most runs of digits are dates such as 202401310930.
// Few counts from an epoch are.
func (t *table) compactDates() bool {
	votes := 0
	for _, r := range t.sample {
		if text := t.dateText(r); allDigits(text) {
			if s, ok := (&dateParser{compact: true}).parse(text); ok && s.Year() >= 1800 {
				votes += 2
			}
			votes--
		}
	}
	return votes > 0 && t.DateFormat == ""
}

// dateText joins a row's date and time columns.
func (t *table) dateText(r row) string {
	text := r.cell(t.dates[0])
	for _, c := range t.dates[1:] {
		part := r.cell(c)
		if allDigits(part) && t.DateFormat == "" { // 93000, 930 or 9
			part = strings.Repeat("0", max(0, t.clockDigits-len(part))) + part
			part += "0000"[t.clockDigits-2:]
			part = part[:2] + ":" + part[2:4] + ":" + part[4:]
		}
		if part != "" && text != "" {
			text += " " + part
		}
	}
	return text
}

package prices

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // zones must not depend on the machine
	"unicode"

	"github.com/ncruces/go-strftime"
)

// An order is a way to read a date such as 01/02/03.
type order int

const (
	dayFirst order = iota
	monthFirst
	yearFirst
	unknownOrder // such a date is refused
)

// Layouts are for dates whose punctuation has become single spaces.
var (
	plainLayouts = []string{
		"2006 1 2", "20060102", "2 Jan 2006", "Jan 2 2006", "2006 Jan 2", "2Jan2006",
		"2 Jan 06", "Jan 2 06", "2Jan06", "2006 1", "2006M1", "1 2006", "Jan 2006", "2006 Jan",
	}
	orderLayouts = [...][]string{
		dayFirst:     {"2 1 2006", "2 1 06"},
		monthFirst:   {"1 2 2006", "1 2 06"},
		yearFirst:    {"06 1 2"},
		unknownOrder: nil,
	}
	clockLayouts = []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM", "150405", "1504"}
	// digitLayouts are the dates that are one run of digits, by their length.
	digitLayouts = map[int]string{
		6: "200601", 8: "20060102", 10: "2006010215", 12: "200601021504", 14: "20060102150405", 17: "20060102150405",
	}
)

// hoursEast has the zones' abbreviations that mean one thing. CST and IST do not.
var hoursEast = map[string]int{
	"Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9,
	"AEST": 10, "AEDT": 11, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}

// A timestamp is a time as a file gives it.
type timestamp struct {
	time.Time      // in UTC if it names no zone
	zoned     bool // whether it names its zone, or counts from an epoch
}

// A dateParser reads the dates of one file.
type dateParser struct {
	format  string // the user's
	order   order
	compact bool           // a run of digits is a date, as in 20240131, and not a count from an epoch
	zone    *time.Location // the user's, or nil
	zones   map[string]*time.Location

	layout, clock string // the layouts of date and time that fitted last, and are tried first
	ordered       bool   // some date depended on the order
	shortYear     bool   // some year had two digits
}

func (p *dateParser) parse(text string) (s timestamp, ok bool) {
	switch whole, _, _ := strings.Cut(strings.Replace(text, ",", ".", 1), "."); {
	case strings.Contains(p.format, "%"):
		s, ok = p.parseByFormat(text)
	case p.compact && allDigits(text):
		t, err := time.Parse(digitLayouts[len(text)], withFraction(text, len("20060102150405")))
		s = timestamp{Time: t}
		ok = err == nil
	case p.format != "" || len(whole) >= 5 && allDigits(whole):
		s, ok = parseEpoch(text, p.format)
	default:
		s, ok = p.parseByLayouts(text)
	}
	return s, ok && s.Year() >= 1700 && s.Year() < 2200
}

// parseByFormat follows the user's format. A time of day may follow a format that has none.
func (p *dateParser) parseByFormat(text string) (timestamp, bool) {
	if p.format == "%s" {
		return parseEpoch(text, "seconds")
	}
	p.shortYear = strings.Contains(p.format, "%y")
	if t, err := strftime.Parse(p.format, text); err == nil && !strings.Contains(p.format, "%Z") {
		return timestamp{t, strings.Contains(p.format, "z")}, true
	}
	date, clock := splitClock(text)
	format, _, _ := strings.Cut(p.format, " %H") // Go would take an unknown %Z for UTC
	day, err := strftime.Parse(format, date)
	if err != nil || clock == "" {
		return timestamp{}, false
	}
	return p.at(day, clock)
}

// parseEpoch reads a count from an epoch. With no unit given, the size tells it.
func parseEpoch(text, unit string) (timestamp, bool) {
	text = strings.Replace(text, ",", ".", 1)
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !(math.Abs(x) < math.MaxInt64) {
		return timestamp{}, false
	}
	var t time.Time
	switch {
	case unit == "serial" || unit == "" && x >= 1e4 && x < 8e4:
		const days = 25569 // from a spreadsheet's day 0 to 1970
		return timestamp{Time: time.Unix(int64(math.Round((x-days)*86400)), 0).UTC()}, math.Abs(x) < 1e6
	case unit == "seconds" || unit == "" && x >= 1e8 && x < 1e11:
		t = time.UnixMicro(int64(math.Round(x * 1e6)))
	case unit == "milliseconds" || x >= 1e11 && x < 1e14:
		t = time.UnixMicro(int64(math.Round(x * 1e3)))
	case x >= 1e14 && x < 1e17:
		t = time.UnixMicro(int64(x))
	case x >= 1e17:
		n, err := strconv.ParseInt(text, 10, 64)
		return timestamp{time.Unix(0, n).UTC(), true}, err == nil
	default:
		return timestamp{}, false
	}
	return timestamp{t.UTC(), true}, unit == "" || math.Abs(x) < 1e14
}

// parseByLayouts reads a date in any of the layouts, and the time of day after it.
func (p *dateParser) parseByLayouts(text string) (timestamp, bool) {
	date, clock := splitClock(text)
	words := strings.FieldsFunc(date, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("-./,年月日년월일", r) })
	if len(words) > 1 && isWeekday(words[0]) {
		words = words[1:]
	}
	for i, word := range words {
		words[i] = inEnglish(word)
	}
	date = strings.Join(words, " ")
	day, ok := firstFit(date, &p.layout, plainLayouts)
	if !ok {
		if day, ok = firstFit(date, &p.layout, orderLayouts[p.order]); !ok {
			return timestamp{}, false
		}
		p.ordered = true
	}
	p.shortYear = p.shortYear || !strings.Contains(p.layout, "2006")
	if clock == "" {
		return timestamp{Time: day}, true
	}
	return p.at(day, clock)
}

// monthStems begin the months' names in English, German, French, Spanish, Italian, Portuguese and Dutch.
var monthStems = [...][]string{
	{"jan", "jän", "ene", "gen"}, {"feb", "fév", "fev"}, {"mar", "mär", "mrz", "mrt", "maa"}, {"apr", "avr", "abr"},
	{"may", "mai", "mag", "mei"}, {"jun", "juin", "giu"}, {"jul", "juil", "lug"}, {"aug", "aoû", "ago"},
	{"sep", "set"}, {"oct", "okt", "ott", "out"}, {"nov"}, {"dec", "dez", "déc", "dic"},
}

func inEnglish(word string) string {
	if hasDigit(word) {
		return word
	}
	word = strings.ToLower(word)
	for _, stems := range monthStems {
		if slices.ContainsFunc(stems, func(stem string) bool { return strings.HasPrefix(word, stem) }) {
			return stems[0]
		}
	}
	return word
}

func isWeekday(word string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if strings.EqualFold(word, day.String()) || strings.EqualFold(word, day.String()[:3]) {
			return true
		}
	}
	return false
}

// firstFit parses with the layout that fitted last, or else with the first of the layouts that fits.
func firstFit(text string, last *string, layouts []string) (time.Time, bool) {
	if t, err := time.Parse(*last, text); err == nil && text != "" {
		return t, true
	}
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			*last = layout
			return t, true
		}
	}
	return time.Time{}, false
}

// splitClock cuts before the time of day: at the hour before a colon, or as in 20240131T093000.
func splitClock(text string) (date, clock string) {
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		date = strings.TrimRightFunc(text[:colon], isDigit)
		return strings.TrimRight(date, " T_,"), text[len(date):]
	}
	if len(text) > 9 && allDigits(text[:8]) && (text[8] == ' ' || text[8] == 'T') {
		return text[:8], strings.TrimSpace(text[9:])
	}
	return text, ""
}

// at puts a time of day, with its zone if it names one, on a day.
func (p *dateParser) at(day time.Time, text string) (timestamp, bool) {
	rest := strings.TrimLeft(text, "0123456789:.,")
	clock := text[:len(text)-len(rest)]
	rest = strings.TrimSpace(rest)
	clock = withFraction(clock, len("150405"))
	if half := strings.ToUpper(rest[:min(2, len(rest))]); (half == "AM" || half == "PM") && (len(rest) == 2 || rest[2] == ' ') {
		clock += half
		rest = strings.TrimSpace(rest[2:])
	}
	if clock == "24:00" || clock == "24:00:00" {
		day = day.AddDate(0, 0, 1)
		clock = "00:00"
	}
	t, ok := firstFit(clock, &p.clock, clockLayouts)
	zone := time.UTC
	if ok && rest != "" {
		zone = p.location(rest)
	}
	if !ok || zone == nil {
		return timestamp{}, false
	}
	return timestamp{inZone(day.Add(t.Sub(t.Truncate(24*time.Hour))), zone), rest != ""}, true
}

// withFraction puts a point before the thousandths, millionths or billionths of a second that end a run of digits.
func withFraction(text string, whole int) string {
	if extra := len(text) - whole; extra > 0 && extra%3 == 0 && allDigits(text) {
		return text[:whole] + "." + text[whole:]
	}
	return text
}

// inZone is the instant whose local time in a zone has the digits of t.
func inZone(t time.Time, zone *time.Location) time.Time {
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	return time.Date(year, month, day, hour, minute, second, t.Nanosecond(), zone)
}

func (p *dateParser) location(name string) *time.Location {
	if zone, ok := p.zones[name]; ok {
		return zone
	}
	if p.zones == nil {
		p.zones = map[string]*time.Location{}
	}
	zone := namedZone(name)
	if zone == nil && len(name) <= 5 && strings.TrimFunc(name, unicode.IsUpper) == "" {
		zone = p.zone
	}
	p.zones[name] = zone
	return zone
}

func namedZone(name string) *time.Location {
	name, _, _ = strings.Cut(name, " ") // as in GMT+0100 (CET)
	if hours, ok := hoursEast[name]; ok {
		return time.FixedZone(name, hours*3600)
	}
	offset := strings.TrimPrefix(strings.TrimPrefix(name, "GMT"), "UTC")
	if len(offset) == len("+1") {
		offset = offset[:1] + "0" + offset[1:]
	}
	if t, ok := firstFit(offset, new(string), []string{"-07:00", "-0700", "-07"}); ok {
		_, seconds := t.Zone()
		return time.FixedZone(name, seconds)
	}
	if zone, err := time.LoadLocation(name); err == nil && strings.Contains(name, "/") {
		return zone
	}
	return nil
}

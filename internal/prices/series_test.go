package prices

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	isoDate = "{2006-01-02}"
	isoTime = "{2006-01-02 15:04:05}"
	aDay    = 24 * time.Hour
)

func weekdays(t time.Time) bool { return t.Weekday() != time.Saturday && t.Weekday() != time.Sunday }

func TestTimesOfDay(t *testing.T) {
	minutes := bars("2024-07-01 09:30:00", time.Minute, 12, nil)
	for _, c := range []struct{ form, zone, want string }{
		{isoTime, "", "2024-07-01T09:30:00"},
		{"{1/2/2006 3:04 pm}", "", ""}, // the day and the month are in doubt
		{"{2 Jan 2006 3:04 pm}", "", "2024-07-01T09:30:00"},
		{isoTime + ".25", "", "2024-07-01T09:30:00.25"},
		{"{20060102T150405}Z", "", "2024-07-01T09:30:00Z"},
		{"{200601021504}", "", "2024-07-01T09:30:00"},
		{isoTime + "-04:00", "", "2024-07-01T13:30:00Z"},
		{isoTime + " EDT", "", "2024-07-01T13:30:00Z"},
		{isoTime + " CST", "Asia/Shanghai", "2024-07-01T01:30:00Z"},
		{isoTime, "America/New_York", "2024-07-01T13:30:00Z"},
		{"{s}", "", "2024-07-01T09:30:00Z"},
		{"{ms}000", "Asia/Tokyo", "2024-07-01T09:30:00Z"},
		{"{s}000000001", "", "2024-07-01T09:30:00.000000001Z"},
	} {
		var got string
		if s, err := read("time,price\n"+strings.Join(rewrite(minutes, c.form+",{c}", 0), ""), Layout{Zone: c.zone}); err == nil {
			got = s.Date(0)
		}
		if got != c.want {
			t.Errorf("%s in %q starts at %q; want %q", c.form, c.zone, got, c.want)
		}
	}
	for _, clock := range []string{"{15:04}", "{150405}", "{304}00", "{1504}"} {
		if got := mustRead(t, "Time,Date,Close\n"+strings.Join(rewrite(minutes, clock+",{20060102},{c}", 0), ""), Layout{}).Date(1); got != "2024-07-01T09:31:00" {
			t.Errorf("a column of %s gives %s", clock, got)
		}
	}
}

func TestHoursFromOneToTwentyFour(t *testing.T) {
	text := "Date,Hour,Price\n"
	for hour := range 24 {
		text += fmt.Sprintf("2024-07-01,%d,5\n", hour+1)
	}
	if s := mustRead(t, text, Layout{}); s.Date(0) != "2024-07-01T01:00:00" || s.Date(23) != "2024-07-02T00:00:00" {
		t.Errorf("they run from %s to %s", s.Date(0), s.Date(23))
	}
}

func TestAZoneTellsApartTheHourThatComesTwice(t *testing.T) {
	for zone, start := range map[string]string{"Europe/Berlin": "2024-10-26 22:00:00", "America/New_York": "2024-11-03 03:00:00"} {
		want, lines := bars(start, 30*time.Minute, 14, nil), []string{}
		for i, at := range want.Times {
			lines = append(lines, fmt.Sprintf("%s,%d\n", time.Unix(0, at).In(namedZone(zone)).Format(time.DateTime), i))
		}
		for range 2 {
			if got := mustRead(t, strings.Join(lines, ""), Layout{Zone: zone}); !slices.Equal(got.Times, want.Times) || !slices.Equal(got.Values, want.Values) {
				t.Errorf("%s reads as\n%s", zone, printed(got))
			}
			slices.Reverse(lines)
		}
		_, err := read(strings.Join(lines, ""), Layout{})
		wantError(t, err, "clocks went back")
	}
}

func TestJoinKeepsSharedDates(t *testing.T) {
	a := stamped(t, bars("2024-01-01 00:00:00", aDay, 30, nil), isoDate, Layout{})
	b := stamped(t, bars("2024-01-06 16:00:00", aDay, 40, weekdays), isoTime+"-05:00", Layout{})
	x, y, err := Join(a, b)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(x.Len(), y.Len(), " ", x.Date(5), y.Date(5), " ", x.Values[5], y.Values[5]); got != "17 17 2024-01-152024-01-15 14 5" {
		t.Errorf("got %s", got)
	}
}

func TestJoinComparesInstantsAcrossZones(t *testing.T) {
	hours := bars("2024-01-01 00:00:00", time.Hour, 30, nil)
	x, y, err := Join(stamped(t, hours, "{s}", Layout{}), stamped(t, hours, isoTime, Layout{Zone: "Europe/Berlin"}))
	if err != nil || x.Len() != 29 || x.Values[0] != 0 || y.Values[0] != 1 {
		t.Errorf("got %v and %v, %v", x, y, err)
	}
}

func TestJoinRefusesWhatCannotBeLinedUp(t *testing.T) {
	days, hours := stamped(t, bars("2024-01-01 00:00:00", aDay, 30, nil), isoDate, Layout{}), bars("2024-01-01 00:00:00", time.Hour, 300, nil)
	// Tokyo's Monday begins on Sunday in UTC, and to join that by date would pair each close with the day before's.
	tokyo := stamped(t, bars("2023-12-31 15:00:00", aDay, 30, func(t time.Time) bool { return weekdays(t.Add(aDay)) }), "{s}", Layout{})
	for want, pair := range map[string][2]*Series{
		"has only dates": {days, stamped(t, hours, isoTime, Layout{})},
		"--zone":         {days, tokyo},
		"name no zone":   {stamped(t, hours, "{s}", Layout{}), stamped(t, hours, isoTime, Layout{})},
		"share 5 dates":  {days.Slice(0, 15), days.Slice(10, 30)},
	} {
		_, _, err := Join(pair[0], pair[1])
		wantError(t, err, want)
	}
}

func TestCalendar(t *testing.T) {
	const start = "2021-01-01 00:00:00"
	for want, s := range map[string]*Series{
		"252 bars a year (weekdays)":                         bars(start, aDay, 2000, func(t time.Time) bool { return weekdays(t) && t.Year() != 2023 && t.YearDay()%37 != 0 }),
		"365 bars a year (seven-day weeks)":                  bars(start, aDay, 60, nil),
		"52 bars a year (weekly)":                            bars(start, 7*aDay, 20, nil),
		"12 bars a year (monthly)":                           bars(start, aDay, 700, func(t time.Time) bool { return t.Day() == 1 }),
		"4 bars a year (quarterly)":                          bars(start, aDay, 2000, func(t time.Time) bool { return t.Day() == 1 && t.Month()%3 == 0 }),
		"8,760 bars a year (24 a day, seven-day weeks)":      bars("2021-01-01 07:00:00", time.Hour, 1000, nil),
		"525,600 bars a year (1,440 a day, seven-day weeks)": bars("2021-01-01 07:00:00", time.Minute, 5000, nil),
		"19,656 bars a year (78 a day, weekdays)": bars(start, 5*time.Minute, 9000, func(t time.Time) bool {
			return weekdays(t) && t.Add(30*time.Minute).Hour() >= 10 && t.Hour() < 16
		}),
		"6,048 bars a year (24 a day, weekdays)": bars(start, time.Hour, 3000, func(t time.Time) bool { return weekdays(t.Add(2 * time.Hour)) }),
		"121.8 bars a year (counted)":            bars(start, 3*aDay, 100, nil),
		"156.5 bars a year (counted)":            bars(start, aDay, 702, func(t time.Time) bool { return t.Weekday()%2 == 1 }).Slice(0, 298),
	} {
		if got := s.Calendar().String(); got != want {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}

package prices

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestAsOfNeverLooksAhead(t *testing.T) {
	at := func(from string, step time.Duration, form string) *Series {
		return stamped(t, bars(from, step, 10, nil), form, Layout{})
	}
	days, none := at("2024-01-02 00:00:00", aDay, isoDate), math.NaN()
	for name, c := range map[string]struct {
		feature, bars *Series
		want          []float64
	}{
		"the same dates":         {days, days, []float64{0, 1, 2, 3}},
		"sparse":                 {at("2024-01-03 00:00:00", 2*aDay, isoDate), days, []float64{none, 0, 0, 1}},
		"a date against hours":   {days, at("2024-01-02 08:00:00", 8*time.Hour, isoTime), []float64{none, none, 0, 0, 0, 1}},
		"a date against Tokyo":   {days, at("2024-01-03 01:00:00", 4*time.Hour, isoTime+"+09:00"), []float64{none, none, 0}},
		"a date against Chicago": {days, at("2024-01-02 20:00:00", 2*time.Hour, isoTime+"-06:00"), []float64{none, none, 0}},
		"hours against dates":    {at("2024-01-02 08:00:00", 9*time.Hour, isoTime), days, []float64{none, 1, 4}},
		"published after close":  {at("2024-01-02 18:00:00", aDay, isoTime), at("2024-01-02 16:00:00", aDay, isoTime), []float64{none, 0, 1}},
		"across zones":           {at("2024-01-02 10:00:00", time.Hour, isoTime+"-01:00"), at("2024-01-02 10:00:00", time.Hour, "{s}"), []float64{none, 0, 1}},
	} {
		if got, _, err := c.feature.AsOf(c.bars, true); err != nil || fmt.Sprint(got[:len(c.want)]) != fmt.Sprint(c.want) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c.want)
		}
	}
	_, _, err := at("2024-01-02 10:00:00", time.Hour, isoTime).AsOf(at("2024-01-02 10:00:00", time.Hour, "{s}"), false)
	wantError(t, err, "--zone")
}

func TestACoarseValueCountsFromTheEndOfItsPeriod(t *testing.T) {
	const start = "2021-01-01 00:00:00"
	days := func(keep func(time.Time) bool) *Series {
		return stamped(t, bars(start, aDay, 1500, keep), isoDate, Layout{})
	}
	times := func(step time.Duration, n int, keep func(time.Time) bool) *Series {
		return stamped(t, bars(start, step, n, keep), isoTime, Layout{})
	}
	random := rand.New(rand.NewPCG(1, 1))
	daily, minutes := days(weekdays), times(time.Minute, 12_000, nil)
	monthly := days(func(t time.Time) bool { return t.Day() == 1 })
	mondays := days(func(t time.Time) bool { return t.Weekday() == time.Monday })
	for name, c := range map[string]struct {
		feature, bars *Series
		stamp, seen   string // the first bar that sees the value of that stamp
		waited        string
	}{
		"a month":               {monthly, daily, "2021-02-01", "2021-03-01", "1 month"},
		"the first month":       {monthly, daily, "2021-01-01", "2021-02-01", "1 month"},
		"a month against weeks": {monthly, mondays, "2021-03-01", "2021-04-05", "1 month"},
		"a quarter":             {days(func(t time.Time) bool { return t.Day() == 1 && t.Month()%3 == 1 }), daily, "2021-07-01", "2021-10-01", "3 months"},
		"a year":                {stamped(t, bars(start, aDay, 3500, func(t time.Time) bool { return t.YearDay() == 1 }), isoDate, Layout{}), daily, "2023-01-01", "2024-01-01", "12 months"},
		"a week":                {mondays, daily, "2021-01-11", "2021-01-18", "7 days"},
		"a week against hours":  {mondays, times(time.Hour, 900, nil), "2021-01-11", "2021-01-18T00:00:00", "7 days"},
		"an hour":               {times(time.Hour, 150, nil), minutes, "2021-01-01T05:00:00", "2021-01-01T06:00:00", "1 hour"},
		"two bars a session":    {times(time.Hour, 190, func(t time.Time) bool { return t.Hour() == 9 || t.Hour() == 13 }), minutes, "2021-01-02T09:00:00", "2021-01-02T13:00:00", "4 hours"},
		"a day at its open":     {times(time.Hour, 300, func(t time.Time) bool { return t.Hour() == 9 }), minutes, "2021-01-02", "2021-01-03T09:00:00", "1 day"},
		"days that turn weeks":  {days(func(t time.Time) bool { return t.Year() < 2024 || t.Weekday() == time.Monday }), daily, "2024-09-02", "2024-09-09", "7 days"},
		"days, before they do":  {days(func(t time.Time) bool { return t.Year() < 2022 || t.Weekday() == time.Monday }), daily, "2021-12-30", "2021-12-30", "7 days"},

		"a month's end":      {days(func(t time.Time) bool { return t.Add(aDay).Day() == 1 }), daily, "2021-03-31", "2021-03-31", ""},
		"months on months":   {monthly, monthly, "2021-03-01", "2021-03-01", ""},
		"days with holes":    {days(func(t time.Time) bool { return weekdays(t) && t.Day()%4 != 0 }), daily, "2021-01-05", "2021-01-05", ""},
		"a day against time": {daily, minutes, "2021-01-04", "2021-01-05T00:00:00", ""},
		"events":             {days(func(t time.Time) bool { return t.YearDay() == 60 || random.IntN(20) == 0 }), daily, "2023-03-01", "2023-03-01", ""},
	} {
		values, waited, err := c.feature.AsOf(c.bars, false)
		if err != nil {
			t.Fatal(err)
		}
		i := 0
		for c.feature.Date(i) != c.stamp {
			i++
		}
		seen := c.bars.Date(slices.IndexFunc(values, func(x float64) bool { return x >= c.feature.Values[i] }))
		if seen != c.seen || (waited > 0 || c.waited != "") && waited.String() != c.waited {
			t.Errorf("%s: %s is seen from %s, after %v; want %s and %q", name, c.stamp, seen, waited, c.seen, c.waited)
		}
	}
}

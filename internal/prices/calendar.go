package prices

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/floats"
)

// A Calendar is how often a series has a bar.
type Calendar struct {
	BarsAYear float64
	Kind      string // such as weekdays, or monthly
}

func (c Calendar) String() string {
	return fmt.Sprintf("%s bars a year (%s)", humanize.CommafWithDigits(c.BarsAYear, 1), c.Kind)
}

const (
	daysAYear = 365.25
	everyDay  = "seven-day weeks"
)

// Calendar infers the bars a year from the times. It gives the customary figure, such as
// 252 for weekdays, where the bars come at about that rate, and otherwise the rate itself.
func (s *Series) Calendar() Calendar {
	var gaps []float64  // in days, between the days that have bars
	var bars []float64  // on each of those days
	var week [7]float64 // bars on each weekday
	for i := range s.Len() {
		before := dateOf(s.wallAt(max(0, i-1)))
		date := dateOf(s.wallAt(i))
		if i == 0 {
			bars = append(bars, 0)
		} else if date > before {
			gaps = append(gaps, float64(date/day-before/day))
			bars = append(bars, 0)
		}
		bars[len(bars)-1]++
		week[weekday(s.wallAt(i))]++
	}
	if len(gaps) == 0 {
		return intraday(252, float64(s.Len()), "weekdays")
	}

	// A closure or a hole in the file says nothing of how long a bar is.
	longest := 10 * median(gaps)
	gaps = slices.DeleteFunc(gaps, func(gap float64) bool { return gap > longest })
	days := daysAYear * float64(len(gaps)) / floats.Sum(gaps) // that have bars, in a year
	perDay := float64(s.Len()) / float64(len(bars))
	near := func(customary float64) bool { return math.Abs(days/customary-1) < 0.12 }

	hasWeekends := week[time.Saturday] > 0 && week[time.Sunday] > 0
	slices.Sort(week[:])
	weekend := week[0] + week[1]
	usual := floats.Sum(week[2:]) / 5
	switch {
	case median(gaps) > 1:
		for _, c := range []Calendar{{52, "weekly"}, {12, "monthly"}, {4, "quarterly"}, {1, "yearly"}} {
			if near(c.BarsAYear) && perDay == 1 {
				return c
			}
		}
	case hasWeekends && near(365):
		return intraday(365, typical(bars, perDay), everyDay)
	case weekend < usual/2 && (days > 0.88*252 || len(gaps) < 20):
		// The hours of a Sunday evening make up for those of a Friday evening.
		return intraday(252, typical(bars, perDay), "weekdays")
	}
	return Calendar{max(math.Round(10*days*perDay)/10, 0.1), "counted"}
}

func intraday(days, bars float64, kind string) Calendar {
	if bars > 1 {
		kind = fmt.Sprintf("%s a day, %s", humanize.CommafWithDigits(bars, 1), kind)
	}
	return Calendar{math.Round(days * bars), kind}
}

// typical is the bars of a full day, if a third of the days have just so many, and otherwise the mean.
func typical(bars []float64, mean float64) float64 {
	middle := median(bars)
	full := len(slices.DeleteFunc(slices.Clone(bars), func(n float64) bool { return n != middle }))
	if 3*full >= len(bars) && middle >= 0.9*mean {
		return middle
	}
	return mean
}

func median[T float64 | int64](x []T) T { return slices.Sorted(slices.Values(x))[len(x)/2] }

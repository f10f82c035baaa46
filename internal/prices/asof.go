package prices

import (
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"
)

// AsOf returns, for each bar, the latest value that was known by then, or NaN if none was.
//
// A plain date may mean any hour. So against times of day, a value with a plain date is
// known from the end of its day, and a bar with a plain date sees only what was known
// at the start of its day.
//
// A series that comes at a regular pace, slower than the bars, may be stamped at the start
// of the period that each value sums up. Unless knownAtStamp, such a value counts from the
// end of that period. Waited is the last period for which a value was held back, or 0.
func (s *Series) AsOf(bars *Series, knownAtStamp bool) (values []float64, waited Period, err error) {
	if err := sameClock(s, bars); err != nil {
		return nil, 0, err
	}
	ownFrequency := frequency{times: s.Times}
	barsFrequency := frequency{times: bars.Times}
	values = make([]float64, bars.Len())
	latest := math.NaN()
	next := 0
	for bar := range values {
		for ; next < s.Len() && s.knownBy(next, 0, bars, bar); next++ {
			if !knownAtStamp {
				period := ownFrequency.at(next)
				if s.covers(next, period) && !aboutEqual(barsFrequency.at(bar), period) {
					waited = period
					if !s.knownBy(next, period.from(s.wallAt(next)), bars, bar) {
						break
					}
				}
			}
			latest = s.Values[next]
		}
		values[bar] = latest
	}
	return values, waited, nil
}

// knownBy reports whether a bar comes at least so long after a value's stamp.
func (s *Series) knownBy(i int, wait int64, bars *Series, bar int) bool {
	switch s.clock {
	case bars.clock:
		return bars.Times[bar]-wait >= s.Times[i]
	case dates: // the day must be over in UTC too, or Tokyo's small hours would see New York's close
		return min(bars.wallAt(bar), bars.Times[bar])-max(wait, day) >= s.Times[i]
	}
	return bars.Times[bar]-wait >= s.wallAt(i)
}

// covers reports whether a value's period may go on after its stamp. A plain date already
// stands for a whole day, and a month's last trading day starts no month.
func (s *Series) covers(i int, period Period) bool {
	if s.clock != dates {
		return true
	}
	date := time.Unix(0, s.Times[i]).UTC()
	return int64(period) > day && (period.months() == 0 || date.AddDate(0, 0, 4).Month() == date.Month())
}

// A Period is the time from one value of a series to the next, in nanoseconds.
type Period int64

const month = daysAYear / 12 * float64(day)

// months is 0 unless the period is about a whole number of them.
func (p Period) months() int {
	if n := math.Round(float64(p) / month); math.Abs(float64(p)-n*month) <= float64(4*day) {
		return int(n)
	}
	return 0
}

// from is the length of the period that starts at a local time.
func (p Period) from(wall int64) int64 {
	start := time.Unix(0, wall).UTC()
	if p.months() > 0 {
		return int64(start.AddDate(0, p.months(), 0).Sub(start))
	}
	return int64(p)
}

func (p Period) String() string {
	if p.months() > 0 {
		return english.Plural(p.months(), "month", "")
	}
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"day", time.Duration(day)}, {"hour", time.Hour}, {"minute", time.Minute}} {
		if time.Duration(p)%unit.length == 0 {
			return english.Plural(int(time.Duration(p)/unit.length), unit.name, "")
		}
	}
	return time.Duration(p).String()
}

// aboutEqual reports whether long exceeds short by no more than uneven months and summer time can add.
func aboutEqual(short, long Period) bool { return long-short <= short/8 }

// A frequency tracks how often a series has a value. It goes by the latest gaps, so that
// rows which are added to a file do not change how its earlier ones are read.
type frequency struct {
	times  []int64
	last   int      // the latest value whose gap has been taken in
	gaps   []Period // sorted
	period Period
}

// recentGaps is how many gaps are looked at: enough that events at random times do not pass for regular.
const recentGaps = 24

// at returns the shortest period that two in five of the gaps up to a value have, or 0 if
// there is none. The others may be nights, weekends and holes. Calls go in time order.
func (p *frequency) at(i int) Period {
	gap := func(i int) Period { return Period(p.times[i] - p.times[i-1]) }
	changed := false
	for p.last < min(max(i, recentGaps), len(p.times)-1) {
		p.last++
		if p.last > recentGaps {
			oldest := gap(p.last - recentGaps)
			if oldest == gap(p.last) {
				continue
			}
			at, _ := slices.BinarySearch(p.gaps, oldest)
			p.gaps = slices.Delete(p.gaps, at, at+1)
		}
		at, _ := slices.BinarySearch(p.gaps, gap(p.last))
		p.gaps = slices.Insert(p.gaps, at, gap(p.last))
		changed = true
	}
	if changed {
		p.period = usualPeriod(p.gaps)
	}
	return p.period
}

// usualPeriod is [frequency.at] for some sorted gaps.
func usualPeriod(sorted []Period) Period {
	end := 0
	for start, shortest := range sorted {
		for end < len(sorted) && aboutEqual(shortest, sorted[end]) {
			end++
		}
		if 5*(end-start) < 2*len(sorted) {
			continue
		}
		if months := sorted[(start+end)/2].months(); months > 0 {
			return Period(float64(months) * month)
		}
		return sorted[end-1]
	}
	return 0
}

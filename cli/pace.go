package cli

import (
	"slices"
	"time"
)

// A pace estimates when some work will be done. It goes by the later half of the time that it
// has watched, which leaves out compiling, and the leap to where a resumed run had been.
type pace []moment

type moment struct {
	at   time.Duration
	done float64 // from 0 to 1
}

// add notes how much is done after some time.
func (p *pace) add(at time.Duration, done float64) {
	moments := *p
	if n := len(moments); n > 0 && at-moments[n-1].at < (at-moments[0].at)/100 {
		return // which keeps the list short
	}
	*p = append(*p, moment{at, done})
}

// left reports false until there is enough to go by.
func (p pace) left() (time.Duration, bool) {
	if len(p) == 0 {
		return 0, false
	}
	last := p[len(p)-1]
	middle := (p[0].at + last.at) / 2
	later := slices.IndexFunc(p, func(m moment) bool { return m.at > middle })
	since := p[max(0, later-1)]
	if last.at-since.at < time.Second/2 || last.done <= since.done {
		return 0, false
	}
	const longest = 10 * 365 * 24 * time.Hour
	left := float64(last.at-since.at) * (1 - last.done) / (last.done - since.done)
	return time.Duration(min(left, float64(longest))), true
}

// roughly writes a duration as 45s, 12m30s or 3h20m.
func roughly(d time.Duration) string {
	if d < time.Hour {
		return max(d.Round(time.Second), time.Second).String()
	}
	text := d.Round(time.Minute).String()
	return text[:len(text)-len("0s")]
}

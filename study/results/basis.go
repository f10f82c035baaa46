package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Basis is what two walks must share for their agents to be compared. Features, sizes and controls are no part of it.
type Basis struct {
	// These are checksums of the bars out of sample. Quotes is empty without bids and asks.
	Dates  string `json:"dates"`
	Prices string `json:"prices"`
	Quotes string `json:"quotes,omitempty"`

	Cost   float64 `json:"cost_bps"`
	Borrow float64 `json:"borrow"`
	Delay  int     `json:"delay"`
}

// Differences has a phrase for each thing that keeps two walks from being compared.
// Where either has no Basis, only their units are known.
func (w *Walk) Differences(other *Walk) (phrases []string) {
	check := func(subject string, ours, theirs any) {
		if ours != theirs {
			phrases = append(phrases, fmt.Sprintf("%s %v in the one and %v in the other", subject, ours, theirs))
		}
	}
	check("P&L is", w.unit(), other.unit())
	a, b := w.Basis, other.Basis
	switch {
	case a == nil || b == nil:
		return phrases
	case w.span() != other.span():
		check("the bars out of sample are", w.span(), other.span())
	case a.Dates != b.Dates:
		phrases = append(phrases, "the dates out of sample differ")
	case a.Prices != b.Prices:
		phrases = append(phrases, "the prices out of sample differ")
	case a.Quotes != b.Quotes:
		phrases = append(phrases, "the costs from bid and ask differ")
	default:
		check("env.bars_per_year is", w.BarsPerYear, other.BarsPerYear)
	}
	check("env.cost_bps is", a.Cost, b.Cost)
	check("env.borrow is", a.Borrow, b.Borrow)
	check("env.delay is", a.Delay, b.Delay)
	return phrases
}

func (w *Walk) unit() string {
	if w.InReturns {
		return "a return on capital"
	}
	return "in price units"
}

func (w *Walk) span() string {
	return fmt.Sprintf("the %d from %s to %s", w.Bars(), w.Folds[0].From, w.Folds[len(w.Folds)-1].To)
}

// Bars is the number of bars out of sample.
func (w *Walk) Bars() (bars int) {
	for _, fold := range w.Folds {
		bars += fold.Bars
	}
	return bars
}

// InReturns reports whether the run's P&L is a return on capital. All its markets agree in that.
func (s *Summary) InReturns() bool { return len(s.Walks) > 0 && s.Walks[0].InReturns }

// PercentAYear is the unit in which people are shown a mean return.
const PercentAYear = "% a year"

// Yearly returns a metric as people are shown it. A mean return of one bar, or a utility of that, is in percent a year.
func (w *Walk) Yearly(m Metric) Metric {
	name := strings.TrimPrefix(strings.TrimPrefix(m.Name, TrainPrefix), HeldOutPrefix)
	if w.InReturns && (name == ProfitMetric || m.Utility != nil) {
		m.Label = strings.Replace(m.Label, "return a bar", "mean return", 1)
		m.Unit, m.Decimals, m.Scale = PercentAYear, 1, 100*w.BarsPerYear
	}
	return m
}

// Yearly is [Walk.Yearly] for all of a run's markets at once. It changes nothing unless their years have as many bars.
func (s *Summary) Yearly(m Metric) Metric {
	if len(s.Walks) == 0 || slices.ContainsFunc(s.Walks, func(w Walk) bool { return w.BarsPerYear != s.Walks[0].BarsPerYear }) {
		return m
	}
	return s.Walks[0].Yearly(m)
}

// Shown converts a stored value to the metric's unit.
func (m Metric) Shown(x Number) Number { return x * Number(cmp.Or(m.Scale, 1)) }

// ShownInterval converts both ends.
func (m Metric) ShownInterval(i Interval) Interval { return Interval{m.Shown(i.Low), m.Shown(i.High)} }

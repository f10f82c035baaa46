package report

import (
	"fmt"
	"strings"

	"github.com/shoal-rl/shoal/report/internal/chart"
	"github.com/shoal-rl/shoal/study/results"
)

// A pair is a comparison, with the agent that it is about.
type pair struct {
	*results.Comparison
	entry
}

// differences has a panel for each baseline and each metric that a verdict rests on.
func (v *view) differences(heading string, pairs []pair) block {
	const maxPanels = 6
	b := block{
		Heading: heading,
		Caption: fmt.Sprintf("Agents meet the same paths, so they are compared seed by seed. "+
			"The ring is the mean difference and the bar its %s interval; right of zero the agent is ahead. "+
			"The words are the finding after Holm's correction for the number of comparisons.", v.confidence()),
	}
	if len(pairs) > 0 && pairs[0].run.Summary.SharedHistory {
		b.Caption = strings.Replace(b.Caption, "paths, so they are compared seed by seed", "bars, so they are paired over time as well", 1)
	}
	t := &table{
		Title: "Table of paired comparisons", Folded: true, Names: 4,
		Head: []string{"agent", "against", "figure", "finding", "pairs", "difference", "interval", "seeds that win", "p (Holm)"},
	}
	type subject struct{ title, label string }
	var subjects []subject
	strips := map[subject][]chart.Strip{}
	for _, p := range pairs {
		m := p.run.Record.Metric(p.Metric)
		finding := string(p.Outcome)
		if p.Conditional {
			finding += ", on one training path"
		}
		t.add(p.name(), p.Baseline, withUnit(m), finding, count(p.Pairs),
			signed(m, p.Difference), interval(m, p.Interval), percent(p.WinShare), probability(p.HolmP))
		s := subject{capital(m.Label) + " against " + p.Baseline, "difference in " + axisLabel(m)}
		if p.Decisive && len(strips[s]) < maxEntries {
			subjects = union(subjects, s)
			strips[s] = append(strips[s], chart.Strip{
				Style: p.style(), Name: p.name(), Note: joined(string(p.Outcome), signed(m, p.Difference)),
				Estimate: toAxis(m, p.Difference), Low: toAxis(m, p.Interval.Low), High: toAxis(m, p.Interval.High),
			})
		}
	}
	for _, s := range subjects[:min(len(subjects), maxPanels)] {
		zero := chart.Level{Style: chart.Style{Color: black}}
		b.Panels = append(b.Panels, stripPanel(s.title, s.label, strips[s], zero))
	}
	b.Tables = []*table{t}
	return b
}

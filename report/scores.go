package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/report/internal/chart"
	"github.com/shoal-rl/shoal/study/results"
)

func (v *view) firstScores(yield func(block) bool) {
	for _, m := range v.markets {
		if !v.scores(m, m.tests[0], yield) {
			return
		}
	}
}

// scores yields the blocks of one market and test: seeds, then differences.
func (v *view) scores(m *market, test string, yield func(block) bool) bool {
	tested := filter(m.entries, func(e entry) bool { return e.cell(test) != nil })
	entries, notes := firstFew(tested)
	b := block{
		Heading: joined(m.label, testHeading(test)), Notes: notes, Tables: []*table{scoreTable(tested, test)},
		Caption: v.seedsCaption() + " Further right is better.",
	}
	if len(v.runs) == 1 {
		b.Heading = joined(m.label, v.runs[0].describeTest(test))
	}
	baselines := baselinesOf(entries)
	for _, e := range baselines {
		b.addLineKey(e.name(), dashed(e.style()))
		b.explain("A broken line marks a baseline's mean.")
	}
	for _, metric := range metrics(entries, results.Score, results.Share) {
		var strips []chart.Strip
		for _, e := range entries {
			_, ok := e.statistics(test, metric)
			if ok || metric.Role == results.Score && hasMetric(e.run.Record.Metrics, metric) {
				strips = append(strips, e.strip(e.name(), test, metric))
			}
		}
		if strips == nil {
			continue
		}
		b.Panels = append(b.Panels, stripPanel(capital(metric.Label), axisLabel(metric), strips, levels(baselines, test, metric)...))
		if metric.Role == results.Share {
			b.explain("A share of the best is exact: it is the policy's true score, with no noise from the test path.")
		}
	}
	if len(v.runs) == 1 && test == v.runs[0].trainingTest() {
		b.Notes = append(b.Notes, optimaNotes(&v.runs[0].Record, entries[0].market)...)
	}

	var pairs []pair
	for _, e := range entries {
		for _, c := range e.run.comparisons(e.agent.Name, e.market, test) {
			pairs = append(pairs, pair{&c, e})
		}
	}
	return yield(b) && yield(v.differences("", pairs))
}

// optimaNotes say what the best policies for the training environment score, and what they do.
func optimaNotes(record *results.Record, market int) (notes []string) {
	for _, best := range record.Markets[market].Optima {
		if best.Policy == "" {
			continue
		}
		m, format := record.Metric(best.Metric), "The best possible %s is %s. Its policy: %s."
		if best.Bound {
			format = "The best possible %s is at most %s. That is a bound, and its policy is %s."
		}
		notes = append(notes, fmt.Sprintf(format, m.Label, number(m, best.Value), best.Policy))
	}
	return notes
}

func (v *view) seedsCaption() string {
	marks := "Each dot is one seed."
	if slices.ContainsFunc(v.runs, func(r *run) bool { return r.Record.Seeds > chart.MaxDots }) {
		marks = fmt.Sprintf("More than %d seeds are drawn as a histogram, in which even one seed shows, and fewer as dots.", chart.MaxDots)
	}
	return fmt.Sprintf("%s The ring, and the figure at the right, are the mean of the seeds that did not fail; the bar is its %s interval.",
		marks, v.confidence())
}

// baselinesOf returns the agents that do not learn, if they are few enough for a line each.
func baselinesOf(entries []entry) []entry {
	fixed := filter(entries, func(e entry) bool { return !e.agent.Learns() && e.run == entries[0].run })
	return fixed[:min(len(fixed), 4)]
}

func levels(baselines []entry, test string, m results.Metric) []chart.Level {
	var all []chart.Level
	for _, e := range baselines {
		s, _ := e.statistics(test, m)
		all = append(all, chart.Level{Style: dashed(e.style()), Value: toAxis(m, s.Mean)})
	}
	return all
}

func (e entry) strip(name, test string, m results.Metric) chart.Strip {
	s, _ := e.statistics(test, m)
	strip := chart.Strip{
		Style: e.style(), Name: name, Note: number(m, s.Mean),
		Estimate: toAxis(m, s.Mean), Low: toAxis(m, s.MeanInterval.Low), High: toAxis(m, s.MeanInterval.High),
	}
	if scores := e.run.ScoresOf(e.agent.Name, e.point, test); scores != nil {
		strip.Values = allToAxis(m, scores.Values[m.Name])
		if failed := scores.Failed(); failed == len(scores.Status) {
			strip.Note = "every seed failed"
		} else if failed > 0 {
			strip.Note = joined(count(failed)+" failed", strip.Note)
		}
		if e.cell(test).Conditional {
			strip.Note = joined("one training path", strip.Note)
		}
	}
	return strip
}

func stripPanel(title, label string, strips []chart.Strip, levels ...chart.Level) panel {
	var rows []string
	for _, s := range strips {
		rows = append(rows, s.Name+": "+s.Note)
	}
	return panel{Title: title, Chart: chart.Strips(title+". "+strings.Join(rows, "; "), chart.Axis{Label: label}, strips, levels...)}
}

func scoreTable(entries []entry, test string) *table {
	t := &table{
		Title: "Table of every figure", Folded: true, Names: 2,
		Head: []string{"figure", "agent", "seeds", "failed", "mean", "interval", "deviation", "middle half's mean", "least", "median", "most"},
	}
	for _, m := range metrics(entries, results.Score, results.Exact, results.Share, results.Conduct) {
		for _, e := range entries {
			if s, ok := e.statistics(test, m); ok {
				cell := e.cell(test)
				t.add(withUnit(m), e.name(), count(cell.OK+cell.Failed), count(cell.Failed), number(m, s.Mean), interval(m, s.MeanInterval),
					number(m, s.Deviation), number(m, s.IQM), number(m, s.Min), number(m, s.Median), number(m, s.Max))
			}
		}
	}
	return t
}

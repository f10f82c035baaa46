package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study/results"
)

// Summary returns a run's main scores in one table, followed by its notes and its verdicts in brief.
func Summary(run *results.Run) string {
	p := &printer{run: run, short: true}
	p.listLines()
	p.terms()
	p.searches()
	p.shortTable()
	p.verdicts(func(v results.Verdict) string { return verdict.Brief(run, v) })
	return p.String()
}

// terms prints how a price history was traded: first what all settings share, and then the rest.
func (p *printer) terms() {
	walks := p.run.Summary.Walks
	if len(walks) == 0 {
		return
	}
	var shared []string
	for _, term := range walks[0].Terms {
		if !slices.ContainsFunc(walks, func(w results.Walk) bool { return !slices.Contains(w.Terms, term) }) {
			shared = append(shared, term)
			p.paragraph("", term)
		}
	}
	for _, w := range walks {
		own := slices.DeleteFunc(slices.Clone(w.Terms), func(term string) bool { return slices.Contains(shared, term) })
		if len(own) > 0 {
			p.paragraph("", "With "+p.run.Record.Markets[w.Market].Label+": "+strings.Join(own, " "))
		}
	}
	fmt.Fprintln(p)
}

// A column of the short table.
type column struct {
	heading string
	figure  func(line) string
}

const noFigure = "-"

// shortTable has every line, but of long data curves only the ends, which the verdicts are on.
func (p *printer) shortTable() {
	const manyLines = 20
	title := "Means over " + english.Plural(p.run.Record.Seeds, "seed", "") + "."
	unjudged := func(l line) bool { return l.verdict == nil }
	if !p.testsMatter() && len(p.lines) > manyLines && slices.ContainsFunc(p.lines, unjudged) {
		p.lines = slices.DeleteFunc(p.lines, unjudged)
		title += " Of each curve only the largest size is shown."
	}

	if p.run.Summary.InReturns() {
		title += p.returnsTitle()
	}

	var shown []column
	for _, c := range p.shortColumns() {
		if slices.ContainsFunc(p.lines, func(l line) bool { return c.figure(l) != noFigure }) {
			shown = append(shown, c)
		}
	}
	labels := p.labels("setting", "test", "agent")
	rows := [][]string{slices.Clone(labels)}
	for _, l := range p.lines {
		rows = append(rows, slices.Clone(l.labels))
	}
	for _, c := range shown {
		rows[0] = append(rows[0], c.heading)
		for i, l := range p.lines {
			rows[i+1] = append(rows[i+1], c.figure(l))
		}
	}

	if slices.Contains(rows[0], ofBest) {
		title += ` "Of best" is the median seed's exact score, as a share of the best possible.`
	}
	if slices.Contains(rows[0], gapClosed) {
		closed := p.lines[slices.IndexFunc(p.lines, func(l line) bool { return closedGap(l) != noFigure })].verdict.GapClosed
		title += fmt.Sprintf(" The gap is from %s to %s, for the median seed.", closed.From, closed.To)
	}
	p.table(title, len(labels), rows)
}

// The headings that the short table's title explains.
const (
	ofBest    = "of best"
	gapClosed = "gap closed"
)

// shortColumns are all that the short table may have. It leaves out those with no figure.
func (p *printer) shortColumns() (all []column) {
	if slices.ContainsFunc(p.lines, func(l line) bool { return l.cell.Failed > 0 }) {
		all = append(all, column{"failed", func(l line) string { return fmt.Sprint(l.cell.Failed) }})
	}
	if p.run.Summary.InReturns() {
		return append(all, p.returnColumns()...)
	}
	for i, m := range p.mainScores() {
		all = append(all, column{m.Heading(), func(l line) string { return number(l.cell.Spread(m.Name).Mean, m.Decimals) }})
		if i == 0 {
			all = append(all, column{"95% interval", func(l line) string { return interval(l.cell.Spread(m.Name).MeanInterval, m.Decimals) }})
		}
		if p.hasFolds() && m.Name == results.FoldMetric {
			all = append(all, column{"in sample", func(l line) string { return p.inSample(l.cell, m) }})
		}
	}
	return append(all,
		column{ofBest, func(l line) string { return percent(p.shareOfBest(l).Median) }},
		column{"worst seed", func(l line) string { return percent(p.shareOfBest(l).Min) }},
		column{gapClosed, closedGap},
		column{"AUC", func(l line) string { return number(l.cell.Spread(results.AUCColumn).Mean, 3) }},
	)
}

// mainScores are the few scores that the short table has room for. The agents' objectives come first.
func (p *printer) mainScores() []results.Metric {
	const usual, most = 2, 3
	var objectives, others []results.Metric
	for _, m := range p.run.Record.MetricsIn(results.Score) {
		if slices.ContainsFunc(p.run.Summary.Verdicts, func(v results.Verdict) bool { return v.Objective == m.Name }) {
			objectives = append(objectives, m)
		} else if m.Utility == nil {
			others = append(others, m)
		}
	}
	scores := slices.Concat(objectives, others)
	return scores[:min(len(scores), max(usual, len(objectives)), most)]
}

// shareOfBest is a line's exact score on its objective, over the best possible.
func (p *printer) shareOfBest(l line) results.Statistics {
	for _, m := range p.run.Record.MetricsIn(results.Share) {
		if l.verdict != nil && m.Of == l.verdict.Objective {
			return l.cell.Spread(m.Name)
		}
	}
	return l.cell.Spread("") // which is unknown throughout
}

func closedGap(l line) string {
	switch {
	case l.verdict == nil || l.verdict.GapClosed == nil:
		return noFigure
	case l.verdict.GapClosed.Median < 0:
		return "none"
	}
	return percent(l.verdict.GapClosed.Median)
}

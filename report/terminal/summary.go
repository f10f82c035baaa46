package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/study/results"
)

// Full returns all of a run's tables, at whatever width they need, and its verdicts with their evidence.
func Full(run *results.Run) string {
	p := &printer{run: run}
	p.listLines()
	p.searches()
	for _, walk := range run.Summary.Walks {
		p.walk(walk)
	}
	for _, score := range run.Record.MetricsIn(results.Score) {
		p.scoreTable(run.Summary.Yearly(score))
	}
	p.conductTable()
	p.verdicts(func(v results.Verdict) string { return v.Sentence })
	return p.String()
}

// A printer collects the text.
type printer struct {
	strings.Builder
	run   *results.Run
	lines []line
	short bool // whether tables are held to Width
}

// A line is one agent in one setting and test, at the point of the grid that was chosen for it.
type line struct {
	labels  []string
	cell    *results.Cell
	verdict *results.Verdict // nil if the line has none of its own
}

// testsMatter is false where the verdicts are on curves across the settings, which share one test.
func (p *printer) testsMatter() bool { return len(p.run.Summary.DataCurves) == 0 }

// labels leaves out those that say nothing in this run.
func (p *printer) labels(setting, test, agent string) (shown []string) {
	if p.run.Record.Markets[0].Label != "" {
		shown = append(shown, setting)
	}
	if p.testsMatter() && (!p.short || !p.run.Summary.InReturns()) {
		shown = append(shown, test)
	}
	return append(shown, agent)
}

func (p *printer) listLines() {
	type place struct {
		agent, test string
		market      int
	}
	verdicts := map[place]*results.Verdict{}
	for _, v := range p.run.Summary.Verdicts {
		verdicts[place{v.Agent, v.Test, v.Market}] = &v
	}
	for i, setting := range p.run.Record.Markets {
		for _, test := range p.tests() {
			for _, agent := range p.run.Record.Agents {
				cell := p.run.Summary.CellOf(agent.Name, p.run.PointOf(agent.Name, i), test)
				p.lines = append(p.lines, line{p.labels(setting.Label, test, agent.Name), cell, verdicts[place{agent.Name, test, i}]})
				if walk := p.run.Summary.WalkAgentOf(agent.Name, i); walk != nil && walk.Vote != nil {
					p.lines = append(p.lines, line{p.labels(setting.Label, test, agent.Name+" (vote)"), voteCell(walk.Vote), nil})
				}
			}
		}
	}
}

// lineTable prints each line's labels, and then its figures.
func (p *printer) lineTable(title string, headings []string, figures func(*results.Cell) []string) {
	labels := p.labels("setting", "test", "agent")
	rows := [][]string{slices.Concat(labels, headings)}
	for _, l := range p.lines {
		rows = append(rows, slices.Concat(l.labels, figures(l.cell)))
	}
	p.table(title, len(labels), rows)
}

func (p *printer) scoreTable(m results.Metric) {
	headings := []string{"ok", "failed", "mean", "95% interval", "sd", "IQM", "min", "median", "max"}
	walked := p.hasFolds()
	if walked {
		headings = append(headings, "in sample")
	}
	exact := p.related(m, results.Exact)
	if exact != nil {
		headings = append(headings, "exact median")
	}
	share := p.related(m, results.Share)
	if share != nil {
		headings = append(headings, "of best", "worst seed")
	}
	p.lineTable(title(m), headings, func(c *results.Cell) []string {
		s := c.Spread(m.Name)
		row := []string{fmt.Sprint(c.OK), fmt.Sprint(c.Failed), number(m.Shown(s.Mean), m.Decimals)}
		row = append(row, interval(m.ShownInterval(s.MeanInterval), m.Decimals))
		for _, x := range []results.Number{s.Deviation, s.IQM, s.Min, s.Median, s.Max} {
			row = append(row, number(m.Shown(x), m.Decimals))
		}
		if walked {
			row = append(row, p.inSample(c, m))
		}
		if exact != nil {
			row = append(row, number(c.Spread(exact.Name).Median, exact.Decimals))
		}
		if share != nil {
			row = append(row, percent(c.Spread(share.Name).Median), percent(c.Spread(share.Name).Min))
		}
		return row
	})
}

// related returns the metric that has a role for a score, if any line has it.
func (p *printer) related(score results.Metric, role results.Role) *results.Metric {
	for _, m := range p.run.Record.MetricsIn(role) {
		if m.Of == score.Name && slices.ContainsFunc(p.lines, func(l line) bool { return l.cell.Spread(m.Name).Max.Known() }) {
			return &m
		}
	}
	return nil
}

func (p *printer) conductTable() {
	metrics := p.run.Record.MetricsIn(results.Conduct)
	if len(metrics) == 0 {
		return
	}
	var headings []string
	for _, m := range metrics {
		headings = append(headings, m.Heading())
	}
	p.lineTable("Means over seeds", headings, func(c *results.Cell) (row []string) {
		for _, m := range metrics {
			row = append(row, number(c.Spread(m.Name).Mean, m.Decimals))
		}
		return row
	})
}

// verdicts prints the notes, and then the verdicts under a heading for each test and setting.
func (p *printer) verdicts(words func(results.Verdict) string) {
	summary := &p.run.Summary
	for _, note := range summary.Notes {
		p.paragraph("", note)
	}
	last := ""
	for i, v := range summary.Verdicts {
		if next := p.verdictHeading(v); next != last {
			if i > 0 || len(summary.Notes) > 0 {
				fmt.Fprintln(p)
			}
			p.paragraph("", next)
			last = next
		}
		p.paragraph("  ", words(v))
	}
}

func (p *printer) verdictHeading(v results.Verdict) string {
	if !p.testsMatter() {
		return "Verdict"
	}
	text := "Verdict in the test " + v.Test
	if setting := p.run.Record.Markets[v.Market].Label; setting != "" {
		text += ", with " + setting
	}
	return text
}

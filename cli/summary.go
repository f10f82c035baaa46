package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/shoal-rl/shoal/study/results"
)

// A line is one agent in one market and test, at the point that stands for it.
type line struct {
	labels []string
	cell   *results.Cell
}

// A printer shows a run's summary: tables first, and the verdicts last.
type printer struct {
	run    *results.Run
	text   strings.Builder
	labels []string // the headings of the lines' labels
	lines  []line
}

func printSummary(w io.Writer, run *results.Run) error {
	p := &printer{run: run}
	p.listLines()
	p.walks()
	for _, m := range run.Record.MetricsIn(results.Score) {
		p.scoreTable(m)
	}
	p.conductTable()
	p.verdicts()
	_, err := io.WriteString(w, p.text.String())
	return err
}

func (p *printer) listLines() {
	record := &p.run.Record
	shown := func(market, test, agent string) []string {
		if record.Task == results.Supervised {
			return []string{market, agent}
		} else if record.Markets[0].Label == "" {
			return []string{test, agent}
		}
		return []string{market, test, agent}
	}
	p.labels = shown("setting", "test", "agent")
	for i, market := range record.Markets {
		for _, test := range p.tests() {
			for _, agent := range record.Agents {
				cell := p.run.Summary.CellOf(agent.Name, p.run.PointOf(agent.Name, i), test)
				p.lines = append(p.lines, line{shown(market.Label, test, agent.Name), cell})
				p.withVote(i)
			}
		}
	}
}

// table prints a line's labels on the left, and its figures aligned to the right.
func (p *printer) table(title string, headings []string, figures func(*results.Cell) []string) {
	rows, widths := [][]string{headings}, make([]int, len(headings))
	labels := [][]string{p.labels}
	for _, l := range p.lines {
		rows, labels = append(rows, figures(l.cell)), append(labels, l.labels)
	}
	for _, row := range rows {
		for i, text := range row {
			widths[i] = max(widths[i], len([]rune(text)))
		}
	}
	fmt.Fprintln(&p.text, title)
	table := tabwriter.NewWriter(&p.text, 0, 0, 2, ' ', 0)
	for n, row := range rows {
		for i, text := range row {
			row[i] = fmt.Sprintf("%*s", widths[i], text)
		}
		fmt.Fprintln(table, strings.Join(labels[n], "\t")+"\t"+strings.Join(row, "  "))
	}
	_ = table.Flush() // a strings.Builder takes anything
	fmt.Fprintln(&p.text)
}

func (p *printer) scoreTable(m results.Metric) {
	headings := []string{"ok", "failed", "mean", "95% interval", "sd", "IQM", "min", "median", "max"}
	exact := p.related(m, results.Exact)
	share := p.related(m, results.Share)
	walked := len(p.run.Summary.Walks) > 0 && p.tests()[0] != results.InSample
	if walked {
		headings = append(headings, "in sample")
	}
	if exact != nil {
		headings = append(headings, "exact median")
	}
	if share != nil {
		headings = append(headings, "of best", "worst seed")
	}
	p.table(strings.ToUpper(m.Label[:1])+m.Label[1:], headings, func(c *results.Cell) []string {
		s := c.Metrics[m.Name]
		row := []string{fmt.Sprint(c.OK), fmt.Sprint(c.Failed), number(s.Mean, m.Decimals), "-"}
		if s.MeanInterval.Low.Known() {
			row[3] = number(s.MeanInterval.Low, m.Decimals) + " to " + number(s.MeanInterval.High, m.Decimals)
		}
		for _, x := range []results.Number{s.Deviation, s.IQM, s.Min, s.Median, s.Max} {
			row = append(row, number(x, m.Decimals))
		}
		if walked {
			row = append(row, number(p.inSample(c, m.Name), m.Decimals))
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
		headings = append(headings, m.Label)
	}
	p.table("Means over seeds", headings, func(c *results.Cell) (row []string) {
		for _, m := range metrics {
			row = append(row, number(c.Spread(m.Name).Mean, m.Decimals))
		}
		return row
	})
}

func (p *printer) verdicts() {
	record, summary := &p.run.Record, &p.run.Summary
	for _, note := range summary.Notes {
		fmt.Fprintln(&p.text, note)
	}
	last := ""
	for _, v := range summary.Verdicts {
		heading := "Verdict"
		if record.Task != results.Supervised {
			heading = strings.TrimSuffix(fmt.Sprintf("Verdict in the test %s, with %s", v.Test, record.Markets[v.Market].Label), ", with ")
		}
		if heading != last {
			if last != "" || len(summary.Notes) > 0 {
				fmt.Fprintln(&p.text)
			}
			fmt.Fprintln(&p.text, heading)
			last = heading
		}
		fmt.Fprintln(&p.text, "  "+v.Sentence)
	}
}

func number(x results.Number, decimals int) string {
	if !x.Known() {
		return "-"
	}
	return x.Fixed(decimals)
}

func percent(share results.Number) string {
	if !share.Known() {
		return "-"
	}
	return number(100*share, 1) + "%"
}

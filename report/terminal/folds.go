package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/study/results"
)

// hasFolds reports whether the run was tested walk-forward, on bars that it did not train on.
func (p *printer) hasFolds() bool {
	walks := p.run.Summary.Walks
	return len(walks) > 0 && len(walks[0].Folds) > 0
}

// tests are those that get lines. An eval with no new dates has only figures in sample to show.
func (p *printer) tests() []string {
	if len(p.run.Summary.Walks) > 0 && !p.hasFolds() {
		return []string{results.InSample}
	}
	return p.run.JudgedTests()
}

// walk prints the terms and the folds of a walk-forward test.
func (p *printer) walk(w results.Walk) {
	if setting := p.run.Record.Markets[w.Market].Label; setting != "" {
		fmt.Fprintln(p, "With", setting)
	}
	fmt.Fprintf(p, "%s\n\n", strings.Join(w.Terms, "\n"))
	if len(w.Folds) == 0 {
		return
	}

	headings := []string{"training bars", "test bars", "from", "to"}
	if !w.Trailing {
		headings = append(headings, "centre", "scale")
	}
	if w.Pair {
		headings = append(headings, "hedge ratio")
	}
	if slices.ContainsFunc(w.Folds, func(f results.Fold) bool { return f.Pairs != nil }) {
		headings = append(headings, "pairs")
	}
	p.foldTable(w, "Folds, each fitted on its training bars alone", headings, func(fold, column int) string {
		f := w.Folds[fold]
		return map[string]string{
			"training bars": fmt.Sprint(f.TrainBars), "test bars": fmt.Sprint(f.Bars), "from": f.From, "to": f.To,
			"centre": fmt.Sprintf("%.6g", f.Centre), "scale": fmt.Sprintf("%.4g", f.Scale),
			"hedge ratio": fmt.Sprintf("%.4g", f.Ratio), "pairs": f.Picks(),
		}[headings[column]]
	})

	var agents, tuned []string
	for _, a := range w.Agents {
		agents = append(agents, a.Agent)
		if a.Folds[0].Chosen != "" {
			tuned = append(tuned, a.Agent)
		}
	}
	score := title(p.run.Record.Metric(results.FoldMetric))
	p.foldTable(w, score+" in each fold: out of sample (in sample)", agents, func(fold, column int) string {
		f := w.Agents[column].Folds[fold]
		return fmt.Sprintf("%s %7s", number(f.OutOfSample, 2), "("+number(f.InSample, 2)+")")
	})
	if tuned != nil {
		p.foldTable(w, "Chosen on the end of each training part", tuned, func(fold, column int) string {
			return p.run.Summary.WalkAgentOf(tuned[column], w.Market).Folds[fold].Chosen
		})
	}
	p.yearTable(w)
	p.assetTable(w)
}

// diarists are the agents that have a diary, with the names of the policies that these are of.
func diarists(w results.Walk) (names []string, diaries []*results.Diary) {
	for _, a := range w.Agents {
		if a.Diary != nil {
			names, diaries = append(names, a.Diarist()), append(diaries, a.Diary)
		}
	}
	return names, diaries
}

func (p *printer) yearTable(w results.Walk) {
	names, diaries := diarists(w)
	if diaries == nil {
		return
	}
	title, decimals := "Return in percent", 1
	if !w.InReturns {
		title, decimals = "P&L in price units", p.run.Record.Metric(results.DrawdownMetric).Decimals
	}
	rows := [][]string{append([]string{"", "year", "bars"}, names...)}
	for at, year := range diaries[0].ByYear {
		row := []string{"", fmt.Sprint(year.Year), fmt.Sprint(year.Bars)}
		for _, d := range diaries {
			row = append(row, fmt.Sprintf("%s %7s", number(d.ByYear[at].Profit, decimals), "("+number(d.ByYear[at].Sharpe, 2)+")"))
		}
		rows = append(rows, row)
	}
	p.table(title+" in each year (Sharpe ratio)", 1, rows)
}

func (p *printer) assetTable(w results.Walk) {
	rows := [][]string{{"", "agent", "best", "worst", "traded", "profitable", "mean Sharpe ratio", "median"}}
	names, diaries := diarists(w)
	for i, d := range diaries {
		if a := d.Assets; a != nil && !d.Idle() {
			rows = append(rows, []string{
				"", names[i], a.Ends[0].Asset, a.Ends[len(a.Ends)-1].Asset,
				comma(a.Count), comma(a.Profitable), number(a.MeanSharpe, 2), number(a.MedianSharpe, 2),
			})
		}
	}
	if len(rows) > 1 {
		p.table("Each asset or pair on its own; "+results.AssetsFile+" has them all", 4, rows)
	}
}

// foldTable prints a row for each fold. Its one label is empty, which indents it.
func (p *printer) foldTable(w results.Walk, title string, headings []string, entry func(fold, column int) string) {
	rows := [][]string{append([]string{"", "fold"}, headings...)}
	for fold := range w.Folds {
		row := []string{"", fmt.Sprint(fold + 1)}
		for column := range headings {
			row = append(row, entry(fold, column))
		}
		rows = append(rows, row)
	}
	p.table(title, 1, rows)
}

// voteCell shows the vote of an agent's seeds as one seed, which has only means and their intervals.
func voteCell(vote *results.Vote) *results.Cell {
	cell := &results.Cell{OK: 1, Metrics: map[string]results.Statistics{}}
	for name, value := range vote.Values {
		s := cell.Spread(name)
		s.Mean = value
		if i, ok := vote.Intervals[name]; ok {
			s.MeanInterval = i
		}
		cell.Metrics[name] = s
	}
	return cell
}

// inSample is a line's mean on the bars that it trained on.
func (p *printer) inSample(c *results.Cell, m results.Metric) string {
	trained := p.run.Summary.CellOf(c.Agent, c.Point, results.InSample)
	if trained == nil {
		return "-"
	}
	return number(m.Shown(trained.Spread(m.Name).Mean), m.Decimals)
}

// returnsTitle explains the short table of a study in returns, which has no column for its one test.
func (p *printer) returnsTitle() string {
	if p.hasFolds() {
		return " Figures are out of sample, in the test " + p.tests()[0] + ", unless marked."
	}
	return " All figures are in sample."
}

// returnColumns are the usual figures of a study in returns.
func (p *printer) returnColumns() []column {
	mean := func(name, unit string) func(line) string {
		return func(l line) string {
			return withSign(number(l.cell.Spread(name).Mean, p.run.Record.Metric(name).Decimals), unit)
		}
	}
	inSample := func(name, unit string) column {
		return column{"in sample", func(l line) string {
			if !p.hasFolds() {
				return noFigure
			}
			return withSign(p.inSample(l.cell, p.run.Record.Metric(name)), unit)
		}}
	}
	sharpe := p.run.Record.Metric(results.FoldMetric)
	return []column{
		{"yearly return", mean(results.ReturnMetric, "%")},
		inSample(results.ReturnMetric, "%"),
		{"volatility", mean(results.VolatilityMetric, "%")},
		{"Sharpe", mean(sharpe.Name, "")},
		{"95% interval", func(l line) string { return interval(l.cell.Spread(sharpe.Name).MeanInterval, sharpe.Decimals) }},
		inSample(sharpe.Name, ""),
		{"Sortino", mean(results.SortinoMetric, "")},
		{"drawdown", mean(results.DrawdownMetric, "%")},
	}
}

func withSign(figure, unit string) string {
	if figure == noFigure {
		return figure
	}
	return figure + unit
}

package terminal

import (
	"fmt"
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

	headings := []string{"training bars", "test bars", "from", "to", "centre", "scale"}
	if w.Pair {
		headings = append(headings, "hedge ratio")
	}
	p.foldTable(w, "Folds, each fitted on its training bars alone", headings, func(fold, column int) string {
		f := w.Folds[fold]
		return []string{
			fmt.Sprint(f.TrainBars), fmt.Sprint(f.Bars), f.From, f.To,
			fmt.Sprintf("%.6g", f.Centre), fmt.Sprintf("%.4g", f.Scale), fmt.Sprintf("%.4g", f.Ratio),
		}[column]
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
	return number(trained.Spread(m.Name).Mean, m.Decimals)
}

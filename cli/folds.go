package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/shoal-rl/shoal/study/results"
)

// walks prints the terms and the folds of a study on a price history.
func (p *printer) walks() {
	for _, w := range p.run.Summary.Walks {
		if label := p.run.Record.Markets[w.Market].Label; label != "" {
			fmt.Fprintln(&p.text, "With", label)
		}
		fmt.Fprintf(&p.text, "%s\n\n", strings.Join(w.Terms, "\n"))
		if len(w.Folds) == 0 {
			continue
		}
		fitted := [][]string{{"fold", "training bars", "test bars", "from", "to", "centre", "scale"}}
		scores, choices := [][]string{{"fold"}}, [][]string{{"fold"}}
		for i, f := range w.Folds {
			fold := fmt.Sprint(i + 1)
			fitted = append(fitted, []string{fold, fmt.Sprint(f.TrainBars), fmt.Sprint(f.Bars), f.From, f.To, fmt.Sprintf("%.6g", f.Centre), fmt.Sprintf("%.4g", f.Scale)})
			if w.Pair {
				fitted[i+1] = append(fitted[i+1], fmt.Sprintf("%.4g", f.Ratio))
			}
			scores, choices = append(scores, []string{fold}), append(choices, []string{fold})
		}
		if w.Pair {
			fitted[0] = append(fitted[0], "hedge ratio")
		}
		for _, walker := range w.Agents {
			scores[0] = append(scores[0], walker.Agent)
			if walker.Folds[0].Chosen != "" {
				choices[0] = append(choices[0], walker.Agent)
			}
			for i, f := range walker.Folds {
				scores[i+1] = append(scores[i+1], fmt.Sprintf("%s %7s", number(f.OutOfSample, 2), "("+number(f.InSample, 2)+")"))
				if f.Chosen != "" {
					choices[i+1] = append(choices[i+1], f.Chosen)
				}
			}
		}
		p.grid("Folds, each fitted on its training bars alone", fitted)
		p.grid("Sharpe ratio in each fold: out of sample (in sample)", scores)
		if len(choices[0]) > 1 {
			p.grid("Chosen on the end of each training part", choices)
		}
	}
}

func (p *printer) grid(title string, rows [][]string) {
	fmt.Fprintln(&p.text, title)
	table := tabwriter.NewWriter(&p.text, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t")+"\t")
	}
	_ = table.Flush() // a strings.Builder takes anything
	fmt.Fprintln(&p.text)
}

// tests are those that get lines. An eval with no new dates has only figures in sample to show.
func (p *printer) tests() []string {
	if walks := p.run.Summary.Walks; len(walks) > 0 && len(walks[0].Folds) == 0 {
		return []string{results.InSample}
	}
	return p.run.JudgedTests()
}

// withVote adds a line for the vote of the last line's seeds, if they have one.
func (p *printer) withVote(market int) {
	last := p.lines[len(p.lines)-1]
	walker := p.run.Summary.WalkAgentOf(last.cell.Agent, market)
	if walker == nil || walker.Vote == nil {
		return
	}
	cell := &results.Cell{OK: 1, Metrics: map[string]results.Statistics{}}
	for name, value := range walker.Vote.Values {
		s := cell.Spread(name)
		if i, ok := walker.Vote.Intervals[name]; ok {
			s.MeanInterval = i
		}
		s.Mean = value
		cell.Metrics[name] = s
	}
	labels := slices.Clone(last.labels)
	labels[len(labels)-1] += " (vote)"
	p.lines = append(p.lines, line{labels, cell})
}

// inSample is the mean that stands beside a cell's.
func (p *printer) inSample(c *results.Cell, metric string) results.Number {
	if seen := p.run.Summary.CellOf(c.Agent, c.Point, results.InSample); seen != nil {
		return seen.Spread(metric).Mean
	}
	return results.Number(math.NaN())
}

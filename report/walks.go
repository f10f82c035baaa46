package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-rl/shoal/report/internal/chart"
	"github.com/shoal-rl/shoal/study/results"
)

// walks shows the record of each study on a price history, through time and by fold.
func (v *view) walks(yield func(block) bool) {
	for _, r := range v.runs {
		for _, w := range r.Summary.Walks {
			b := block{
				Heading: joined(r.label, r.Record.Markets[w.Market].Label), Notes: w.Terms, InPairs: true, Tables: append(r.foldTables(w), r.edgeTable(w)),
				Caption: "Every bar shown is out of sample: each fold trades with what it fitted before its first bar. A line is the median seed, and a band holds the middle 80% of seeds. " +
					"Below the diagonal a fold did worse out of sample than in it.",
			}
			walkers := w.Agents[:min(len(w.Agents), 2*len(hues))]
			for _, walker := range walkers {
				b.addLineKey(walker.Agent, r.style(walker.Agent))
				if walker.Vote != nil {
					b.addLineKey(walker.Agent+" (vote)", dashed(r.style(walker.Agent)))
				}
			}
			b.Panels = []panel{r.equityPanel(w, walkers), r.foldPanel(walkers)}
			if !yield(b) {
				return
			}
		}
	}
}

func (r *run) equityPanel(w results.Walk, walkers []results.WalkAgent) panel {
	pane, ends := chart.Pane{Y: chart.Axis{Label: "P&L so far (price units)"}, Height: paneHeight}, []string{}
	for _, walker := range walkers {
		if e, ink := walker.Equity, r.style(walker.Agent); len(e.Median) > 0 {
			pane.Series = append(pane.Series, chart.Series{Style: ink, X: w.Years, Y: float64s(e.Median), Low: float64s(e.Low), High: float64s(e.High)})
			ends = append(ends, fmt.Sprintf("%s ends at %.3g", walker.Agent, e.Median[len(e.Median)-1]))
			if walker.Vote != nil {
				pane.Series = append(pane.Series, chart.Series{Style: dashed(ink), X: w.Years, Y: float64s(walker.Vote.Equity), Thin: true})
			}
		}
	}
	x := chart.Axis{Label: "year", Tight: true, Plain: true}
	if first := w.Years[0]; w.Years[len(w.Years)-1]-first < 3 {
		x = chart.Axis{Label: "days from " + w.Folds[0].From[:len("2006-01-02")], Tight: true}
		days := make([]float64, len(w.Years))
		for i, year := range w.Years {
			days[i] = (year - first) * 365.25
		}
		for i := range pane.Series {
			pane.Series[i].X = days
		}
	}
	return linePanel("P&L after costs", strings.Join(ends, "; "), x, pane)
}

// foldPanel has a dot for each agent in each fold.
func (r *run) foldPanel(walkers []results.WalkAgent) panel {
	pane := chart.Pane{Y: chart.Axis{Label: "out of sample"}, Height: paneHeight}
	reach := []float64{0}
	for _, walker := range walkers {
		for _, f := range walker.Folds[:min(len(walker.Folds), 40)] {
			x, y := []float64{float64(f.InSample)}, []float64{float64(f.OutOfSample)}
			pane.Series, reach = append(pane.Series, chart.Series{Style: r.style(walker.Agent), X: x, Y: y, Marked: true}), chart.Extent(reach, x)
		}
	}
	pane.Series = slices.Insert(pane.Series, 0, chart.Series{Style: chart.Style{Color: grey}, X: reach, Y: reach, Thin: true})
	return linePanel("Sharpe ratio of each fold", "Out of sample against in sample.", chart.Axis{Label: "in sample"}, pane)
}

func (r *run) foldTables(w results.Walk) []*table {
	folds := &table{Title: "Folds", Names: 3, Head: []string{"fold", "from", "to", "test bars", "training bars", "centre", "scale"}}
	if w.Pair {
		folds.Head = append(folds.Head, "hedge ratio")
	}
	for i, f := range w.Folds {
		row := []string{count(i + 1), f.From, f.To, count(f.Bars), count(f.TrainBars)}
		for _, x := range []float64{f.Centre, f.Scale, f.Ratio} {
			row = append(row, strconv.FormatFloat(x, 'g', 5, 64))
		}
		folds.add(row[:len(folds.Head)]...)
	}
	ratio := results.Metric{Decimals: 2}
	scores := &table{Title: "Sharpe ratio by fold, as a mean over seeds", Folded: true, Names: 3, Head: []string{"agent", "fold", "chosen", "out of sample", "in sample"}}
	votes := &table{Title: "The vote of each agent's seeds", Names: 2, Head: []string{"agent", "figure", "value", "interval"}}
	for _, walker := range w.Agents {
		for i, f := range walker.Folds {
			scores.add(walker.Agent, count(i+1), f.Chosen, number(ratio, f.OutOfSample), number(ratio, f.InSample))
		}
		for _, m := range r.metricsIn(results.Score) {
			if vote := walker.Vote; vote != nil && m.Utility == nil {
				votes.add(walker.Agent, withUnit(m), number(m, vote.Values[m.Name]), interval(m, vote.Intervals[m.Name]))
			}
		}
	}
	return []*table{folds, scores, votes}
}

// edgeTable has the evidence behind the verdict on each agent and each vote.
func (r *run) edgeTable(w results.Walk) *table {
	t := &table{
		Title: "The test of an edge", Names: 2,
		Head: []string{"agent", "first unmet condition", "mean position", "P&L over a passive holding", "interval", "p", "p (Holm)", "detectable Sharpe ratio"},
	}
	pnl, ratio := r.Record.Metric("mean_pnl"), results.Metric{Decimals: 2}
	add := func(name string, test *results.EdgeTest) {
		if test != nil && test.P.Known() {
			t.add(name, cmp.Or(string(test.Unmet), "none"), number(ratio, test.MeanPosition),
				signed(pnl, test.OverPassive), interval(pnl, test.OverPassiveInterval),
				probability(test.P), probability(test.HolmP), number(ratio, test.DetectableSharpe))
		}
	}
	for _, said := range r.Summary.Verdicts {
		walker := r.Summary.WalkAgentOf(said.Agent, said.Market)
		if said.Market != w.Market || walker == nil {
			continue
		}
		add(said.Agent, said.EdgeTest)
		if walker.Vote != nil {
			add(said.Agent+" (vote)", walker.Vote.EdgeTest)
		}
	}
	return t
}

// inSampleHeadlines has the figure that stands beside a walk-forward verdict's.
func (r *run) inSampleHeadlines(said results.Verdict) []headline {
	if len(r.Summary.Walks) == 0 {
		return nil
	}
	m := r.Record.Metric("sharpe")
	return []headline{{number(m, r.cells[place{said.Agent, said.Point, results.InSample}].Spread(m.Name).Mean), "in sample"}}
}

func walksFit(r *results.Run) bool {
	return all(r.Summary.Walks, func(w results.Walk) bool {
		return within(w.Market, r.Record.Markets) && slices.Contains(r.Record.Tests, results.InSample) &&
			len(w.Years) > 0 && len(w.Folds) > 0 && len(w.Folds[0].From) >= len("2006-01-02") &&
			all(w.Agents, func(walker results.WalkAgent) bool {
				e := walker.Equity
				return len(e.Low) == len(e.Median) && len(e.High) == len(e.Median) && (len(e.Median) == 0 || len(e.Median) == len(w.Years)) &&
					(walker.Vote == nil || len(walker.Vote.Equity) == len(w.Years))
			})
	})
}

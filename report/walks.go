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

const (
	walkCaption = "Every bar shown is out of sample: each fold trades with what it fitted before its first bar. " +
		"A line is the median seed, and a band holds the middle 80% of seeds. Below the diagonal a fold did worse out of sample than in it."
	walkTuningCaption = "Each cell is the mean over seeds. The outlined one is the final policy, chosen on the last bars of the history. " +
		"The test's cells keep one point through all folds, so the best of them is no fair score. " +
		"The fair one is the walk-forward record, in which each fold chose on its own training part."
)

// walks shows the record of each study on a price history, through time and by fold.
func (v *view) walks(yield func(block) bool) {
	for _, r := range v.runs {
		for _, w := range r.Summary.Walks {
			b := block{
				Heading: joined(r.label, r.Record.Markets[w.Market].Label), Notes: w.Terms, InPairs: true,
				Caption: walkCaption,
			}
			agents := w.Agents[:min(len(w.Agents), 2*len(hues))]
			active := diarists(agents)
			b.Tables = slices.Concat(r.yearTables(w, active), []*table{r.tradeTable(w.Market)}, r.foldTables(w), []*table{r.edgeTable(w)})
			for _, agent := range agents {
				b.addLineKey(agent.Agent, r.style(agent.Agent))
				if agent.Vote != nil {
					b.addLineKey(agent.Agent+" (vote)", dashed(r.style(agent.Agent)))
				}
			}
			b.Panels = []panel{r.equityPanel(w, agents), r.foldPanel(agents)}
			if len(active) > 0 {
				b.Panels = slices.Insert(b.Panels, 1, r.drawdownPanel(w, active))
				b.InPairs = false
				b.explain("A learner's drawdown and years are those of the vote of its seeds.")
			}
			if !yield(b) {
				return
			}
		}
	}
}

func (r *run) equityPanel(w results.Walk, agents []results.WalkAgent) panel {
	pane := chart.Pane{Y: chart.Axis{Label: "P&L so far (price units)"}, Height: paneHeight}
	x, times := timeAxis(w)
	var ends []string
	for _, agent := range agents {
		style := r.style(agent.Agent)
		if e := agent.Equity; len(e.Median) > 0 {
			line := chart.Series{Style: style, X: times, Y: float64s(e.Median), Low: float64s(e.Low), High: float64s(e.High)}
			pane.Series = append(pane.Series, line)
			ends = append(ends, fmt.Sprintf("%s ends at %.3g", agent.Agent, e.Median[len(e.Median)-1]))
			if agent.Vote != nil {
				pane.Series = append(pane.Series, chart.Series{Style: dashed(style), X: times, Y: float64s(agent.Vote.Equity), Thin: true})
			}
		}
	}
	if !w.InReturns {
		return linePanel("P&L after costs", strings.Join(ends, "; "), x, pane)
	}
	pane.Y.Label = "capital"
	var values []float64
	for _, line := range pane.Series {
		values = append(values, line.Y...)
	}
	if growsManyfold(values) {
		pane.Y = chart.Axis{Label: "capital (log scale)", Log: true}
	}
	return linePanel("Growth of 1, after costs", strings.Join(ends, "; "), x, pane)
}

// growsManyfold reports whether the positive values span enough for a log scale to be of help.
func growsManyfold(values []float64) bool {
	extent := chart.Extent(filter(values, func(x float64) bool { return x > 0 }))
	return extent != nil && extent[1] > 10*extent[0]
}

// timeAxis returns the axis of a walk's time, with the place on it of each of its Years.
func timeAxis(w results.Walk) (chart.Axis, []float64) {
	first := w.Years[0]
	if w.Years[len(w.Years)-1]-first >= 3 {
		return chart.Axis{Label: "year", Tight: true, Plain: true}, w.Years
	}
	days := make([]float64, len(w.Years))
	for i, year := range w.Years {
		days[i] = (year - first) * 365.25
	}
	return chart.Axis{Label: "days from " + w.Folds[0].From[:len("2006-01-02")], Tight: true}, days
}

// foldPanel has a dot for each agent in each fold.
func (r *run) foldPanel(agents []results.WalkAgent) panel {
	pane := chart.Pane{Y: chart.Axis{Label: "out of sample"}, Height: paneHeight}
	reach := []float64{0}
	for _, agent := range agents {
		for _, f := range agent.Folds[:min(len(agent.Folds), 40)] {
			x, y := []float64{float64(f.InSample)}, []float64{float64(f.OutOfSample)}
			pane.Series = append(pane.Series, chart.Series{Style: r.style(agent.Agent), X: x, Y: y, Marked: true})
			reach = chart.Extent(reach, x)
		}
	}
	pane.Series = slices.Insert(pane.Series, 0, chart.Series{Style: chart.Style{Color: grey}, X: reach, Y: reach, Thin: true})
	return linePanel("Sharpe ratio of each fold", "Out of sample against in sample.", chart.Axis{Label: "in sample"}, pane)
}

// foldTable lists the folds, with what each has fitted.
func foldTable(w results.Walk) *table {
	folds := &table{Title: "Folds", Names: 3, Head: []string{"fold", "from", "to", "test bars", "training bars"}}
	if !w.Trailing {
		folds.Head = append(folds.Head, "centre", "scale")
	}
	if w.Pair {
		folds.Head = append(folds.Head, "hedge ratio")
	}
	if slices.ContainsFunc(w.Folds, func(f results.Fold) bool { return f.Pairs != nil }) {
		folds.Head, folds.Names = slices.Insert(folds.Head, 3, "pairs"), 4
	}
	fitted := func(x float64) string { return strconv.FormatFloat(x, 'g', 5, 64) }
	for i, f := range w.Folds {
		cells := map[string]string{
			"fold": count(i + 1), "from": f.From, "to": f.To, "pairs": f.Picks(),
			"test bars": count(f.Bars), "training bars": count(f.TrainBars),
			"centre": fitted(f.Centre), "scale": fitted(f.Scale), "hedge ratio": fitted(f.Ratio),
		}
		var row []string
		for _, heading := range folds.Head {
			row = append(row, cells[heading])
		}
		folds.add(row...)
	}
	return folds
}

func (r *run) foldTables(w results.Walk) []*table {
	scores := &table{
		Title: "Sharpe ratio by fold, as a mean over seeds", Folded: true, Names: 3,
		Head: []string{"agent", "fold", "chosen", "out of sample", "in sample"},
	}
	votes := &table{Title: "The vote of each agent's seeds", Names: 2, Head: []string{"agent", "figure", "value", "interval"}}
	for _, agent := range w.Agents {
		for i, f := range agent.Folds {
			scores.add(agent.Agent, count(i+1), f.Chosen, number(ratio, f.OutOfSample), number(ratio, f.InSample))
		}
		for _, m := range r.metricsIn(results.Score) {
			if vote := agent.Vote; vote != nil && m.Utility == nil {
				votes.add(agent.Agent, withUnit(m), number(m, vote.Values[m.Name]), interval(m, vote.Intervals[m.Name]))
			}
		}
	}
	return []*table{foldTable(w), scores, votes}
}

// edgeTable has the evidence behind the verdict on each agent and each vote.
func (r *run) edgeTable(w results.Walk) *table {
	pnl, lead := r.Record.Metrics[0], "P&L over a passive holding" // the first metric on a price history is the profit
	if w.InReturns {
		lead = withUnit(pnl) + " over a passive holding"
	}
	t := &table{
		Title: "The test of an edge", Names: 2,
		Head: []string{
			"agent", "first unmet condition", "mean position", lead, "interval",
			"p", "p (Holm)", "detectable Sharpe ratio",
		},
	}
	add := func(name string, test *results.EdgeTest) {
		if test != nil && test.P.Known() {
			t.add(name, cmp.Or(string(test.Unmet), "none"), number(ratio, test.MeanPosition),
				signed(pnl, test.OverPassive), interval(pnl, test.OverPassiveInterval),
				probability(test.P), probability(test.HolmP), number(ratio, test.DetectableSharpe))
		}
	}
	for _, verdict := range r.Summary.Verdicts {
		agent := r.Summary.WalkAgentOf(verdict.Agent, verdict.Market)
		if verdict.Market != w.Market || agent == nil {
			continue
		}
		add(verdict.Agent, verdict.EdgeTest)
		if agent.Vote != nil {
			add(verdict.Agent+" (vote)", agent.Vote.EdgeTest)
		}
	}
	return t
}

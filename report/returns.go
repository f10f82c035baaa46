package report

import (
	"slices"

	"github.com/shoal-rl/shoal/study/results"
)

// usualFigures name what a desk looks at first in a study in returns.
var usualFigures = []string{
	results.ReturnMetric, results.VolatilityMetric, results.FoldMetric, results.SortinoMetric, results.DrawdownMetric,
}

// withYearlyMetrics returns a copy of a run whose metrics are as people are shown them.
func withYearlyMetrics(r *results.Run) *results.Run {
	shown := *r
	for _, list := range []*[]results.Metric{&shown.Record.Metrics, &shown.Record.CurveMetrics} {
		*list = slices.Clone(*list)
		for i, m := range *list {
			(*list)[i] = r.Summary.Yearly(m)
		}
	}
	return &shown
}

// walkHeadlines returns the figures beside a verdict on prices, given those that any verdict has.
func (r *run) walkHeadlines(verdict results.Verdict, scores []headline) []headline {
	unseen := r.cells[cellKey{verdict.Agent, verdict.Point, verdict.Test}]
	seen := r.cells[cellKey{verdict.Agent, verdict.Point, results.InSample}]
	sharpe := r.Record.Metric(results.FoldMetric)
	inSample := headline{number(sharpe, seen.Spread(sharpe.Name).Mean), "in sample"}
	if !r.Summary.InReturns() || unseen.OK == 0 {
		return append(scores, inSample)
	}
	mean := func(name, label string) headline {
		return headline{figureOf(r.Record.Metric(name), unseen.Spread(name).Mean), label}
	}
	inSample.Label = "Sharpe ratio in sample"
	return []headline{
		mean(results.ReturnMetric, "yearly return"), mean(results.VolatilityMetric, "volatility"), mean(results.DrawdownMetric, "drawdown"),
		mean(sharpe.Name, "Sharpe ratio, "+interval(ratio, unseen.Spread(sharpe.Name).MeanInterval)),
		inSample, mean(results.SortinoMetric, "Sortino ratio"),
	}
}

// usualTable has the usual figures of every agent and vote in a market. It is empty unless the study is in returns.
func (r *run) usualTable(market int) *table {
	t := &table{Title: "The usual figures: out of sample (in sample)", Names: 1, Head: []string{"agent"}}
	if r.Summary.InReturns() {
		r.fillWithMeans(t, market, usualFigures)
	}
	return t
}

// tradeTable is empty for a folder from before trades were counted.
func (r *run) tradeTable(market int) *table {
	t := &table{Title: "Trades: out of sample (in sample)", Names: 1, Head: []string{"agent"}}
	if hasMetric(r.Record.Metrics, results.Metric{Name: results.HitRateMetric}) {
		r.fillWithMeans(t, market, []string{results.TradesMetric, results.HitRateMetric, results.HoldingMetric})
	}
	return t
}

// fillWithMeans gives a table a column for each metric, and a row for each agent and vote. A Sharpe ratio is followed by its interval.
func (r *run) fillWithMeans(t *table, market int, names []string) {
	for _, name := range names {
		t.Head = append(t.Head, r.Record.Metric(name).Label)
		if name == results.FoldMetric {
			t.Head = append(t.Head, "its interval")
		}
	}
	add := func(agent string, bounds results.Interval, text func(results.Metric) string) {
		row := []string{agent}
		for _, name := range names {
			row = append(row, text(r.Record.Metric(name)))
			if name == results.FoldMetric {
				row = append(row, interval(r.Record.Metric(name), bounds))
			}
		}
		t.add(row...)
	}
	for _, agent := range r.Summary.Walks[market].Agents {
		point := r.PointOf(agent.Agent, market)
		unseen, seen := r.cells[cellKey{agent.Agent, point, r.Record.Tests[0]}], r.cells[cellKey{agent.Agent, point, results.InSample}]
		add(agent.Agent, unseen.Spread(results.FoldMetric).MeanInterval, func(m results.Metric) string {
			if m.Name == results.TradesMetric { // the folds' training parts overlap, so their trades do not add up
				return figureOf(m, unseen.Spread(m.Name).Mean)
			}
			return figureOf(m, unseen.Spread(m.Name).Mean) + " (" + figureOf(m, seen.Spread(m.Name).Mean) + ")"
		})
		if vote := agent.Vote; vote != nil {
			value := func(m results.Metric) string { return figureOf(m, vote.Values[m.Name]) }
			add(agent.Diarist(), vote.Intervals[results.FoldMetric], value)
		}
	}
}

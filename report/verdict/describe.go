package verdict

import (
	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// describe makes a cell of each agent's scores.
func (a *analysis) describe() {
	known := map[*results.Status]map[string]results.Statistics{} // points may share their scores
	for _, s := range a.run.Scores {
		entry := a.Entries[s.Agent][s.Point]
		fresh := known[&s.Status[0]] == nil
		if fresh {
			known[&s.Status[0]] = a.byMetric(s)
		}
		failed := s.Failed()
		a.summary.Cells = append(a.summary.Cells, results.Cell{
			Agent: s.Agent, Point: s.Point, Test: s.Test, OK: a.record.Seeds - failed, Failed: failed,
			Conditional: entry.Conditional, Metrics: known[&s.Status[0]],
		})
		if fresh && entry.Panels != nil {
			a.useHistoryIntervals(&a.summary.Cells[len(a.summary.Cells)-1])
		}
	}
}

// fitDecimals adds decimals where rewards are in small units, until each metric
// can be read in every market.
func (a *analysis) fitDecimals() {
	for i := range a.record.Metrics {
		m := &a.record.Metrics[i]
		largest := make([]results.Number, len(a.record.Markets))
		for _, cell := range a.summary.Cells {
			market := a.record.Points[cell.Point].Market
			if s := cell.Spread(m.Name); s.Mean.Known() {
				largest[market] = max(largest[market], s.Mean, -s.Mean, s.Max)
			}
		}
		digits := map[results.Role]int{results.Score: 3, results.Exact: 3, results.Conduct: 2}[m.Role]
		for _, x := range largest {
			if digits > 0 {
				m.Decimals = decimalsFor(x, digits, m.Decimals)
			}
		}
	}
}

func (a *analysis) byMetric(s results.Scores) map[string]results.Statistics {
	byMetric := map[string]results.Statistics{}
	for _, m := range a.record.Metrics {
		sample := stats.NewSample(s.Values[m.Name])
		if m.Role == results.Conduct { // which has no worst end
			sample = sample.Survivors()
		}
		if sample.Len() > 0 || m.Role == results.Score {
			byMetric[m.Name] = statistics(sample)
		}
	}
	return byMetric
}

func statistics(s stats.Sample) results.Statistics {
	mean, iqm := s.Mean(), s.IQM()
	quantile := func(p float64) results.Number { return results.Number(s.Quantile(p)) }
	return results.Statistics{
		Mean: results.Number(mean.Value), MeanInterval: interval(mean), Deviation: results.Number(s.Deviation()),
		IQM: results.Number(iqm.Value), IQMInterval: interval(iqm),
		Min: quantile(0), Q05: quantile(0.05), Q25: quantile(0.25), Median: quantile(0.5),
		Q75: quantile(0.75), Q95: quantile(0.95), Max: quantile(1),
	}
}

func interval(e stats.Estimate) results.Interval {
	low, high := e.Interval()
	return results.Interval{Low: results.Number(low), High: results.Number(high)}
}

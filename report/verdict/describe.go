package verdict

import (
	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// describe makes a cell of each agent's scores.
func (j *judge) describe() {
	known := map[*results.Status]map[string]results.Statistics{} // points may share their scores
	for _, s := range j.run.Scores {
		fresh, entry := known[&s.Status[0]] == nil, j.Entries[s.Agent][s.Point]
		if fresh {
			known[&s.Status[0]] = j.spreads(s)
		}
		failed := s.Failed()
		j.summary.Cells = append(j.summary.Cells, results.Cell{
			Agent: s.Agent, Point: s.Point, Test: s.Test, OK: j.record.Seeds - failed, Failed: failed,
			Conditional: entry.Conditional, Metrics: known[&s.Status[0]],
		})
		if fresh && entry.Panels != nil {
			j.widen(&j.summary.Cells[len(j.summary.Cells)-1])
		}
	}
}

// fitDecimals adds decimals where rewards are in small units, as in a currency
// pair, until each figure can be read in every market.
func (j *judge) fitDecimals() {
	for i := range j.record.Metrics {
		m, largest := &j.record.Metrics[i], make([]results.Number, len(j.record.Markets))
		for _, cell := range j.summary.Cells {
			if s, market := cell.Spread(m.Name), j.record.Points[cell.Point].Market; s.Mean.Known() {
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

func (j *judge) spreads(s results.Scores) map[string]results.Statistics {
	spreads := map[string]results.Statistics{}
	for _, m := range j.record.Metrics {
		sample := stats.NewSample(s.Values[m.Name])
		if m.Role == results.Conduct { // which has no worst end
			sample = sample.Survivors()
		}
		if sample.Len() > 0 || m.Role == results.Score {
			spreads[m.Name] = spread(sample)
		}
	}
	return spreads
}

func spread(s stats.Sample) results.Statistics {
	mean, iqm := s.Mean(), s.IQM()
	quantile := func(p float64) results.Number { return results.Number(s.Quantile(p)) }
	return results.Statistics{
		Mean: results.Number(mean.Value), MeanInterval: interval(mean), Deviation: results.Number(s.Deviation()),
		IQM: results.Number(iqm.Value), IQMInterval: interval(iqm),
		Min: quantile(0), Q05: quantile(0.05), Q25: quantile(0.25), Median: quantile(0.5), Q75: quantile(0.75), Q95: quantile(0.95), Max: quantile(1),
	}
}

func interval(e stats.Estimate) results.Interval {
	low, high := e.Interval()
	return results.Interval{Low: results.Number(low), High: results.Number(high)}
}

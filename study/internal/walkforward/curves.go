package walkforward

import (
	"slices"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/study/internal/training"
	"github.com/shoal-rl/shoal/study/results"
)

// curveMetrics describes the columns of curves.csv, given those of results.csv. Each score has two.
func (p *plan) curveMetrics(record *results.Record) (metrics []results.Metric) {
	all := p.scoring.CurveMetrics()
	scores := len(p.scoring.OnCurves())
	for _, bars := range [][2]string{{results.TrainPrefix, " on the training bars"}, {results.HeldOutPrefix, " on the held-out bars"}} {
		for _, score := range all[:scores] {
			m := record.Metric(score.Name)
			m.Name, m.Label = bars[0]+m.Name, m.Label+bars[1]
			metrics = append(metrics, m)
		}
	}
	kept := results.Metric{Name: results.KeptMetric, Label: "share of seeds that keep this stop", Decimals: 2, Role: results.Diagnosis}
	return slices.Concat(metrics, []results.Metric{kept}, all[scores:])
}

// addCurves adds those of an agent's trainings that stopped early.
func addCurves(run *results.Run, agent string, point int, trainings []labelled) {
	record := &run.Record
	for _, t := range trainings {
		if t.Curve == nil {
			continue
		}
		run.Curves = append(run.Curves, results.Curve{Agent: agent, Point: point, Fold: t.label, Steps: t.Curve.Steps, Values: t.Curve.Values})
		shape := results.CurveShape{Agent: agent, Point: point, Fold: t.label, Steps: t.Curve.Steps, Metrics: t.CurveMetrics}
		record.Curves = append(record.Curves, shape)
		for _, metric := range t.CurveMetrics {
			record.CurveMetrics = training.WithMetric(record.CurveMetrics, training.Diagnosis(metric, metric))
		}
	}
}

// shownIn labels a score as the finished run in a market will.
func shownIn(m *history.Market) func(results.Metric) results.Metric {
	record := results.Record{Metrics: newScorer(0, m.InReturns).columns(1)}
	walk := results.Walk{InReturns: m.InReturns, BarsPerYear: m.BarsPerYear}
	return func(score results.Metric) results.Metric { return walk.Yearly(record.Metric(score.Name)) }
}

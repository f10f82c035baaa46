package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/report/internal/chart"
	"github.com/shoal-rl/shoal/study/results"
)

const stoppingCaption = "The final training, on the whole history. A line is the median seed, and a band the middle 80% of seeds. " +
	"Where the training score rises and the held-out one does not, the agent is learning its bars by heart. " +
	"Each seed keeps its best policy on the held-out bars, which flatters that score, so only the folds' tests are fair."

func stopsEarly(e entry) bool { return e.curve().Values[results.KeptMetric] != nil }

// stoppingBlock sets a learner's scores on its training bars against those on the held-out ones.
func (e entry) stoppingBlock(heading string) block {
	b := block{Heading: joined(heading, e.name()), InPairs: true, Caption: stoppingCaption, Tables: []*table{e.stoppingTable()}}
	trained, heldOut := dashed(chart.Style{Color: slate}), chart.Style{Color: e.style().Color}
	b.addLineKey("training bars", trained)
	b.addLineKey("held-out bars", heldOut)
	curve := e.curve()
	for _, m := range e.run.Record.CurveMetrics {
		name, ok := strings.CutPrefix(m.Name, results.HeldOutPrefix)
		if !ok {
			continue
		}
		score := e.run.Record.Metric(name)
		lines := []chart.Series{band(curve, e.run.Record.Metric(results.TrainPrefix+name)), band(curve, m)}
		lines[0].Style, lines[1].Style = trained, heldOut
		if chart.Extent(lines[1].Y, lines[1].High) == nil {
			continue
		}
		x := stepsAxis(lines)
		if first, last := curve.Steps[0], curve.Steps[len(curve.Steps)-1]; first > 0 && last > 10*first {
			x = chart.Axis{Label: logStepsLabel, Log: true}
		}
		scores := chart.Pane{Y: chart.Axis{Label: axisLabel(score)}, Height: 160, Series: lines}
		kept := chart.Pane{Y: chart.Axis{Label: "% kept", Cover: []float64{0}, Few: true}, Height: 50, Series: keptStems(curve, heldOut)}
		alt := fmt.Sprintf("%s on the training and the held-out bars, and the share of seeds that keep each stop.", capital(score.Label))
		title := capital(score.Label) + ", and where seeds stopped"
		b.Panels = append(b.Panels, panel{Title: title, Chart: chart.Lines(alt, x, scores, kept)})
	}
	return b
}

// keptStems has the percentage of seeds that keep the policy of each stop.
func keptStems(curve *results.Curve, style chart.Style) []chart.Series {
	stems := chart.Series{Style: style, Scatter: true, ErrorBars: true}
	for stop, marks := range curve.Values[results.KeptMetric] {
		if keepers := len(filter(marks, isKept)); keepers > 0 {
			share := 100 * float64(keepers) / float64(len(marks))
			stems.Add(float64(curve.Steps[stop]), share, 0, share)
		}
	}
	return []chart.Series{stems}
}

func isKept(mark float64) bool { return mark == 1 }

// stoppingTable describes the policies that are kept in each of a learner's trainings.
func (e entry) stoppingTable() *table {
	t := &table{
		Title: "Where each training stopped: medians over seeds", Folded: true, Names: 1,
		Head: []string{"training", "step kept", "last step", "Sharpe ratio on the training bars", "on the held-out bars"},
	}
	for _, curve := range e.run.Curves {
		if curve.Agent != e.agent.Name || curve.Point != e.point {
			continue
		}
		sharpe := func(prefix string) string {
			return number(ratio, atKept(curve, func(stop, seed int) float64 { return curve.Values[prefix+results.FoldMetric][stop][seed] }))
		}
		step := atKept(curve, func(stop, _ int) float64 { return float64(curve.Steps[stop]) })
		if !math.IsNaN(step) {
			t.add(curve.Fold, count(int(step)), count(slices.Max(curve.Steps)), sharpe(results.TrainPrefix), sharpe(results.HeldOutPrefix))
		}
	}
	return t
}

// atKept is the median over seeds of a value at the stop that each keeps.
func atKept(curve results.Curve, value func(stop, seed int) float64) float64 {
	var values []float64
	for stop, marks := range curve.Values[results.KeptMetric] {
		for seed, mark := range marks {
			if isKept(mark) {
				values = append(values, value(stop, seed))
			}
		}
	}
	if values == nil {
		return math.NaN()
	}
	return stats.NewSample(values).Quantile(0.5)
}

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

const (
	paneHeight    = 200
	maxCurveSteps = 100
	logStepsLabel = "training steps for each seed (log scale)"
)

func linePanel(title, description string, x chart.Axis, pane chart.Pane) panel {
	return panel{Title: title, Chart: chart.Lines(title+". "+description, x, pane)}
}

func (v *view) curves(yield func(block) bool) {
	for _, m := range v.markets {
		learners := filter(m.entries, func(e entry) bool { return e.curve() != nil })
		for group := range slices.Chunk(learners, len(hues)) {
			for _, e := range filter(group, stopsEarly) {
				if !yield(e.stoppingBlock(m.label)) {
					return
				}
			}
			onFreshPaths := filter(group, func(e entry) bool { return !stopsEarly(e) })
			scores := curveBlock(onFreshPaths, baselinesOf(m.entries), func(role results.Role) bool { return role != results.Diagnosis })
			scores.Heading = joined(m.label, "Out-of-sample scores")
			scores.Caption = "Scores on fresh paths of the training environment. " +
				"The line is the median seed, and the band holds the middle 80% of seeds." + scores.Caption
			if slices.ContainsFunc(v.runs, func(r *run) bool { return r.Failed() > 0 }) {
				scores.Caption += " Failed seeds rank worst: they take a band to the floor, and end the line once half have failed."
			}
			training := curveBlock(group, nil, func(role results.Role) bool { return role == results.Diagnosis })
			training.Heading = joined(m.label, "Inside training")
			training.Caption = "The median and the middle 80% of the seeds that had not failed. These show whether learning was steady, " +
				"and say nothing of how good a policy is. Each algorithm has its own loss, so compare shapes and not heights."
			if !yield(scores) || !yield(training) {
				return
			}
		}
	}
}

func (e entry) curve() *results.Curve { return e.run.CurveOf(e.agent.Name, e.point) }

// curveBlock has a panel for each metric in the wanted roles that any learner has.
func curveBlock(learners, baselines []entry, wanted func(results.Role) bool) block {
	var b block
	// Curves are scored on the training market, so levels must come from a test on it.
	baselines = slices.DeleteFunc(baselines, func(e entry) bool { return e.run.trainingTest() == "" })
	var all []results.Metric
	for _, e := range learners {
		all = withMetrics(all, e.run.Record.CurveMetrics)
	}
	for _, m := range all {
		if !wanted(m.Role) || m.Name == results.KeptMetric {
			continue
		}
		pane := chart.Pane{Y: chart.Axis{Label: axisLabel(m)}, Height: paneHeight}
		var ends []string
		for _, e := range learners {
			if line := band(e.curve(), m); chart.Extent(line.Y, line.High) != nil {
				line.Style = e.style()
				pane.Series = append(pane.Series, line)
				b.addLineKey(e.name(), e.style())
				ends = append(ends, fmt.Sprintf("%s ends at %.3g", e.name(), line.Y[len(line.Y)-1]))
			}
		}
		if pane.Series == nil {
			continue
		}
		for _, e := range baselines {
			pane.Levels = append(pane.Levels, levels([]entry{e}, e.run.trainingTest(), m)...)
		}
		pane.Levels = append(pane.Levels, b.benchmarkLevels(learners[0], m)...)
		alt := "Against training steps: " + strings.Join(ends, "; ")
		b.Panels = append(b.Panels, linePanel(capital(m.Label), alt, stepsAxis(pane.Series), pane))
	}
	for _, e := range baselines {
		b.addLineKey(e.name(), dashed(e.style()))
		b.Caption = " A broken level is a baseline's mean in a test on the same environment."
	}
	return b
}

// benchmarkLevels marks what a metric would be in a game under competition and in the cartel, where a verdict has that.
func (b *block) benchmarkLevels(e entry, m results.Metric) (levels []chart.Level) {
	for _, v := range e.run.Summary.Verdicts {
		if v.Placing == nil || v.Agent != e.agent.Name || v.Market != e.market || v.Test != e.run.trainingTest() {
			continue
		}
		mark := func(name string, value results.Number) {
			style := chart.Style{Color: black, Dashes: nth(referenceDashes, len(levels))}
			b.addLineKey(name, style)
			levels = append(levels, chart.Level{Style: style, Value: toAxis(m, value)})
		}
		for _, benchmark := range v.Placing.Benchmarks {
			if benchmark.Metric == m.Name {
				mark("competition", benchmark.Competitive)
				mark("the cartel", benchmark.Cartel)
			}
		}
	}
	return levels
}

// stepsAxis is logarithmic where a short training would be lost beside a long one.
func stepsAxis(lines []chart.Series) chart.Axis {
	var ends []float64
	for _, line := range lines {
		ends = append(ends, line.X[len(line.X)-1])
	}
	if slices.Max(ends) > 8*slices.Min(ends) && slices.Min(ends) > 0 {
		return chart.Axis{Label: logStepsLabel, Log: true}
	}
	return chart.Axis{Label: "training steps for each seed", Cover: []float64{0}, Tight: true}
}

// band returns the median over seeds and the middle 80%, at up to maxCurveSteps steps.
func band(curve *results.Curve, m results.Metric) chart.Series {
	var line chart.Series
	steps := curve.Values[m.Name]
	every := 1 + (len(steps)-1)/maxCurveSteps
	for i := (len(steps) - 1) % every; i >= 0 && i < len(steps); i += every {
		seeds := stats.NewSample(allToAxis(m, steps[i]))
		if m.Role == results.Diagnosis {
			seeds = seeds.Survivors()
		}
		low := seeds.Quantile(0.1)
		if math.IsNaN(low) {
			low = math.Inf(-1)
		}
		line.Add(float64(curve.Steps[i]), seeds.Quantile(0.5), low, seeds.Quantile(0.9))
	}
	return line
}

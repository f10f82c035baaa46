package report

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot"

	"github.com/shoal-rl/shoal/report/internal/chart"
	"github.com/shoal-rl/shoal/study/results"
)

// A dataCurve is one learner's curve in a supervised study.
type dataCurve struct {
	results.DataCurve
	entry
}

// dataCurves draws the supervised studies: the means first, and then the seeds.
func (v *view) dataCurves(yield func(block) bool) {
	var labels []string
	curves := map[string][]dataCurve{}
	for _, r := range v.runs {
		for _, c := range r.Summary.DataCurves {
			labels = union(labels, c.Label)
			curves[c.Label] = append(curves[c.Label], dataCurve{c, entry{run: r, agent: results.Agent{Name: c.Agent}}})
		}
	}
	for some := range slices.Chunk(labels, 6) {
		if !yield(v.dataMeans(some, curves)) {
			return
		}
	}
	for _, label := range labels {
		b := block{Heading: joined("Each seed", label), Caption: v.seedsCaption()}
		for _, c := range curves[label][:min(len(curves[label]), len(hues))] {
			r2 := c.run.Record.Metric("r2")
			var strips []chart.Strip
			for _, size := range c.Sizes[:min(len(c.Sizes), maxEntries)] {
				c.point = size.Point
				strips = append(strips, c.strip(plural(size.Examples, "example"), c.run.Record.Tests[0], r2))
			}
			p := stripPanel(joined(c.name(), label), axisLabel(r2), strips)
			p.Title, p.Key = "", c.key()
			b.Panels = append(b.Panels, p)
		}
		if !yield(b) {
			return
		}
	}
}

func (v *view) dataMeans(labels []string, curves map[string][]dataCurve) block {
	b := block{
		Caption: fmt.Sprintf("R² on fresh examples: the mean over seeds, with its %s interval as a band. Below zero, a model does worse than predicting the mean. "+
			"A curve that still rises at its right end would gain from more data. Each panel has its own scale.", v.confidence()),
	}
	t := &table{Title: "Table of the curves", Names: 2, Head: []string{
		"curve", "agent", "examples", "parameters", "examples ÷ parameters", "failed seeds", "mean R²", "interval", "deviation",
	}}
	b.Tables = []*table{t}
	for _, label := range labels {
		r2 := curves[label][0].run.Record.Metric("r2")
		pane := chart.Pane{Y: chart.Axis{Label: "out-of-sample " + axisLabel(r2), Cover: []float64{0}}, Height: paneHeight}
		var sizes []int
		for i, c := range curves[label] {
			line := chart.Series{Style: c.style(), Marked: true}
			for _, size := range c.Sizes {
				c.point, sizes = size.Point, union(sizes, size.Examples)
				addMean(&line, float64(size.Examples), r2, size.R2)
				t.add(label, c.name(), count(size.Examples), count(size.Parameters),
					number(results.Metric{Decimals: 2}, float64(size.Examples)/float64(size.Parameters)), count(c.cell(c.run.Record.Tests[0]).Failed),
					number(r2, size.R2.Mean), interval(r2, size.R2.MeanInterval), number(r2, size.R2.Deviation))
			}
			for at, y := range line.Y {
				if y < floor(r2) {
					b.Notes = []string{fmt.Sprintf("Means below %s are drawn at that level.", number(r2, floor(r2)/100))}
				}
				line.Y[at], line.Low[at], line.High[at] = max(y, floor(r2)), max(line.Low[at], floor(r2)), min(max(line.High[at], floor(r2)), 100)
			}
			if i < maxEntries {
				pane.Series = append(pane.Series, line)
				b.addLineKey(c.name(), c.style())
			}
		}
		x := chart.Axis{Label: "training examples (log scale)", Log: true, Ticks: sizeTicks(sizes)}
		b.Panels = append(b.Panels, linePanel(capital(label), "Each agent's R² against the number of examples. The table below has the figures.", x, pane))
	}
	return b
}

// sizeTicks labels the sizes that are far enough apart on a log scale.
func sizeTicks(sizes []int) []plot.Tick {
	slices.Sort(sizes)
	var ticks []plot.Tick
	last := -1.0
	for _, size := range sizes {
		tick := plot.Tick{Value: float64(size)}
		at := plot.LogScale{}.Normalize(float64(sizes[0]), float64(sizes[len(sizes)-1]+1), tick.Value)
		if at-last > 0.13 {
			tick.Label, last = chart.Number(tick.Value), at
		}
		ticks = append(ticks, tick)
	}
	return ticks
}

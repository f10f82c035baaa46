package report

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot"

	"github.com/shoal-rl/shoal/report/internal/chart"
	"github.com/shoal-rl/shoal/study/results"
)

const r2Metric = "r2"

// hasDataCurves is true of a supervised study, whose markets are the points of its curves.
func (r *run) hasDataCurves() bool { return len(r.Summary.DataCurves) > 0 }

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
			r2 := c.run.Record.Metric(r2Metric)
			var strips []chart.Strip
			for _, size := range c.Sizes[:min(len(c.Sizes), maxEntries)] {
				c.point = size.Point
				strips = append(strips, c.strip(plural(size.Examples, "example"), c.run.Record.Tests[0], r2))
			}
			p := stripPanel(joined(c.name(), label), axisLabel(r2), strips)
			b.Panels = append(b.Panels, panel{Key: c.key(), Chart: p.Chart})
		}
		if !yield(b) {
			return
		}
	}
}

func (v *view) dataMeans(labels []string, curves map[string][]dataCurve) block {
	b := block{
		Caption: fmt.Sprintf("R² on fresh examples: the mean over seeds, with its %s interval as a band. "+
			"Below zero, a model does worse than predicting the mean. A curve that still rises at its right end would gain from more data. "+
			"Each panel has its own scale.", v.confidence()),
	}
	t := &table{Title: "Table of the curves", Names: 2, Head: []string{
		"curve", "agent", "examples", "parameters", "examples ÷ parameters", "failed seeds", "mean R²", "interval", "deviation",
	}}
	b.Tables = []*table{t}
	for _, label := range labels {
		r2 := curves[label][0].run.Record.Metric(r2Metric)
		pane := chart.Pane{Y: chart.Axis{Label: "out-of-sample " + axisLabel(r2), Cover: []float64{0}}, Height: paneHeight}
		var sizes []int
		var ceiling chart.Series
		for i, c := range curves[label] {
			line := chart.Series{Style: c.style(), Marked: true}
			for _, size := range c.Sizes {
				c.point = size.Point
				sizes = union(sizes, size.Examples)
				addMean(&line, float64(size.Examples), r2, size.R2)
				if i == 0 {
					c.addCeiling(&ceiling, float64(size.Examples))
				}
				t.add(label, c.name(), count(size.Examples), count(size.Parameters),
					number(ratio, float64(size.Examples)/float64(size.Parameters)),
					count(c.cell(c.run.Record.Tests[0]).Failed),
					number(r2, size.R2.Mean), interval(r2, size.R2.MeanInterval), number(r2, size.R2.Deviation))
			}
			b.clampToFloor(&line, r2)
			if i < maxEntries {
				pane.Series = append(pane.Series, line)
				b.addLineKey(c.name(), c.style())
			}
		}
		b.drawCeiling(&pane, ceiling)
		x := chart.Axis{Label: "training examples (log scale)", Log: true, Ticks: sizeTicks(sizes)}
		const alt = "Each agent's R² against the number of examples. The table below has the figures."
		title := label
		if !strings.HasPrefix(label, "data.") { // a key keeps its case
			title = capital(label)
		}
		b.Panels = append(b.Panels, linePanel(title, alt, x, pane))
	}
	return b
}

// clampToFloor keeps one fit that blew up from flattening the other lines.
func (b *block) clampToFloor(line *chart.Series, r2 results.Metric) {
	for at, y := range line.Y {
		if y < floor(r2) {
			b.Notes = []string{fmt.Sprintf("Means below %s are drawn at that level.", axisNumber(r2, floor(r2)))}
		}
		line.Y[at] = max(y, floor(r2))
		line.Low[at] = max(line.Low[at], floor(r2))
		line.High[at] = min(max(line.High[at], floor(r2)), 100)
	}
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
			tick.Label = chart.Number(tick.Value)
			last = at
		}
		ticks = append(ticks, tick)
	}
	return ticks
}

var trendBadges = map[results.Outcome]badge{
	results.Better: {"better", "still rises"}, results.Worse: {"worse", "falls"},
	results.Level: {"unclear", "has levelled off"}, results.Unclear: {"unclear", "no clear rise"},
}

func (r *run) curveBadges(verdict results.Verdict) []badge {
	var all []badge
	for _, c := range r.Summary.DataCurves {
		if c.Agent != verdict.Agent || c.Sizes[len(c.Sizes)-1].Point != verdict.Point {
			continue
		}
		all = append(all, badge{"plain", c.Label})
		if trend, ok := trendBadges[c.Rising]; ok {
			all = append(all, trend)
		}
		if c.Overtakes > 0 {
			all = append(all, badge{"better", "ahead from " + plural(c.Overtakes, "example")})
		}
	}
	return all
}

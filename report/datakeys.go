package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/report/internal/chart"
	"github.com/shoal-rl/shoal/study/results"
)

// dataKeys draws a supervised study's R² along each swept key of its data, other than the examples and the signal.
func (v *view) dataKeys(yield func(block) bool) {
	for _, r := range v.runs {
		for i, axis := range r.Record.Axes {
			if r.hasDataCurves() && axis.Agent == "" && axis.Column == "" && len(axis.Values) > 1 && !yield(v.alongKey(r, i)) {
				return
			}
		}
	}
}

// alongKey has a panel for each combination of the other keys, at the most examples.
func (v *view) alongKey(r *run, axis int) block {
	key := r.Record.Axes[axis]
	b := block{
		Heading: joined(r.label, "R² against "+key.Key),
		Caption: fmt.Sprintf("The mean over seeds with the most examples, and its %s interval.", v.confidence()),
	}
	var titles []string
	curves := map[string][]dataCurve{}
	for _, c := range r.Summary.DataCurves {
		point := c.Sizes[len(c.Sizes)-1].Point
		own := key.Key + " " + r.Record.Points[point].Values[axis]
		title := strings.Trim(strings.Replace(", "+c.Label+", ", ", "+own+", ", ", ", 1), ", ")
		titles = union(titles, title)
		curves[title] = append(curves[title], dataCurve{c, entry{run: r, agent: results.Agent{Name: c.Agent}, point: point}})
	}

	r2 := r.Record.Metric(r2Metric)
	place := func(c dataCurve) float64 {
		return float64(slices.Index(key.Values, r.Record.Points[c.point].Values[axis]))
	}
	for _, title := range titles[:min(len(titles), maxPicturePanels)] {
		pane := chart.Pane{Y: chart.Axis{Label: "out-of-sample " + axisLabel(r2)}, Height: paneHeight}
		var ceiling chart.Series
		for i, agent := range r.Record.Agents[:min(len(r.Record.Agents), maxEntries)] {
			line := chart.Series{Style: r.style(agent.Name), Marked: true, ErrorBars: true}
			for _, c := range filter(curves[title], func(c dataCurve) bool { return c.Agent == agent.Name }) {
				addMean(&line, place(c), r2, c.Sizes[len(c.Sizes)-1].R2)
				if i == 0 {
					c.addCeiling(&ceiling, place(c))
				}
			}
			b.clampToFloor(&line, r2)
			pane.Series = append(pane.Series, line)
			b.addLineKey(agent.Name, line.Style)
		}
		b.drawCeiling(&pane, ceiling)
		alt := fmt.Sprintf("Each agent's R² against %s. The table of the curves has the figures.", key.Key)
		b.Panels = append(b.Panels, linePanel(title, alt, chart.Categories(key.Key, key.Values, categoryRoom), pane))
	}
	return b
}

// categoryRoom is the width that the values of a key share.
const categoryRoom = 260

// addCeiling adds the ceiling at the curve's point to a line, if it is known.
func (c dataCurve) addCeiling(line *chart.Series, x float64) {
	if ceiling := c.cell(c.run.Record.Tests[0]).Spread(results.CeilingColumn).Mean; ceiling.Known() {
		line.X = append(line.X, x)
		line.Y = append(line.Y, toAxis(c.run.Record.Metric(r2Metric), ceiling))
	}
}

func (b *block) drawCeiling(pane *chart.Pane, line chart.Series) {
	if line.X == nil {
		return
	}
	line.Style = dashed(chart.Style{Color: black})
	line.Marked = len(line.X) == 1
	pane.Series = append(pane.Series, line)
	b.addLineKey("ceiling", line.Style)
	b.explain("The ceiling is what a model would reach that knew how the examples were made.")
}

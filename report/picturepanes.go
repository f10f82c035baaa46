package report

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/report/internal/chart"
)

const (
	maxPoints = 30_000 // in the lines of one block
	manyLines = 9      // of one kind in a pane, from which on they are drawn light
)

// coverPanes widens the scales to hold a figure's panes.
func (s *pictureScales) coverPanes(f figure.Figure) {
	for i, pane := range f.Panes {
		id := paneID{i, pane.Y}
		for _, line := range pane.Lines {
			x, y := chart.Series{X: float64s(line.X), Y: float64s(line.Y), Histogram: line.Style == figure.Bars}.Extents()
			s.x[f.X] = chart.Extent(s.x[f.X], x)
			s.y[id] = chart.Extent(s.y[id], y)
		}
		for _, tick := range pane.Ticks {
			s.y[id] = chart.Extent(s.y[id], []float64{tick.At})
		}
	}
}

// addPanes adds a panel of stacked plots, with the seeds drawn over each other. To stay
// within a budget of points it leaves out the last seeds, and then points of the first.
func (s *pictureScales) addPanes(b *block, p agentPicture, budget int) {
	f := p.Figures[0]
	points := max(countPoints(f), 1)
	seeds := min(max(budget/points, 1), len(p.Seeds))
	p.Seeds = p.Seeds[:seeds]
	title := p.origin()
	stride := 1 + (points-1)/budget
	if stride > 1 {
		title += fmt.Sprintf(", one point in %d", stride)
	}
	if seeds > 1 {
		b.explain("The seeds are drawn over each other.")
	}

	var panes []chart.Pane
	var ranges []string
	for i, first := range f.Panes {
		pane := emptyPane(first, len(f.Panes), s.y[paneID{i, first.Y}])
		var extent []float64
		for _, lines := range groupLines(p.Figures[:seeds], i) {
			style := s.lineStyle(lines[0], p.style())
			b.addLineKey(lines[0].Label, style)
			for _, line := range lines {
				pane.Series = append(pane.Series, lineSeries(line, style, len(lines), stride))
				extent = chart.Extent(extent, float64s(line.Y))
			}
		}
		panes = append(panes, pane)
		if extent != nil {
			ranges = append(ranges, fmt.Sprintf(" %s lies between %.3g and %.3g.", capital(first.Y), extent[0], extent[1]))
		}
	}
	alt := fmt.Sprintf("%s: %s, against %s.%s", p.Title, p.name(), f.X, strings.Join(ranges, ""))
	x := chart.Axis{Label: f.X, Cover: s.x[f.X], Tight: true}
	b.Panels = append(b.Panels, panel{Title: title, Key: p.key(), Chart: chart.Lines(alt, x, panes...)})
}

func countPoints(f figure.Figure) (points int) {
	for _, pane := range f.Panes {
		for _, line := range pane.Lines {
			points += len(line.X)
		}
	}
	return points
}

// emptyPane sets up the axis of one of so many stacked panes. Where values are named, it takes only the room that the names need.
func emptyPane(from figure.Pane, stacked int, cover []float64) chart.Pane {
	pane := chart.Pane{Y: chart.Axis{Label: from.Y, Cover: cover}, Height: max(paneHeight/vg.Length(stacked), 90)}
	for _, tick := range from.Ticks.Finite() {
		pane.Y.Ticks = append(pane.Y.Ticks, plot.Tick{Value: tick.At, Label: tick.Label})
	}
	if stacked > 1 && pane.Y.Ticks != nil {
		pane.Height = min(max(17*vg.Length(len(pane.Y.Ticks)), 50), paneHeight)
	}
	return pane
}

// groupLines gathers one pane's lines from all seeds, by label and style. A line that seeds
// share is there once. References come last, so that they are drawn on top.
func groupLines(seeds []figure.Figure, pane int) [][]figure.Line {
	var groups, references [][]figure.Line
	for _, f := range seeds {
		for _, line := range f.Panes[pane].Lines {
			if line.Style == figure.Reference {
				references = addToGroup(references, line)
			} else {
				groups = addToGroup(groups, line)
			}
		}
	}
	return append(groups, references...)
}

func addToGroup(groups [][]figure.Line, line figure.Line) [][]figure.Line {
	same := func(other figure.Line) bool {
		return slices.Compare(line.X, other.X) == 0 && slices.Compare(line.Y, other.Y) == 0 // to which NaN equals NaN
	}
	for i, group := range groups {
		if group[0].Label == line.Label && group[0].Style == line.Style {
			if !slices.ContainsFunc(group, same) {
				groups[i] = append(group, line)
			}
			return groups
		}
	}
	return append(groups, []figure.Line{line})
}

// lineStyle is black and dashed for a reference. Any other line has the colour of its label, if it has one.
func (s *pictureScales) lineStyle(line figure.Line, agent chart.Style) chart.Style {
	switch {
	case line.Style == figure.Reference:
		s.references = union(s.references, line.Label)
		return chart.Style{Color: black, Dashes: nth(referenceDashes, slices.Index(s.references, line.Label))}
	case line.Label != "":
		s.labels = union(s.labels, line.Label)
		n := slices.Index(s.labels, line.Label)
		return chart.Style{Color: rgb(nth(labelColors, n)), Dashes: nth(runDashes, n/len(labelColors))}
	case line.Style == figure.Context:
		return chart.Style{Color: slate}
	}
	return chart.Style{Color: agent.Color}
}

// lineSeries draws one of a group of lines, the thinner and lighter the more they are.
func lineSeries(line figure.Line, style chart.Style, inGroup, stride int) chart.Series {
	series := chart.Series{
		Style: style, X: float64s(line.X), Y: float64s(line.Y),
		Stepped: line.Style == figure.Steps, Histogram: line.Style == figure.Bars, Thin: inGroup > 1 || line.Style != "",
	}
	if series.Histogram {
		series.Color.A = uint8(max(150/inGroup, 20))
		return series
	}
	if inGroup >= manyLines {
		series.Color.A = 90
	}
	series.X, series.Y = everyNth(series.X, stride), everyNth(series.Y, stride)
	return series
}

// everyNth keeps the last value too.
func everyNth(values []float64, n int) (kept []float64) {
	for i, x := range values {
		if i%n == 0 || i == len(values)-1 {
			kept = append(kept, x)
		}
	}
	return kept
}

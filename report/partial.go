package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/report/internal/chart"
	"github.com/shoal-rl/shoal/report/terminal"
	"github.com/shoal-rl/shoal/study/results"
)

// WritePartial draws the page for a run that is not finished. It has no verdict and no interval.
func WritePartial(w io.Writer, u *results.Unfinished) error {
	p := partial{u}
	config := block{Listing: &listing{Title: "Every key, with the defaults filled in", Text: strings.TrimSpace(u.Config), Folded: true}}
	return page{
		Title: u.Name + " (partial)", Facts: []string{joined(plural(u.Seeds, "seed"), plural(len(u.Agents), "agent"))},
		Caution: terminal.PartialWarning,
	}.write(w, []section{
		{"seeds", "So far", p.tables},
		{"curves", "Learning curves so far", p.curves},
		{"config", "Config", slices.Values([]block{config})},
	})
}

type partial struct{ *results.Unfinished }

func (p partial) tables(yield func(block) bool) {
	var b block
	for _, from := range terminal.PartialTables(p.Unfinished) {
		t := &table{Title: from.Title, Names: from.Labels, Head: from.Rows[0]}
		for _, row := range from.Rows[1:] {
			t.add(row...)
		}
		b.Tables = append(b.Tables, t)
	}
	yield(b)
}

func (p partial) curves(yield func(block) bool) {
	learners := filter(p.Found, func(found results.Interim) bool { return found.Curve.Steps != nil })
	for group := range slices.Chunk(learners, len(hues)) {
		b := block{Caption: "The line is the median, and the band the middle 80%, of the seeds that have reached each step. " +
			"Later steps may have fewer seeds than earlier ones."}
		var metrics []results.Metric
		for i, found := range group {
			b.addLineKey(joined(found.Agent, found.Label), chart.Style{Color: learnerColor(i)})
			for _, band := range found.Curve.Metrics {
				metrics = withMetrics(metrics, []results.Metric{band.Metric})
			}
		}
		for _, m := range metrics {
			if lines := partialLines(group, m); lines != nil {
				pane := chart.Pane{Y: chart.Axis{Label: axisLabel(m)}, Height: paneHeight, Series: lines}
				alt := fmt.Sprintf("Against training steps so far, for %s.", plural(len(lines), "training"))
				b.Panels = append(b.Panels, linePanel(capital(m.Label), alt, stepsAxis(lines), pane))
			}
		}
		if !yield(b) {
			return
		}
	}
}

// partialLines has a line for each training that has values of a metric.
func partialLines(group []results.Interim, m results.Metric) (lines []chart.Series) {
	for i, found := range group {
		at := slices.IndexFunc(found.Curve.Metrics, func(b results.Band) bool { return b.Metric.Name == m.Name })
		if at < 0 {
			continue
		}
		stops := found.Curve.Metrics[at].ByStep
		line := chart.Series{Style: chart.Style{Color: learnerColor(i)}, Marked: len(stops) == 1}
		every := 1 + (len(stops)-1)/maxCurveSteps
		for stop := (len(stops) - 1) % every; stop < len(stops); stop += every {
			q := stops[stop]
			if math.IsNaN(q.Q10) {
				q.Q10 = math.Inf(-1)
			}
			line.Add(float64(found.Curve.Steps[stop]), toAxis(m, q.Median), toAxis(m, q.Q10), toAxis(m, q.Q90))
		}
		if chart.Extent(line.Y, line.High) != nil {
			lines = append(lines, line)
		}
	}
	return lines
}

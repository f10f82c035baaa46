package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/shoal-rl/shoal/report/internal/chart"
	"github.com/shoal-rl/shoal/study/results"
)

// acrossTests gives the means in all tests, and then the seeds of the tests after the first.
func (v *view) acrossTests(yield func(block) bool) {
	several := filter(v.markets, func(m *market) bool { return len(m.tests) > 1 })
	for _, m := range several {
		entries, _ := firstFew(m.entries)
		for group := range slices.Chunk(entries, len(hues)+len(greys)) {
			if !yield(v.meansByTest(m, group)) {
				return
			}
		}
	}
	for _, m := range several {
		for _, test := range m.tests[1:] {
			if !v.scores(m, test, yield) {
				return
			}
		}
	}
}

func (v *view) meansByTest(m *market, entries []entry) block {
	b := block{
		Heading: m.label,
		Caption: fmt.Sprintf("The same trained policies in each test: the mean over seeds, with its %s interval as a bar. "+
			"A test changes the environment and nothing that an agent has learnt.", v.confidence()),
	}
	x := chart.Categories("test", m.tests, 290/vg.Length(len(m.tests)))
	if len(m.tests) > 6 {
		x = chart.Axis{Label: "test, in the config's order from 0"}
		var numbered []string
		for i, test := range m.tests {
			numbered = append(numbered, strconv.Itoa(i)+" "+test)
		}
		b.Caption += " The tests are " + strings.Join(numbered, ", ") + "."
	}
	for _, e := range entries {
		b.addLineKey(e.name(), e.style())
	}
	for _, metric := range metrics(entries, results.Score) {
		pane := chart.Pane{Y: chart.Axis{Label: axisLabel(metric)}, Height: paneHeight}
		for n, e := range entries {
			aside := 0.3 * (float64(n) - float64(len(entries)-1)/2) / float64(len(entries)) // so that equal scores all show
			line := chart.Series{Style: e.style(), Marked: true, ErrorBars: true}
			for i, test := range m.tests {
				s, _ := e.statistics(test, metric)
				addMean(&line, float64(i)+aside, metric, s)
			}
			pane.Series = append(pane.Series, line)
		}
		b.Panels = append(b.Panels, linePanel(capital(metric.Label), "Each agent's mean in each test.", x, pane))
	}
	return b
}

func addMean(line *chart.Series, x float64, m results.Metric, s results.Statistics) {
	line.Add(x, toAxis(m, s.Mean), toAxis(m, s.MeanInterval.Low), toAxis(m, s.MeanInterval.High))
}

// describeTest names a test, with how its market differs from the training one.
func (r *run) describeTest(test string) string {
	if changes := r.changedSettings(test); changes != nil {
		return testHeading(test) + " (" + strings.Join(changes, ", ") + ")"
	}
	return testHeading(test)
}

// changedSettings returns the settings by which a test's market is not the training one.
func (r *run) changedSettings(test string) []string {
	var changes []string
	for key, value := range r.Record.Settings {
		name, ok := strings.CutPrefix(key, "tests."+test+".env.")
		if ok && !slices.Equal(value, r.Record.Settings["env."+name]) {
			changes = append(changes, name+" "+value.String())
		}
	}
	slices.Sort(changes)
	return changes
}

// trainingTest returns the first test on the training market, if there is one.
func (r *run) trainingTest() string {
	for _, test := range r.Record.Tests {
		if r.changedSettings(test) == nil {
			return test
		}
	}
	return ""
}

// follows reports whether a test's key takes its value from a swept key of the
// training market.
func follows(r *results.Run, key, training string) bool {
	return slices.ContainsFunc(r.Record.Axes, func(a results.Axis) bool {
		return a.Key == training && slices.Equal(r.Record.Settings[training], r.Record.Settings[key])
	})
}

package terminal

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/shoal-rl/shoal/study/results"
)

// PartialWarning stands above whatever is shown of an unfinished run.
const PartialWarning = "The run is not finished. These figures cover only the seeds so far, will change, and support no verdict."

// Partial returns what an unfinished run has so far.
func Partial(u *results.Unfinished) string {
	const mostRows = 40
	text := Wrap("", "PARTIAL. "+PartialWarning) + "\n"
	for _, t := range PartialTables(u) {
		more := len(t.Rows) - 1 - mostRows
		t.Rows = t.Rows[:min(len(t.Rows), 1+mostRows)]
		text += t.String()
		if more > 0 {
			text += fmt.Sprintf("and %d more\n", more)
		}
		text += "\n"
	}
	return text
}

// PartialTables are the counts of an unfinished run's seeds, and then any scores that they have.
func PartialTables(u *results.Unfinished) []Table {
	counts := Table{"Seeds, once for each time that they are trained", 1, [][]string{{"agent", "done", "failed", "begun", "left"}}}
	for _, a := range u.Agents {
		counts.Rows = append(counts.Rows, []string{a.Agent, comma(a.Done), comma(a.Failed), comma(a.Begun), comma(a.Left)})
	}
	scores := Table{"Scores so far", 3, [][]string{{"agent", "where", "score", "seeds", "median", "middle 80%"}}}
	for _, found := range u.Found {
		add := func(where string, m results.Metric, seeds int, q results.Quantiles) {
			agent := results.JoinLabels(found.Agent, found.Label)
			middle := roughIn(m, q.Q10) + " to " + roughIn(m, q.Q90)
			scores.Rows = append(scores.Rows, []string{agent, where, labelOf(m), comma(seeds), roughIn(m, q.Median), middle})
		}
		for _, t := range found.Tests {
			add("test "+t.Test, t.Metric, t.Seeds, t.Quantiles)
		}
		if m, q := found.Latest(); q != nil && found.Tests == nil {
			last := len(found.Curve.Steps) - 1
			add("step "+comma(found.Curve.Steps[last]), m, found.Curve.Seeds[last], *q)
		}
	}
	return slices.DeleteFunc([]Table{counts, scores}, func(t Table) bool { return len(t.Rows) == 1 })
}

// CurrentScore words a training's score for a line of progress: that on its curve, or else in its first test.
func CurrentScore(found results.Interim) string {
	over := func(seeds int) string { return " (median of " + english.Plural(seeds, "seed", "") + ")" }
	if m, q := found.Latest(); q != nil {
		last := len(found.Curve.Steps) - 1
		return labelOf(m) + " " + roughIn(m, q.Median) + " at step " + comma(found.Curve.Steps[last]) + over(found.Curve.Seeds[last])
	}
	if found.Tests == nil {
		return ""
	}
	t := found.Tests[0]
	return t.Metric.Label + " " + rough(t.Median) + over(t.Seeds)
}

// roughIn is [rough] for a metric's stored value.
func roughIn(m results.Metric, x float64) string { return rough(float64(m.Shown(results.Number(x)))) }

// rough writes a number with three digits, or all its whole ones.
func rough(x float64) string {
	const digits, mostDecimals = 3, 12
	decimals := 0
	if x != 0 && results.Number(x).Known() {
		decimals = digits - 1 - int(math.Floor(math.Log10(math.Abs(x))))
	}
	return number(results.Number(x), min(max(decimals, 0), mostDecimals))
}

func comma(n int) string { return humanize.Comma(int64(n)) }

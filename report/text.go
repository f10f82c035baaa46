package report

import (
	"fmt"
	"html/template"
	"math"
	"regexp"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/shoal-rl/shoal/study/results"
)

// A table's first Names columns are text, and the others are numbers.
type table struct {
	Title  string
	Folded bool
	Names  int
	Head   []string
	Rows   [][]string
	More   int // rows left out
}

// add leaves out cells beyond the head's columns.
func (t *table) add(cells ...string) {
	if len(t.Rows) < maxRows {
		t.Rows = append(t.Rows, cells[:len(t.Head)])
	} else {
		t.More++
	}
}

func isPercent(m results.Metric) bool { return m.Role == results.Share || m.Name == r2Metric }

// floor is the lowest value that charts of a metric tell apart, as it is shown. R² has
// no lower bound, and one fit that blew up would leave all the others one colour or one line.
func floor(m results.Metric) float64 {
	if m.Name == r2Metric {
		return -100
	}
	return math.Inf(-1)
}

// withUnit is a metric's label with its unit, for a table, whose cells have their own percent signs.
func withUnit(m results.Metric) string {
	if isPercent(m) {
		return m.Label
	}
	return m.Heading()
}

func axisLabel(m results.Metric) string {
	if isPercent(m) {
		return m.Label + " (%)"
	}
	return m.Heading()
}

func float64s[N ~float32 | ~float64](values []N) []float64 {
	return allToAxis(results.Metric{}, values)
}

// toAxis converts a value to the unit of the metric's axis.
func toAxis[N ~float32 | ~float64](m results.Metric, x N) float64 {
	if isPercent(m) {
		return 100 * float64(x)
	}
	return float64(m.Shown(results.Number(x)))
}

func allToAxis[N ~float32 | ~float64](m results.Metric, values []N) []float64 {
	all := make([]float64, len(values))
	for i, x := range values {
		all[i] = toAxis(m, x)
	}
	return all
}

const missing = "–"

// ratio formats a number that is no metric of the run.
var ratio = results.Metric{Decimals: 2}

func number[N ~float64](m results.Metric, x N) string {
	if !results.Number(x).Known() {
		return missing
	}
	decimals, unit := m.Decimals, ""
	if isPercent(m) {
		decimals, unit = max(decimals-2, 0), "%"
	}
	return strings.Replace(results.Number(toAxis(m, x)).Fixed(decimals), "-", "−", 1) + unit
}

// axisNumber writes a value that is in the unit of the metric's axis.
func axisNumber(m results.Metric, x float64) string { return number(m, x/toAxis(m, 1.0)) }

func signed(m results.Metric, x results.Number) string {
	if x > 0 {
		return "+" + number(m, x)
	}
	return number(m, x)
}

func interval(m results.Metric, i results.Interval) string {
	if !i.Low.Known() || !i.High.Known() {
		return missing
	}
	return number(m, i.Low) + " to " + number(m, i.High)
}

func percent(share results.Number) string {
	return number(results.Metric{Role: results.Share, Decimals: 3}, share)
}

func probability(p results.Number) string {
	if p < 0.001 {
		return "< 0.001"
	}
	return number(results.Metric{Decimals: 3}, p)
}

func count(n int) string { return humanize.Comma(int64(n)) }

func plural(n int, noun string) string { return english.Plural(n, noun, "") }

// joined strings together the parts that are not empty.
func joined(parts ...string) string {
	return strings.Join(filter(parts, func(s string) bool { return s != "" }), " · ")
}

func capital(s string) string {
	for _, first := range s {
		return string(unicode.ToUpper(first)) + s[len(string(first)):]
	}
	return s
}

// hyphenated matches what a browser would break at a hyphen: -0.5, 1e-05 and 2020-01-31.
var hyphenated = regexp.MustCompile(`\B-\d[\d.,]*(e-\d+)?|\b\d[\d.]*e-\d+|\b\d{4}-\d\d-\d\d`)

// unbroken escapes a text, and keeps each of its numbers on one line.
func unbroken(text string) template.HTML {
	return template.HTML(hyphenated.ReplaceAllString(template.HTMLEscapeString(text), `<span class="number">$0</span>`))
}

func testHeading(test string) string { return fmt.Sprintf("Test “%s”", test) }

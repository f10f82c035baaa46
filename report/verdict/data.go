package verdict

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-rl/shoal/study/results"
)

// Paired on one test set, the smallest gain is significant. A curve has levelled
// off once its last gain is clearly below this share of its R².
const negligibleGain = 0.02

// A dataCurve is a curve with what its sentence needs.
type dataCurve struct {
	results.DataCurve
	markets []int // one for each size
	gain    results.Comparison
}

// curveVerdicts gives a verdict on each learner's curve of R² against examples.
func (a *analysis) curveVerdicts() {
	var (
		curves []*dataCurve
		gains  []*results.Comparison
	)
	for _, markets := range a.marketsBySize() {
		for _, agent := range a.record.Agents {
			c := a.dataCurve(agent.Name, markets)
			curves = append(curves, c)
			gains = append(gains, &c.gain)
		}
	}
	Correct(gains)

	comparisons := a.group(decisive)
	for _, c := range curves {
		last, market := c.Sizes[len(c.Sizes)-1], c.markets[len(c.markets)-1]
		c.Rising, c.Gain, c.GainInterval = c.gain.Outcome, c.gain.Difference, c.gain.Interval
		if max(-c.GainInterval.Low, c.GainInterval.High) < negligibleGain*last.R2.Mean && c.gain.Pairs == a.record.Seeds {
			c.Rising = results.Level
		}
		leaks := a.leaksIn(market, "")
		sentences := append([]string{c.trend(), leakSentence(leaks)}, a.overtaking(c, comparisons)...)
		if a.Margins && len(c.Sizes) == 1 && last.R2.Mean.Known() {
			sentences = []string{fmt.Sprintf("%s has an R² of %s.", curveSubject(&c.DataCurve), sizeWords(last)), leakSentence(leaks)}
		}
		if a.Margins {
			sentences = append(sentences, a.marginSentences(c, comparisons)...)
		}
		sentences = slices.Concat(sentences, []string{c.capacity()}, a.caveats(c))
		a.summary.DataCurves = append(a.summary.DataCurves, c.DataCurve)
		a.summary.Verdicts = append(a.summary.Verdicts, results.Verdict{
			Agent: c.Agent, Market: market, Test: a.record.Tests[0], Point: last.Point,
			Objective: a.Entries[c.Agent][last.Point].Objective, Leaks: leaks, Sentence: paragraph(sentences),
		})
	}
}

// setting is a market's value on the axis that has the given column.
func (a *analysis) setting(market int, column string) float64 {
	axis := slices.IndexFunc(a.record.Axes, func(a results.Axis) bool { return a.Column == column })
	if axis < 0 {
		return 0
	}
	value, _ := strconv.ParseFloat(a.record.Points[a.first[market]].Values[axis], 64) // the config checked it
	return value
}

// curveLabel is a market's label without its number of examples.
func (a *analysis) curveLabel(market int) string {
	parts := strings.Split(a.record.Markets[market].Label, ", ")
	parts = slices.DeleteFunc(parts, func(p string) bool { return strings.HasPrefix(p, results.ExamplesColumn+" ") })
	if !a.summary.SharedHistory {
		return cmp.Or(strings.Join(parts, ", "), simulatedLabel)
	}
	return cmp.Or(strings.Join(parts, ", "), "the end of the history")
}

// simulatedLabel is that of a simulated study's only curves.
const simulatedLabel = "simulated data"

// marketsBySize groups the markets that differ in their examples alone, fewest first.
func (a *analysis) marketsBySize() [][]int {
	var groups [][]int
	places := map[string]int{}
	for market := range a.record.Markets {
		label := a.curveLabel(market)
		if _, ok := places[label]; !ok {
			places[label] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[label]] = append(groups[places[label]], market)
	}
	for _, group := range groups {
		slices.SortFunc(group, func(x, y int) int {
			return cmp.Compare(a.setting(x, results.ExamplesColumn), a.setting(y, results.ExamplesColumn))
		})
	}
	return groups
}

func (a *analysis) dataCurve(agent string, markets []int) *dataCurve {
	c := &dataCurve{markets: markets}
	c.DataCurve = results.DataCurve{Agent: agent, Label: a.curveLabel(markets[0]), Signal: a.setting(markets[0], results.SignalColumn)}
	test := a.record.Tests[0]
	c.gain = Paired(results.Missing(a.record.Seeds), results.Missing(a.record.Seeds))
	for i, market := range markets {
		point := a.point(agent, market)
		entry := a.Entries[agent][point]
		if i > 0 && i == len(markets)-1 {
			c.gain = a.paired(agent, point, agent, c.Sizes[i-1].Point, test, entry.Objective)
		}
		c.Sizes = append(c.Sizes, results.DataSize{
			Examples: int(a.setting(market, results.ExamplesColumn)), Parameters: entry.Parameters, Point: point,
			R2: a.cell(agent, point, test).Metrics[entry.Objective],
		})
	}
	return c
}

var trendWords = map[results.Outcome]string{
	results.Better:   "still rises, so more data would help",
	results.Level:    "has levelled off, so more data would hardly help",
	results.Worse:    "falls with more data",
	results.Unclear:  "shows no clear difference between its last two sizes",
	results.Untested: "has too few seeds to tell whether it still rises",
}

// curveSubject starts a verdict.
func curveSubject(c *results.DataCurve) string {
	if c.Label == simulatedLabel {
		return fmt.Sprintf("On %s, %s", c.Label, c.Agent)
	}
	return fmt.Sprintf("At %s, %s", c.Label, c.Agent)
}

func sizeWords(s results.DataSize) string {
	if !s.R2.Mean.Known() {
		return fmt.Sprintf("unknown at %s examples", comma(s.Examples))
	}
	return fmt.Sprintf("%s%% at %s examples", (100 * s.R2.Mean).Fixed(2), comma(s.Examples))
}

func (c *dataCurve) trend() string {
	subject := curveSubject(&c.DataCurve)
	last := len(c.Sizes) - 1
	if last == 0 {
		return fmt.Sprintf("%s has one size, which makes no curve: its R² is %s.", subject, sizeWords(c.Sizes[0]))
	}
	text := fmt.Sprintf("%s %s: its R² is %s and %s", subject, trendWords[c.Rising], sizeWords(c.Sizes[last-1]), sizeWords(c.Sizes[last]))
	if gain := c.GainInterval; gain.Low.Known() {
		text += fmt.Sprintf(" (95%% interval of the gain %s to %s points)", (100 * gain.Low).Fixed(2), (100 * gain.High).Fixed(2))
	}
	return text + "."
}

// overtaking says from which size on the learner beats each opponent, and notes
// that size for the first baseline.
func (a *analysis) overtaking(c *dataCurve, comparisons map[subject][]results.Comparison) (sentences []string) {
	for i, opponent := range a.opponents(c.Agent) {
		outcome := func(size int) results.Outcome {
			return comparisons[subject{c.Agent, c.markets[size], a.record.Tests[0]}][i].Outcome
		}
		from, last := len(c.Sizes), len(c.Sizes)-1
		for from > 0 && outcome(from-1) == results.Better {
			from--
		}
		if from <= last && slices.Index(a.Baselines, opponent) == 0 {
			c.Overtakes = c.Sizes[from].Examples
		}
		most := comma(c.Sizes[last].Examples)
		switch {
		case from == 0:
			sentences = append(sentences, fmt.Sprintf("It beats %s at every size.", opponent))
		case from <= last:
			sentences = append(sentences, fmt.Sprintf("It overtakes %s between %s and %s examples.",
				opponent, comma(c.Sizes[from-1].Examples), comma(c.Sizes[from].Examples)))
		case a.Margins: // which say how far behind it is
		case outcome(last) == results.Worse:
			sentences = append(sentences, fmt.Sprintf("It does not overtake %s, and still trails at %s examples.", opponent, most))
		case outcome(last) == results.Unclear:
			sentences = append(sentences, fmt.Sprintf("It does not overtake %s: there is no clear difference at %s examples.", opponent, most))
		}
	}
	return sentences
}

func (c *dataCurve) capacity() string {
	ratio := func(s results.DataSize) string {
		each := float64(s.Examples) / float64(s.Parameters)
		if each >= 10 {
			return comma(int(math.Round(each)))
		}
		return strconv.FormatFloat(each, 'g', 2, 64)
	}
	first, last := c.Sizes[0], c.Sizes[len(c.Sizes)-1]
	text := fmt.Sprintf("It has %s parameters, with %s examples for each at %s", comma(last.Parameters), ratio(last), comma(last.Examples))
	if len(c.Sizes) > 1 {
		text += fmt.Sprintf(" and %s at %s", ratio(first), comma(first.Examples))
	}
	return text + "."
}

func (a *analysis) caveats(c *dataCurve) (sentences []string) {
	failed := 0
	for _, size := range c.Sizes {
		failed += a.cell(c.Agent, size.Point, a.record.Tests[0]).Failed
	}
	sentences = append(sentences, failures(failed, a.record.Seeds*len(c.Sizes), "fits"))
	if s := a.summary.SelectionOf(c.Agent, c.markets[len(c.markets)-1]); s != nil {
		sentences = append(sentences, fmt.Sprintf(
			"It is tuned for each size; at the largest, validation chose %s (points tried: %d).", s.Label, s.Tried))
	}
	return sentences
}

package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// Brief words a verdict in a line or two, to stand beside a table of the agent's scores. It repeats
// none of those. It keeps each finding of the verdict's Sentence, and whatever guards against a wrong
// conclusion, such as a likely leak, failed seeds or unequal budgets.
func Brief(run *results.Run, v results.Verdict) string {
	b := &brief{Verdict: v, run: run, cell: run.Summary.CellOf(v.Agent, v.Point, v.Test)}
	if curve := b.dataCurve(); curve != nil {
		return paragraph(b.onDataCurve(curve))
	}
	if b.cell.OK == 0 {
		return v.Agent + allFailed
	}
	var sentences []string
	if v.EdgeTest != nil {
		sentences = b.onHistory()
	} else {
		sentences = b.onPaths()
	}
	sentences = append(sentences, failures(b.cell.Failed, b.cell.OK+b.cell.Failed, "seeds"), b.budgets(), b.choice())
	return paragraph(sentences)
}

// A brief is a verdict, with what its words are taken from.
type brief struct {
	results.Verdict
	run  *results.Run
	cell *results.Cell
}

// comparisons returns those of the verdict's own that are wanted.
func (b *brief) comparisons(wanted func(results.Comparison) bool) (found []results.Comparison) {
	for _, c := range b.run.Summary.Comparisons {
		if c.Market == b.Market && c.Agent == b.Agent && c.Test == b.Test && wanted(c) {
			found = append(found, c)
		}
	}
	return found
}

func (b *brief) onPaths() []string {
	comparisons := b.comparisons(decisive)
	var claims []string
	if b.Edge == results.Unclear || b.Edge == results.Worse {
		claims = append(claims, "shows no edge over never trading")
	} else if b.Edge == results.Better && len(comparisons) == 0 {
		claims = append(claims, "has an edge over never trading")
	}
	claims = append(claims, b.claims(comparisons, true)...)
	if claims == nil && b.Placing != nil {
		return []string{b.Agent + ": " + placingWords(b.run, b.Verdict)}
	}
	if claims == nil {
		claims = []string{b.role()}
	}
	sentences := []string{b.Agent + " " + list(claims) + ".", placingWords(b.run, b.Verdict)}

	settled := b.comparisons(func(exact results.Comparison) bool {
		unclear := func(c results.Comparison) bool { return c.Baseline == exact.Baseline && c.Outcome == results.Unclear }
		isExact := b.run.Record.Metric(exact.Metric).Role == results.Exact
		return isExact && exact.Outcome != results.Unclear && slices.ContainsFunc(comparisons, unclear)
	})
	if settled != nil {
		sentences = append(sentences, "Scored exactly, it "+list(b.claims(settled, false))+".")
	}
	conditional := b.cell.Conditional || slices.ContainsFunc(comparisons, func(c results.Comparison) bool { return c.Conditional })
	if conditional && b.cell.OK > 1 {
		sentences = append(sentences, "This holds for one shared training path.")
	}
	return sentences
}

// role is what can be said of an agent that was compared with no other.
func (b *brief) role() string {
	if slices.ContainsFunc(b.run.Summary.Comparisons, func(c results.Comparison) bool { return c.Baseline == b.Agent }) {
		return "is the baseline for the others"
	}
	return "has no baseline to be compared with"
}

// claims has a phrase for each outcome, with all the opponents that it holds for. With a margin,
// the first opponent has its difference beside it if that is clear.
func (b *brief) claims(comparisons []results.Comparison, withMargin bool) (claims []string) {
	var verbs []string
	opponents := map[string][]string{}
	for i, c := range comparisons {
		verb := b.verb(c)
		if i == 0 && withMargin && b.margin(c) != "" {
			claims = append(claims, verb+" "+c.Baseline+b.margin(c))
			continue
		}
		if opponents[verb] == nil {
			verbs = append(verbs, verb)
		}
		opponents[verb] = append(opponents[verb], c.Baseline)
	}
	for _, verb := range verbs {
		conjunction := "and"
		if verb == unclearFrom {
			conjunction = "or"
		}
		claims = append(claims, verb+" "+english.WordSeries(opponents[verb], conjunction))
	}
	return claims
}

const unclearFrom = "shows no clear difference from"

// verb words an outcome. An agent with no edge, or with a likely leak, is never said to beat another.
func (b *brief) verb(c results.Comparison) string {
	hasEdge := (b.Edge == results.Better || b.Edge == "") && len(b.Leaks) == 0
	switch {
	case c.Outcome == results.Better && hasEdge:
		return "beats"
	case c.Outcome == results.Better:
		return "is ahead of"
	case c.Outcome == results.Worse:
		return "trails"
	case c.Outcome == results.Unclear:
		return unclearFrom
	}
	return "has too few seeds to be compared with"
}

func (b *brief) margin(c results.Comparison) string {
	metric := b.run.Record.Metric(c.Metric)
	difference, bounds := c.Difference, c.Interval
	switch c.Outcome {
	case results.Better:
	case results.Worse:
		difference, bounds = -difference, results.Interval{Low: -bounds.High, High: -bounds.Low}
	default:
		return ""
	}
	decimals := decimalsFor(difference, 2, metric.Decimals)
	return fmt.Sprintf(" on %s by %s (%s to %s)",
		metric.Label, decimal(difference, decimals), decimal(bounds.Low, decimals), decimal(bounds.High, decimals))
}

func (b *brief) budgets() string {
	var others []string
	for _, c := range b.comparisons(func(c results.Comparison) bool { return c.Decisive && c.UnequalBudgets }) {
		others = append(others, c.Baseline)
	}
	if others == nil {
		return ""
	}
	return "Its training budget differs from that of " + list(others) + "."
}

func (b *brief) choice() string {
	s := b.run.Summary.SelectionOf(b.Agent, b.Market)
	if s == nil {
		return ""
	}
	return fmt.Sprintf("Of %s points, validation chose %s.", comma(s.Tried), s.Label)
}

// whyNoEdge words the conditions of an edge that a profit may fail.
var whyNoEdge = map[results.Condition]string{
	results.BeatsPassive:       ": it does not clearly beat a passive holding",
	results.HoldsWithoutJumps:  fmt.Sprintf(": its profit rests on jumps of over %d typical moves", stats.JumpSize),
	results.HoldsWithoutBest:   fmt.Sprintf(": its profit rests on its best %d bars", Handful),
	results.SurvivesCorrection: " after Holm's correction",
}

func (b *brief) onHistory() []string {
	edge := b.Agent + " " + edgeWords(b.Edge)
	if b.Edge != results.Better {
		edge += whyNoEdge[b.EdgeTest.Unmet]
	}
	sentences := []string{edge + ".", leakSentence(b.Leaks), ruinSentence(b.run, b.cell)}
	if claims := b.claims(b.comparisons(decisive), false); claims != nil {
		sentences = append(sentences, "It "+list(claims)+".")
	}
	sentences = append(sentences, featureSentence(b.run, b.Verdict))
	if walk := b.run.Summary.WalkAgentOf(b.Agent, b.Market); walk != nil && walk.Vote != nil {
		sentences = append(sentences, "Its vote "+edgeWords(walk.Vote.Edge)+".")
	}
	if (b.Edge == results.Unclear || b.Edge == results.Worse) && b.EdgeTest.DetectableSharpe > 0 {
		sentences = append(sentences, fmt.Sprintf("This history may hide a Sharpe ratio below %.2f.", b.EdgeTest.DetectableSharpe))
	}
	return sentences
}

// dataCurve returns the curve that the verdict is on, or nil if it is on none.
func (b *brief) dataCurve() *results.DataCurve {
	for _, c := range b.run.Summary.DataCurves {
		if c.Agent == b.Agent && c.Sizes[len(c.Sizes)-1].Point == b.Point {
			return &c
		}
	}
	return nil
}

var briefTrends = map[results.Outcome]string{
	results.Better:   "still gains from more data",
	results.Level:    "has levelled off",
	results.Worse:    "falls with more data",
	results.Unclear:  "shows no clear gain from more data",
	results.Untested: "has too few seeds to show a trend",
}

func (b *brief) onDataCurve(c *results.DataCurve) []string {
	last := c.Sizes[len(c.Sizes)-1]
	claims := b.claims(b.comparisons(decisive), len(c.Sizes) == 1)
	sentences := []string{curveSubject(c) + " " + briefTrends[c.Rising] + ".", leakSentence(b.Leaks)}
	switch {
	case len(c.Sizes) == 1: // which makes no curve
		sentences[0] = curveSubject(c) + " " + cmp.Or(list(claims), b.role()) + "."
	case claims != nil:
		sentences = append(sentences, fmt.Sprintf("At %s examples it %s.", comma(last.Examples), list(claims)))
	}
	if c.Overtakes > 0 && len(c.Sizes) > 1 {
		sentences = append(sentences, fmt.Sprintf("It leads from %s examples on.", comma(c.Overtakes)))
	}
	sentences = append(sentences, ceilingSentence(last, b.cell.Spread(results.CeilingColumn).Mean))
	failed := 0
	for _, size := range c.Sizes {
		failed += b.run.Summary.CellOf(c.Agent, size.Point, b.Test).Failed
	}
	return append(sentences, failures(failed, b.run.Record.Seeds*len(c.Sizes), "fits"), b.budgets(), b.choice())
}

package verdict

import (
	"fmt"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// agentVerdicts gives a verdict on each agent in each market and test.
func (a *analysis) agentVerdicts() {
	a.fitDecimals()
	for market := range a.record.Markets {
		for _, test := range a.record.Tests {
			for _, agent := range a.record.Agents {
				point := a.point(agent.Name, market)
				a.summary.Verdicts = append(a.summary.Verdicts, results.Verdict{
					Agent: agent.Name, Market: market, Test: test, Point: point, Objective: a.Entries[agent.Name][point].Objective,
				})
			}
		}
	}
	if a.Profit != "" {
		a.findEdges()
	}
	onPaths := a.group(decisive)
	exact := a.group(func(c results.Comparison) bool { return a.record.Metric(c.Metric).Role == results.Exact })
	for i := range a.summary.Verdicts {
		v := &a.summary.Verdicts[i]
		key := subject{v.Agent, v.Market, v.Test}
		a.place(v)
		gap := a.closeGap(v)
		v.Sentence = a.sentence(*v, onPaths[key], exact[key], gap)
	}
	a.noteUnknownOptima()
}

// findEdges compares every agent with never trading. Beating a baseline is not
// enough: on a random walk, whoever pays the fewest costs does that.
func (a *analysis) findEdges() {
	zeros := make([]float64, a.record.Seeds)
	family := make([]*results.Comparison, len(a.summary.Verdicts))
	for i, v := range a.summary.Verdicts {
		family[i] = new(Paired(a.values(v.Agent, v.Point, v.Test, a.Profit), zeros))
	}
	Correct(family)
	for i, c := range family {
		a.summary.Verdicts[i].Edge = c.Outcome
	}
}

func (a *analysis) sentence(v results.Verdict, comparisons, exact []results.Comparison, gap string) string {
	cell := a.cell(v.Agent, v.Point, v.Test)
	if cell.OK == 0 {
		return v.Agent + allFailed
	}
	var claims []string
	if v.Edge == results.Unclear || v.Edge == results.Worse {
		claims = append(claims, "shows no edge over never trading")
	} else if v.Edge == results.Better && len(comparisons) == 0 {
		claims = append(claims, "has an edge over never trading")
	}
	conditional := cell.Conditional
	hasEdge := v.Edge == results.Better || v.Edge == ""
	var settled []string // claims that are unclear on the test's paths, and clear on exact scores
	for i, c := range comparisons {
		claims = append(claims, a.claim(c, i == 0, hasEdge))
		conditional = conditional || c.Conditional
		for _, e := range exact {
			if e.Baseline == c.Baseline && c.Outcome == results.Unclear && e.Outcome != results.Unclear {
				settled = append(settled, a.claim(e, false, hasEdge))
			}
		}
	}

	sentences := []string{v.Agent + " " + list(claims) + ".", "It has " + a.scoreWords(v, cell) + "."}
	if len(claims) == 0 {
		sentences = []string{v.Agent + " has " + a.scoreWords(v, cell) + "."}
	}
	if len(settled) > 0 {
		sentences = slices.Insert(sentences, 1, "With no path noise, it "+list(settled)+".")
	}
	sentences = append(sentences, gap, placingWords(a.run, v), a.budgetSentence(comparisons))
	sentences = append(sentences, failures(cell.Failed, a.record.Seeds, "seeds"))
	if s := a.summary.SelectionOf(v.Agent, v.Market); s != nil {
		sentences = append(sentences, choice(s, v.Test))
	}
	if conditional && cell.OK > 1 {
		sentences = append(sentences, "Intervals are conditional on one shared training path.")
	}
	return paragraph(sentences)
}

// claim words one comparison. An agent with no edge is never said to beat another.
func (a *analysis) claim(c results.Comparison, nameMetric, hasEdge bool) string {
	metric, opponent := shown(a.run, c.Market, c.Metric), c.Baseline
	if nameMetric {
		opponent += " on " + metric.Label
	}
	difference, bounds := metric.Shown(c.Difference), metric.ShownInterval(c.Interval)
	decimals := decimalsFor(difference, 2, metric.Decimals)
	if c.Outcome == results.Worse {
		difference, bounds = -difference, results.Interval{Low: -bounds.High, High: -bounds.Low}
	}
	evidence := intervalWords(bounds, decimals)
	if a.History == nil { // on one history, seeds are no separate trials
		wins := int(math.Round(float64(c.WinShare) * float64(a.record.Seeds)))
		evidence += fmt.Sprintf("; ahead in %s of %s seeds", comma(wins), comma(a.record.Seeds))
	}
	margin := fmt.Sprintf("%s by %s (%s)", opponent, decimal(difference, decimals)+yearly(metric), evidence)
	switch {
	case c.Outcome == results.Better && hasEdge:
		return "beats " + margin
	case c.Outcome == results.Better:
		return "is ahead of " + margin
	case c.Outcome == results.Worse:
		return "trails " + margin
	case c.Outcome == results.Unclear:
		if c.P < stats.Alpha {
			opponent += " after Holm's correction"
		}
		return fmt.Sprintf("shows no clear difference from %s (%s; %s)", opponent, signed(difference, decimals)+yearly(metric), evidence)
	case c.Pairs == 1:
		return fmt.Sprintf("differs from %s by %s in one seed, which proves nothing", opponent, signed(difference, decimals)+yearly(metric))
	}
	return fmt.Sprintf("cannot be compared with %s, since one of them failed in every seed", c.Baseline)
}

// scoreWords gives the mean of every score, and how near the objective comes to the optimum.
func (a *analysis) scoreWords(v results.Verdict, cell *results.Cell) string {
	var scores []string
	for _, m := range a.scoresFor(v.Objective) {
		scores = append(scores, withArticle(m.Label)+" of "+cell.Metrics[m.Name].Mean.Fixed(m.Decimals))
	}
	text := list(scores)
	for _, m := range a.record.MetricsIn(results.Share) {
		if share, ok := cell.Metrics[m.Name]; ok && m.Of == v.Objective && share.Median.Known() {
			text += fmt.Sprintf("; scored exactly, its median seed reaches %.1f%% of the best possible %s",
				100*share.Median, a.record.Metric(m.Of).Label)
		}
	}
	return text
}

func choice(s *results.Selection, test string) string {
	text := fmt.Sprintf("Validation chose %s (points tried: %d)", s.Label, s.Tried)
	if deflated, ok := s.DeflatedSharpe[test]; ok && deflated.Known() {
		text += fmt.Sprintf("; its deflated Sharpe ratio there is %.2f, where 0.95 would rule out luck on one path", deflated)
	}
	return text + "."
}

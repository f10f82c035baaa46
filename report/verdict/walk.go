package verdict

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// A History is what a verdict needs to know of a study on prices. Its first test is out of
// sample, and its second in sample.
type History struct {
	Walks []results.Walk // by market; their votes' intervals and edges are filled in here
	// Benchmarks name the agents that get no verdict, and that all others are compared
	// with: flat, and then those that are always invested.
	Benchmarks []string
}

// benchmark reports whether an agent is one of a history's benchmarks.
func (a *analysis) benchmark(agent string) bool {
	return a.History != nil && slices.Contains(a.History.Benchmarks, agent)
}

// useHistoryIntervals gives a cell intervals over time as well as seeds. One over seeds
// alone would be far too narrow, so a metric with no panel gets no interval.
func (a *analysis) useHistoryIntervals(cell *results.Cell) {
	none := results.Interval{Low: results.Number(math.NaN()), High: results.Number(math.NaN())}
	for name, s := range cell.Metrics {
		s.MeanInterval, s.IQMInterval = none, none
		panel := a.Entries[cell.Agent][cell.Point].Panels[name]
		if panel != nil && cell.Test == a.record.Tests[0] && a.record.Metric(name).Role == results.Score {
			s.MeanInterval = interval(panel.Mean())
		}
		cell.Metrics[name] = s
	}
}

// walkVerdicts gives a verdict on every agent but the benchmarks, and on its vote.
func (a *analysis) walkVerdicts() {
	bySubject := a.group(decisive)
	tests := a.testEdges(bySubject)
	correctEdges(tests)
	for i := range a.summary.Verdicts {
		v := &a.summary.Verdicts[i]
		comparisons := bySubject[subject{v.Agent, v.Market, v.Test}]
		detectable := results.Number(stats.DetectableSharpe(a.testedYears(v.Market), len(tests)))

		requireNoLeaks(v.EdgeTest, v.Leaks)
		v.Edge = edgeOutcome(v.EdgeTest)
		v.EdgeTest.DetectableSharpe = detectable
		if comparisons[0].Outcome == results.Worse {
			v.Edge = results.Worse
		}
		if vote := a.summary.WalkAgentOf(v.Agent, v.Market).Vote; vote != nil {
			requireNoLeaks(vote.EdgeTest, v.Leaks)
			a.voteVerdict(vote, a.Entries[v.Agent][v.Point].Vote)
			vote.EdgeTest.DetectableSharpe = detectable
		}
		v.Sentence = a.historySentence(*v, comparisons)
	}
	a.note("An edge means more P&L out of sample than both never trading and a passive holding of the agent's mean position, " +
		"and still so without the price's jumps.")
	if len(tests) > 1 {
		a.note("Edges are Holm-corrected over the study's %d agents and votes.", len(tests))
	}
}

// testEdges begins the verdicts. It returns the test of each agent and each vote, which are one family.
func (a *analysis) testEdges(bySubject map[subject][]results.Comparison) (family []*results.EdgeTest) {
	test := a.record.Tests[0]
	for market := range a.record.Markets {
		for _, agent := range a.record.Agents {
			if a.benchmark(agent.Name) {
				continue
			}
			point := a.point(agent.Name, market)
			entry := a.Entries[agent.Name][point]
			v := results.Verdict{
				Agent: agent.Name, Market: market, Test: test, Point: point,
				Objective: entry.Objective, EdgeTest: testEdge(entry.Timing),
			}
			if agent.Learns() { // a baseline uses no feature
				v.Leaks = a.leaksIn(market, agent.Name)
			}
			// The comparison with flat also counts the seeds that failed.
			againstFlat := bySubject[subject{agent.Name, market, test}][0]
			require(v.EdgeTest, results.BeatsFlat, float64(againstFlat.P))
			a.summary.Verdicts = append(a.summary.Verdicts, v)
			family = append(family, v.EdgeTest)

			if vote := a.summary.WalkAgentOf(agent.Name, market).Vote; vote != nil {
				vote.EdgeTest = testEdge(entry.VoteTiming)
				family = append(family, vote.EdgeTest)
			}
		}
	}
	return family
}

func (a *analysis) voteVerdict(vote *results.Vote, panels map[string]stats.Panel) {
	vote.Intervals = map[string]results.Interval{}
	for name, panel := range panels {
		vote.Intervals[name] = interval(panel.Mean())
	}
	vote.Edge = edgeOutcome(vote.EdgeTest)
	if vote.Intervals[a.Profit].High < 0 {
		vote.Edge = results.Worse
	}
}

// testedYears is the length of a market's record out of sample.
func (a *analysis) testedYears(market int) float64 {
	walk := a.History.Walks[market]
	return float64(walk.Bars()) / walk.BarsPerYear
}

func (a *analysis) historySentence(v results.Verdict, comparisons []results.Comparison) string {
	cell := a.cell(v.Agent, v.Point, v.Test)
	if cell.OK == 0 {
		return v.Agent + allFailed
	}
	hasEdge := v.Edge == results.Better
	var claims []string
	for i, c := range comparisons {
		claims = append(claims, a.claim(c, i == 0 || c.Metric != comparisons[i-1].Metric, hasEdge))
	}
	sentences := []string{
		v.Agent + " " + edgeWords(v.Edge) + ".",
		leakSentence(v.Leaks),
		ruinSentence(a.run, cell),
		"It " + list(claims) + ".",
		featureSentence(a.run, v),
		a.budgetSentence(comparisons),
		a.evidence(v.EdgeTest, shown(a.run, v.Market, a.Profit)),
		a.sharpeSentence(v, cell),
	}
	if v.Edge == results.Unclear || v.Edge == results.Worse {
		sentences = append(sentences, fmt.Sprintf(
			"This history would show an edge with a Sharpe ratio of %.2f four times in five, and may hide a smaller one.",
			v.EdgeTest.DetectableSharpe))
	}
	if vote := a.summary.WalkAgentOf(v.Agent, v.Market).Vote; vote != nil {
		sentences = append(sentences, fmt.Sprintf("The vote of its seeds %s, with a Sharpe ratio of %s.",
			edgeWords(vote.Edge), withInterval(vote.Values[a.Sharpe], vote.Intervals[a.Sharpe])))
	}
	sentences = append(sentences, failures(cell.Failed, a.record.Seeds, "seeds"))
	if s := a.summary.SelectionOf(v.Agent, v.Market); s != nil {
		sentences = append(sentences, fmt.Sprintf(
			"Each fold chose among %d points on the end of its training part; the final policy has %s.", s.Tried, s.Label))
	}
	return paragraph(sentences)
}

func edgeWords(edge results.Outcome) string {
	switch edge {
	case results.Better:
		return "has an edge"
	case results.Leaked:
		return "shows no edge that can be trusted"
	}
	return "shows no edge"
}

// evidence says what became of the conditions of an edge, for an agent that is clearly ahead of flat.
func (a *analysis) evidence(test *results.EdgeTest, profit results.Metric) string {
	if !test.P.Known() {
		return ""
	}
	lead := profit.Shown(test.OverPassive)
	decimals := decimalsFor(lead, 2, profit.Decimals)
	passive := fmt.Sprintf("a passive holding of its mean position of %s (%s%s; %s)", test.MeanPosition.Fixed(2),
		signed(lead, decimals), cmp.Or(yearly(profit), " a bar"), intervalWords(profit.ShownInterval(test.OverPassiveInterval), decimals))
	switch test.Unmet {
	case results.BeatsFlat, results.KeepsItsCapital: // of which other sentences speak
		return ""
	case results.BeatsPassive:
		trend := "rising"
		if test.MeanPosition < 0 {
			trend = "falling"
		}
		return fmt.Sprintf("It does not clearly beat %s, so its profit may be no more than a %s price.", passive, trend)
	case results.HoldsWithoutJumps:
		return fmt.Sprintf("Its profit rests on jumps of over %d times the typical move, which may be splits or bad prices.", stats.JumpSize)
	case results.HoldsWithoutBest:
		return fmt.Sprintf("Its profit rests on a handful of bars: without the best %d it has none.", Handful)
	case results.SeesNoLeak:
		return "A leak gives such a profit to an agent with no skill, so run the study without it."
	case results.SurvivesCorrection:
		return fmt.Sprintf("It is ahead of %s, but its p-value of %.3f does not survive Holm's correction.", passive, test.P)
	}
	return fmt.Sprintf("It beats %s.", passive)
}

func (a *analysis) sharpeSentence(v results.Verdict, cell *results.Cell) string {
	sharpe := cell.Spread(a.Sharpe)
	text := fmt.Sprintf("Its Sharpe ratio is %s out of sample", withInterval(sharpe.Mean, sharpe.MeanInterval))
	inSample := a.cell(v.Agent, v.Point, a.record.Tests[1]).Spread(a.Sharpe).Mean
	if inSample.Known() {
		text += fmt.Sprintf(", against %.2f in sample", inSample)
	}
	return text + "."
}

func withInterval(x results.Number, i results.Interval) string {
	return fmt.Sprintf("%.2f (%s)", x, intervalWords(i, 2))
}

// PairedOverTime compares agents of two runs on the same bars, given each one's seeds and its
// [results.WalkAgent.Blocks] of one score. Its outcome is left to [Correct].
func PairedOverTime(a, b []float64, ours, theirs []results.Series) results.Comparison {
	d := stats.Paired(a, b)
	d.Mean = panelOf(ours).LessOther(panelOf(theirs)).Mean()
	return comparison(d)
}

func panelOf(rows []results.Series) stats.Panel {
	panel := make(stats.Panel, len(rows))
	for i, row := range rows {
		for _, x := range row {
			panel[i] = append(panel[i], float64(x))
		}
	}
	return panel
}

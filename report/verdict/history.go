package verdict

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// A History is what a verdict needs to know of a study on prices. Its first test is out of
// sample, and its second in sample.
type History struct {
	Walks []results.Walk // by market; their votes' intervals and edges are filled in here
	// Benchmarks name the agents that get no verdict, and that all others are compared
	// with: flat, and then buy-and-hold.
	Benchmarks []string
}

// benchmark reports whether an agent is one of a history's benchmarks.
func (j *judge) benchmark(agent string) bool {
	return j.History != nil && slices.Contains(j.History.Benchmarks, agent)
}

// widen gives a cell the intervals of a shared history. One over seeds alone would
// be far too narrow, so where there is no panel there is none.
func (j *judge) widen(cell *results.Cell) {
	none := results.Interval{Low: results.Number(math.NaN()), High: results.Number(math.NaN())}
	for name, s := range cell.Metrics {
		s.MeanInterval, s.IQMInterval = none, none
		panel := j.Entries[cell.Agent][cell.Point].Panels[name]
		if panel != nil && cell.Test == j.record.Tests[0] && j.record.Metric(name).Role == results.Score {
			s.MeanInterval = interval(panel.Mean())
		}
		cell.Metrics[name] = s
	}
}

// judgeHistory gives a verdict on every agent but the benchmarks, and on its vote.
func (j *judge) judgeHistory() {
	contests := j.group(decisive)
	tests := j.testEdges(contests)
	correctEdges(tests)
	for i := range j.summary.Verdicts {
		v := &j.summary.Verdicts[i]
		comparisons := contests[contest{v.Agent, v.Market, v.Test}]
		detectable := results.Number(stats.DetectableSharpe(j.testedYears(v.Market), len(tests)))

		requireNoLeaks(v.EdgeTest, v.Leaks)
		v.Edge = edgeOutcome(v.EdgeTest)
		v.EdgeTest.DetectableSharpe = detectable
		if comparisons[0].Outcome == results.Worse {
			v.Edge = results.Worse
		}
		if vote := j.summary.WalkAgentOf(v.Agent, v.Market).Vote; vote != nil {
			requireNoLeaks(vote.EdgeTest, v.Leaks)
			j.judgeVote(vote, j.Entries[v.Agent][v.Point].Vote)
			vote.EdgeTest.DetectableSharpe = detectable
		}
		v.Sentence = j.historySentence(*v, comparisons)
	}
	j.edgeTests = len(tests)
}

// testEdges begins the verdicts. It returns the test of each agent and each vote, which are one family.
func (j *judge) testEdges(contests map[contest][]results.Comparison) (family []*results.EdgeTest) {
	test := j.record.Tests[0]
	for market := range j.record.Markets {
		for _, agent := range j.record.Agents {
			if j.benchmark(agent.Name) {
				continue
			}
			point := j.point(agent.Name, market)
			entry := j.Entries[agent.Name][point]
			v := results.Verdict{
				Agent: agent.Name, Market: market, Test: test, Point: point,
				Objective: entry.Objective, EdgeTest: testEdge(entry.Timing), Leaks: j.leaksSeenBy(agent, market),
			}
			// The comparison with flat also counts the seeds that failed.
			againstFlat := contests[contest{agent.Name, market, test}][0]
			require(v.EdgeTest, results.BeatsFlat, float64(againstFlat.P))
			j.summary.Verdicts = append(j.summary.Verdicts, v)
			family = append(family, v.EdgeTest)

			if vote := j.summary.WalkAgentOf(agent.Name, market).Vote; vote != nil {
				vote.EdgeTest = testEdge(entry.VoteTiming)
				family = append(family, vote.EdgeTest)
			}
		}
	}
	return family
}

func (j *judge) judgeVote(vote *results.Vote, panels map[string]stats.Panel) {
	vote.Intervals = map[string]results.Interval{}
	for name, panel := range panels {
		vote.Intervals[name] = interval(panel.Mean())
	}
	vote.Edge = edgeOutcome(vote.EdgeTest)
	if vote.Intervals[j.Profit].High < 0 {
		vote.Edge = results.Worse
	}
}

// testedYears is the length of a market's record out of sample.
func (j *judge) testedYears(market int) float64 {
	walk := j.History.Walks[market]
	bars := 0
	for _, fold := range walk.Folds {
		bars += fold.Bars
	}
	return float64(bars) / walk.BarsPerYear
}

func (j *judge) historySentence(v results.Verdict, comparisons []results.Comparison) string {
	cell := j.cell(v.Agent, v.Point, v.Test)
	if cell.OK == 0 {
		return fmt.Sprintf("%s failed in every seed, so there is nothing to judge.", v.Agent)
	}
	hasEdge := v.Edge == results.Better
	sentences := []string{fmt.Sprintf("%s %s.", v.Agent, edgeWords(v.Edge))}
	if len(v.Leaks) > 0 {
		sentences = append(sentences, leakSentence(v.Leaks))
	}
	var claims []string
	for i, c := range comparisons {
		claims = append(claims, j.claim(c, i == 0 || c.Metric != comparisons[i-1].Metric, hasEdge))
	}
	sentences = append(sentences, "It "+list(claims)+".")
	sentences = append(sentences, j.budgets(comparisons)...)
	sentences = append(sentences, j.evidence(v.EdgeTest)...)
	sentences = append(sentences, j.sharpeSentence(v, cell))
	if v.Edge == results.Unclear || v.Edge == results.Worse {
		sentences = append(sentences, fmt.Sprintf("This history would show an edge with a Sharpe ratio of %.2f four times in five, and may hide a smaller one.",
			v.EdgeTest.DetectableSharpe))
	}
	if vote := j.summary.WalkAgentOf(v.Agent, v.Market).Vote; vote != nil {
		sentences = append(sentences, fmt.Sprintf("The vote of its seeds %s, with a Sharpe ratio of %s.",
			edgeWords(vote.Edge), withInterval(vote.Values[j.Sharpe], vote.Intervals[j.Sharpe])))
	}
	if cell.Failed > 0 {
		sentences = append(sentences, fmt.Sprintf("It failed in %s of %s seeds.", grouped(cell.Failed), grouped(j.record.Seeds)))
	}
	if s := j.summary.SelectionOf(v.Agent, v.Market); s != nil {
		sentences = append(sentences, fmt.Sprintf("Each fold chose among %d points on the end of its training part; the policy for use has %s.", s.Tried, s.Label))
	}
	return strings.Join(sentences, " ")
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
func (j *judge) evidence(test *results.EdgeTest) []string {
	if !test.P.Known() {
		return nil
	}
	decimals := decimalsFor(test.OverPassive, 2, j.record.Metric(j.Profit).Decimals)
	passive := fmt.Sprintf("a passive holding of its mean position of %s (%+.*f a bar; 95%% interval %.*f to %.*f)", test.MeanPosition.Fixed(2),
		decimals, test.OverPassive, decimals, test.OverPassiveInterval.Low, decimals, test.OverPassiveInterval.High)
	switch test.Unmet {
	case results.BeatsFlat:
		return nil
	case results.BeatsPassive:
		trend := "rising"
		if test.MeanPosition < 0 {
			trend = "falling"
		}
		return []string{fmt.Sprintf("It does not clearly beat %s, so its profit may be no more than a %s price.", passive, trend)}
	case results.HoldsWithoutJumps:
		return []string{fmt.Sprintf("Its profit rests on jumps of over %d times the typical move, which may be splits or bad prices.", stats.JumpSize)}
	case results.HoldsWithoutBest:
		return []string{fmt.Sprintf("Its profit rests on a handful of bars: without the best %d it has none.", Handful)}
	case results.SeesNoLeak:
		return []string{"A leak gives such a profit to an agent with no skill, so run the study without it."}
	case results.SurvivesCorrection:
		return []string{fmt.Sprintf("It is ahead of %s, but its p-value of %.3f does not survive Holm's correction.", passive, test.P)}
	}
	return []string{fmt.Sprintf("It beats %s.", passive)}
}

func (j *judge) sharpeSentence(v results.Verdict, cell *results.Cell) string {
	sharpe := cell.Spread(j.Sharpe)
	text := fmt.Sprintf("Its Sharpe ratio is %s out of sample", withInterval(sharpe.Mean, sharpe.MeanInterval))
	inSample := j.cell(v.Agent, v.Point, j.record.Tests[1]).Spread(j.Sharpe).Mean
	if inSample.Known() {
		text += fmt.Sprintf(", against %.2f in sample", inSample)
	}
	return text + "."
}

func withInterval(x results.Number, i results.Interval) string {
	return fmt.Sprintf("%.2f (95%% interval %.2f to %.2f)", x, i.Low, i.High)
}

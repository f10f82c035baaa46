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
	// Benchmarks name the agents that an edge must beat: flat, and buy-and-hold.
	Benchmarks []string
	// Short is the profit of staying short throughout, by market. An edge must beat it
	// too, or any falling price would give one to an agent that can time nothing.
	Short []stats.Panel
}

// benchmark reports whether an edge must beat the agent.
func (j *judge) benchmark(agent string) bool {
	return j.History != nil && slices.Contains(j.History.Benchmarks, agent)
}

// widen gives a cell the intervals of a shared history. One over seeds alone would
// be far too narrow, so where there is no panel there is none.
func (j *judge) widen(cell *results.Cell) {
	none := results.Interval{Low: results.Number(math.NaN()), High: results.Number(math.NaN())}
	for name, s := range cell.Metrics {
		s.MeanInterval, s.IQMInterval = none, none
		if panel := j.Entries[cell.Agent][cell.Point].Panels[name]; panel != nil && cell.Test == j.record.Tests[0] && j.record.Metric(name).Role == results.Score {
			s.MeanInterval = interval(panel.Mean())
		}
		cell.Metrics[name] = s
	}
}

// judgeHistory gives a verdict on every agent but the benchmarks, and on its vote.
func (j *judge) judgeHistory() {
	contests, test := j.group(decisive), j.record.Tests[0]
	for market := range j.record.Markets {
		for _, agent := range j.record.Agents {
			if j.benchmark(agent.Name) {
				continue
			}
			point, comparisons := j.point(agent.Name, market), contests[contest{agent.Name, market, test}]
			v := results.Verdict{Agent: agent.Name, Market: market, Test: test, Point: point, Objective: j.Entries[agent.Name][point].Objective}
			entry := j.Entries[agent.Name][point]
			v.Edge = j.timed(edge(comparisons[:len(j.History.Benchmarks)]), entry.Panels, market)
			if vote := j.summary.WalkerOf(agent.Name, market).Vote; vote != nil {
				vote.Edge = j.timed(edge(j.votes[vote]), entry.Vote, market)
			}
			v.Sentence = j.historySentence(v, comparisons)
			j.summary.Verdicts = append(j.summary.Verdicts, v)
		}
	}
}

// edge is Better only if every comparison is.
func edge(comparisons []results.Comparison) results.Outcome {
	for _, outcome := range []results.Outcome{results.Worse, results.Unclear, results.Untested} {
		if slices.ContainsFunc(comparisons, func(c results.Comparison) bool { return c.Outcome == outcome }) {
			return outcome
		}
	}
	return results.Better
}

// timed takes an edge away unless the record also clearly beats staying short. That
// only removes claims, so it needs no place in Holm's correction.
func (j *judge) timed(edge results.Outcome, record map[string]stats.Panel, market int) results.Outcome {
	if edge == results.Better {
		if gap := record[j.Profit].Less(j.History.Short[market]).Mean(); gap.Value <= 0 || gap.P() >= stats.Alpha {
			return results.Unclear
		}
	}
	return edge
}

// compareVotes sets each vote against the benchmarks. What it returns belongs to the
// family of the agents' own comparisons, so that both are held to one standard.
func (j *judge) compareVotes() (family []*results.Comparison) {
	j.votes = map[*results.Vote][]results.Comparison{}
	for market := range j.record.Markets {
		for _, agent := range j.record.Agents {
			vote, panels := j.summary.WalkerOf(agent.Name, market).Vote, j.Entries[agent.Name][j.point(agent.Name, market)].Vote
			if vote == nil {
				continue
			}
			j.votes[vote], vote.Intervals = make([]results.Comparison, len(j.History.Benchmarks)), map[string]results.Interval{}
			for name, panel := range panels {
				vote.Intervals[name] = interval(panel.Mean())
			}
			for i, benchmark := range j.History.Benchmarks {
				gap := panels[j.Profit].Less(j.Entries[benchmark][j.first[market]].Panels[j.Profit]).Mean()
				j.votes[vote][i] = results.Comparison{Difference: results.Number(gap.Value), P: results.Number(gap.P())}
				family = append(family, &j.votes[vote][i])
			}
		}
	}
	return family
}

func (j *judge) historySentence(v results.Verdict, comparisons []results.Comparison) string {
	cell, hasEdge := j.cell(v.Agent, v.Point, v.Test), v.Edge == results.Better
	if cell.OK == 0 {
		return fmt.Sprintf("%s failed in every seed, so there is nothing to judge.", v.Agent)
	}
	var claims []string
	for i, c := range comparisons {
		claims = append(claims, j.claim(c, i == 0 || c.Metric != comparisons[i-1].Metric, hasEdge))
	}
	sharpe := cell.Spread(j.Sharpe)
	ratio := fmt.Sprintf("Its Sharpe ratio is %s out of sample", withInterval(sharpe.Mean, sharpe.MeanInterval))
	if seen := j.cell(v.Agent, v.Point, j.record.Tests[1]).Spread(j.Sharpe).Mean; seen.Known() {
		ratio += fmt.Sprintf(", against %.2f in sample", seen)
	}
	sentences := []string{fmt.Sprintf("%s %s.", v.Agent, edgeWords[hasEdge]), "It " + list(claims) + ".", ratio + "."}
	if !hasEdge && edge(comparisons[:len(j.History.Benchmarks)]) == results.Better {
		sentences = append(sentences, "It does not clearly beat staying short throughout, so its profit may be no more than a falling price.")
	}
	if vote := j.summary.WalkerOf(v.Agent, v.Market).Vote; vote != nil {
		sentences = append(sentences, fmt.Sprintf("The vote of its seeds %s, with a Sharpe ratio of %s.",
			edgeWords[vote.Edge == results.Better], withInterval(vote.Values[j.Sharpe], vote.Intervals[j.Sharpe])))
	}
	if cell.Failed > 0 {
		sentences = append(sentences, fmt.Sprintf("It failed in %s of %s seeds.", grouped(cell.Failed), grouped(j.record.Seeds)))
	}
	if s := j.summary.SelectionOf(v.Agent, v.Market); s != nil {
		sentences = append(sentences, fmt.Sprintf("Each fold chose among %d points on the end of its training part; the policy for use has %s.", s.Tried, s.Label))
	}
	return strings.Join(sentences, " ")
}

var edgeWords = map[bool]string{true: "has an edge", false: "shows no edge"}

func withInterval(x results.Number, i results.Interval) string {
	return fmt.Sprintf("%.2f (95%% interval %.2f to %.2f)", x, i.Low, i.High)
}

package verdict

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// judgeAgents gives a verdict on each agent in each market and test.
func (j *judge) judgeAgents() {
	j.fitDecimals()
	for market := range j.record.Markets {
		for _, test := range j.record.Tests {
			for _, agent := range j.record.Agents {
				point := j.point(agent.Name, market)
				j.summary.Verdicts = append(j.summary.Verdicts, results.Verdict{
					Agent: agent.Name, Market: market, Test: test, Point: point, Objective: j.Entries[agent.Name][point].Objective,
				})
			}
		}
	}
	if j.Profit != "" {
		j.findEdges()
	}
	onPaths := j.group(decisive)
	exact := j.group(func(c results.Comparison) bool { return j.record.Metric(c.Metric).Role == results.Exact })
	for i, v := range j.summary.Verdicts {
		key := contest{v.Agent, v.Market, v.Test}
		j.summary.Verdicts[i].Sentence = j.sentence(v, onPaths[key], exact[key])
	}
}

// findEdges compares every agent with never trading. Beating a baseline is not
// enough: on a random walk, whoever pays the fewest costs does that.
func (j *judge) findEdges() {
	flat := make([]float64, j.record.Seeds)
	family := make([]*results.Comparison, len(j.summary.Verdicts))
	for i, v := range j.summary.Verdicts {
		family[i] = new(Paired(j.values(v.Agent, v.Point, v.Test, j.Profit), flat))
	}
	Correct(family)
	for i, c := range family {
		j.summary.Verdicts[i].Edge = c.Outcome
	}
}

func (j *judge) sentence(v results.Verdict, comparisons, exact []results.Comparison) string {
	cell := j.cell(v.Agent, v.Point, v.Test)
	if cell.OK == 0 {
		return fmt.Sprintf("%s failed in every seed, so there is nothing to judge.", v.Agent)
	}
	var claims []string
	if v.Edge == results.Unclear || v.Edge == results.Worse {
		claims = append(claims, "shows no edge over never trading")
	} else if v.Edge == results.Better && len(comparisons) == 0 {
		claims = append(claims, "has an edge over never trading")
	}
	conditional, hasEdge := cell.Conditional, v.Edge == results.Better || v.Edge == ""
	var settled []string // what the paths leave open, and exact scores do not
	for i, c := range comparisons {
		claims = append(claims, j.claim(c, i == 0, hasEdge))
		conditional = conditional || c.Conditional
		for _, e := range exact {
			if e.Baseline == c.Baseline && c.Outcome == results.Unclear && e.Outcome != results.Unclear {
				settled = append(settled, j.claim(e, false, hasEdge))
			}
		}
	}

	sentences := []string{v.Agent + " " + list(claims) + ".", "It has " + j.figures(v, cell) + "."}
	if len(claims) == 0 {
		sentences = []string{v.Agent + " has " + j.figures(v, cell) + "."}
	}
	if len(settled) > 0 {
		sentences = slices.Insert(sentences, 1, "With no path noise, it "+list(settled)+".")
	}
	sentences = append(sentences, j.budgets(comparisons)...)
	if cell.Failed > 0 {
		sentences = append(sentences, fmt.Sprintf("It failed in %s of %s seeds.", grouped(cell.Failed), grouped(j.record.Seeds)))
	}
	if s := j.summary.SelectionOf(v.Agent, v.Market); s != nil {
		sentences = append(sentences, choice(s, v.Test))
	}
	if conditional && cell.OK > 1 {
		sentences = append(sentences, "Intervals are conditional on one shared training path.")
	}
	return strings.Join(sentences, " ")
}

// claim words one comparison. An agent with no edge is never said to beat another.
func (j *judge) claim(c results.Comparison, nameMetric, hasEdge bool) string {
	metric, opponent := j.record.Metric(c.Metric), c.Baseline
	if nameMetric {
		opponent += " on " + metric.Label
	}
	decimals := decimalsFor(c.Difference, 2, metric.Decimals)
	wins := int(math.Round(float64(c.WinShare) * float64(j.record.Seeds)))
	evidence := func(i results.Interval) string {
		text := fmt.Sprintf("95%% interval %.*f to %.*f", decimals, i.Low, decimals, i.High)
		if j.History != nil { // where seeds are no separate trials
			return text
		}
		return fmt.Sprintf("%s; ahead in %s of %s seeds", text, grouped(wins), grouped(j.record.Seeds))
	}
	switch {
	case c.Outcome == results.Better && hasEdge:
		return fmt.Sprintf("beats %s by %.*f (%s)", opponent, decimals, c.Difference, evidence(c.Interval))
	case c.Outcome == results.Better:
		return fmt.Sprintf("is ahead of %s by %.*f (%s)", opponent, decimals, c.Difference, evidence(c.Interval))
	case c.Outcome == results.Worse:
		return fmt.Sprintf("trails %s by %.*f (%s)", opponent, decimals, -c.Difference, evidence(results.Interval{Low: -c.Interval.High, High: -c.Interval.Low}))
	case c.Outcome == results.Unclear && c.P < stats.Alpha:
		return fmt.Sprintf("shows no clear difference from %s after Holm's correction (%+.*f; %s)", opponent, decimals, c.Difference, evidence(c.Interval))
	case c.Outcome == results.Unclear:
		return fmt.Sprintf("shows no clear difference from %s (%+.*f; %s)", opponent, decimals, c.Difference, evidence(c.Interval))
	case c.Pairs == 1:
		return fmt.Sprintf("differs from %s by %+.*f in one seed, which proves nothing", opponent, decimals, c.Difference)
	}
	return fmt.Sprintf("cannot be compared with %s, since one of them failed in every seed", c.Baseline)
}

// figures gives the mean of every score, and how near the objective comes to the optimum.
func (j *judge) figures(v results.Verdict, cell *results.Cell) string {
	var scores []string
	for _, m := range j.shown(v.Objective) {
		scores = append(scores, fmt.Sprintf("a %s of %s", m.Label, cell.Metrics[m.Name].Mean.Fixed(m.Decimals)))
	}
	text := list(scores)
	for _, m := range j.record.MetricsIn(results.Share) {
		if share, ok := cell.Metrics[m.Name]; ok && m.Of == v.Objective && share.Median.Known() {
			text += fmt.Sprintf("; scored exactly, its median seed reaches %.1f%% of the best possible %s", 100*share.Median, j.record.Metric(m.Of).Label)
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

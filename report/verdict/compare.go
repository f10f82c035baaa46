package verdict

import (
	"math"
	"slices"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// compare pairs every agent with its opponents, on every score, and on the exact
// form of its objective where both have that.
func (j *judge) compare() {
	var all []results.Comparison
	for market := range j.record.Markets {
		for _, test := range j.run.JudgedTests() {
			for _, agent := range j.record.Agents {
				for _, opponent := range j.opponents(agent.Name) {
					all = append(all, j.comparisons(agent.Name, opponent, market, test)...)
				}
			}
		}
	}
	families := map[family][]*results.Comparison{}
	for i, c := range all {
		families[j.family(c)] = append(families[j.family(c)], &all[i])
	}
	for _, family := range families {
		Correct(family)
	}
	j.summary.Comparisons = append(j.summary.Comparisons, all...)
}

// A family is the comparisons that are corrected together, across all markets and tests.
type family int

const (
	onObjective family = iota // which verdicts rest on
	onOtherScores
	// againstFlat is a history's comparisons of P&L with never trading. Each is part of the
	// test of an edge, so in a family of their own none is unclear where there is an edge.
	againstFlat
)

func (j *judge) family(c results.Comparison) family {
	switch {
	case !c.Decisive:
		return onOtherScores
	case j.History != nil && c.Baseline == j.History.Benchmarks[0]:
		return againstFlat
	}
	return onObjective
}

func (j *judge) opponents(agent string) []string {
	if j.benchmark(agent) {
		return nil
	}
	opponents := slices.Clone(j.Baselines)
	if i := slices.Index(opponents, agent); i >= 0 {
		opponents = opponents[:i]
	}
	for _, pair := range j.Pairs {
		if pair[0] == agent && !slices.Contains(opponents, pair[1]) {
			opponents = append(opponents, pair[1])
		}
	}
	return opponents
}

func (j *judge) comparisons(agent, opponent string, market int, test string) []results.Comparison {
	var list []results.Comparison
	ours, theirs := j.point(agent, market), j.point(opponent, market)
	entry := j.Entries[agent][ours]
	metrics := j.shown(entry.Objective)
	for _, m := range j.record.MetricsIn(results.Exact) {
		if m.Of == entry.Objective && j.cell(agent, ours, test).Spread(m.Name).Max.Known() && j.cell(opponent, theirs, test).Spread(m.Name).Max.Known() {
			metrics = append(metrics, m)
		}
	}
	if j.benchmark(opponent) { // an edge is a matter of profit
		entry.Objective = j.Profit
	}
	for _, m := range metrics {
		c := j.paired(agent, ours, opponent, theirs, test, m.Name)
		c.Agent, c.Baseline, c.Market, c.Test, c.Metric = agent, opponent, market, test, m.Name
		c.Decisive, c.Conditional = m.Name == entry.Objective, entry.Conditional || j.Entries[opponent][theirs].Conditional
		c.UnequalBudgets = j.budget(agent, market).differs(j.budget(opponent, market))
		list = append(list, c)
	}
	return list
}

// shown returns the scores that matter for an agent: all but other agents' utilities.
func (j *judge) shown(objective string) []results.Metric {
	return slices.DeleteFunc(j.record.MetricsIn(results.Score), func(m results.Metric) bool { return m.Utility != nil && m.Name != objective })
}

// Paired compares two figures of the same seeds. Its outcome is left to [Correct].
func Paired(a, b []float64) results.Comparison { return comparison(stats.Paired(a, b)) }

// paired compares two agents, each at a point: over seeds, and over time too if they share a history.
func (j *judge) paired(agent string, ours int, opponent string, theirs int, test, metric string) results.Comparison {
	d := stats.Paired(j.values(agent, ours, test, metric), j.values(opponent, theirs, test, metric))
	if panel := j.Entries[agent][ours].Panels[metric]; panel != nil {
		d.Mean = panel.Less(j.Entries[opponent][theirs].Panels[metric]).Mean()
	}
	return comparison(d)
}

func comparison(d stats.Difference) results.Comparison {
	return results.Comparison{
		Pairs: d.Pairs, Difference: results.Number(d.Mean.Value), Interval: interval(d.Mean),
		WinShare: results.Number(float64(d.Wins) / float64(d.Seeds)), P: results.Number(d.P()),
	}
}

// Correct decides the outcomes of one family of comparisons.
func Correct(family []*results.Comparison) {
	p := make([]float64, len(family))
	for i, c := range family {
		p[i] = float64(c.P)
	}
	for i, adjusted := range stats.Holm(p) {
		c := family[i]
		switch c.HolmP = results.Number(adjusted); {
		case math.IsNaN(adjusted):
			c.Outcome = results.Untested
		case adjusted >= stats.Alpha:
			c.Outcome = results.Unclear
		case c.Difference > 0:
			c.Outcome = results.Better
		default:
			c.Outcome = results.Worse
		}
	}
}

// A contest is one agent in one market and test.
type contest struct {
	agent  string
	market int
	test   string
}

// group sorts the comparisons that are wanted by contest.
func (j *judge) group(wanted func(results.Comparison) bool) map[contest][]results.Comparison {
	groups := map[contest][]results.Comparison{}
	for _, c := range j.summary.Comparisons {
		if key := (contest{c.Agent, c.Market, c.Test}); wanted(c) {
			groups[key] = append(groups[key], c)
		}
	}
	return groups
}

func decisive(c results.Comparison) bool { return c.Decisive }

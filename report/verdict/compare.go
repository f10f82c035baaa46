package verdict

import (
	"math"
	"slices"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// compare pairs every agent with its opponents, on every score, and on the exact
// form of its objective where both have that.
func (a *analysis) compare() {
	all := a.summary.Comparisons
	for market := range a.record.Markets {
		for _, test := range a.run.JudgedTests() {
			for _, agent := range a.record.Agents {
				for _, opponent := range a.opponents(agent.Name) {
					all = append(all, a.comparisons(agent.Name, opponent, market, test)...)
				}
			}
		}
	}
	families := map[family][]*results.Comparison{}
	for i, c := range all {
		families[a.family(c)] = append(families[a.family(c)], &all[i])
	}
	for _, family := range families {
		Correct(family)
	}
	a.summary.Comparisons = all
}

// A family is the comparisons that are corrected together, across all markets and tests.
type family int

const (
	onObjective family = iota // which verdicts rest on
	onOtherScores
	// againstFlat is a history's comparisons with never trading. They are part of the test
	// of an edge, and are corrected apart, so that none is unclear where that finds an edge.
	againstFlat
)

func (a *analysis) family(c results.Comparison) family {
	switch {
	case !c.Decisive:
		return onOtherScores
	case a.History != nil && c.Baseline == a.History.Benchmarks[0]:
		return againstFlat
	}
	return onObjective
}

func (a *analysis) opponents(agent string) []string {
	if a.benchmark(agent) {
		return nil
	}
	opponents := slices.Clone(a.Baselines)
	if i := slices.Index(opponents, agent); i >= 0 {
		opponents = opponents[:i]
	}
	for _, pair := range a.Pairs {
		if pair[0] == agent && !slices.Contains(opponents, pair[1]) {
			opponents = append(opponents, pair[1])
		}
	}
	return opponents
}

func (a *analysis) comparisons(agent, opponent string, market int, test string) []results.Comparison {
	var list []results.Comparison
	ours, theirs := a.point(agent, market), a.point(opponent, market)
	entry := a.Entries[agent][ours]
	metrics, solved := a.scoresFor(entry.Objective), false
	for _, m := range a.record.MetricsIn(results.Exact) {
		bothHaveIt := a.cell(agent, ours, test).Spread(m.Name).Max.Known() && a.cell(opponent, theirs, test).Spread(m.Name).Max.Known()
		if m.Of == entry.Objective && bothHaveIt {
			metrics = append(metrics, m)
			solved = entry.Steps == 0 && a.Entries[opponent][theirs].Steps == 0
		}
	}
	if a.benchmark(opponent) { // an edge is a matter of profit
		entry.Objective = a.Profit
	}
	for _, m := range metrics {
		c := a.paired(agent, ours, opponent, theirs, test, m.Name)
		c.Agent, c.Baseline, c.Market, c.Test, c.Metric = agent, opponent, market, test, m.Name
		c.Decisive = m.Name == entry.Objective
		if solved && c.Decisive && c.Difference != 0 && c.Interval.Low == c.Interval.High {
			c.P = 0 // neither learns, and paths make no difference, so nothing is left to chance
		}
		c.Conditional = entry.Conditional || a.Entries[opponent][theirs].Conditional
		c.UnequalBudgets = a.budget(agent, market).differs(a.budget(opponent, market))
		list = append(list, c)
	}
	return list
}

// scoresFor returns the scores that matter for an agent: all but other agents' utilities.
func (a *analysis) scoresFor(objective string) []results.Metric {
	scores := a.record.MetricsIn(results.Score)
	return slices.DeleteFunc(scores, func(m results.Metric) bool { return m.Utility != nil && m.Name != objective })
}

// Paired compares two figures of the same seeds. Its outcome is left to [Correct].
func Paired(a, b []float64) results.Comparison { return comparison(stats.Paired(a, b)) }

// paired compares two agents, each at a point: over seeds, and over time too if they share a history.
func (a *analysis) paired(agent string, ours int, opponent string, theirs int, test, metric string) results.Comparison {
	d := stats.Paired(a.values(agent, ours, test, metric), a.values(opponent, theirs, test, metric))
	if panel := a.Entries[agent][ours].Panels[metric]; panel != nil {
		d.Mean = panel.Less(a.Entries[opponent][theirs].Panels[metric]).Mean()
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
		c.HolmP = results.Number(adjusted)
		switch {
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

// A subject is what a verdict is about: one agent in one market and test.
type subject struct {
	agent  string
	market int
	test   string
}

// group sorts the comparisons that are wanted by subject.
func (a *analysis) group(wanted func(results.Comparison) bool) map[subject][]results.Comparison {
	groups := map[subject][]results.Comparison{}
	for _, c := range a.summary.Comparisons {
		if wanted(c) {
			key := subject{c.Agent, c.Market, c.Test}
			groups[key] = append(groups[key], c)
		}
	}
	return groups
}

func decisive(c results.Comparison) bool { return c.Decisive }

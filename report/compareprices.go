package report

import (
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study/results"
)

// onKnownBars reports whether a run is on prices, and says which bars and costs it met.
func onKnownBars(r *results.Run) bool {
	return len(r.Summary.Walks) > 0 && r.Summary.Walks[0].Basis != nil
}

// walkDifferences has a sentence for each market of one label in which two runs on prices cannot be compared.
func walkDifferences(a, b *results.Run) (sentences []string) {
	for _, ours := range a.Summary.Walks {
		label := a.Record.Markets[ours.Market].Label
		at := slices.IndexFunc(b.Summary.Walks, func(w results.Walk) bool { return b.Record.Markets[w.Market].Label == label })
		if at < 0 {
			continue
		}
		if phrases := ours.Differences(&b.Summary.Walks[at]); phrases != nil {
			sentences = union(sentences, "are not on the same bars and costs: "+strings.Join(phrases, "; ")+".")
		}
	}
	return sentences
}

func (e entry) walk() *results.Walk { return &e.run.Summary.Walks[e.market] }

// blocks has the entry's scores by block of time. A benchmark has none, and nor has any agent in an old folder.
func (e entry) blocks() map[string][]results.Series {
	if agent := e.run.Summary.WalkAgentOf(e.agent.Name, e.market); agent != nil {
		return agent.Blocks
	}
	return nil
}

func (e entry) isOnlyLearner() bool {
	return e.agent.Learns() && len(filter(e.run.Record.Agents, results.Agent.Learns)) == 1
}

func (e entry) earnsAs(other entry) bool {
	return slices.EqualFunc(e.blocks()[results.ProfitMetric], other.blocks()[results.ProfitMetric], slices.Equal)
}

// counterpart is what an entry on prices is compared with, in the earliest run on the same bars
// and costs that has one: its namesake, or that run's only learner if it is its own run's.
func (v *view) counterpart(m *market, e entry) (entry, bool) {
	for _, earlier := range v.runs[:slices.Index(v.runs, e.run)] {
		for _, other := range m.entries {
			matches := other.agent.Name == e.agent.Name || e.isOnlyLearner() && other.isOnlyLearner()
			if other.run == earlier && matches && other.blocks() != nil && other.walk().Differences(e.walk()) == nil {
				return other, true
			}
		}
	}
	return entry{}, false
}

// pairOverTime compares the agents of runs on prices, over blocks of time as well as seeds.
// It leaves out a baseline that is the same in both.
func (v *view) pairOverTime(m *market, test string) (pairs []pair) {
	for _, e := range m.entries {
		if e.blocks() == nil || test != e.run.Record.Tests[0] {
			continue
		}
		base, ok := v.counterpart(m, e)
		if !ok || !e.agent.Learns() && e.earnsAs(base) {
			continue
		}
		decisive := e.objective()
		if base.blocks()[decisive] == nil { // a utility that the other run lacks
			decisive = results.ProfitMetric
		}
		for _, metric := range e.run.metricsIn(results.Score) {
			ours, theirs := e.blocks()[metric.Name], base.blocks()[metric.Name]
			if ours == nil || theirs == nil {
				continue
			}
			a, b := sharedSeeds(e, base, test, metric.Name)
			c := verdict.PairedOverTime(a, b, ours, theirs)
			c.Baseline = base.run.label
			if base.agent.Name != e.agent.Name {
				c.Baseline = base.agent.Name + " in " + base.run.label
			}
			c.Metric, c.Decisive = metric.Name, metric.Name == decisive
			pairs = append(pairs, pair{&c, e})
		}
	}
	return pairs
}

// whyWalksAreUnpaired has a note on the runs on prices that have no paired differences.
func (v *view) whyWalksAreUnpaired(groups []pairGroup) []string {
	paired := func(g pairGroup) bool {
		return slices.ContainsFunc(g.pairs, func(p pair) bool { return p.run.Summary.SharedHistory })
	}
	switch {
	case slices.ContainsFunc(v.runs, func(r *run) bool { return r.Summary.SharedHistory && !onKnownBars(r.Run) }):
		return []string{"A run on a price history from an earlier version of shoal is not paired here, " +
			"since seeds alone would understate the luck of that history. To compare two agents, put both in one study."}
	case !slices.ContainsFunc(groups, paired):
		return []string{"There are no paired differences between runs on prices. They take the same bars and costs, " +
			"and learners of the same name or one learner in each run."}
	}
	return nil
}

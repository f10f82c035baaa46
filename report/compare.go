package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study/results"
)

// Incomparable returns a sentence for each way in which a run's scores cannot be
// set against the first run's.
func Incomparable(runs ...*results.Run) []string {
	var reasons []string
	names, first := labels(runs), runs[0]
	for i, r := range runs[1:] {
		add := func(format string, args ...any) {
			reasons = append(reasons, names[0]+" and "+names[i+1]+" "+fmt.Sprintf(format, args...))
		}
		shared := filter(first.JudgedTests(), func(test string) bool { return slices.Contains(r.Record.Tests, test) })
		sameScore := func(m results.Metric) bool { return hasMetric(r.Record.Metrics, m) }
		sameMarket := func(m results.Market) bool {
			return slices.ContainsFunc(r.Record.Markets, func(other results.Market) bool { return other.Label == m.Label })
		}
		switch {
		case !slices.ContainsFunc(first.Record.MetricsIn(results.Score), sameScore):
			add("are different kinds of study, with no score in common.")
		case len(shared) == 0:
			add("have no test of the same name, so their agents met different paths.")
		case !slices.ContainsFunc(first.Record.Markets, sameMarket):
			add("have no setting in common: the one starts with %s, and the other with %s.", firstMarket(first), firstMarket(r))
		case onKnownBars(first) && onKnownBars(r), walkDifferences(first, r) != nil:
			for _, sentence := range walkDifferences(first, r) {
				add("%s", sentence)
			}
		default:
			for _, test := range shared {
				if key := testChange(first, r, test); key != "" {
					add("were tested on different things: %s is %s in the one and %s in the other. "+
						"Their scores there do not show which agent is better.", key, setting(first, key), setting(r, key))
				}
			}
		}
	}
	return reasons
}

func firstMarket(r *results.Run) string {
	return cmp.Or(r.Record.Markets[0].Label, "one that no grid changes")
}

func setting(r *results.Run, key string) string { return r.Record.Settings[key].String() }

// changedKeys returns the keys on which runs do not all agree.
func changedKeys(runs ...*results.Run) []string {
	all := map[string]results.Values{}
	for _, r := range runs {
		maps.Copy(all, r.Record.Settings)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(key string) bool {
		return !slices.ContainsFunc(runs, func(r *results.Run) bool { return setting(r, key) != setting(runs[0], key) })
	})
}

// testChange returns a key by which a test differs between two runs, if there is one.
func testChange(a, b *results.Run, test string) string {
	keys := changedKeys(a, b)
	if kind := "tests." + test + ".env.kind"; slices.Contains(keys, kind) {
		return kind
	}
	for _, key := range keys {
		ofTest := strings.HasPrefix(key, "tests."+test+".") || strings.HasPrefix(key, "data.") ||
			a.Summary.SharedHistory && strings.HasPrefix(key, "env.")
		if ofTest && (!labelled(a, test, key) || !labelled(b, test, key)) {
			return key
		}
	}
	return ""
}

// labelled reports whether a key's value is in the markets' labels, by which markets are matched.
func labelled(r *results.Run, test, key string) bool {
	return follows(r, key, strings.TrimPrefix(key, "tests."+test+".")) ||
		slices.ContainsFunc(r.Record.Axes, func(a results.Axis) bool { return a.Key == key })
}

func (v *view) betweenRuns(yield func(block) bool) {
	if len(v.runs) < 2 || !yield(block{Tables: []*table{v.changes()}}) {
		return
	}
	groups := v.pairGroups()
	for _, g := range groups {
		heading := g.market.label
		if slices.Contains(v.markets, g.market) {
			heading = joined(heading, testHeading(g.test))
		}
		if !yield(v.differences(heading, g.pairs)) {
			return
		}
	}
	yield(block{Notes: v.whyUnpaired(groups)})
}

// A pairGroup has the comparisons between runs in one market and test.
type pairGroup struct {
	market *market
	test   string
	pairs  []pair
}

func (v *view) pairGroups() (groups []pairGroup) {
	families := map[bool][]*results.Comparison{} // as within a run: those on the objective, and the rest
	for _, m := range slices.Concat(v.markets, v.datasets) {
		for _, test := range m.tests {
			pairs := append(pairRuns(m, test), v.pairOverTime(m, test)...)
			groups = append(groups, pairGroup{m, test, pairs})
			for _, p := range pairs {
				families[p.Decisive] = append(families[p.Decisive], p.Comparison)
			}
		}
	}
	for _, family := range families {
		verdict.Correct(family)
	}
	return groups
}

// whyUnpaired has a note if some runs, or all, have no paired differences.
func (v *view) whyUnpaired(groups []pairGroup) []string {
	if slices.ContainsFunc(v.runs, func(r *run) bool { return r.Summary.SharedHistory }) {
		return v.whyWalksAreUnpaired(groups)
	}
	if !slices.ContainsFunc(groups, func(g pairGroup) bool { return len(g.pairs) > 0 }) {
		return []string{"No learner has the same name and the same test in two runs, so there are no paired differences between runs."}
	}
	return nil
}

// changes lists the settings that differ. An agent or test that a run lacks takes one row.
func (v *view) changes() *table {
	t := &table{Title: "Settings that differ", Head: []string{"key"}}
	var runs []*results.Run
	seeds := []string{"seeds"}
	for _, r := range v.runs {
		t.Head = append(t.Head, r.label)
		runs = append(runs, r.Run)
		seeds = append(seeds, count(r.Record.Seeds))
	}
	if len(union(nil, seeds[1:]...)) > 1 {
		t.add(seeds...)
	}
	for _, key := range changedKeys(runs...) {
		row := []string{key}
		for _, r := range runs {
			row = append(row, setting(r, key))
		}
		if given := union([]string{"absent"}, row[1:]...); len(given) > 2 || strings.HasSuffix(key, ".kind") {
			t.add(row...)
		}
	}
	return t
}

// pairRuns compares each learner with its namesake in the first run that has one
// on the same test paths, over the seeds that both have.
func pairRuns(m *market, test string) []pair {
	var pairs []pair
	for i, e := range m.entries {
		at := slices.IndexFunc(m.entries[:i], func(other entry) bool {
			return other.agent.Name == e.agent.Name && other.cell(test) != nil && testChange(other.run.Run, e.run.Run, test) == ""
		})
		if at < 0 || e.run.Summary.SharedHistory || !e.agent.Learns() || e.cell(test) == nil {
			continue
		}
		base := m.entries[at]
		for _, metric := range e.run.metricsIn(results.Score) {
			ours, theirs := sharedSeeds(e, base, test, metric.Name)
			if len(ours) == 0 {
				continue
			}
			c := verdict.Paired(ours, theirs)
			c.Baseline, c.Metric = base.run.label, metric.Name
			c.Decisive = metric.Name == e.objective()
			c.Conditional = e.cell(test).Conditional || base.cell(test).Conditional
			pairs = append(pairs, pair{&c, e})
		}
	}
	return pairs
}

// sharedSeeds returns two entries' values of a metric in the seeds that both have.
func sharedSeeds(a, b entry, test, metric string) (ours, theirs []float64) {
	ours = a.run.ScoresOf(a.agent.Name, a.point, test).Values[metric]
	theirs = b.run.ScoresOf(b.agent.Name, b.point, test).Values[metric]
	seeds := min(len(ours), len(theirs))
	return ours[:seeds], theirs[:seeds]
}

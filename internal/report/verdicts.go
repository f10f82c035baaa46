package report

import (
	"fmt"

	"github.com/shoal-rl/shoal/study/results"
)

type verdict struct {
	Key      *key
	Sentence string
	Badges   []badge
}

// A badge is one finding in a few words. Its class gives it a sign as well as a colour.
type badge struct{ Class, Text string }

func badgeOf(outcome results.Outcome, baseline string) badge {
	switch outcome {
	case results.Better:
		return badge{"better", "better than " + baseline}
	case results.Worse:
		return badge{"worse", "worse than " + baseline}
	case results.Unclear:
		return badge{"unclear", "no clear difference from " + baseline}
	}
	return badge{"untested", string(outcome) + " to compare with " + baseline}
}

// verdicts gives each run's first verdicts before any run's others, so that no
// limit leaves a run out.
func (v *view) verdicts(yield func(block) bool) {
	groups := make([][][]results.Verdict, len(v.runs))
	most := 0
	for i, r := range v.runs {
		groups[i] = r.groupVerdicts()
		most = max(most, len(groups[i]))
	}
	for n := range most {
		for i, r := range v.runs {
			if n < len(groups[i]) && !yield(r.verdictBlock(groups[i][n], n == 0)) {
				return
			}
		}
	}
}

// groupVerdicts cuts the list wherever the market or the test changes.
func (r *run) groupVerdicts() [][]results.Verdict {
	var groups [][]results.Verdict
	all, start := r.Summary.Verdicts, 0
	if r.Record.Task == results.Supervised {
		return append(groups, all)
	}
	for i := range all {
		if i+1 == len(all) || all[i+1].Market != all[i].Market || all[i+1].Test != all[i].Test {
			groups, start = append(groups, all[start:i+1]), i+1
		}
	}
	return groups
}

func (r *run) verdictBlock(group []results.Verdict, first bool) block {
	b := block{Heading: r.label}
	if r.Record.Task != results.Supervised {
		b.Heading = joined(r.label, r.Record.Markets[group[0].Market].Label, testHeading(group[0].Test))
	}
	if first {
		b.Notes = append(b.Notes, r.Summary.Notes...)
	}
	if len(group) > maxRows {
		b.Notes = append(b.Notes, fmt.Sprintf("These are the first %d of %s. summary.json has them all.", maxRows, plural(len(group), "verdict")))
		group = group[:maxRows]
	}
	for _, said := range group {
		line := verdict{Key: dotKey(said.Agent, r.colors[said.Agent]), Sentence: said.Sentence}
		if cell := r.Summary.CellOf(said.Agent, said.Point, said.Test); cell != nil && cell.Failed > 0 {
			line.Badges = append(line.Badges, badge{"failed", count(cell.Failed) + " of " + plural(cell.Failed+cell.OK, "seed") + " failed"})
		}
		for _, c := range r.comparisons(said.Agent, said.Market, said.Test) {
			if c.Decisive && r.Record.Task != results.Supervised {
				line.Badges = append(line.Badges, badgeOf(c.Outcome, c.Baseline))
			}
		}
		b.Verdicts = append(b.Verdicts, line)
	}
	return b
}

func (r *run) comparisons(agent string, market int, test string) []results.Comparison {
	var found []results.Comparison
	for _, c := range r.Summary.Comparisons {
		if c.Market == market && c.Agent == agent && c.Test == test {
			found = append(found, c)
		}
	}
	return found
}

package report

import (
	"fmt"
	"strings"

	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study/results"
)

type verdictItem struct {
	Key       *legendKey
	Brief     string
	Sentence  string // the verdict with all its evidence, which the page folds away
	Badges    []badge
	Headlines []headline
}

type headline struct{ Value, Label string }

// A badge is one finding in a few words. Its class gives it a sign as well as a colour.
type badge struct{ Class, Text string }

var noEdge = badge{"warning", "no edge"}

// badges sums up a verdict. As in its sentence, an agent with no edge, or with a likely leak, beats nobody.
func (r *run) badges(verdict results.Verdict) []badge {
	var all []badge
	for _, feature := range verdict.Leaks {
		all = append(all, badge{"failed", "likely leak: " + feature})
	}
	if r.hasDataCurves() {
		return append(all, r.curveBadges(verdict)...)
	}
	cell := r.cells[cellKey{verdict.Agent, verdict.Point, verdict.Test}]
	if cell.Failed > 0 {
		all = append(all, badge{"failed", count(cell.Failed) + " of " + plural(cell.Failed+cell.OK, "seed") + " failed"})
	}
	if r.Summary.InReturns() && cell.Spread(results.DrawdownMetric).Max >= 100 {
		all = append(all, badge{"failed", "loses all its capital"})
	}
	hasEdge := verdict.Edge != results.Unclear && verdict.Edge != results.Worse
	if !hasEdge {
		all = append(all, noEdge)
	} else if verdict.Edge == results.Better && verdict.EdgeTest != nil {
		all = append(all, badge{"better", "has an edge"})
	}
	unequal := false
	for _, c := range r.comparisons(verdict.Agent, verdict.Market, verdict.Test) {
		unequal = unequal || c.UnequalBudgets
		switch {
		case !c.Decisive:
		case c.Outcome == results.Better && hasEdge && len(verdict.Leaks) == 0:
			all = append(all, badge{"better", "beats " + c.Baseline})
		case c.Outcome == results.Better:
			all = append(all, badge{"plain", "ahead of " + c.Baseline})
		case c.Outcome == results.Worse:
			all = append(all, badge{"worse", "trails " + c.Baseline})
		case c.Outcome == results.Unclear:
			all = append(all, badge{"unclear", "no clear difference from " + c.Baseline})
		}
	}
	if unequal {
		all = append(all, badge{"warning", "unequal budgets"})
	}
	return all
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
	if r.hasDataCurves() {
		return append(groups, all)
	}
	for i := range all {
		if i+1 == len(all) || all[i+1].Market != all[i].Market || all[i+1].Test != all[i].Test {
			groups = append(groups, all[start:i+1])
			start = i + 1
		}
	}
	return groups
}

func (r *run) verdictBlock(group []results.Verdict, first bool) block {
	b := block{Heading: r.label}
	if !r.hasDataCurves() {
		b.Heading = joined(r.label, r.Record.Markets[group[0].Market].Label, r.describeTest(group[0].Test))
	}
	b.Tables = []*table{r.usualTable(group[0].Market)}
	if first {
		b.Notes = append(b.Notes, r.Summary.Notes...)
	}
	if len(group) > maxRows {
		b.Notes = append(b.Notes, fmt.Sprintf("These are the first %d of %s. summary.json has them all.",
			maxRows, plural(len(group), "verdict")))
		group = group[:maxRows]
	}
	for _, v := range group {
		key := dotKey(v.Agent, r.style(v.Agent))
		b.Verdicts = append(b.Verdicts, verdictItem{key, verdict.Brief(r.Run, v), v.Sentence, r.badges(v), r.headlines(v)})
	}
	return b
}

// headlines are the mean of each score, and how near the objective comes to the optimum.
func (r *run) headlines(verdict results.Verdict) []headline {
	var all []headline
	cell := r.cells[cellKey{verdict.Agent, verdict.Point, verdict.Test}]
	for _, m := range r.Record.Metrics {
		s, ok := cell.Metrics[m.Name]
		switch {
		case !ok || cell.OK == 0:
		case r.hasDataCurves() && m.Name == verdict.Objective:
			all = append(all, headline{number(m, s.Mean), m.Label + " with most examples"})
		case m.Role == results.Score && (m.Utility == nil || m.Name == verdict.Objective):
			all = append(all, headline{number(m, s.Mean), m.Label})
		case m.Role == results.Share && m.Of == verdict.Objective:
			all = append(all, headline{number(m, s.Median), strings.TrimPrefix(m.Label, "share ") + " (median)"})
		}
	}
	if closed := verdict.GapClosed; closed != nil {
		share := percent(closed.Median)
		if closed.Median < 0 {
			share = "none"
		}
		all = append(all, headline{share, "of the gap from " + closed.From + " to " + closed.To + " (median)"})
	}
	if len(r.Summary.Walks) > 0 {
		return r.walkHeadlines(verdict, all)
	}
	return all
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

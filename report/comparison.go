package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/report/terminal"
	"github.com/shoal-rl/shoal/study/results"
)

// Comparison sets several runs side by side for a terminal, with the figures of the page's first section.
func Comparison(runs ...*results.Run) string {
	v := newView(runs)
	groups := v.pairGroups()
	text := v.changedSettings()
	for _, inReturns := range []bool{true, false} {
		if alike := filter(groups, func(g pairGroup) bool { return g.market.units.inReturns == inReturns }); len(alike) > 0 {
			text += v.comparisonTable(alike).String() + "\n"
		}
	}
	for _, note := range v.whyUnpaired(groups) {
		text += terminal.Wrap("", note)
	}
	for _, g := range groups {
		if findings := g.findings(); findings != "" {
			text += terminal.Wrap("", joined("Test "+g.test, g.market.label)) + findings
		}
	}
	return strings.NewReplacer("−", "-", missing, "-").Replace(text) + "\n"
}

func (v *view) changedSettings() string {
	changes := v.changes()
	if len(changes.Rows) == 0 {
		return "The runs have the same settings.\n\n"
	}
	text := changes.Title + "\n"
	for _, row := range changes.Rows {
		var values []string
		for i, value := range row[1:] {
			values = append(values, value+" in "+v.runs[i].label)
		}
		text += terminal.Wrap("  ", row[0]+": "+strings.Join(values, ", "))
	}
	if changes.More > 0 {
		text += fmt.Sprintf("  and %d more\n", changes.More)
	}
	return text + "\n"
}

// comparisonTable has each agent's objective in each run. It leaves out the columns that are empty.
func (v *view) comparisonTable(groups []pairGroup) terminal.Table {
	const labels, scoreColumn = 5, 4
	head := []string{
		"setting", "test", "agent", "run", "score",
		"mean", v.confidence() + " interval", "difference", "its interval", "Sharpe",
	}
	var rows [][]string
	var scores []string
	for _, g := range groups {
		for _, e := range filter(g.market.entries, func(e entry) bool { return e.cell(g.test) != nil }) {
			m := e.run.Record.Metric(e.objective())
			difference, bounds := "", ""
			if c := g.decisive(e); c != nil {
				m = e.run.Record.Metric(c.Metric)
				difference, bounds = signed(m, c.Difference), interval(m, c.Interval)
			}
			s, _ := e.statistics(g.test, m)
			label := m.Label
			if m.Scale != 0 {
				label = m.Heading()
			}
			sharpe := ""
			if e.run.Summary.InReturns() && m.Name != results.FoldMetric {
				sharpe = number(ratio, e.cell(g.test).Spread(results.FoldMetric).Mean)
			}
			scores = union(scores, withUnit(m))
			rows = append(rows, []string{
				g.market.label, g.test, e.agent.Name, e.run.label, label,
				number(m, s.Mean), interval(m, s.MeanInterval), difference, bounds, sharpe,
			})
		}
	}

	t := terminal.Table{Title: "Each agent's objective, over seeds", Rows: make([][]string, 1+len(rows))}
	if len(scores) == 1 {
		t.Title = capital(scores[0]) + ", over seeds"
	}
	for column, heading := range head {
		empty := !slices.ContainsFunc(rows, func(row []string) bool { return row[column] != "" })
		if empty || column == scoreColumn && len(scores) == 1 {
			continue
		}
		t.Rows[0] = append(t.Rows[0], heading)
		for i, row := range rows {
			t.Rows[i+1] = append(t.Rows[i+1], row[column])
		}
		if column < labels {
			t.Labels++
		}
	}
	return t
}

// decisive returns an entry's comparison with an earlier run on its objective, or nil.
func (g pairGroup) decisive(e entry) *results.Comparison {
	for _, p := range g.pairs {
		if p.Decisive && p.run == e.run && p.agent.Name == e.agent.Name {
			return p.Comparison
		}
	}
	return nil
}

var betweenRunsWords = map[results.Outcome]string{
	results.Better: "is ahead of", results.Worse: "trails",
	results.Unclear: "shows no clear difference from", results.Untested: "has too few seeds to be compared with",
}

// findings has a line for each agent that was paired with its namesake, or whose own verdict has a warning.
func (g pairGroup) findings() (text string) {
	for _, e := range g.market.entries {
		var clauses []string
		if c := g.decisive(e); c != nil {
			clauses = append(clauses, betweenRunsWords[c.Outcome]+" "+c.Baseline)
			if c.Conditional {
				clauses[0] += " on one training path"
			}
		}
		if warnings := e.warnings(g.test); warnings != nil {
			clauses = append(clauses, "has a warning in its own run: "+strings.Join(warnings, "; "))
		}
		if clauses != nil {
			text += terminal.Wrap("  ", e.agent.Name+" in "+e.run.label+" "+strings.Join(clauses, ", and ")+".")
		}
	}
	return text
}

// warnings are the badges of an entry's verdict that speak against its scores.
func (e entry) warnings(test string) (texts []string) {
	for _, v := range e.run.Summary.Verdicts {
		if v.Agent != e.agent.Name || v.Market != e.market || v.Test != test {
			continue
		}
		for _, b := range e.run.badges(v) {
			if b.Class == "failed" || b == noEdge {
				texts = append(texts, b.Text)
			}
		}
	}
	return texts
}

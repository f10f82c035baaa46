package terminal

import (
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/study/results"
)

// judged is the queue with a verdict that rests on one comparison.
func judged() *results.Run {
	run := queue()
	run.Record.Seeds = 10
	run.Summary.Verdicts = []results.Verdict{{Agent: "ppo", Test: "rush", Objective: "served"}}
	run.Summary.Comparisons = []results.Comparison{{
		Agent: "ppo", Baseline: "clerk", Test: "rush", Metric: "served", Decisive: true,
		Outcome: results.Better, Difference: 2, Interval: results.Interval{Low: 1, High: 3},
	}}
	return run
}

func TestTheShortFormHasOneTable(t *testing.T) {
	const want = `Means over 10 seeds. "Of best" is the median seed's exact score, as a share of the best possible.
test  agent  failed  served (a day)  95% interval  of best  worst seed
rush  ppo         1            12.5  11.0 to 14.0    90.0%       75.0%

Verdict in the test rush
  ppo beats clerk on served by 2.0 (1.0 to 3.0). It failed in 1 of 10 seeds.
`
	if got := Summary(judged()); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func withOwnFeature(s *results.Summary) {
	s.Verdicts[0].EdgeTest = &results.EdgeTest{}
	s.Walks = []results.Walk{{
		Folds: []results.Fold{{}}, Agents: []results.WalkAgent{{Agent: "ppo", Features: []string{"tip"}, Without: "clerk"}},
	}}
}

func TestTheShortFormKeepsEveryWarning(t *testing.T) {
	for want, change := range map[string]func(*results.Summary){
		"shows no edge over never trading and is ahead of clerk": func(s *results.Summary) { s.Verdicts[0].Edge = results.Unclear },
		"budget differs from that of clerk":                      func(s *results.Summary) { s.Comparisons[0].UnequalBudgets = true },
		"one shared training path":                               func(s *results.Summary) { s.Comparisons[0].Conditional = true },
		"too few seeds":                                          func(s *results.Summary) { s.Comparisons[0].Outcome = results.Untested },
		"failed in every seed":                                   func(s *results.Summary) { s.Cells[0].OK = 0 },
		"A note.":                                                func(s *results.Summary) { s.Notes = []string{"A note."} },
		"Of 8 points, validation chose rate 1": func(s *results.Summary) {
			s.Selections = []results.Selection{{Agent: "ppo", Tried: 8, Label: "rate 1"}}
		},
		"no edge that can be trusted. The feature tip is a likely leak of future prices. It is ahead of": func(s *results.Summary) {
			s.Verdicts[0].Edge, s.Verdicts[0].Leaks, s.Verdicts[0].EdgeTest = results.Leaked, []string{"tip"}, &results.EdgeTest{}
		},
		"Its feature tip helps: +2.0 in served against clerk (95% interval 1.0 to 3.0).": withOwnFeature,
		"Its feature tip seems to help, as a leak would": func(s *results.Summary) {
			withOwnFeature(s)
			s.Verdicts[0].Leaks = []string{"tip"}
		},
		"It loses all its capital": func(s *results.Summary) {
			withOwnFeature(s)
			s.Walks[0].InReturns = true
			s.Cells[0].Metrics[results.DrawdownMetric] = results.Statistics{Min: 100, Max: 100}
		},
		"rests on jumps": func(s *results.Summary) {
			s.Verdicts[0].Edge, s.Verdicts[0].EdgeTest = results.Unclear, &results.EdgeTest{Unmet: results.HoldsWithoutJumps}
		},
	} {
		run := judged()
		change(&run.Summary)
		if got := Summary(run); !strings.Contains(strings.Join(strings.Fields(got), " "), want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
}

func TestLongNamesAreWrappedAndNumbersAreNot(t *testing.T) {
	run := judged()
	run.Record.Markets[0].Label = strings.Repeat("試", 100)
	run.Record.Metrics[0].Label = strings.Repeat("a long label ", 10)
	got := Summary(run)
	for line := range strings.Lines(got) {
		if wide := len([]rune(line)) - 1 + strings.Count(line, "試"); wide > Width {
			t.Errorf("%d columns: %s", wide, line)
		}
	}
	if strings.Count(got, "試") != 200 || !strings.Contains(got, "12.5  11.0 to 14.0") {
		t.Errorf("something is lost or broken in\n%s", got)
	}
}

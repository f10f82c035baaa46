package verdict

import (
	"fmt"

	"github.com/shoal-rl/shoal/study/results"
)

// A budget is the training that an agent was given in one market.
type budget struct {
	steps  int // for each seed; 0 if it does not learn. They include those of a run that it went on from.
	points int // the points of a grid or a search among which it was tuned
}

func (a *analysis) budget(agent string, market int) budget {
	b := budget{steps: a.Entries[agent][a.point(agent, market)].Steps, points: 1}
	if start := a.record.Agents[a.agents[agent]].Start; start != nil {
		b.steps += start.Steps
	}
	if s := a.summary.SelectionOf(agent, market); s != nil {
		b.points = s.Tried
	}
	if s := a.record.SearchOf(agent, a.point(agent, market)); s != nil {
		b.points *= len(s.Ranking)
	}
	return b
}

// differs reports whether two learners had unequal budgets. Steps are rounded to whole
// iterations, so those within a tenth of each other count as equal.
func (b budget) differs(other budget) bool {
	fewer, more := min(b.steps, other.steps), max(b.steps, other.steps)
	return fewer > 0 && (more-fewer > fewer/10 || b.points != other.points)
}

func (b budget) String() string {
	if b.points > 1 {
		return fmt.Sprintf("%s steps at the best of %s points", comma(b.steps), comma(b.points))
	}
	return comma(b.steps) + " steps"
}

// budgetSentence is empty unless one of one agent's comparisons is between unequal budgets.
func (a *analysis) budgetSentence(comparisons []results.Comparison) string {
	var theirs []string
	for _, c := range comparisons {
		if c.UnequalBudgets {
			theirs = append(theirs, fmt.Sprintf("%s for %s", c.Baseline, a.budget(c.Baseline, c.Market)))
		}
	}
	if theirs == nil {
		return ""
	}
	ours := a.budget(comparisons[0].Agent, comparisons[0].Market)
	return fmt.Sprintf("The budgets are unequal: it trained for %s, and %s.", ours, list(theirs))
}

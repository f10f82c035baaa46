package verdict

import (
	"fmt"

	"github.com/shoal-rl/shoal/study/results"
)

// A budget is the training that an agent was given in one market.
type budget struct {
	steps  int // of each seed; 0 if it does not learn
	points int // of a grid, among which it was tuned
}

func (j *judge) budget(agent string, market int) budget {
	b := budget{steps: j.Entries[agent][j.point(agent, market)].Steps, points: 1}
	if s := j.summary.SelectionOf(agent, market); s != nil {
		b.points = s.Tried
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
		return fmt.Sprintf("%s steps at the best of %s points", grouped(b.steps), grouped(b.points))
	}
	return grouped(b.steps) + " steps"
}

// budgets has a sentence if any of one agent's comparisons is between unequal budgets.
func (j *judge) budgets(comparisons []results.Comparison) []string {
	var theirs []string
	for _, c := range comparisons {
		if c.UnequalBudgets {
			theirs = append(theirs, fmt.Sprintf("%s for %s", c.Baseline, j.budget(c.Baseline, c.Market)))
		}
	}
	if theirs == nil {
		return nil
	}
	ours := j.budget(comparisons[0].Agent, comparisons[0].Market)
	return []string{fmt.Sprintf("The budgets are unequal: it trained for %s, and %s.", ours, list(theirs))}
}

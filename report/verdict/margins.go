package verdict

import (
	"fmt"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// marginSentences say where a learner stands at its curve's last size: against each opponent, the ceiling and planted errors.
func (a *analysis) marginSentences(c *dataCurve, comparisons map[subject][]results.Comparison) (sentences []string) {
	last, test := c.Sizes[len(c.Sizes)-1], a.record.Tests[0]
	var claims []string
	for _, comparison := range comparisons[subject{c.Agent, c.markets[len(c.markets)-1], test}] {
		if comparison.Outcome != results.Untested {
			claims = append(claims, margin(comparison))
		}
	}
	if claims != nil && len(c.Sizes) > 1 {
		sentences = append(sentences, fmt.Sprintf("At %s examples it %s.", comma(last.Examples), list(claims)))
	} else if claims != nil {
		sentences = append(sentences, fmt.Sprintf("It %s.", list(claims)))
	}
	return append(sentences, standing(last, a.cell(c.Agent, last.Point, test))...)
}

// standing compares a learner with what a simulation knows: the ceiling, and where errors were planted.
func standing(size results.DataSize, cell *results.Cell) []string {
	sentences := []string{ceilingSentence(size, cell.Spread(results.CeilingColumn).Mean)}
	if auc := cell.Spread(results.AUCColumn).Mean; auc.Known() {
		sentences = append(sentences, fmt.Sprintf("It ranks the planted errors with an AUC of %s.", auc.Fixed(3)))
	}
	return sentences
}

// margin words a comparison of R² in percentage points.
func margin(c results.Comparison) string {
	gap := 100 * c.Difference
	bounds := results.Interval{Low: 100 * c.Interval.Low, High: 100 * c.Interval.High}
	decimals := min(decimalsFor(gap, 1, 2), 4)
	switch c.Outcome {
	case results.Better:
		return fmt.Sprintf("beats %s by %s points (%s)", c.Baseline, decimal(gap, decimals), intervalWords(bounds, decimals))
	case results.Worse:
		bounds = results.Interval{Low: -bounds.High, High: -bounds.Low}
		return fmt.Sprintf("trails %s by %s points (%s)", c.Baseline, decimal(-gap, decimals), intervalWords(bounds, decimals))
	}
	opponent := c.Baseline
	if c.P < stats.Alpha {
		opponent += " after Holm's correction"
	}
	return fmt.Sprintf("shows no clear difference from %s (%s points; %s)", opponent, signed(gap, decimals), intervalWords(bounds, decimals))
}

// ceilingSentence is empty unless the ceiling is known.
func ceilingSentence(size results.DataSize, ceiling results.Number) string {
	const negligible = 0.001 // a share of a smaller ceiling is mostly noise
	switch {
	case !ceiling.Known():
		return ""
	case ceiling < negligible:
		return fmt.Sprintf("The ceiling is an R² of %s%%, so there is nothing to find, and more data only lessens overfitting.",
			(100 * ceiling).Fixed(2))
	case size.R2.Mean <= 0:
		return fmt.Sprintf("It reaches none of the ceiling, whose R² is %s%%.", (100 * ceiling).Fixed(2))
	}
	share := size.R2.Mean / ceiling
	return fmt.Sprintf("It reaches %s%% of the ceiling, whose R² is %s%%.", (100 * share).Fixed(1), (100 * ceiling).Fixed(2))
}

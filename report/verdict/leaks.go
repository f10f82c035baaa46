package verdict

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/shoal-rl/shoal/study/results"
)

// leaksSeenBy names the likely leaks among a market's features. An agent that does not learn uses none of them.
func (j *judge) leaksSeenBy(agent results.Agent, market int) (features []string) {
	if agent.Steps == 0 && j.record.Task != results.Supervised {
		return nil
	}
	for _, leak := range j.Leaks {
		if leak.Market == market {
			features = append(features, leak.Feature)
		}
	}
	return features
}

func leakSentence(features []string) string {
	if len(features) == 1 {
		return fmt.Sprintf("The feature %s is a likely leak of future prices.", features[0])
	}
	return fmt.Sprintf("The features %s are likely leaks of future prices.", list(features))
}

// noteLeaks gives the evidence against each feature once, though several markets may have it.
func (j *judge) noteLeaks() {
	var named []string
	for _, leak := range j.Leaks {
		if slices.Contains(named, leak.Feature) {
			continue
		}
		named = append(named, leak.Feature)
		j.summary.Notes = append(j.summary.Notes, fmt.Sprintf(
			"The feature %s is a likely leak: it foretells the price's move %s ahead with a correlation of %.2f, which is implausibly high. "+
				"Check that each of its values was known at its date, or leave it out.",
			leak.Feature, english.Plural(leak.Lead, "bar", ""), leak.Correlation))
	}
}

package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"
)

// leaksIn names the likely leaks among the features that an agent sees in a market.
func (a *analysis) leaksIn(market int, agent string) (features []string) {
	for _, leak := range a.Leaks {
		if leak.Market == market && cmp.Or(leak.Agent, agent) == agent && !slices.Contains(features, leak.Feature) {
			features = append(features, leak.Feature)
		}
	}
	return features
}

func leakSentence(features []string) string {
	switch len(features) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("The feature %s is a likely leak of future prices.", features[0])
	}
	return fmt.Sprintf("The features %s are likely leaks of future prices.", list(features))
}

// noteLeaks gives the evidence against each feature once, though several markets may have it.
func (a *analysis) noteLeaks() {
	var named []string
	for _, leak := range a.Leaks {
		if slices.Contains(named, leak.Feature) {
			continue
		}
		named = append(named, leak.Feature)
		a.note(
			"The feature %s is a likely leak: it foretells the price's move %s ahead with a correlation of %.2f, which is implausibly high. "+
				"Check that each of its values was known at its date, or leave it out.",
			leak.Feature, english.Plural(leak.Lead, "bar", ""), leak.Correlation)
	}
}

package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/shoal-rl/shoal/study/results"
)

// SearchEffort says how many points a search tried, and what it spent on them.
func SearchEffort(s *results.Search) string {
	var points []string
	for _, round := range s.Rounds[1:] {
		points = append(points, comma(round.Points))
	}
	text := english.Plural(len(s.Ranking), "point", "")
	if points != nil {
		text += ", then the best " + list(points)
	}
	if s.Steps() > 0 {
		text += ", in " + comma(s.Steps()) + " steps"
	}
	return text
}

// SearchFindings says which keys of a search mattered, and whether a better point may lie outside its ranges.
func SearchFindings(s *results.Search) []string {
	keys := slices.Clone(s.Keys)
	slices.SortStableFunc(keys, func(a, b results.SearchedKey) int { return cmp.Compare(b.Importance, a.Importance) })
	var mattered, others, edges, limits []string
	for _, key := range keys {
		share := fmt.Sprintf("%s %.0f%%", key.Name, 100*key.Importance)
		if key.Mattered {
			mattered = append(mattered, share)
		} else {
			others = append(others, share)
		}
		edge := fmt.Sprintf("the %s edge of the range of %s (%v to %v)", key.Edge, key.Name, key.From, key.To)
		if slices.Contains(key.Limits, key.Edge) {
			limits = append(limits, edge)
		} else if key.Edge != "" {
			edges = append(edges, edge)
		}
	}
	sentences := []string{fmt.Sprintf("No key clearly mattered. Shares of the ranking: %s.", list(others))}
	switch {
	case others == nil:
		sentences[0] = fmt.Sprintf("Keys that mattered, by share of the ranking: %s.", list(mattered))
	case mattered != nil:
		sentences[0] = fmt.Sprintf("Keys that mattered, by share of the ranking: %s. Not clearly: %s.", list(mattered), list(others))
	}
	if edges != nil {
		sentences = append(sentences, fmt.Sprintf("The winner lies at %s, so a better point may lie beyond.", list(edges)))
	}
	if limits != nil {
		sentences = append(sentences, fmt.Sprintf("The winner lies at %s, beyond which no value is allowed.", list(limits)))
	}
	return sentences
}

// SearchCaveat says how a run's scores stand to those of its searches.
func SearchCaveat(record *results.Record) string {
	if slices.ContainsFunc(record.Searches, func(s results.Search) bool { return s.Fold != "" }) {
		return "Each fold had a search of its own, on earlier bars. The run's scores are of those winners, on fresh seeds."
	}
	return "Validation flatters the winner. The run's scores are of the winner alone, on fresh seeds and tests."
}

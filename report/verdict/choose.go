package verdict

import (
	"cmp"
	"slices"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// choose picks each tuned agent's point in each market, and puts the scores that it goes by beside those of the tests.
func (a *analysis) choose() {
	for i, s := range a.run.Scores {
		a.run.Scores[i].Validation = nil
		for _, score := range a.Entries[s.Agent][s.Point].Validation {
			a.run.Scores[i].Validation = append(a.run.Scores[i].Validation, results.Round(score))
		}
	}
	for market := range a.record.Markets {
		for _, agent := range a.record.Agents {
			if a.record.Tuned(agent.Name) {
				a.summary.Selections = append(a.summary.Selections, a.selection(agent.Name, market))
			}
		}
	}
}

func (a *analysis) selection(agent string, market int) results.Selection {
	s := results.Selection{Agent: agent, Market: market, Candidates: a.candidates(agent, market)}
	s.Point, s.Tried = Best(s.Candidates), len(s.Candidates)
	s.Objective = a.Entries[agent][s.Point].Objective
	s.Label = a.record.Label(s.Point, agent)
	if a.Sharpe != "" && a.History == nil {
		s.DeflatedSharpe = a.deflate(s)
	}
	return s
}

// Candidate sums up a point's validation, in which a seed that failed is NaN.
func Candidate(point int, validation []float64) results.Candidate {
	sample := stats.NewSample(validation)
	return results.Candidate{Point: point, Validation: results.Number(sample.Mean().Value), Failed: len(validation) - sample.Len()}
}

// Best returns the point to choose. A failed seed ranks below any score, so fewer failures come first.
func Best(candidates []results.Candidate) int {
	return slices.MaxFunc(candidates, func(a, b results.Candidate) int {
		return cmp.Or(cmp.Compare(b.Failed, a.Failed), cmp.Compare(a.Validation, b.Validation))
	}).Point
}

// candidates has one point for each combination of the agent's own keys. The
// market's other points differ in other agents' keys, and are no further tries.
func (a *analysis) candidates(agent string, market int) []results.Candidate {
	var candidates []results.Candidate
	seen := map[string]bool{}
	for i, point := range a.record.Points {
		if point.Market != market {
			continue
		}
		if label := a.record.Label(i, agent); !seen[label] {
			seen[label] = true
			candidates = append(candidates, Candidate(i, a.Entries[agent][i].Validation))
		}
	}
	return candidates
}

// deflate returns the deflated Sharpe ratio of the validation paths, for each test.
// Nothing was chosen on a test, so its score needs no deflating.
func (a *analysis) deflate(s results.Selection) map[string]results.Number {
	path := a.Validations[s.Point]
	yearly := stats.NewSample(a.Entries[s.Agent][s.Point].ValidationSharpe).Mean().Value
	deflated := map[string]results.Number{}
	for _, test := range a.record.Tests {
		deflated[test] = results.Number(stats.DeflatedSharpe(yearly/path.Annualiser, s.Tried, path.Steps))
	}
	return deflated
}

// point is the one that stands for an agent in a market.
func (a *analysis) point(agent string, market int) int {
	if chosen := a.summary.SelectionOf(agent, market); chosen != nil {
		return chosen.Point
	}
	return a.first[market]
}

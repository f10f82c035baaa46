package verdict

import (
	"cmp"
	"slices"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// choose picks each tuned agent's point in each market.
func (j *judge) choose() {
	for market := range j.record.Markets {
		for _, agent := range j.record.Agents {
			if j.record.Tuned(agent.Name) {
				j.summary.Selections = append(j.summary.Selections, j.selection(agent.Name, market))
			}
		}
	}
}

func (j *judge) selection(agent string, market int) results.Selection {
	s := results.Selection{Agent: agent, Market: market, Candidates: j.candidates(agent, market)}
	// A failed seed ranks below any score, so fewer failures come first.
	best := slices.MaxFunc(s.Candidates, func(a, b results.Candidate) int {
		return cmp.Or(cmp.Compare(b.Failed, a.Failed), cmp.Compare(a.Validation, b.Validation))
	})
	s.Point, s.Tried = best.Point, len(s.Candidates)
	s.Objective, s.Label = j.Entries[agent][s.Point].Objective, j.record.Label(s.Point, agent)
	if j.Sharpe != "" && j.History == nil {
		s.DeflatedSharpe = j.deflate(s)
	}
	return s
}

// candidates has one point for each combination of the agent's own keys. The
// market's other points differ in other agents' keys, and are no further tries.
func (j *judge) candidates(agent string, market int) []results.Candidate {
	var candidates []results.Candidate
	seen := map[string]bool{}
	for i, point := range j.record.Points {
		if point.Market != market {
			continue
		}
		if label := j.record.Label(i, agent); !seen[label] {
			seen[label] = true
			sample := stats.NewSample(j.Entries[agent][i].Validation)
			candidates = append(candidates, results.Candidate{
				Point: i, Validation: results.Number(sample.Mean().Value), Failed: j.record.Seeds - sample.Len(),
			})
		}
	}
	return candidates
}

func (j *judge) deflate(s results.Selection) map[string]results.Number {
	deflated := map[string]results.Number{}
	for t, test := range j.record.Tests {
		ratio := func(point int) float64 {
			return float64(j.cell(s.Agent, point, test).Metrics[j.Sharpe].Mean) / j.Annualiser
		}
		tries := make([]float64, len(s.Candidates))
		for i, c := range s.Candidates {
			tries[i] = ratio(c.Point)
		}
		deflated[test] = results.Number(stats.DeflatedSharpe(ratio(s.Point), tries, j.TestSteps[s.Point][t]))
	}
	return deflated
}

// point is the one that stands for an agent in a market.
func (j *judge) point(agent string, market int) int {
	if chosen := j.summary.SelectionOf(agent, market); chosen != nil {
		return chosen.Point
	}
	return j.first[market]
}

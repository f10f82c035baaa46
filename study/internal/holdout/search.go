package holdout

import "github.com/shoal-rl/shoal/study/internal/protocol"

// Candidate implements [protocol.Searchable], by the same second fit that chooses among a grid's points.
func (Protocol) Candidate(s *protocol.Study, keys protocol.Keys, agent int, _ protocol.Training) protocol.Candidate {
	p := Protocol{}.Plan(s, keys).(*plan)
	p.Jobs(agent, 0, true)
	j := p.fits[agent][0].validated
	return protocol.Candidate{Key: j.key, Job: j, Objective: r2, Result: func() ([]float64, int) { return j.scores.Values[r2], j.steps }}
}

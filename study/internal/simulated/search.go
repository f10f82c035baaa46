package simulated

import (
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/training"
)

// Candidate implements [protocol.Searchable], on each seed's validation path.
func (Protocol) Candidate(s *protocol.Study, keys protocol.Keys, agent int, _ protocol.Training) protocol.Candidate {
	p := Protocol{}.Plan(s, keys).(*plan)
	job := p.newJob(training.Key(s, keys, agent, 0, protocol.SearchLabel), agent, 0)
	trial := p.trial(job, training.ValidationPath, job.Env, s.Validation.Steps)
	objective := p.scoring.Objective(job.Algorithm).Name
	return protocol.Candidate{Key: job.Key, Job: job, Objective: objective, Result: func() ([]float64, int) {
		trial.Scores.Derive(p.metrics)
		return trial.Scores.Values[objective], job.Steps
	}}
}

package study

import (
	"github.com/shoal-rl/shoal/internal/verdict"
	"github.com/shoal-rl/shoal/study/internal/fit"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// supervisedTest names the one test of a supervised study.
const supervisedTest = "fresh examples"

type supervisedPlan struct {
	config *Config
	fits   [][]*fit.Job // by agent, then point
	jobs   map[jobKey]*fit.Job
}

func newSupervisedPlan(c *Config) plan {
	return &supervisedPlan{config: c, fits: make([][]*fit.Job, len(c.Agents)), jobs: map[jobKey]*fit.Job{}}
}

func (p *supervisedPlan) add(agent, point int, tuned bool) (fresh work.Job) {
	c := p.config.points()[point]
	key := jobKey{agent, fingerprint(c.Agents[agent].Model, c.Data)}
	if p.jobs[key] == nil {
		job := &fit.Job{Model: c.Agents[agent].Model, Task: c.Data, Scores: results.NewScores(fit.Metrics(), p.config.Seeds)}
		if tuned {
			job.Validation = results.Missing(p.config.Seeds)
		}
		p.jobs[key], fresh = job, job
	}
	p.fits[agent] = append(p.fits[agent], p.jobs[key])
	return fresh
}

func (p *supervisedPlan) collect(run *results.Run) verdict.Design {
	record := &run.Record
	record.Task, record.Metrics, record.Tests = results.Supervised, fit.Metrics(), []string{supervisedTest}
	design := verdict.Design{Entries: map[string][]verdict.Entry{}, Baselines: p.config.firstOf("linear")}
	for i, jobs := range p.fits {
		agent := &record.Agents[i]
		for point, job := range jobs {
			s := job.Scores
			s.Agent, s.Point, s.Test = agent.Name, point, supervisedTest
			run.Scores = append(run.Scores, s)
			design.Entries[agent.Name] = append(design.Entries[agent.Name], verdict.Entry{
				Objective: fit.R2, Parameters: job.Model.Parameters(job.Task.Spec()), Validation: job.Validation,
			})
		}
		agent.Parameters, agent.Steps = design.Entries[agent.Name][0].Parameters, jobs[0].Steps
	}
	return design
}

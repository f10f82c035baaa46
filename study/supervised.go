package study

import (
	"math"
	"slices"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study/internal/fit"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
	"github.com/shoal-rl/shoal/supervised"
)

// supervisedTest names the one test of a supervised study.
const supervisedTest = "fresh examples"

type supervisedPlan struct {
	config *Config
	keys   *keyring
	fits   [][]fits // by agent, then point
	jobs   map[string]*fit.Job
}

type fits struct {
	*fit.Job
	second *fit.Job // nil unless the agent is tuned
}

func newSupervisedPlan(c *Config, keys *keyring) plan {
	return &supervisedPlan{config: c, keys: keys, fits: make([][]fits, len(c.Agents)), jobs: map[string]*fit.Job{}}
}

func (p *supervisedPlan) add(agent, point int, tuned bool) (fresh []work.Job) {
	c := p.config.At(point)
	job := func(label string) *fit.Job {
		key := p.keys.job(c, agent, label)
		if p.jobs[key] == nil {
			p.jobs[key] = &fit.Job{
				Key: key, Model: c.Agents[agent].Model, Task: c.Data, Validating: label != "", Scores: results.NewScores(fit.Metrics(), p.config.Seeds),
			}
			if history, ok := c.Data.(supervised.Historical); ok && label != "" {
				p.jobs[key].Task = history.Validation()
			}
			fresh = append(fresh, p.jobs[key])
		}
		return p.jobs[key]
	}
	f := fits{Job: job("")}
	if tuned {
		f.second = job("validation")
	}
	p.fits[agent] = append(p.fits[agent], f)
	return fresh
}

// validation is missing for a seed that failed in either fit.
func (f fits) validation() []float64 {
	if f.second == nil {
		return nil
	}
	scores := slices.Clone(f.second.Scores.Values[fit.R2])
	for seed, status := range f.Scores.Status {
		if status != results.OK {
			scores[seed] = math.NaN()
		}
	}
	return scores
}

func (p *supervisedPlan) collect(run *results.Run) verdict.Design {
	record := &run.Record
	record.Task, record.Metrics, record.Tests = results.Supervised, fit.Metrics(), []string{supervisedTest}
	design := verdict.Design{Protocol: verdict.DataCurves, Entries: map[string][]verdict.Entry{}, Baselines: p.config.firstOf("linear")}
	for i, jobs := range p.fits {
		agent := &record.Agents[i]
		for point, job := range jobs {
			s := job.Scores
			s.Agent, s.Point, s.Test = agent.Name, point, supervisedTest
			run.Scores = append(run.Scores, s)
			entry := verdict.Entry{Objective: fit.R2, Parameters: job.Model.Parameters(job.Task.Spec()), Validation: job.validation()}
			if job.Panel != nil {
				entry.Panels = map[string]stats.Panel{fit.R2: job.Panel}
			}
			design.Entries[agent.Name] = append(design.Entries[agent.Name], entry)
		}
		agent.Parameters, agent.Steps = design.Entries[agent.Name][0].Parameters, jobs[0].Steps
	}
	return design
}

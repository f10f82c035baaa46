package holdout

import (
	"math"
	"slices"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/walkforward"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
	"github.com/shoal-rl/shoal/supervised"
)

type plan struct {
	study   *protocol.Study
	keys    protocol.Keys
	fits    [][]fits        // by agent, then point
	jobs    map[string]*job // by key
	metrics []results.Metric
}

// fits are the jobs of one agent at one point.
type fits struct {
	tested    *job
	validated *job // nil unless the agent is tuned
}

// Plan implements [protocol.Protocol].
func (Protocol) Plan(s *protocol.Study, keys protocol.Keys) protocol.Plan {
	var tasks []supervised.Task
	for _, point := range s.Points {
		tasks = append(tasks, point.Data)
	}
	return &plan{study: s, keys: keys, fits: make([][]fits, len(s.Points[0].Agents)), jobs: map[string]*job{}, metrics: metricsOf(tasks...)}
}

// Jobs implements [protocol.Plan].
func (p *plan) Jobs(agent, point int, tuned bool) (fresh []work.Job) {
	a, task := p.study.Points[point].Agents[agent], p.study.Points[point].Data
	jobOn := func(label string, examples supervised.Task) *job {
		key := p.keys.Job(a.Name, label, a.Model, task)
		if p.jobs[key] == nil {
			p.jobs[key] = &job{
				key: key, model: a.Model, task: examples, validating: label != "",
				scores: results.NewScores(p.metrics, p.study.Seeds),
			}
			fresh = append(fresh, p.jobs[key])
		}
		return p.jobs[key]
	}
	f := fits{tested: jobOn("", task)}
	if tuned {
		examples := task
		if history, ok := task.(supervised.Historical); ok {
			examples = history.Validation()
		}
		f.validated = jobOn("validation", examples)
	}
	p.fits[agent] = append(p.fits[agent], f)
	return fresh
}

// validation is each seed's R² in validation, which is NaN if the seed failed in either fit.
func (f fits) validation() []float64 {
	if f.validated == nil {
		return nil
	}
	scores := slices.Clone(f.validated.scores.Values[r2])
	for seed, status := range f.tested.scores.Status {
		if status != results.OK {
			scores[seed] = math.NaN()
		}
	}
	return scores
}

// Judge implements [protocol.Plan].
func (p *plan) Judge(run *results.Run) {
	record := &run.Record
	record.Task = results.Supervised
	record.Metrics = p.metrics
	record.Tests = []string{testName}
	design := verdict.Design{
		Protocol: verdict.DataCurves,
		Entries:  map[string][]verdict.Entry{}, Baselines: p.study.Points[0].FirstOf("ewma", "har", "linear", "pca"),
		Pairs: p.study.Compare, Leaks: walkforward.Leaks(p.study, record), Margins: slices.ContainsFunc(p.study.Points, wantsMargins),
	}
	for i, byPoint := range p.fits {
		agent := &record.Agents[i]
		for point, f := range byPoint {
			j := f.tested
			s := j.scores
			s.Agent, s.Point, s.Test = agent.Name, point, testName
			run.Scores = append(run.Scores, s)
			entry := verdict.Entry{Objective: r2, Parameters: j.model.Parameters(j.task.Spec()), Validation: f.validation()}
			if j.panel != nil {
				entry.Panels = map[string]stats.Panel{r2: j.panel}
			}
			design.Entries[agent.Name] = append(design.Entries[agent.Name], entry)
		}
		agent.Parameters = design.Entries[agent.Name][0].Parameters
		agent.Steps = byPoint[0].tested.steps
	}
	verdict.Summarise(run, design)
	p.addFactors(&run.Summary)
}

// wantsMargins is true where a study asks how far a model is from the field's own baselines or
// from a ceiling, and not only whether more examples would help.
func wantsMargins(p protocol.Point) bool {
	_, known := p.Data.(supervised.Known)
	return known || len(p.FirstOf("ewma", "har", "pca")) > 0 || supervised.PlantsErrors(p.Data)
}

package simulated

import (
	"cmp"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/training"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

type plan struct {
	study      *protocol.Study
	keys       protocol.Keys
	scoring    training.Scoring
	metrics    []results.Metric
	candidates []candidate // by agent, then point

	jobs    map[string]*training.Job // by key, as are the others
	trials  map[string]*training.Trial
	solvers map[string]*training.Solver
}

// A candidate is one agent at one point.
type candidate struct {
	agent, point int
	job          *training.Job
	tests        []*training.Trial
	validation   *training.Trial // nil unless the agent is tuned
}

// Plan implements [protocol.Protocol].
func (Protocol) Plan(s *protocol.Study, keys protocol.Keys) protocol.Plan {
	scoring := training.Scoring(s.Points[0].Env.Spec().AllMetrics(episodic(s)))
	p := &plan{
		study: s, keys: keys, scoring: scoring, metrics: scoring.Metrics(),
		jobs: map[string]*training.Job{}, trials: map[string]*training.Trial{}, solvers: map[string]*training.Solver{},
	}
	for _, point := range s.Points {
		for _, a := range point.Agents {
			p.metrics = training.WithMetric(p.metrics, scoring.Objective(a.Algorithm))
		}
	}
	return p
}

// episodic reports whether every test is made of whole episodes.
func episodic(s *protocol.Study) bool {
	for _, point := range s.Points {
		for _, test := range point.Tests {
			if spec := test.Env.Spec(); !spec.Terminates && spec.Episodes(test.Steps) == 0 {
				return false
			}
		}
	}
	return true
}

// Jobs implements [protocol.Plan].
func (p *plan) Jobs(agent, point int, tuned bool) (fresh []work.Job) {
	c := p.study.Points[point]
	key := training.Key(p.study, p.keys, agent, point, "")
	if p.jobs[key] == nil {
		p.jobs[key] = &training.Job{
			Key: key, Algorithm: c.Agents[agent].Algorithm, Env: c.Env, Seeds: p.study.Seeds, Scoring: p.scoring, Solver: p.solver(c.Env),
			CurvePoints: p.study.Curves.Points, CurveSteps: p.study.Curves.Steps, Drawn: p.study.Extras.DrawnSeeds,
		}
		fresh = append(fresh, p.jobs[key])
	}
	t := candidate{agent: agent, point: point, job: p.jobs[key]}
	for i, test := range c.Tests {
		trial := p.trial(t.job, test.Name, test.Env, test.Steps)
		trial.Solver = p.solver(test.Env)
		trial.Drawn = i == 0
		t.tests = append(t.tests, trial)
	}
	if tuned {
		t.validation = p.trial(t.job, training.ValidationPath, c.Env, p.study.Validation.Steps)
	}
	p.candidates = append(p.candidates, t)
	return fresh
}

func (p *plan) trial(job *training.Job, path string, env envs.Env, steps int) *training.Trial {
	key := p.keys.Of(job.Key, path, steps, env)
	if p.trials[key] == nil {
		p.trials[key] = &training.Trial{Key: key, Path: path, Env: env, Steps: steps, Scores: results.NewScores(p.metrics, p.study.Seeds)}
		job.Trials = append(job.Trials, p.trials[key])
	}
	return p.trials[key]
}

// solver returns nil if env has none, or the study does not want it.
func (p *plan) solver(env envs.Env) *training.Solver {
	key := p.keys.Of(env)
	if _, ok := p.solvers[key]; !ok && p.study.Extras.Exact {
		p.solvers[key] = training.NewSolver(env)
	}
	return p.solvers[key]
}

// Judge implements [protocol.Plan].
func (p *plan) Judge(run *results.Run) {
	c, record := p.study.Points[0], &run.Record
	record.Task, record.Metrics, record.CurveMetrics = results.Trading, p.metrics, p.scoring.CurveMetrics()
	for _, test := range c.Tests {
		record.Tests = append(record.Tests, test.Name)
	}
	design := verdict.Design{
		Entries:   map[string][]verdict.Entry{},
		Baselines: c.FirstOf(envs.Rivals(c.Env)...),
		Profit:    p.scoring.Profit(),
		Sharpe:    p.scoring.OfReward(envs.Ratio),
	}
	if design.Profit == "" {
		record.Task = results.Game
	}
	for i, point := range p.study.Points {
		spec, steps := point.Env.Spec(), p.study.Validation.Steps
		played := cmp.Or(spec.Episodes(steps)*spec.Limit, steps)
		design.Validations = append(design.Validations, verdict.Path{Steps: played, Annualiser: spec.Annualiser()})
		record.Markets[record.Points[i].Market].Optima = p.solver(point.Env).Optima()
	}
	for _, trial := range p.trials {
		trial.Scores.Derive(p.metrics)
	}
	for _, t := range p.candidates {
		name := c.Agents[t.agent].Name
		t.collect(run, name)
		design.Entries[name] = append(design.Entries[name], t.entry())
	}
	design.Pairs = p.study.Compare
	verdict.Summarise(run, design)
}

func (t candidate) collect(run *results.Run, name string) {
	record := &run.Record
	if t.point == 0 {
		record.Agents[t.agent].Parameters, record.Agents[t.agent].Steps = t.job.Parameters, t.job.Steps
	}
	for _, trial := range t.tests {
		s := trial.Scores
		s.Agent, s.Point, s.Test = name, t.point, trial.Path
		run.Scores = append(run.Scores, s)
	}
	if curve := t.job.Curve; curve != nil {
		run.Curves = append(run.Curves, results.Curve{Agent: name, Point: t.point, Steps: curve.Steps, Values: curve.Values})
		record.Curves = append(record.Curves, results.CurveShape{Agent: name, Point: t.point, Steps: curve.Steps, Metrics: t.job.CurveMetrics})
		for _, metric := range t.job.CurveMetrics {
			record.CurveMetrics = training.WithMetric(record.CurveMetrics, training.Diagnosis(metric, metric))
		}
	}
	if pictures := slices.Concat(t.job.Pictures, t.tests[0].Pictures); pictures != nil {
		run.Pictures = append(run.Pictures, results.AgentPictures{
			Agent: name, Market: record.Points[t.point].Market, Point: t.point, Pictures: pictures,
		})
	}
}

func (t candidate) entry() verdict.Entry {
	table, ok := t.job.Algorithm.(*algos.Tabular)
	e := verdict.Entry{Objective: t.job.Scoring.Objective(t.job.Algorithm).Name, Parameters: t.job.Parameters, Conditional: ok && table.Path == "shared"}
	e.Steps = t.job.Steps
	if t.validation != nil {
		e.Validation = t.validation.Scores.Values[e.Objective]
		e.ValidationSharpe = t.validation.Scores.Values[t.job.Scoring.OfReward(envs.Ratio)]
	}
	return e
}

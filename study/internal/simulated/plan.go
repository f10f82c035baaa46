package simulated

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/training"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// A plan has one training job for each agent at each point, with a trial for each test.
type plan struct {
	study      *protocol.Study
	keys       protocol.Keys
	scoring    training.Scoring
	standard   []string // the metrics that the environment has without declaring any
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
	for _, point := range s.Points {
		for _, a := range point.Agents {
			scoring = scoring.With(a.Algorithm)
		}
	}
	p := &plan{
		study: s, keys: keys, scoring: scoring, metrics: scoring.Metrics(),
		jobs: map[string]*training.Job{}, trials: map[string]*training.Trial{}, solvers: map[string]*training.Solver{},
	}
	bare := s.Points[0].Env.Spec()
	bare.Metrics = nil
	for _, m := range bare.AllMetrics(episodic(s)) {
		p.standard = append(p.standard, m.Name)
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
	at := p.study.Points[point]
	key := training.Key(p.study, p.keys, agent, point, "")
	if p.jobs[key] == nil {
		p.jobs[key] = p.newJob(key, agent, point)
		fresh = append(fresh, p.jobs[key])
	}
	c := candidate{agent: agent, point: point, job: p.jobs[key]}
	for i, test := range at.Tests {
		trial := p.trial(c.job, test.Name, test.Env, test.Steps)
		trial.Solver = p.solver(test.Env)
		trial.Drawn = i == 0
		c.tests = append(c.tests, trial)
	}
	if tuned {
		c.validation = p.trial(c.job, training.ValidationPath, at.Env, p.study.Validation.Steps)
	}
	p.candidates = append(p.candidates, c)
	return fresh
}

func (p *plan) newJob(key string, agent, point int) *training.Job {
	at := p.study.Points[point]
	job := &training.Job{
		Key: key, Algorithm: at.Agents[agent].Algorithm, Env: at.Env, Seeds: p.study.Seeds,
		Scoring: p.scoring, Solver: p.solver(at.Env), Start: training.StartOf(p.study, at.Agents[agent], protocol.Training{}),
		CurvePoints: p.study.Curves.Points, CurveSteps: p.study.Curves.Steps, Drawn: p.study.Extras.DrawnSeeds,
	}
	if scores := p.scoring.OnCurves().Definitions(at.Env, p.standard); scores != nil && p.study.Curves.Points > 0 {
		job.Edition = p.keys.Of(scores...)
	}
	return job
}

func (p *plan) trial(job *training.Job, path string, env envs.Env, steps int) *training.Trial {
	// A test is run again if the environment, or another agent's utility, has since added or changed a metric.
	key := p.keys.Of(append([]any{job.Key, path, steps, env}, p.scoring.Definitions(env, p.standard)...)...)
	if p.trials[key] == nil {
		p.trials[key] = &training.Trial{Key: key, Path: path, Env: env, Steps: steps, Scores: results.NewScores(p.metrics, p.study.Seeds)}
		job.Trials = append(job.Trials, p.trials[key])
	}
	return p.trials[key]
}

// solver returns nil if env has none, or the study does not want it.
func (p *plan) solver(env envs.Env) *training.Solver {
	if !p.study.Extras.Exact {
		return nil
	}
	// A test shows the features of its training, so two with the same keys may ask a policy different questions.
	// As a test is run again, so an environment is solved again if it has changed a metric.
	spec := env.Spec()
	declared := training.Scoring(spec.Metrics).Definitions(env, nil)
	key := p.keys.Of(append([]any{env, fmt.Sprint(spec.Features)}, declared...)...)
	if _, ok := p.solvers[key]; !ok {
		p.solvers[key] = training.NewSolver(key, env)
	}
	return p.solvers[key]
}

// Judge implements [protocol.Plan].
func (p *plan) Judge(run *results.Run) {
	at, record := p.study.Points[0], &run.Record
	record.Task = results.Trading
	record.Metrics = p.metrics
	record.CurveMetrics = p.scoring.CurveMetrics()
	for _, test := range at.Tests {
		record.Tests = append(record.Tests, test.Name)
	}
	design := verdict.Design{
		Entries:   map[string][]verdict.Entry{},
		Baselines: at.FirstOf(envs.Rivals(at.Env)...),
		Pairs:     p.study.Compare,
		Gap:       p.gap(),
		Game:      p.game(),
		Profit:    p.scoring.Profit(),
		Sharpe:    p.scoring.OfReward(envs.Ratio),
	}
	if design.Profit == "" {
		record.Task = results.Game
	}
	for i, point := range p.study.Points {
		spec, steps := point.Env.Spec(), p.study.Validation.Steps
		played := cmp.Or(spec.Episodes(steps)*spec.Limit, steps)
		design.Validations = append(design.Validations, verdict.Path{Steps: played, Annualiser: p.scoring.SharpeScale(point.Env)})
		record.Markets[record.Points[i].Market].Optima = p.solver(point.Env).Optima()
	}
	for _, trial := range p.trials {
		trial.Scores.Derive(p.metrics)
	}
	for _, c := range p.candidates {
		name := at.Agents[c.agent].Name
		c.collect(run, name)
		design.Entries[name] = append(design.Entries[name], c.entry())
	}
	verdict.Summarise(run, design)
	run.Summary.Notes = append(run.Summary.Notes, run.Undrawn...)
}

func (c candidate) collect(run *results.Run, name string) {
	record := &run.Record
	if c.point == 0 {
		record.Agents[c.agent].Parameters, record.Agents[c.agent].Steps = c.job.Parameters, c.job.Steps
	}
	for _, trial := range c.tests {
		s := trial.Scores
		s.Agent, s.Point, s.Test = name, c.point, trial.Path
		run.Scores = append(run.Scores, s)
	}
	if curve := c.job.Curve; curve != nil {
		run.Curves = append(run.Curves, results.Curve{Agent: name, Point: c.point, Steps: curve.Steps, Values: curve.Values})
		record.Curves = append(record.Curves, results.CurveShape{
			Agent: name, Point: c.point, Steps: curve.Steps, Metrics: c.job.CurveMetrics,
		})
		for _, metric := range c.job.CurveMetrics {
			record.CurveMetrics = training.WithMetric(record.CurveMetrics, training.Diagnosis(metric, metric))
		}
	}
	for _, undrawn := range c.job.Undrawn {
		what := fmt.Sprintf("The picture %q of %s is left out: ", undrawn.Title, name)
		if !slices.ContainsFunc(run.Undrawn, func(other string) bool { return strings.HasPrefix(other, what) }) {
			run.Undrawn = append(run.Undrawn, what+undrawn.Err.Error()+".")
		}
	}
	if pictures := slices.Concat(c.job.Pictures, c.tests[0].Pictures); pictures != nil {
		run.Pictures = append(run.Pictures, results.AgentPictures{
			Agent: name, Market: record.Points[c.point].Market, Point: c.point, Pictures: pictures,
		})
	}
}

func (c candidate) entry() verdict.Entry {
	table, ok := algos.Lead(c.job.Algorithm).(*algos.Tabular)
	e := verdict.Entry{
		Objective: c.job.Scoring.Objective(c.job.Algorithm).Name, Parameters: c.job.Parameters, Steps: c.job.Steps,
		Conditional: ok && table.Path == "shared",
	}
	if c.validation != nil {
		e.Validation = c.validation.Scores.Values[e.Objective]
		e.ValidationSharpe = c.validation.Scores.Values[c.job.Scoring.OfReward(envs.Ratio)]
	}
	return e
}

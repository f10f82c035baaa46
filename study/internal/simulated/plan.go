package simulated

import (
	"cmp"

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
	markets map[string]*training.Market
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
	scoring := training.NewScoring(s.Points[0].Env.Spec(), episodic(s))
	p := &plan{
		study: s, keys: keys, scoring: scoring, metrics: scoring.Metrics(),
		jobs: map[string]*training.Job{}, trials: map[string]*training.Trial{}, markets: map[string]*training.Market{},
	}
	for _, point := range s.Points {
		for _, a := range point.Agents {
			p.metrics = training.WithMetric(p.metrics, scoring.Objective(a.Algorithm))
		}
	}
	return p
}

// episodic reports whether every test has episodes that end. A market's must end within the test.
func episodic(s *protocol.Study) bool {
	for _, point := range s.Points {
		for _, test := range point.Tests {
			if spec := test.Env.Spec(); !spec.Terminates && algos.Episodes(spec, test.Steps) == 0 {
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
			Key: key, Algorithm: c.Agents[agent].Algorithm, Env: c.Env, Seeds: p.study.Seeds, Scoring: p.scoring,
			CurvePoints: p.study.Curves.Points, CurveSteps: p.study.Curves.Steps, Drawn: p.study.Extras.DrawnSeeds,
		}
		fresh = append(fresh, p.jobs[key])
	}
	t := candidate{agent: agent, point: point, job: p.jobs[key]}
	for i, test := range c.Tests {
		trial := p.trial(t.job, test.Name, test.Env, test.Steps)
		trial.Market, trial.Drawn = p.market(test.Env), i == 0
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

// market returns nil if there are no exact scores on env.
func (p *plan) market(env envs.Env) *training.Market {
	key := p.keys.Of(env)
	if _, ok := p.markets[key]; !ok && p.study.Extras.Exact {
		p.markets[key] = training.NewMarket(env)
	}
	return p.markets[key]
}

// Judge implements [protocol.Plan].
func (p *plan) Judge(run *results.Run) {
	c, record := p.study.Points[0], &run.Record
	record.Task, record.Metrics, record.CurveMetrics = results.Trading, p.metrics, p.scoring.CurveMetrics()
	for _, test := range c.Tests {
		record.Tests = append(record.Tests, test.Name)
	}
	design := verdict.Design{
		Entries: map[string][]verdict.Entry{}, Baselines: c.FirstOf("rule", "tabular"),
		Profit: training.MeanPnL, Sharpe: training.Sharpe,
	}
	if !c.Env.Spec().Market {
		record.Task, design = results.Game, verdict.Design{Entries: design.Entries, Baselines: c.FirstOf("lean", "minimax", "random")}
	}
	for i, point := range p.study.Points {
		spec, steps := point.Env.Spec(), p.study.Validation.Steps
		traded := cmp.Or(algos.Episodes(spec, steps)*spec.Limit, steps)
		design.Validations = append(design.Validations, verdict.Path{Steps: traded, Annualiser: spec.Annualiser()})
		if market := p.market(point.Env); market != nil {
			record.Markets[record.Points[i].Market].Optima = market.Optima()
		}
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
	if pictures := append(t.job.Maps(record, record.Points[t.point].Market), t.tests[0].Episode...); pictures != nil {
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
		e.ValidationSharpe = t.validation.Scores.Values[training.Sharpe]
	}
	return e
}

package study

import (
	"cmp"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study/internal/trade"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

type tradingPlan struct {
	config  *Config
	keys    *keyring
	scoring trade.Scoring
	metrics []results.Metric
	traders []trader // by agent, then point

	jobs    map[string]*trade.Job // by key, as are the others
	trials  map[string]*trade.Trial
	markets map[string]*trade.Market
}

// A trader is one agent at one point.
type trader struct {
	agent, point int
	job          *trade.Job
	tests        []*trade.Trial
	validation   *trade.Trial // nil unless the agent is tuned
}

func newTradingPlan(c *Config, keys *keyring) plan {
	scoring := trade.NewScoring(c.Env.Spec(), c.episodic())
	p := &tradingPlan{
		config: c, keys: keys, scoring: scoring, metrics: scoring.Metrics(),
		jobs: map[string]*trade.Job{}, trials: map[string]*trade.Trial{}, markets: map[string]*trade.Market{},
	}
	for _, point := range c.points() {
		for _, a := range point.Agents {
			p.metrics = withMetric(p.metrics, scoring.Objective(a.Algorithm))
		}
	}
	return p
}

// episodic reports whether every test has episodes that end. A market's must end within the test.
func (c *Config) episodic() bool {
	for _, point := range c.points() {
		for _, test := range point.Tests {
			if spec := test.Env.Spec(); !spec.Terminates && algos.Episodes(spec, test.Steps) == 0 {
				return false
			}
		}
	}
	return true
}

func withMetric(metrics []results.Metric, m results.Metric) []results.Metric {
	if slices.ContainsFunc(metrics, func(other results.Metric) bool { return other.Name == m.Name }) {
		return metrics
	}
	return append(metrics, m)
}

func (p *tradingPlan) add(agent, point int, tuned bool) (fresh []work.Job) {
	c := p.config.points()[point]
	key := p.keys.job(c, agent, "")
	if p.jobs[key] == nil {
		p.jobs[key] = &trade.Job{
			Key: key, Algorithm: c.Agents[agent].Algorithm, Env: c.Env, Seeds: p.config.Seeds, Scoring: p.scoring,
			CurvePoints: p.config.Curves.Points, CurveSteps: p.config.Curves.Steps, Drawn: p.config.Extras.DrawnSeeds,
		}
		fresh = append(fresh, p.jobs[key])
	}
	t := trader{agent: agent, point: point, job: p.jobs[key]}
	for i, test := range c.Tests {
		trial := p.trial(t.job, test.Name, test.Env, test.Steps)
		trial.Market, trial.Drawn = p.market(test.Env), i == 0
		t.tests = append(t.tests, trial)
	}
	if tuned {
		t.validation = p.trial(t.job, trade.ValidationPath, c.Env, p.config.Validation.Steps)
	}
	p.traders = append(p.traders, t)
	return fresh
}

func (p *tradingPlan) trial(job *trade.Job, path string, env envs.Env, steps int) *trade.Trial {
	key := p.keys.of(job.Key, path, steps, env)
	if p.trials[key] == nil {
		p.trials[key] = &trade.Trial{Key: key, Path: path, Env: env, Steps: steps, Scores: results.NewScores(p.metrics, p.config.Seeds)}
		job.Trials = append(job.Trials, p.trials[key])
	}
	return p.trials[key]
}

// market returns nil if there are no exact scores on env.
func (p *tradingPlan) market(env envs.Env) *trade.Market {
	key := p.keys.of(env)
	if _, ok := p.markets[key]; !ok && p.config.Extras.Exact {
		p.markets[key] = trade.NewMarket(env)
	}
	return p.markets[key]
}

func (p *tradingPlan) collect(run *results.Run) verdict.Design {
	c, record := p.config, &run.Record
	record.Task, record.Metrics, record.CurveMetrics = results.Trading, p.metrics, p.scoring.CurveMetrics()
	for _, test := range c.Tests {
		record.Tests = append(record.Tests, test.Name)
	}
	design := verdict.Design{
		Entries: map[string][]verdict.Entry{}, Baselines: c.firstOf("rule", "tabular"),
		Profit: trade.MeanPnL, Sharpe: trade.Sharpe,
	}
	if !c.Env.Spec().Market {
		record.Task, design = results.Game, verdict.Design{Entries: design.Entries, Baselines: c.firstOf("lean", "minimax", "random")}
	}
	for i, point := range c.points() {
		spec, steps := point.Env.Spec(), c.Validation.Steps
		traded := cmp.Or(algos.Episodes(spec, steps)*spec.Limit, steps)
		design.Validations = append(design.Validations, verdict.Path{Steps: traded, Annualiser: spec.Annualiser()})
		if market := p.market(point.Env); market != nil {
			record.Markets[record.Points[i].Market].Optima = market.Optima()
		}
	}
	for _, trial := range p.trials {
		trial.Scores.Derive(p.metrics)
	}
	for _, t := range p.traders {
		name := c.Agents[t.agent].Name
		t.collect(run, name)
		design.Entries[name] = append(design.Entries[name], t.entry())
	}
	return design
}

func (t trader) collect(run *results.Run, name string) {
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
			record.CurveMetrics = withMetric(record.CurveMetrics, trade.Diagnosis(metric, metric))
		}
	}
	if pictures := append(t.job.Maps(record, record.Points[t.point].Market), t.tests[0].Episode...); pictures != nil {
		run.Pictures = append(run.Pictures, results.AgentPictures{
			Agent: name, Market: record.Points[t.point].Market, Point: t.point, Pictures: pictures,
		})
	}
}

func (t trader) entry() verdict.Entry {
	table, ok := t.job.Algorithm.(*algos.Tabular)
	e := verdict.Entry{Objective: t.job.Scoring.Objective(t.job.Algorithm).Name, Parameters: t.job.Parameters, Conditional: ok && table.Path == "shared"}
	e.Steps = t.job.Steps
	if t.validation != nil {
		e.Validation = t.validation.Scores.Values[e.Objective]
		e.ValidationSharpe = t.validation.Scores.Values[trade.Sharpe]
	}
	return e
}

package simulated

import (
	"math"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/results"
)

// optimalKind is the baseline by which an environment gives its optimal policy.
const optimalKind = "optimal"

// gap returns nil unless the environment has a classic baseline, which it adds to every study, and the study has it.
func (p *plan) gap() *verdict.Gap {
	first := p.study.Points[0]
	baselines := envs.OwnBaselines(first.Env)
	classic := slices.IndexFunc(baselines, func(b envs.Baseline) bool { return !b.Unranked })
	if classic < 0 || !baselines[classic].Always {
		return nil
	}
	agents := first.FirstOf(baselines[classic].Name)
	if agents == nil {
		return nil
	}
	metric := p.scoring.Objective(nil).Name
	return &verdict.Gap{Metric: metric, Classic: agents[0], Optimum: func(point int, test string) verdict.Optimum {
		return p.optimum(p.study.Points[point], test, metric)
	}}
}

// optimum is that of the test's own environment. The optimal agent reaches it only where that is the training's, and never a bound.
func (p *plan) optimum(point protocol.Point, test, metric string) verdict.Optimum {
	env := point.Tests[slices.IndexFunc(point.Tests, func(t protocol.Test) bool { return t.Name == test })].Env
	best := verdict.Optimum{Value: results.Number(math.NaN())}
	for _, known := range p.solver(env).Optima() {
		if known.Metric == metric {
			best.Value, best.Bound = known.Value, known.Bound
		}
	}
	if agents := point.FirstOf(optimalKind); agents != nil && !best.Bound && p.keys.Of(env) == p.keys.Of(point.Env) {
		best.Agent = agents[0]
	}
	return best
}

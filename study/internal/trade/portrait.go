package trade

import (
	"context"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread/exact"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

const (
	episodeSteps = 500
	mapColumns   = 240
	mapReach     = 3 // on either side, in the spread's scales
)

// A portrait keeps the first few seeds' policies until the job ends.
type portrait struct {
	first     []algos.Trained // by seed
	recorders []recorder
}

type recorder struct {
	*algos.Recording
	machine graph.Machine
	trial   *Trial
}

// planPortrait starts from a baseline's seeds, which training replaces.
func (j *Job) planPortrait() {
	for seed := range min(j.Drawn, j.Seeds) {
		j.portrait.first = append(j.portrait.first, algos.Trained{Seed: seed, Finite: true})
	}
}

func (j *Job) loadPortrait(l *work.Loader) {
	for _, t := range j.Trials {
		if t.Drawn && j.Drawn > 0 && t.Env.Spec().Market {
			r := algos.NewRecording(j.plan.Policy, t.Env, t.Path, min(t.Steps, episodeSteps))
			j.portrait.recorders = append(j.portrait.recorders, recorder{r, l.Load(r.Module), t})
		}
	}
}

func (j *Job) draw(ctx context.Context, worker int) error {
	seeds := j.portrait.first
	for _, r := range j.portrait.recorders {
		if i := slices.IndexFunc(seeds, func(s algos.Trained) bool { return r.trial.Scores.Status[s.Seed] == results.OK }); i >= 0 {
			days, err := r.Run(ctx, r.machine, worker, seeds[i])
			if err != nil {
				return err
			}
			r.trial.Episode = episode(seeds[i].Seed, r.trial.Path, days)
		}
	}
	if j.survey == nil || len(seeds) == 0 {
		return nil
	}
	return j.surveyAll(ctx, worker, seeds, func(seed int, policy exact.Policy) {
		j.Maps = append(j.Maps, policyMap(seed, policy, j.Env.Spec().Features[envs.Spread]))
	})
}

func episode(seed int, test string, days []algos.Day) *results.Episode {
	e, total := &results.Episode{Seed: seed, Test: test}, 0.0
	for _, day := range days {
		total += float64(day.PnL)
		e.Price, e.Position, e.PnL = append(e.Price, day.Price), append(e.Position, day.Position), append(e.PnL, float32(total))
	}
	return e
}

func policyMap(seed int, policy exact.Policy, spread envs.Feature) results.PolicyMap {
	m := results.PolicyMap{Seed: seed, From: spread.Centre - mapReach*spread.Scale, To: spread.Centre + mapReach*spread.Scale}
	for held := range m.Next {
		m.Next[held] = make([]int8, mapColumns)
		for i := range mapColumns {
			m.Next[held][i] = policy.At(m.Spread(i))[held]
		}
	}
	return m
}

// Package trade is the work of a trading study: it trains an agent, and follows
// its policies along paths that it did not train on.
package trade

import (
	"context"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/exact"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// A path's name fixes its random numbers. No test's name starts with a space, so
// no test shares these paths.
const (
	ValidationPath = " validation"
	curvePath      = " curve"
)

// A Job trains one agent on one market, and runs its trials.
type Job struct {
	Algorithm algos.Algorithm
	Env       envs.Env
	Seeds     int
	Scoring   Scoring
	Trials    []*Trial

	CurvePoints, CurveSteps int // no points means no curve, and no steps a length that suits the training
	Drawn                   int // seeds whose policies are mapped

	// The rest is filled in by the run.
	Parameters, Steps int
	Curve             *results.Curve // nil for a baseline
	CurveMetrics      []string
	Maps              []results.PolicyMap

	*loaded // until the job is finished
}

// A Trial is one path for each seed.
type Trial struct {
	Path   string
	Env    envs.Env
	Steps  int
	Market *Market // of Env, for exact scores; nil for none
	Drawn  bool    // whether an episode is wanted

	Scores  results.Scores // to be filled in
	Episode *results.Episode
}

type loaded struct {
	plan      algos.Plan
	trainer   graph.Machine // nil for a baseline
	testers   []tester      // one for each trial
	testShare float64       // of the work, for progress only
	trained   queue

	survey   *algos.Survey // nil if it is of no use, or does not apply
	surveyor graph.Machine

	curve    *curve
	portrait portrait
}

// Load implements [work.Job].
func (j *Job) Load(l *work.Loader) graph.Machine {
	j.loaded = &loaded{plan: j.Algorithm.Plan(j.Env), testShare: 1}
	testSteps := 0
	for _, t := range j.Trials {
		j.testers = append(j.testers, newTester(l, j.plan.Policy, t.Env, t.Path, t.Steps))
		testSteps += t.Steps
	}
	j.Parameters = j.testers[0].Parameters()
	j.trained.expect(j.Seeds, j.Parameters)
	if j.Drawn > 0 || slices.ContainsFunc(j.Trials, func(t *Trial) bool { return t.Market != nil }) {
		if j.survey = algos.NewSurvey(j.plan.Policy, j.Env); j.survey != nil {
			j.surveyor = l.Load(j.survey.Module)
		}
	}
	j.loadPortrait(l)

	training := j.plan.Training
	if training == nil {
		return j.testers[0].machine
	}
	j.Steps, j.testShare = training.Steps, float64(testSteps)/float64(testSteps+training.Steps)
	j.loadCurve(l)
	j.trainer = l.Load(training.Module)
	return j.trainer
}

// Run implements [work.Job].
func (j *Job) Run(ctx context.Context, w *work.Wave) error {
	trained, err := j.train(ctx, w)
	if err != nil {
		return err
	}
	return w.Testing(func() error {
		batch := j.trained.add(trained, 0)
		j.portrait.keep(batch)
		for i := range j.Trials {
			if err := j.test(ctx, w, i, batch); err != nil {
				return err
			}
		}
		return j.scoreExactly(ctx, w, batch)
	})
}

func (j *Job) train(ctx context.Context, w *work.Wave) ([]algos.Trained, error) {
	if j.trainer == nil {
		return algos.Untrained(w.Seeds), nil
	}
	report := func(share float64) { w.Advance(share * float64(len(w.Seeds)) * (1 - j.testShare)) }
	if j.curve == nil {
		return j.plan.Training.Run(ctx, j.trainer, w.Worker, w.Seeds, report)
	}
	return j.plan.Training.Watch(ctx, j.trainer, w.Worker, w.Seeds, report, j.CurvePoints, func(stop int, wave []algos.Trained) error {
		return w.Testing(func() error { return j.curve.record(ctx, w.Worker, stop, wave) })
	})
}

func (j *Job) test(ctx context.Context, w *work.Wave, trial int, batch []snapshot) error {
	s := j.Trials[trial].Scores
	for _, t := range batch {
		if !t.Finite {
			s.Status[t.Seed] = results.Diverged
		}
	}
	report := func(seeds float64) { w.Advance(seeds * j.testShare / float64(len(j.Trials))) }
	return j.testers[trial].run(ctx, w.Worker, batch, report, func(t snapshot, r algos.Rewards) {
		if !finite(r) {
			s.Status[t.Seed] = results.TestNotFinite
			return
		}
		for _, figures := range [][]figure{j.Scoring.scores, j.Scoring.extras} {
			for _, f := range figures {
				s.Values[f.Name][t.Seed] = results.Round(f.of(r))
			}
		}
	})
}

func (j *Job) scoreExactly(ctx context.Context, w *work.Wave, batch []snapshot) error {
	solvable := slices.DeleteFunc(slices.Clone(j.Trials), func(t *Trial) bool { return t.Market == nil })
	if j.survey == nil || len(solvable) == 0 {
		return nil
	}
	for wave := range slices.Chunk(sound(batch), j.surveyor.Wave()) {
		policies, err := j.policies(ctx, w.Worker, wave)
		if err != nil {
			return err
		}
		err = w.OnHost(ctx, len(wave), func(i int) {
			for _, trial := range solvable {
				if seed := wave[i].Seed; trial.Scores.Status[seed] == results.OK {
					trial.Market.score(policies[i], trial.Scores, seed)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// policies surveys a wave. An agent that does not learn has one policy for all seeds.
func (j *Job) policies(ctx context.Context, worker int, wave []snapshot) ([]exact.Policy, error) {
	if j.trainer != nil {
		return j.survey.Run(ctx, j.surveyor, worker, bare(wave))
	}
	one, err := j.survey.Run(ctx, j.surveyor, worker, bare(wave[:1]))
	return slices.Repeat(one, len(wave)), err
}

// Finish implements [work.Job].
func (j *Job) Finish(ctx context.Context, worker int) error {
	defer func() { j.loaded = nil }()
	for _, t := range j.Trials {
		if t.Market != nil {
			t.Market.share(t.Scores)
		}
	}
	return j.draw(ctx, worker)
}

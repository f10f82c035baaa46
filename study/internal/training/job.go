// Package training is the job that trains an agent on an environment, and tests
// its policies on paths that it did not train on.
package training

import (
	"context"
	"slices"
	"time"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/evaluation"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// A path's name fixes its random numbers. No test's name starts with a space, so
// no test shares these paths.
const (
	ValidationPath = " validation"
	curvePath      = " curve"
)

// A Job trains one agent on one environment, and runs its trials, if it has any.
type Job struct {
	Key       string            // covers all the settings that training and its curve depend on
	Edition   string            // changes with the scores that the environment declares, which the curve has; may be empty
	Metadata  map[string]string // for the files that hold the policies
	Algorithm algos.Algorithm
	Env       envs.Env
	Seeds     int
	Scoring   Scoring
	Solver    *Solver        // of Env; may be nil
	Stopping  *EarlyStopping // may be nil; it needs a curve
	Start     *Start         // nil for random weights
	Trials    []*Trial
	Given     []algos.Trained // by seed; unless nil, they are tested and nothing is trained

	CurvePoints, CurveSteps int // no points means no curve, and no steps a length that suits the training
	Drawn                   int // seeds whose policies are drawn

	// The rest is filled in by the run.
	Parameters, Steps int
	Curve             *results.Curve // nil for a baseline
	CurveMetrics      []string
	Pictures          []results.Picture // of the policies
	Undrawn           []Undrawn

	reached []int // how many stops of the curve each seed has values for

	*planned // until the job is finished
}

type planned struct {
	plan   algos.Plan
	layout work.Layout

	trainer       graph.Machine
	curveTester   tester
	heldOutTester tester
	testers       []tester // one for each trial

	askable bool                // whether the policies can answer a query
	queries *evaluation.Queries // nil if nothing that is left to do asks them
	asker   graph.Machine

	drawn     []algos.Trained // the first few seeds, which are kept until the job ends
	recorders []recorder
}

// Plan implements [work.Job].
func (j *Job) Plan() work.Layout {
	j.planned = &planned{plan: j.Algorithm.Plan(j.Env), layout: work.Layout{TestShare: 1}}
	actor := j.plan.Policy(graph.NewModule())
	j.Parameters = actor.Parameters()
	j.askable = evaluation.Askable(actor)
	for seed := range min(j.Drawn, j.Seeds) {
		j.drawn = append(j.drawn, algos.Trained{Seed: seed, Finite: true}) // which training replaces
	}
	testSteps := 0
	for _, t := range j.Trials {
		j.layout.Trials = append(j.layout.Trials, j.trialSchema(t))
		testSteps += t.Steps
	}
	if training := j.plan.Training; training != nil {
		j.Steps = training.Steps
		j.layout.TestShare = float64(testSteps) / float64(testSteps+training.Steps)
		j.planCurve()
		j.layout.Training = j.policySchema()
		j.layout.State = work.State{Module: training.Module, Notes: j.noteWords()}
	}
	return j.layout
}

// Load implements [work.Job].
func (j *Job) Load(l *work.Loader) graph.Machine {
	if l.Training && j.plan.Training != nil && j.Given == nil {
		j.trainer = l.Load(j.plan.Training.Module)
		j.loadCurve(l)
	}
	if l.Testing {
		for _, t := range j.Trials {
			j.testers = append(j.testers, j.loadTrial(l, t))
		}
	}
	// Building the queries makes an optimal baseline solve its market, so that waits until they are needed.
	if l.Testing && slices.ContainsFunc(j.Trials, j.scoresExactly) || l.Finishing && j.drawsPolicies() {
		j.queries = evaluation.NewQueries(j.plan.Policy, j.Env)
		j.asker = l.Load(j.queries.Module)
	}
	if l.Finishing {
		j.loadRecorders(l)
	}
	if j.trainer == nil && len(j.testers) > 0 {
		return j.testers[0].machine
	}
	return j.trainer
}

// Train implements [work.Job].
func (j *Job) Train(ctx context.Context, w *work.Wave) ([]store.Row, error) {
	rows := make([]store.Row, len(w.Seeds))
	for i, seed := range w.Seeds {
		rows[i].Seed = seed
		if j.Given != nil {
			rows[i].Words, rows[i].Status = j.Given[seed].Weights, statusOf(j.Given[seed])
		}
	}
	if j.trainer == nil {
		return rows, nil
	}
	curve := &curve{Job: j, wave: w, words: make([]uint32, len(rows)*j.noteWords()), scoreAt: time.Now().Add(longestWait)}
	watcher := algos.Watcher{
		Report: func(share float64) { w.Advance(share * float64(len(rows)) * (1 - j.layout.TestShare)) },
		Keeper: w.Keeper(work.Notes{Words: curve.words, Backlog: curve.backlog, Resume: curve.resume}),
	}
	if j.Curve != nil {
		watcher.Points = j.CurvePoints
		watcher.See = func(stop int, wave []algos.Trained) error { return curve.see(ctx, stop, wave) }
	}
	earlier, err := j.Start.earlier(w.Seeds)
	if err != nil {
		return nil, err
	}
	wave, err := j.plan.Training.WatchFrom(ctx, j.trainer, w.Worker, w.Seeds, earlier, watcher)
	if err != nil {
		return nil, err
	}
	if err := curve.settle(ctx); err != nil {
		return nil, err
	}
	for i, last := range wave {
		t := curve.final(i, last)
		rows[i].Words, rows[i].Status = slices.Concat(t.Weights, curve.of(i), last.Critics), statusOf(t)
	}
	return rows, nil
}

// Trained implements [work.Job].
func (j *Job) Trained(row store.Row) {
	if row.Seed < len(j.drawn) {
		j.drawn[row.Seed] = Policy(row, j.plan.Training)
	}
	for i, name := range j.CurveMetrics {
		j.reached[row.Seed] = len(j.Curve.Steps)
		for stop, word := range row.Words[len(j.plan.Training.Weights)+i] {
			j.Curve.Values[name][stop][row.Seed] = store.Figure(word)
		}
	}
}

// Finish implements [work.Job].
func (j *Job) Finish(ctx context.Context, worker int) error {
	defer func() { j.planned = nil }()
	for _, t := range j.Trials {
		t.Solver.share(j.Scoring, t.Scores)
	}
	for _, r := range j.recorders {
		if err := j.drawPaths(ctx, worker, r); err != nil {
			return err
		}
	}
	return j.drawPolicies(ctx, worker)
}

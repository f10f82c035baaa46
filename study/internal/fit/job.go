// Package fit is the work of a supervised study: it fits a model, and scores it
// on examples that it has not seen.
package fit

import (
	"context"
	"math"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
	"github.com/shoal-rl/shoal/supervised"
)

// R2 is the column that models are judged on.
const R2 = "r2"

const trainR2 = "train_r2"

// Metrics lists the figures of results.csv.
func Metrics() []results.Metric {
	return []results.Metric{
		{Name: R2, Label: "R²", Decimals: 4, Role: results.Score},
		{Name: trainR2, Label: "R² in training", Decimals: 4, Role: results.Conduct},
	}
}

// validationSeeds is added to a seed for its validation: a second fit, whose
// examples no seed of any study trains or is tested on.
const validationSeeds = 1 << 30

// A Job fits one model to one task.
type Job struct {
	Model  supervised.Model
	Task   supervised.Task
	Scores results.Scores // to be filled in
	// Validation is filled in with each seed's R² in validation, unless it is nil.
	Validation []float64

	Steps int // filled in by the run

	fit     *supervised.Fit
	machine graph.Machine
}

// Load implements [work.Job].
func (j *Job) Load(l *work.Loader) graph.Machine {
	j.fit = supervised.NewFit(j.Model, j.Task)
	j.Steps, j.machine = j.fit.Steps, l.Load(j.fit.Module)
	return j.machine
}

// Run implements [work.Job].
func (j *Job) Run(ctx context.Context, w *work.Wave) error {
	scores, err := j.run(ctx, w, 0)
	if err != nil {
		return err
	}
	for i, seed := range w.Seeds {
		if s := scores[i]; s.Finite {
			j.Scores.Values[R2][seed], j.Scores.Values[trainR2][seed] = results.Round(s.R2), results.Round(s.TrainR2)
		} else {
			j.Scores.Status[seed] = results.Diverged
		}
	}
	if j.Validation == nil {
		return nil
	}
	second, err := j.run(ctx, w, validationSeeds)
	for i, s := range second {
		if j.Validation[w.Seeds[i]] = s.R2; !s.Finite || !scores[i].Finite {
			j.Validation[w.Seeds[i]] = math.NaN()
		}
	}
	return err
}

func (j *Job) run(ctx context.Context, w *work.Wave, offset int) ([]supervised.Score, error) {
	seeds, worth := make([]int, len(w.Seeds)), float64(len(w.Seeds))
	for i, seed := range w.Seeds {
		seeds[i] = seed + offset
	}
	if j.Validation != nil {
		worth /= 2
	}
	return j.fit.Run(ctx, j.machine, w.Worker, seeds, func(share float64) { w.Advance(share * worth) })
}

// Finish implements [work.Job].
func (j *Job) Finish(context.Context, int) error {
	j.fit, j.machine = nil, nil
	return nil
}

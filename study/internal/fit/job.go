// Package fit is the work of a supervised study: it fits a model, and scores it
// on examples that it has not seen.
package fit

import (
	"context"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/internal/store"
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
	Key        string // covers all that the fit depends on
	Model      supervised.Model
	Task       supervised.Task
	Validating bool           // whether it is the second fit
	Scores     results.Scores // to be filled in

	// The rest is filled in by the run.
	Steps int
	Panel stats.Panel // of R², if all seeds share one history

	fit     *supervised.Fit
	machine graph.Machine
}

// Plan implements [work.Job].
func (j *Job) Plan() work.Layout {
	j.fit = supervised.NewFit(j.Model, j.Task)
	j.Steps = j.fit.Steps
	fields := []store.Field{{Name: R2}, {Name: trainR2}}
	if j.fit.Blocks > 0 {
		j.Panel, fields = make(stats.Panel, len(j.Scores.Status)), append(fields, store.Field{Name: "r2_by_block", Shape: []int{j.fit.Blocks}})
	}
	return work.Layout{
		Training: &store.Schema{Folder: store.Scores, Key: j.Key, Fields: fields},
		State:    work.State{Module: j.fit.Module},
	}
}

// Load implements [work.Job].
func (j *Job) Load(l *work.Loader) graph.Machine {
	if l.Training {
		j.machine = l.Load(j.fit.Module)
	}
	return j.machine
}

// Train implements [work.Job].
func (j *Job) Train(ctx context.Context, w *work.Wave) ([]store.Row, error) {
	seeds := slices.Clone(w.Seeds)
	for i := 0; i < len(seeds) && j.Validating; i++ {
		seeds[i] += validationSeeds
	}
	wave, err := j.fit.Training.Watch(ctx, j.machine, w.Worker, seeds, algos.Watcher{
		Report: func(share float64) { w.Advance(share * float64(len(seeds))) }, Keeper: w.Keeper(work.Notes{}),
	})
	rows := make([]store.Row, len(wave))
	for i, t := range wave {
		s := supervised.ScoreOf(t)
		rows[i] = store.Row{Seed: w.Seeds[i], Words: [][]uint32{{store.Word(results.Round(s.R2))}, {store.Word(results.Round(s.TrainR2))}}}
		if j.Panel != nil {
			words := make([]uint32, len(s.Blocks))
			for block, r2 := range s.Blocks {
				words[block] = store.Word(results.Round(r2))
			}
			rows[i].Words = append(rows[i].Words, words)
		}
		if !s.Finite {
			rows[i].Status = uint32(results.Diverged)
		}
	}
	return rows, err
}

// Trained implements [work.Job].
func (j *Job) Trained(row store.Row) {
	if j.Scores.Status[row.Seed] = results.Status(row.Status); j.Scores.Status[row.Seed] == results.OK {
		j.Scores.Values[R2][row.Seed], j.Scores.Values[trainR2][row.Seed] = store.Figure(row.Words[0][0]), store.Figure(row.Words[1][0])
		for _, word := range slices.Concat(row.Words[2:]...) {
			j.Panel[row.Seed] = append(j.Panel[row.Seed], store.Figure(word))
		}
	}
}

// Finish implements [work.Job].
func (j *Job) Finish(context.Context, int) error {
	j.fit, j.machine = nil, nil
	return nil
}

package holdout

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

// r2 is the column that models are judged on.
const r2 = "r2"

const trainR2 = "train_r2"

// metrics lists the figures of results.csv.
func metrics() []results.Metric {
	return []results.Metric{
		{Name: r2, Label: "R²", Decimals: 4, Role: results.Score},
		{Name: trainR2, Label: "R² in training", Decimals: 4, Role: results.Conduct},
	}
}

// validationSeeds is added to a seed for its validation: a second fit, whose
// examples no seed of any study trains or is tested on.
const validationSeeds = 1 << 30

// A job fits one model to one task.
type job struct {
	key        string // covers all that the fit depends on
	model      supervised.Model
	task       supervised.Task
	validating bool           // whether it is the second fit
	scores     results.Scores // to be filled in

	// The rest is filled in by the run.
	steps int
	panel stats.Panel // of R², if all seeds share one history

	fit     *supervised.Fit
	machine graph.Machine
}

// Plan implements [work.Job].
func (j *job) Plan() work.Layout {
	j.fit = supervised.NewFit(j.model, j.task)
	j.steps = j.fit.Steps
	fields := []store.Field{{Name: r2}, {Name: trainR2}}
	if j.fit.Blocks > 0 {
		j.panel = make(stats.Panel, len(j.scores.Status))
		fields = append(fields, store.Field{Name: "r2_by_block", Shape: []int{j.fit.Blocks}})
	}
	return work.Layout{
		Training: &store.Schema{Folder: store.Scores, Key: j.key, Fields: fields},
		State:    work.State{Module: j.fit.Module},
	}
}

// Load implements [work.Job].
func (j *job) Load(l *work.Loader) graph.Machine {
	if l.Training {
		j.machine = l.Load(j.fit.Module)
	}
	return j.machine
}

// Train implements [work.Job].
func (j *job) Train(ctx context.Context, w *work.Wave) ([]store.Row, error) {
	seeds := slices.Clone(w.Seeds)
	if j.validating {
		for i := range seeds {
			seeds[i] += validationSeeds
		}
	}
	wave, err := j.fit.Training.Watch(ctx, j.machine, w.Worker, seeds, algos.Watcher{
		Report: func(share float64) { w.Advance(share * float64(len(seeds))) }, Keeper: w.Keeper(work.Notes{}),
	})
	rows := make([]store.Row, len(wave))
	for i, t := range wave {
		s := supervised.ScoreOf(t)
		rows[i] = store.Row{Seed: w.Seeds[i], Words: [][]uint32{words(s.R2), words(s.TrainR2)}}
		if j.panel != nil {
			rows[i].Words = append(rows[i].Words, words(s.Blocks...))
		}
		if !s.Finite {
			rows[i].Status = uint32(results.Diverged)
		}
	}
	return rows, err
}

// words is how a row keeps some scores.
func words(scores ...float64) (kept []uint32) {
	for _, score := range scores {
		kept = append(kept, store.Word(results.Round(score)))
	}
	return kept
}

// Trained implements [work.Job].
func (j *job) Trained(row store.Row) {
	status := results.Status(row.Status)
	j.scores.Status[row.Seed] = status
	if status != results.OK {
		return
	}
	j.scores.Values[r2][row.Seed] = store.Figure(row.Words[0][0])
	j.scores.Values[trainR2][row.Seed] = store.Figure(row.Words[1][0])
	for _, word := range slices.Concat(row.Words[2:]...) {
		j.panel[row.Seed] = append(j.panel[row.Seed], store.Figure(word))
	}
}

// Finish implements [work.Job].
func (j *job) Finish(context.Context, int) error {
	j.fit, j.machine = nil, nil
	return nil
}

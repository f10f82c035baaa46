package holdout

import (
	"context"
	"math"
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

// byBlock is the field of a row that has R² by block of time.
const byBlock = "r2_by_block"

// metricsOf lists the figures that some tasks give results.csv.
func metricsOf(tasks ...supervised.Task) []results.Metric {
	metrics := []results.Metric{
		{Name: r2, Label: "R²", Decimals: 4, Role: results.Score},
		{Name: trainR2, Label: "R² in training", Decimals: 4, Role: results.Conduct},
	}
	if _, ok := tasks[0].(supervised.Known); ok { // the points of a grid are of one kind
		metrics = append(metrics, results.Metric{Name: results.CeilingColumn, Label: "ceiling's R²", Decimals: 4, Role: results.Conduct})
	}
	if slices.ContainsFunc(tasks, supervised.PlantsErrors) {
		metrics = append(metrics, results.Metric{Name: results.AUCColumn, Label: "AUC of planted errors", Decimals: 4, Role: results.Conduct})
	}
	return metrics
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
	steps  int
	panel  stats.Panel // of R², if all seeds share one history
	fields []store.Field
	first  *store.Row // of the first seed that did not fail

	fit     *supervised.Fit
	machine graph.Machine
}

// Plan implements [work.Job].
func (j *job) Plan() work.Layout {
	j.fit = supervised.NewFit(j.model, j.task)
	j.steps = j.fit.Steps
	j.fields = nil
	for _, m := range metricsOf(j.task) {
		j.fields = append(j.fields, store.Field{Name: m.Name})
	}
	if j.fit.Blocks > 0 {
		j.panel = make(stats.Panel, len(j.scores.Status))
		j.fields = append(j.fields, store.Field{Name: byBlock, Shape: []int{j.fit.Blocks}})
	}
	if panel, ok := j.task.(supervised.Panel); ok && !j.validating {
		j.fields = append(j.fields, findingFields(panel.Labels(), j.fit.Code)...)
	}
	return work.Layout{
		Training: &store.Schema{Folder: store.Scores, Key: j.key, Fields: j.fields},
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
		rows[i] = j.rowOf(w.Seeds[i], j.fit.ScoreOf(t))
	}
	return rows, err
}

// rowOf fills the job's fields. Where the score has no number for one, that is NaN.
func (j *job) rowOf(seed int, s supervised.Score) store.Row {
	figures := findingFigures(s.Findings)
	figures[r2] = []float64{s.R2}
	figures[trainR2] = []float64{s.TrainR2}
	figures[results.CeilingColumn] = []float64{s.Ceiling}
	figures[results.AUCColumn] = []float64{s.AUC}
	figures[byBlock] = s.Blocks

	row := store.Row{Seed: seed}
	for _, f := range j.fields {
		words := slices.Repeat([]uint32{store.Word(math.NaN())}, f.Size())
		for i, figure := range figures[f.Name] {
			words[i] = store.Word(results.Round(figure))
		}
		row.Words = append(row.Words, words)
	}
	if !s.Finite {
		row.Status = uint32(results.Diverged)
	}
	return row
}

// wordsOf returns one field of a row, or nil if the job keeps none of that name.
func (j *job) wordsOf(row store.Row, name string) []uint32 {
	if i := slices.IndexFunc(j.fields, func(f store.Field) bool { return f.Name == name }); i >= 0 {
		return row.Words[i]
	}
	return nil
}

// Trained implements [work.Job].
func (j *job) Trained(row store.Row) {
	status := results.Status(row.Status)
	j.scores.Status[row.Seed] = status
	if status != results.OK {
		return
	}
	for _, m := range metricsOf(j.task) {
		j.scores.Values[m.Name][row.Seed] = store.Figure(j.wordsOf(row, m.Name)[0])
	}
	for _, word := range j.wordsOf(row, byBlock) {
		j.panel[row.Seed] = append(j.panel[row.Seed], store.Figure(word))
	}
	if j.first == nil || row.Seed < j.first.Seed {
		j.first = &store.Row{Seed: row.Seed}
		for _, words := range row.Words { // which may be part of a whole piece
			j.first.Words = append(j.first.Words, slices.Clone(words))
		}
	}
}

// Finish implements [work.Job].
func (j *job) Finish(context.Context, int) error {
	j.fit, j.machine = nil, nil
	return nil
}

package training

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/study/evaluation"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// A Trial is one test of a job's policies.
type Trial struct {
	Key    string // covers the job's key, and all else that the trial depends on
	Path   string
	Env    envs.Env
	Steps  int
	Solver *Solver // of Env; may be nil
	Drawn  bool    // whether its paths are drawn

	Scores   results.Scores // to be filled in, as are the pictures
	Pictures []results.Picture

	// Follow, unless nil, makes the trial keep the responses to Asked in
	// place of Scores. It is given those of each seed that did not diverge, once, in any order,
	// and never in calls that overlap with another of the same job.
	Follow func(seed int, responses []byte)
	Asked  *evaluation.Questionnaire
}

func (j *Job) loadTrial(l *work.Loader, t *Trial) tester {
	if t.Follow == nil {
		return newTester(l, j.plan.Policy, t.Env, j.Scoring.onPaths(), t.Path, t.Steps)
	}
	r := evaluation.NewResponses(j.plan.Policy, t.Asked)
	return tester{responses: r, machine: l.Load(r.Module)}
}

// scoresExactly reports whether a trial gives exact scores. It does not where only its own environment has them,
// and the study no column for them.
func (j *Job) scoresExactly(t *Trial) bool {
	return t.Solver != nil && t.Solver.exact != nil && j.askable && len(j.Scoring.inRole(envs.Exact)) > 0
}

// trialSchema has a field for each metric, and the exact ones last.
func (j *Job) trialSchema(t *Trial) store.Schema {
	s := store.Schema{Folder: store.Scores, Key: t.Key, Metadata: map[string]string{"job": j.Key, "test": t.Path}}
	if t.Follow != nil {
		s.Fields = []store.Field{{Name: "responses", Int: true, Shape: []int{(t.Asked.Bytes() + 3) / 4}}}
		return s
	}
	metrics := j.Scoring.onPaths()
	if j.scoresExactly(t) {
		metrics = append(metrics, j.Scoring.inRole(envs.Exact)...)
	}
	for _, m := range metrics {
		s.Fields = append(s.Fields, store.Field{Name: m.Name})
	}
	return s
}

// Test implements [work.Tester].
func (j *Job) Test(ctx context.Context, w *work.Wave, trials []int, trained []store.Row) ([][]store.Row, error) {
	batch := make([]algos.Trained, len(trained))
	for i, row := range trained {
		batch[i] = Policy(row, j.plan.Training)
	}
	scores := make([][]store.Row, len(trials))
	for i, trial := range trials {
		scores[i] = blankRows(j.layout.Trials[trial].Fields, trained)
		if err := j.test(ctx, w, trial, batch, scores[i]); err != nil {
			return nil, err
		}
	}
	return scores, nil
}

// blankRows have the status that training gave them, and no figures.
func blankRows(fields []store.Field, trained []store.Row) []store.Row {
	rows := make([]store.Row, len(trained))
	for _, f := range fields {
		words := slices.Repeat([]uint32{store.Word(math.NaN())}, len(rows)*f.Size())
		for i := range rows {
			rows[i].Status = trained[i].Status
			rows[i].Words = append(rows[i].Words, words[i*f.Size():][:f.Size()])
		}
	}
	return rows
}

func setFigures(fields [][]uint32, values []float64) {
	for i, value := range values {
		fields[i][0] = store.Word(results.Round(value))
	}
}

func (j *Job) test(ctx context.Context, w *work.Wave, trial int, batch []algos.Trained, rows []store.Row) error {
	t, tester := j.Trials[trial], j.testers[trial]
	report := func(seeds float64) { w.Advance(seeds * j.layout.TestShare / float64(len(j.Trials))) }
	if t.Follow != nil {
		return inWaves(tester.machine, w.Worker, batch, report, func(wave evaluation.Wave, places []int) error {
			responses, err := tester.responses.Run(ctx, wave)
			for i, at := range places {
				_, _ = binary.Decode(append(responses[i], 0, 0, 0), binary.LittleEndian, rows[at].Words[0]) // they are short only after an error
			}
			return err
		})
	}
	err := tester.measure(ctx, w.Worker, batch, report, func(at int, values []float64) {
		if values == nil {
			rows[at].Status = uint32(results.TestNotFinite)
		}
		setFigures(rows[at].Words, values)
	})
	if err != nil || !j.scoresExactly(t) {
		return err
	}
	return j.scoreExactly(ctx, w, trial, batch, rows)
}

// Tested implements [work.Tester].
func (j *Job) Tested(trial int, row store.Row) {
	t, status := j.Trials[trial], results.Status(row.Status)
	if t.Follow == nil {
		t.Scores.Status[row.Seed] = status
		for i, f := range j.layout.Trials[trial].Fields {
			t.Scores.Values[f.Name][row.Seed] = store.Figure(row.Words[i][0])
		}
	} else if status == results.OK {
		responses, _ := binary.Append(nil, binary.LittleEndian, row.Words[0]) // words are of a fixed size
		t.Follow(row.Seed, responses[:t.Asked.Bytes()])
	}
}

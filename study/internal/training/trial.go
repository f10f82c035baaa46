package training

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread/exact"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// A Trial is one path for each seed.
type Trial struct {
	Key    string // covers the job's key, and all else that the trial depends on
	Path   string
	Env    envs.Env
	Steps  int
	Market *Market // of Env, for exact scores; nil for none
	Drawn  bool    // whether an episode is wanted

	Scores  results.Scores // to be filled in
	Episode []results.Picture

	// Follow, unless nil, makes the trial keep [algos.Responses] in place of Scores.
	// It is given those of each seed that did not diverge, once, in any order, and
	// never in calls that overlap with another of the same job.
	Follow func(seed int, responses []byte)
}

func (t *Trial) load(l *work.Loader, policy algos.Policy) tester {
	if t.Follow == nil {
		return newTester(l, policy, t.Env, t.Path, t.Steps)
	}
	r := algos.NewResponses(policy, t.Env, t.Steps)
	return tester{responses: r, machine: l.Load(r.Module)}
}

func (s Scoring) onPaths() []figure { return slices.Concat(s.scores, s.extras) }

func namesOf(figures []figure) (names []string) {
	for _, f := range figures {
		names = append(names, f.Name)
	}
	return names
}

func (j *Job) solves(t *Trial) bool { return t.Market != nil && j.survey != nil }

// trialSchema has a field for each figure, and the exact ones last.
func (j *Job) trialSchema(t *Trial) store.Schema {
	s := store.Schema{Folder: store.Scores, Key: t.Key, Metadata: map[string]string{"job": j.Key, "test": t.Path}}
	if t.Follow != nil {
		s.Fields = []store.Field{{Name: "responses", Int: true, Shape: []int{(t.Steps + 3) / 4}}}
		return s
	}
	names := namesOf(j.Scoring.onPaths())
	if j.solves(t) {
		names = append(names, exactPnL, exactSharpe)
	}
	for _, name := range names {
		s.Fields = append(s.Fields, store.Field{Name: name})
	}
	return s
}

// Test implements [work.Job].
func (j *Job) Test(ctx context.Context, w *work.Wave, trials []int, trained []store.Row) ([][]store.Row, error) {
	batch := make([]algos.Trained, len(trained))
	for i, row := range trained {
		batch[i] = Policy(row, j.plan.Training)
	}
	scores, solvable := make([][]store.Row, len(trials)), map[*Market][][]store.Row{}
	for i, trial := range trials {
		scores[i] = blankRows(j.layout.Trials[trial].Fields, trained)
		if err := j.test(ctx, w, trial, batch, scores[i]); err != nil {
			return nil, err
		}
		if t := j.Trials[trial]; j.solves(t) {
			solvable[t.Market] = append(solvable[t.Market], scores[i])
		}
	}
	if len(solvable) == 0 {
		return scores, nil
	}
	return scores, j.surveyAll(ctx, w.Worker, batch, func(at int, policy exact.Policy) {
		w.OnHost(func() {
			for market, trials := range solvable {
				for _, rows := range trials {
					if row := rows[at]; results.Status(row.Status) == results.OK {
						score, last := market.scorer.Score(policy), len(row.Words)-1
						row.Words[last-1][0], row.Words[last][0] = store.Word(results.Round(score.Mean)), store.Word(results.Round(market.sharpe(score)))
					}
				}
			}
		})
	})
}

// blankRows have the status that training gave them, and no figures.
func blankRows(fields []store.Field, trained []store.Row) []store.Row {
	rows := make([]store.Row, len(trained))
	for _, f := range fields {
		words := slices.Repeat([]uint32{store.Word(math.NaN())}, len(rows)*f.Size())
		for i := range rows {
			rows[i].Status, rows[i].Words = trained[i].Status, append(rows[i].Words, words[i*f.Size():][:f.Size()])
		}
	}
	return rows
}

func (j *Job) test(ctx context.Context, w *work.Wave, trial int, batch []algos.Trained, rows []store.Row) error {
	report := func(seeds float64) { w.Advance(seeds * j.layout.TestShare / float64(len(j.Trials))) }
	if j.Trials[trial].Follow != nil {
		return j.testers[trial].ask(ctx, w.Worker, batch, report, func(at int, responses []byte) {
			_, _ = binary.Decode(append(responses, 0, 0, 0), binary.LittleEndian, rows[at].Words[0]) // which they fill
		})
	}
	figures := j.Scoring.onPaths()
	return j.testers[trial].score(ctx, w.Worker, batch, report, func(at int, r algos.Rewards) {
		if !finite(r) {
			rows[at].Status = uint32(results.TestNotFinite)
			return
		}
		for i, f := range figures {
			rows[at].Words[i][0] = store.Word(results.Round(f.of(r)))
		}
	})
}

// surveyAll surveys the sound policies. An agent that does not learn has one policy for all seeds.
func (j *Job) surveyAll(ctx context.Context, worker int, batch []algos.Trained, keep func(at int, policy exact.Policy)) error {
	if j.plan.Training != nil {
		return inWaves(j.surveyor, batch, keep, func(wave []algos.Trained) ([]exact.Policy, error) {
			return j.survey.Run(ctx, j.surveyor, worker, wave)
		})
	}
	one, err := j.survey.Run(ctx, j.surveyor, worker, batch[:1])
	for at := 0; at < len(batch) && err == nil; at++ {
		keep(at, one[0])
	}
	return err
}

// Tested implements [work.Job].
func (j *Job) Tested(trial int, row store.Row) {
	t, status := j.Trials[trial], results.Status(row.Status)
	if t.Follow == nil {
		t.Scores.Status[row.Seed] = status
		for i, f := range j.layout.Trials[trial].Fields {
			t.Scores.Values[f.Name][row.Seed] = store.Figure(row.Words[i][0])
		}
	} else if status == results.OK {
		responses, _ := binary.Append(nil, binary.LittleEndian, row.Words[0]) // words are of a fixed size
		t.Follow(row.Seed, responses[:t.Steps])
	}
}

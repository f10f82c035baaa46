package work

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/store"
)

// fakeMachine holds waves of four seeds.
type fakeMachine struct{ graph.Machine }

func (fakeMachine) Wave() int { return 4 }

// A fakeJob's policy is 100 + seed, and its score is the policy + 1000·trial. It
// records what the scheduler asks of it.
type fakeJob struct {
	key     string
	trials  int
	onTrain func(ctx context.Context, w *Wave) error // unless nil

	mu       sync.Mutex
	waves    [][]int       // that were trained
	tested   map[int][]int // seeds, by trial
	policies []int         // as handed over
	scores   map[int][]int // as handed over, by trial
	finished []int         // for each call of Finish, the rows handed over by then
}

func (j *fakeJob) Plan() Layout {
	j.tested, j.scores = map[int][]int{}, map[int][]int{}
	fields := []store.Field{{Name: "value", Int: true}}
	layout := Layout{
		Training: &store.Schema{Folder: store.Policies, Key: j.key, Fields: fields},
		State:    State{Module: graph.NewModule()},
	}
	for trial := range j.trials {
		layout.Trials = append(layout.Trials, store.Schema{Folder: store.Scores, Key: fmt.Sprint(j.key, "-", trial), Fields: fields})
	}
	return layout
}

func (j *fakeJob) Load(*Loader) graph.Machine { return fakeMachine{} }

func (j *fakeJob) Train(ctx context.Context, w *Wave) (rows []store.Row, err error) {
	if j.onTrain != nil {
		if err := j.onTrain(ctx, w); err != nil {
			return nil, err
		}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.waves = append(j.waves, w.Seeds)
	for _, seed := range w.Seeds {
		rows = append(rows, store.Row{Seed: seed, Words: [][]uint32{{uint32(100 + seed)}}})
	}
	return rows, nil
}

// Test leaves the scores to the host, so they are wrong if they are taken too early.
func (j *fakeJob) Test(_ context.Context, w *Wave, trials []int, trained []store.Row) ([][]store.Row, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	scores := make([][]store.Row, len(trials))
	for i, trial := range trials {
		for _, policy := range trained {
			j.tested[trial] = append(j.tested[trial], policy.Seed)
			score := []uint32{0}
			scores[i] = append(scores[i], store.Row{Words: [][]uint32{score}})
			w.OnHost(func() error {
				score[0] = policy.Words[0][0] + uint32(1000*trial)
				return nil
			})
		}
	}
	return scores, nil
}

func (j *fakeJob) Trained(row store.Row) { j.policies = append(j.policies, int(row.Words[0][0])) }

func (j *fakeJob) Tested(trial int, row store.Row) {
	j.scores[trial] = append(j.scores[trial], int(row.Words[0][0]))
}

func (j *fakeJob) Finish(context.Context, int) error {
	rows := len(j.policies)
	for _, scores := range j.scores {
		rows += len(scores)
	}
	j.finished = append(j.finished, rows)
	return nil
}

func (j *fakeJob) trained() []int { return slices.Concat(j.waves...) }

// wantWhole checks that the job was handed every row once, and then finished once.
func (j *fakeJob) wantWhole(t *testing.T, seeds int) {
	t.Helper()
	wantSet(t, "policies", j.policies, span(100, 100+seeds))
	for trial := range j.trials {
		wantSet(t, "scores", j.scores[trial], span(1000*trial+100, 1000*trial+100+seeds))
	}
	wantSet(t, "rows at each call of Finish", j.finished, []int{seeds * (1 + j.trials)})
}

func span(from, to int) (numbers []int) {
	for n := from; n < to; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

func wantSet(t *testing.T, what string, got, want []int) {
	t.Helper()
	if got = slices.Sorted(slices.Values(got)); !slices.Equal(got, want) {
		t.Errorf("the %s are %v; want %v", what, got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run makes an agent of each job. It uses two workers unless the options have an
// executor, and keeps nothing if the folder is "".
func run(ctx context.Context, t *testing.T, folder string, o Options, jobs ...*fakeJob) ([]Outcome, error) {
	t.Helper()
	if o.Executor == nil {
		o.Executor = graph.Reference(2)
	}
	o.Cores = 4
	if folder != "" {
		o.Dir = store.Open(folder, func(sentence string) { t.Error(sentence) })
		must(t, o.Dir.Lock(o.Shard))
		defer func() { must(t, o.Dir.Unlock()) }()
	}
	var agents []Agent
	for _, job := range jobs {
		agents = append(agents, Agent{Name: job.key, Jobs: []Job{job}})
	}
	return Run(ctx, agents, o)
}

func TestEachSeedIsTrainedTestedAndHandedOverOnce(t *testing.T) {
	for _, executor := range []graph.Executor{graph.Reference(1), graph.Reference(4), cards{graph.Reference(2)}} {
		jobs := []*fakeJob{{key: "a", trials: 2}, {key: "b"}}
		completions := make([]int, len(jobs))
		progress := func(agent int, done float64) { completions[agent] += int(done) }
		outcomes, err := run(t.Context(), t, "", Options{Executor: executor, Seeds: 70, Progress: progress}, jobs...)
		must(t, err)
		for i, job := range jobs {
			job.wantWhole(t, 70)
			wantSet(t, "trained seeds", job.trained(), span(0, 70))
			if slices.ContainsFunc(job.waves, func(wave []int) bool { return len(wave) > 4 }) || len(job.waves)%executor.Workers() != 0 {
				t.Errorf("%d workers had the waves %v", executor.Workers(), job.waves)
			}
			if outcomes[i].Computed != 70 || completions[i] != 1 {
				t.Errorf("%d seeds were computed, and the end was reported %d times", outcomes[i].Computed, completions[i])
			}
		}
	}
}

func TestOnlyWhatTheFolderLacksIsComputed(t *testing.T) {
	folder := t.TempDir()
	for _, step := range []struct {
		name          string
		seeds, trials int
		trained       []int
		tested        [2][]int
		computed      int
	}{
		{"first", 5, 1, span(0, 5), [2][]int{span(0, 5)}, 5},
		{"again", 5, 1, nil, [2][]int{}, 0},
		{"more seeds", 7, 1, span(5, 7), [2][]int{span(5, 7)}, 2},
		{"another seed and trial", 8, 2, span(7, 8), [2][]int{span(7, 8), span(0, 8)}, 8},
		{"fewer seeds", 3, 2, nil, [2][]int{}, 0},
	} {
		t.Run(step.name, func(t *testing.T) {
			job := &fakeJob{key: "a", trials: step.trials}
			outcomes, err := run(t.Context(), t, folder, Options{Seeds: step.seeds}, job)
			must(t, err)
			job.wantWhole(t, step.seeds)
			wantSet(t, "trained seeds", job.trained(), step.trained)
			for trial, seeds := range step.tested {
				wantSet(t, "tested seeds", job.tested[trial], seeds)
			}
			if outcomes[0].Computed != step.computed {
				t.Errorf("%d seeds were computed; want %d", outcomes[0].Computed, step.computed)
			}
		})
	}
}

func TestShardsShareTheSeedsAndLeaveFinishingToTheWholeStudy(t *testing.T) {
	folder := t.TempDir()
	for index, seeds := range [][]int{{0, 3, 6}, {1, 4}} {
		job := &fakeJob{key: "a", trials: 1}
		_, err := run(t.Context(), t, folder, Options{Seeds: 7, Shard: store.Shard{Index: index, Count: 3}}, job)
		must(t, err)
		wantSet(t, "trained seeds", job.trained(), seeds)
		wantSet(t, "calls of Finish", job.finished, nil)
	}

	agents := []Agent{{Jobs: []Job{&fakeJob{key: "a", trials: 1}}}}
	status, err := ReadStatus(t.Context(), agents, store.Open(folder, nil), 7, 3, 1)
	must(t, err)
	if status.Agents[0] != (Count{Done: 5, Left: 2}) || !slices.Equal(status.Unfinished, []bool{false, false, true}) {
		t.Errorf("the status is %+v", status)
	}

	job := &fakeJob{key: "a", trials: 1}
	_, err = run(t.Context(), t, folder, Options{Seeds: 7}, job)
	must(t, err)
	wantSet(t, "trained seeds", job.trained(), []int{2, 5})
	job.wantWhole(t, 7)
}

func TestAnErrorStopsTheOtherJobsAndNamesItsAgent(t *testing.T) {
	begun := make(chan struct{})
	endless := &fakeJob{key: "endless", onTrain: func(ctx context.Context, _ *Wave) error {
		close(begun)
		<-ctx.Done()
		return ctx.Err()
	}}
	broken := &fakeJob{key: "broken", onTrain: func(context.Context, *Wave) error {
		<-begun
		return errors.New("no good")
	}}
	outcomes, err := run(t.Context(), t, "", Options{Seeds: 1}, endless, broken)
	if fmt.Sprint(err) != "agent broken: no good" || len(outcomes) != 2 {
		t.Errorf("got %d outcomes and the error %v", len(outcomes), err)
	}
	wantSet(t, "calls of Finish", append(endless.finished, broken.finished...), nil)
}

func TestACancelledRunSavesItsFinishedWaves(t *testing.T) {
	for _, failure := range []error{context.Canceled, errors.New("the disk is full")} {
		folder := t.TempDir()
		ctx, cancel := context.WithCancel(t.Context())
		job := &fakeJob{key: "a", trials: 1, onTrain: func(_ context.Context, w *Wave) error {
			if w.Seeds[0] == 0 {
				return nil
			}
			cancel()
			return failure
		}}
		options := Options{Executor: graph.Reference(1), Seeds: 12}
		if _, err := run(ctx, t, folder, options, job); !errors.Is(err, failure) {
			t.Errorf("got %v; want %v", err, failure)
		}
		wantSet(t, "calls of Finish", job.finished, nil)

		job = &fakeJob{key: "a", trials: 1}
		_, err := run(t.Context(), t, folder, options, job)
		must(t, err)
		wantSet(t, "seeds trained on resuming", job.trained(), span(4, 12))
		job.wantWhole(t, 12)
	}
}

func TestAWaveThatDoesNotFitInMemoryIsHalved(t *testing.T) {
	job := &fakeJob{key: "a", onTrain: func(_ context.Context, w *Wave) error {
		if len(w.Seeds) > 2 {
			return graph.ErrOutOfMemory
		}
		return nil
	}}
	var notices []string
	notice := func(sentence string) { notices = append(notices, sentence) }
	_, err := run(t.Context(), t, "", Options{Executor: graph.Reference(1), Seeds: 8, Notice: notice}, job)
	must(t, err)
	job.wantWhole(t, 8)
	if len(job.waves) != 4 || len(notices) != 1 {
		t.Errorf("the waves are %v, and the notices %q", job.waves, notices)
	}
}

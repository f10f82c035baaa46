package work

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/store"
)

// A test runs the same few operations for every policy, so testing them one by
// one would waste vector lanes. They wait until there are this many, or until
// their weights take this many words.
const (
	BatchPolicies = 32
	BatchWords    = 4 << 20
)

// A task is a job and the state of its scheduling.
type task struct {
	Job
	label       string
	progress    *progress
	number      int // among all jobs
	rows        *jobRows
	checkpoints *checkpoints // nil if there are no checkpoints
	loader      Loader
	waves       []wave
	running     sync.WaitGroup // its waves, and the work that they leave to the host
	words       int            // in one trained row

	widestWave, widestTest atomic.Int64 // lowered when the device runs out of memory
	unfinished             atomic.Int64 // seeds

	mu      sync.Mutex
	waiting []store.Row // to be tested
	coming  int         // seeds that have yet to join them
}

type wave struct {
	*task
	seeds []int
	saved bool    // their policies are in the folder
	share float64 // of a full wave
}

// prepare finds out what is left of a job, and starts to compile what that needs. It
// returns the machine that limits a wave.
func (s *scheduler) prepare(t *task) (limit graph.Machine, err error) {
	wanted := func(seed int) bool {
		return seed >= 0 && seed < s.Seeds && shardOf(t.number, seed, s.Shard.Count) == s.Shard.Index
	}
	if t.rows, err = readRows(t.Job, s.Dir, s.Seeds, wanted); err != nil {
		return nil, err
	}
	if t.checkpoints, err = openCheckpoints(s.Dir, t.rows); err != nil {
		return nil, err
	}
	if s.Watch != nil {
		t.rows.showBegun(t.checkpoints)
	}
	untrained, untested, _ := t.rows.left()
	t.coming = len(untrained) + len(untested)
	t.loader = Loader{
		Training: len(untrained) > 0, Testing: t.coming > 0, Finishing: s.Shard.Whole(),
		executor: s.Executor, firstSeed: s.FirstSeed,
	}
	return t.Load(&t.loader), nil
}

// cutWaves divides what is left of a job, once its modules are loaded.
func (s *scheduler) cutWaves(t *task, limit graph.Machine) error {
	untrained, untested, done := t.rows.left()
	if schema := t.rows.layout.Training; schema != nil {
		for _, f := range schema.Fields {
			t.words += f.Size()
		}
	}
	add := func(seeds []int, widest, workers int, saved bool) {
		for _, seeds := range splitSeeds(seeds, widest, workers) {
			share := float64(len(seeds)) / float64(limit.Wave())
			if t.loader.callsHosts {
				share = 1 // Each such wave may start a process, so a worker takes one at a time.
			}
			t.waves = append(t.waves, wave{t, seeds, saved, share})
		}
	}
	if t.checkpoints != nil {
		var begun [][]int
		begun, untrained = t.checkpoints.Group(untrained)
		for _, seeds := range begun {
			add(seeds, limit.Wave(), max(1, s.Executor.Workers()/len(begun)), false)
		}
	}
	if len(untrained) > 0 {
		add(untrained, limit.Wave(), s.Executor.Workers(), false)
	}
	add(untested, max(1, BatchWords/4/max(1, t.words)), s.Executor.Workers(), true)

	t.widestWave.Store(math.MaxInt32)
	t.widestTest.Store(math.MaxInt32)
	t.unfinished.Store(int64(t.coming))
	s.mu.Lock()
	t.progress.Computed += t.coming
	s.mu.Unlock()
	s.advance(t.progress, float64(done)+float64(len(untested))*(1-t.rows.layout.TestShare), 0)
	return s.seedsDone(t, 0)
}

// seedsDone counts more seeds as done, and saves the job when they all are.
func (s *scheduler) seedsDone(t *task, seeds int) error {
	s.changed(t)
	if t.unfinished.Add(int64(-seeds)) > 0 {
		return nil
	}
	if err := t.rows.flush(0); err != nil {
		return err
	}
	s.mu.Lock()
	t.progress.Failed += t.rows.failed()
	s.mu.Unlock()
	s.advance(t.progress, 0, 1)
	return nil
}

func (s *scheduler) newWave(slot *slot, t *task, seeds []int) *Wave {
	return &Wave{
		Worker: slot.worker, Seeds: seeds, Advance: func(seeds float64) { s.advance(t.progress, seeds, 0) },
		scheduler: s, slot: slot, task: t, by: slices.Repeat([]store.Maker{s.maker}, len(seeds)),
	}
}

func (s *scheduler) runWave(slot *slot, w wave) (err error) {
	t := w.task
	var rows []store.Row
	if w.saved {
		rows, err = t.rows.policies.Get(w.seeds)
	} else {
		err = splitToFit(s, t, slot, &t.widestWave, w.seeds, func(seeds []int) error {
			more, err := s.train(slot, t, seeds)
			rows = append(rows, more...)
			return err
		})
	}
	if err != nil {
		return err
	}

	began := time.Now()
	defer func() { t.progress.testing[slot.index] += time.Since(began) }()
	// Seeds that lack the same trials are tested together.
	for batch := t.enqueue(rows); len(batch) > 0; {
		trials := t.rows.untested(batch[0].Seed)
		differs := func(row store.Row) bool { return !slices.Equal(t.rows.untested(row.Seed), trials) }
		alike := slices.DeleteFunc(slices.Clone(batch), differs)
		batch = slices.DeleteFunc(batch, func(row store.Row) bool { return !differs(row) })
		test := func(rows []store.Row) error { return s.test(slot, t, trials, rows) }
		if err := splitToFit(s, t, slot, &t.widestTest, alike, test); err != nil {
			return err
		}
	}
	return nil
}

// splitToFit does the items in as few parts as fit the device's memory. Other
// programs may take some of it at any time, so that is found out by trying.
func splitToFit[T any](s *scheduler, t *task, slot *slot, widest *atomic.Int64, items []T, do func([]T) error) error {
	for len(items) > 0 {
		n := min(len(items), int(widest.Load()))
		err := do(items[:n])
		switch full := errors.Is(err, graph.ErrOutOfMemory); {
		case full && slot.takeAlone(t.number):
			// The run's other waves may have had the memory.
		case full && n > 1:
			widest.Store(int64(n+1) / 2)
			if s.Notice != nil {
				s.Notice(fmt.Sprintf("agent %s: %v; going on with %d seeds at a time", t.progress.name, graph.ErrOutOfMemory, (n+1)/2))
			}
		case err != nil:
			return err
		default:
			items = items[n:]
		}
	}
	return nil
}

func (s *scheduler) train(slot *slot, t *task, seeds []int) ([]store.Row, error) {
	w := s.newWave(slot, t, seeds)
	began := time.Now()
	rows, err := t.Train(s.ctx, w)
	t.progress.training[slot.index] += time.Since(began) - w.testing
	t.progress.testing[slot.index] += w.testing
	if err != nil {
		return nil, err
	}
	for i := range rows {
		rows[i].By = w.by[i]
	}
	return rows, t.rows.addPolicies(rows)
}

// enqueue gathers policies from all workers, and returns them if it is time to test them.
func (t *task) enqueue(rows []store.Row) (batch []store.Row) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.waiting = append(t.waiting, rows...)
	t.coming -= len(rows)
	if n := len(t.waiting); n >= BatchPolicies || n*t.words >= BatchWords || t.coming == 0 || t.words == 0 {
		batch, t.waiting = t.waiting, nil
	}
	return batch
}

func (s *scheduler) test(slot *slot, t *task, trials []int, trained []store.Row) error {
	if len(trials) == 0 {
		return s.seedsDone(t, len(trained))
	}
	w := s.newWave(slot, t, nil)
	scores, err := t.Job.(Tester).Test(s.ctx, w, trials, trained)
	if err != nil {
		return err
	}
	cores := max(1, s.Cores/s.Executor.Workers())
	record := func() error {
		err := parallel(s.ctx, cores, len(w.onHost), func(i int) error { return w.onHost[i]() })
		for i := 0; i < len(trials) && err == nil; i++ {
			for j := range scores[i] {
				row := &scores[i][j]
				row.Seed = trained[j].Seed
				row.Policy = trained[j].Policy
				row.By = s.maker
			}
			err = t.rows.addScores(trials[i], scores[i])
		}
		if err != nil {
			return err
		}
		return s.seedsDone(t, len(trained))
	}
	if cores == 1 || len(w.onHost) == 0 {
		return record()
	}
	s.hostWork <- struct{}{}
	t.running.Go(func() {
		defer func() { <-s.hostWork }()
		s.fail(t.wrap(record()))
	})
	return nil
}

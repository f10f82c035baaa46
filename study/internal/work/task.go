package work

import (
	"context"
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

// A task is a job on its way.
type task struct {
	Job
	account *account
	number  int // among all jobs
	ledger  *ledger
	vault   *vault // nil if there are no checkpoints
	loader  Loader
	waves   []wave
	running sync.WaitGroup // its waves, and the work that they leave to the host
	words   int            // in one trained row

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
func (r *runner) prepare(t *task) (limit graph.Machine, err error) {
	wanted := func(seed int) bool { return seed < r.Seeds && shardOf(t.number, seed, r.Shard.Count) == r.Shard.Index }
	if t.ledger, err = openLedger(t.Job, r.Dir, r.Seeds, wanted); err != nil {
		return nil, err
	}
	if t.vault, err = openVault(r.Dir, t.ledger); err != nil {
		return nil, err
	}
	untrained, untested, _ := t.ledger.left()
	t.coming = len(untrained) + len(untested)
	t.loader = Loader{Training: len(untrained) > 0, Testing: t.coming > 0, Finishing: r.Shard.Whole(), executor: r.Executor}
	return t.Load(&t.loader), nil
}

// cutWaves divides what is left of a job, once its modules are loaded.
func (r *runner) cutWaves(t *task, limit graph.Machine) error {
	untrained, untested, done := t.ledger.left()
	if schema := t.ledger.layout.Training; schema != nil {
		for _, f := range schema.Fields {
			t.words += f.Size()
		}
	}
	add := func(seeds []int, widest, workers int, saved bool) {
		for _, seeds := range cut(seeds, widest, workers) {
			share := float64(len(seeds)) / float64(limit.Wave())
			if t.loader.callsHosts {
				share = 1 // The host would not bear many such waves for each worker.
			}
			t.waves = append(t.waves, wave{t, seeds, saved, share})
		}
	}
	if t.vault != nil {
		var begun [][]int
		begun, untrained = t.vault.Group(untrained)
		for _, seeds := range begun {
			add(seeds, limit.Wave(), max(1, r.Executor.Workers()/len(begun)), false)
		}
	}
	if len(untrained) > 0 {
		add(untrained, limit.Wave(), r.Executor.Workers(), false)
	}
	add(untested, max(1, BatchWords/4/max(1, t.words)), r.Executor.Workers(), true)

	t.widestWave.Store(math.MaxInt32)
	t.widestTest.Store(math.MaxInt32)
	t.unfinished.Store(int64(t.coming))
	r.mu.Lock()
	t.account.Computed += t.coming
	r.mu.Unlock()
	r.advance(t.account, float64(done)+float64(len(untested))*(1-t.ledger.layout.TestShare), 0)
	return r.finish(t, 0)
}

// finish counts more seeds as done, and saves the job when they all are.
func (r *runner) finish(t *task, seeds int) error {
	if t.unfinished.Add(int64(-seeds)) > 0 {
		return nil
	}
	if err := t.ledger.flush(0); err != nil {
		return err
	}
	r.mu.Lock()
	t.account.Failed += t.ledger.failed()
	r.mu.Unlock()
	r.advance(t.account, 0, 1)
	return nil
}

func (r *runner) newWave(seat *seat, t *task, seeds []int) *Wave {
	return &Wave{
		Worker: seat.worker, Seeds: seeds, Advance: func(seeds float64) { r.advance(t.account, seeds, 0) },
		runner: r, seat: seat, task: t, by: slices.Repeat([]store.Maker{r.maker}, len(seeds)),
	}
}

func (r *runner) runWave(ctx context.Context, seat *seat, w wave) (err error) {
	t := w.task
	var rows []store.Row
	if w.saved {
		rows, err = t.ledger.policies.Get(w.seeds)
	} else {
		err = shrinking(r, t, seat, &t.widestWave, w.seeds, func(seeds []int) error {
			more, err := r.train(ctx, seat, t, seeds)
			rows = append(rows, more...)
			return err
		})
	}
	if err != nil {
		return err
	}

	began := time.Now()
	defer func() { t.account.testing[seat.index] += time.Since(began) }()
	for batch := t.enqueue(rows); len(batch) > 0; {
		trials := t.ledger.untested(batch[0].Seed)
		differs := func(row store.Row) bool { return !slices.Equal(t.ledger.untested(row.Seed), trials) }
		alike := slices.DeleteFunc(slices.Clone(batch), differs)
		batch = slices.DeleteFunc(batch, func(row store.Row) bool { return !differs(row) })
		if err := shrinking(r, t, seat, &t.widestTest, alike, func(rows []store.Row) error { return r.test(ctx, seat, t, trials, rows) }); err != nil {
			return err
		}
	}
	return nil
}

// shrinking does the items in as few parts as fit the device's memory. Other
// programs may take some of it at any time, so that is found out by trying.
func shrinking[T any](r *runner, t *task, seat *seat, widest *atomic.Int64, items []T, do func([]T) error) error {
	for len(items) > 0 {
		n := min(len(items), int(widest.Load()))
		err := do(items[:n])
		switch full := errors.Is(err, graph.ErrOutOfMemory); {
		case full && seat.takeAlone(t.number):
			// The run's other waves may have had the memory.
		case full && n > 1:
			if widest.Store(int64(n+1) / 2); r.Notice != nil {
				r.Notice(fmt.Sprintf("agent %s: %v; going on with %d seeds at a time", t.account.Name, graph.ErrOutOfMemory, (n+1)/2))
			}
		case err != nil:
			return err
		default:
			items = items[n:]
		}
	}
	return nil
}

func (r *runner) train(ctx context.Context, seat *seat, t *task, seeds []int) ([]store.Row, error) {
	w, began := r.newWave(seat, t, seeds), time.Now()
	rows, err := t.Train(ctx, w)
	t.account.training[seat.index] += time.Since(began) - w.testing
	t.account.testing[seat.index] += w.testing
	if err != nil {
		return nil, err
	}
	for i := range rows {
		rows[i].By = w.by[i]
	}
	return rows, t.ledger.addPolicies(rows)
}

// enqueue gathers policies from all workers, and returns them if it is time to test them.
func (t *task) enqueue(rows []store.Row) (batch []store.Row) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.waiting, t.coming = append(t.waiting, rows...), t.coming-len(rows)
	if n := len(t.waiting); n >= BatchPolicies || n*t.words >= BatchWords || t.coming == 0 || t.words == 0 {
		batch, t.waiting = t.waiting, nil
	}
	return batch
}

func (r *runner) test(ctx context.Context, seat *seat, t *task, trials []int, trained []store.Row) error {
	if len(trials) == 0 {
		return r.finish(t, len(trained))
	}
	w := r.newWave(seat, t, nil)
	scores, err := t.Job.(Tester).Test(ctx, w, trials, trained)
	if err != nil {
		return err
	}
	cores := max(1, r.Cores/r.Executor.Workers())
	book := func(ctx context.Context) error {
		err := share(ctx, cores, len(w.onHost), func(_ context.Context, _, i int) error {
			w.onHost[i]()
			return nil
		})
		for i := 0; i < len(trials) && err == nil; i++ {
			for j := range scores[i] {
				scores[i][j].Seed, scores[i][j].Policy, scores[i][j].By = trained[j].Seed, trained[j].Policy, r.maker
			}
			err = t.ledger.addScores(trials[i], scores[i])
		}
		if err != nil {
			return err
		}
		return r.finish(t, len(trained))
	}
	if cores == 1 || len(w.onHost) == 0 {
		return book(ctx)
	}
	r.aside <- struct{}{}
	t.running.Go(func() {
		defer func() { <-r.aside }()
		r.crew.fail(t.blame(book(r.crew.ctx)))
	})
	return nil
}

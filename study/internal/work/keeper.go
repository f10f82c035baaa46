package work

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/store"
)

const (
	// Work is saved after a tenth of the time that the command has run, within these bounds.
	shortestPeriod = time.Second
	longestPeriod  = 5 * time.Minute
	// thrift is how many times longer than a checkpoint takes a worker trains before the next.
	thrift = 50
	// slowDisk, in words a second, stands in until a checkpoint has been timed.
	slowDisk = 25e6
	// grace is how long a cancelled wave may take to get ready for its checkpoint.
	grace = 2 * time.Second
)

func (r *runner) period() time.Duration {
	return min(max(time.Since(r.began)/10, shortestPeriod), longestPeriod)
}

// State says what a job's checkpoints hold.
type State struct {
	Module *graph.Module // all its buffers
	Notes  int           // and so many floats of the job's own, for each seed
}

// A vault is the checkpoints of one job.
type vault struct {
	*store.Checkpoints
	buffers []*graph.Buffer
	cost    atomic.Int64 // of the latest checkpoint, in nanoseconds for each seed
}

// openVault returns nil where nothing can be saved.
func openVault(dir *store.Dir, l *ledger) (*vault, error) {
	state := l.layout.State
	if l.policies == nil || state.Module.CallsHosts() {
		return nil, nil
	}
	v := &vault{buffers: state.Module.Buffers()}
	fields := store.FieldsOf("state.", v.buffers)
	if state.Notes > 0 {
		fields = append(fields, store.Field{Name: "notes", Shape: []int{state.Notes}})
	}
	for _, f := range fields {
		v.cost.Add(int64(float64(f.Size()) / slowDisk * float64(time.Second)))
	}
	var err error
	v.Checkpoints, err = dir.Checkpoints(l.layout.Training.Key, fields, l.wanted, func(seed int) bool { return l.seeds[seed].trained })
	l.policies.Saved = v.Release
	return v, err
}

type keeper struct {
	*Wave
	*vault
	notes  []uint32
	settle func() error
	saved  int // iterations
	when   time.Time
}

// Keeper returns what checkpoints the wave's training, or nil if nothing does. The
// notes are saved and restored with it, seed after seed. Settle, unless nil, brings
// them up to date before they are saved.
func (w *Wave) Keeper(notes []uint32, settle func() error) algos.Keeper {
	if w.task.vault == nil {
		return nil
	}
	return &keeper{Wave: w, vault: w.task.vault, notes: notes, settle: settle}
}

// Lingering returns a context that outlives ctx by long enough to settle notes.
func Lingering(ctx context.Context) (context.Context, context.CancelFunc) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return lingering, func() {
		stop()
		cancel()
	}
}

func (k *keeper) Restore(s graph.Session) (int, error) {
	done, by, err := k.Load(k.Seeds, func(field int, words []uint32) error {
		if field == len(k.buffers) {
			copy(k.notes, words)
			return nil
		}
		return s.Write(k.buffers[field], words)
	})
	for i, before := range by {
		k.by[i] = before.Then(k.by[i])
	}
	k.saved, k.when = done, time.Now()
	return done, err
}

func (k *keeper) Pause(s graph.Session, done int, stopping bool) error {
	began := time.Now()
	due := max(k.runner.period(), thrift*time.Duration(k.cost.Load())*time.Duration(len(k.Seeds)))
	if done == k.saved || !stopping && began.Sub(k.when) < due {
		return nil
	}
	if k.settle != nil {
		if err := k.settle(); err != nil {
			return err
		}
	}
	err := k.Save(k.Seeds, k.by, done, func(field int) ([]uint32, error) {
		if field == len(k.buffers) {
			return k.notes, nil
		}
		return s.Read(k.buffers[field])
	})
	k.saved, k.when = done, time.Now()
	k.cost.Store(int64(k.when.Sub(began)) / int64(len(k.Seeds)))
	k.task.account.saving[k.Worker] += k.when.Sub(began)
	return err
}

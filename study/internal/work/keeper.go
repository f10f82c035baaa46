package work

import (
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

// Notes are a job's own part of a wave's state. Their words go seed after seed.
type Notes struct {
	Words []uint32 // saved and restored in place
	// Backlog, unless nil, returns the work that the wave has put off, as equally many
	// words for each seed. Resume takes that up again.
	Backlog func() []uint32
	Resume  func(backlog []uint32)
}

type keeper struct {
	*Wave
	*vault
	notes Notes
	saved int // iterations
	when  time.Time
}

// Keeper returns what checkpoints the wave's training, or nil if nothing does.
func (w *Wave) Keeper(notes Notes) algos.Keeper {
	if w.task.vault == nil {
		return nil
	}
	return &keeper{Wave: w, vault: w.task.vault, notes: notes}
}

func (k *keeper) Restore(s graph.Session) (int, error) {
	mark, err := k.Load(k.Seeds, func(field int, words []uint32) error {
		if field == len(k.buffers) {
			copy(k.notes.Words, words)
			return nil
		}
		return s.Write(k.buffers[field], words)
	})
	if err != nil {
		return 0, err
	}
	for i, before := range mark.By {
		k.by[i] = before.Then(k.by[i])
	}
	if mark.Backlog != nil {
		k.notes.Resume(mark.Backlog)
	}
	k.saved, k.when = mark.Iterations, time.Now()
	return mark.Iterations, nil
}

func (k *keeper) Pause(s graph.Session, done int, stopping bool) error {
	began := time.Now()
	due := max(k.runner.period(), thrift*time.Duration(k.cost.Load())*time.Duration(len(k.Seeds)))
	if done == k.saved || !stopping && began.Sub(k.when) < due {
		return nil
	}
	mark := store.Mark{Iterations: done, By: k.by}
	if k.notes.Backlog != nil {
		mark.Backlog = k.notes.Backlog()
	}
	err := k.Save(k.Seeds, mark, func(field int) ([]uint32, error) {
		if field == len(k.buffers) {
			return k.notes.Words, nil
		}
		return s.Read(k.buffers[field])
	})
	k.saved, k.when = done, time.Now()
	k.cost.Store(int64(k.when.Sub(began)) / int64(len(k.Seeds)))
	k.task.account.saving[k.seat.index] += k.when.Sub(began)
	return err
}

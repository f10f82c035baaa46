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
	// Between checkpoints, a worker trains at least this many times as long as one takes to save.
	trainingPerSave = 50
	// slowDisk, in words a second, is assumed until a checkpoint has been timed.
	slowDisk = 25e6
)

func (s *scheduler) savePeriod() time.Duration {
	return min(max(time.Since(s.began)/10, shortestPeriod), longestPeriod)
}

// State says what a job's checkpoints hold.
type State struct {
	Module *graph.Module // all its buffers
	Notes  int           // and so many floats of the job's own, for each seed
}

// checkpoints are the saved training states of one job.
type checkpoints struct {
	*store.Checkpoints
	buffers []*graph.Buffer
	cost    atomic.Int64 // of the latest checkpoint, in nanoseconds for each seed
}

// openCheckpoints returns nil where nothing can be saved.
func openCheckpoints(dir *store.Dir, rows *jobRows) (*checkpoints, error) {
	state := rows.layout.State
	if rows.policies == nil || state.Module.CallsHosts() {
		return nil, nil
	}
	c := &checkpoints{buffers: state.Module.State()}
	fields := store.FieldsOf("state.", c.buffers)
	if state.Notes > 0 {
		fields = append(fields, store.Field{Name: "notes", Shape: []int{state.Notes}})
	}
	for _, f := range fields {
		c.cost.Add(int64(float64(f.Size()) / slowDisk * float64(time.Second)))
	}
	var err error
	trained := func(seed int) bool { return rows.seeds[seed].trained }
	c.Checkpoints, err = dir.Checkpoints(rows.layout.Training.Key, rows.layout.Training.Edition, fields, rows.wanted, trained)
	rows.policies.Saved = c.Release
	return c, err
}

// Notes are what a job adds to the buffers in a checkpoint. Their words go seed after seed.
type Notes struct {
	Words []uint32 // saved and restored in ticket
	// Backlog, unless nil, returns the work that the wave has put off, as equally many
	// words for each seed. Resume takes that up again.
	Backlog func() []uint32
	Resume  func(backlog []uint32)
}

// A checkpointer saves and restores the training of one wave.
type checkpointer struct {
	*Wave
	*checkpoints
	notes   Notes
	saved   int // iterations that the latest checkpoint holds
	savedAt time.Time
}

// Keeper returns what checkpoints the wave's training, or nil if nothing does.
func (w *Wave) Keeper(notes Notes) algos.Keeper {
	if w.task.checkpoints == nil {
		return nil
	}
	return &checkpointer{Wave: w, checkpoints: w.task.checkpoints, notes: notes}
}

func (c *checkpointer) Restore(s graph.Session) (int, error) {
	mark, err := c.Load(c.Seeds, func(field int, words []uint32) error {
		if field == len(c.buffers) {
			copy(c.notes.Words, words)
			return nil
		}
		return s.Write(c.buffers[field], words)
	})
	if err != nil {
		return 0, err
	}
	for i, before := range mark.By {
		c.by[i] = before.Then(c.by[i])
	}
	if mark.Backlog != nil {
		c.notes.Resume(mark.Backlog)
	}
	c.saved = mark.Iterations
	c.savedAt = time.Now()
	return mark.Iterations, nil
}

func (c *checkpointer) Pause(s graph.Session, done int, stopping bool) error {
	began := time.Now()
	due := max(c.scheduler.savePeriod(), trainingPerSave*time.Duration(c.cost.Load())*time.Duration(len(c.Seeds)))
	if done == c.saved || !stopping && began.Sub(c.savedAt) < due {
		return nil
	}
	mark := store.Mark{Iterations: done, By: c.by}
	if c.notes.Backlog != nil {
		mark.Backlog = c.notes.Backlog()
	}
	err := c.Save(c.Seeds, mark, func(field int) ([]uint32, error) {
		if field == len(c.buffers) {
			return c.notes.Words, nil
		}
		return s.Read(c.buffers[field])
	})
	c.saved = done
	c.savedAt = time.Now()
	c.cost.Store(int64(c.savedAt.Sub(began)) / int64(len(c.Seeds)))
	c.task.progress.saving[c.slot.index] += c.savedAt.Sub(began)
	return err
}

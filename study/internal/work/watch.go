package work

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/results"
)

// A Watched job can say what it has found before it is finished.
type Watched interface {
	// Interim leaves the agent's name empty. Calls overlap neither Trained, Tested nor [Wave.Show].
	Interim() results.Interim
}

// A Resumer is a watched job that can read its own part of a checkpoint.
type Resumer interface {
	// Begun is given the notes and the mark of some seeds under way. It is called as Trained is.
	Begun(seeds []int, notes []uint32, mark store.Mark)
}

// Show calls change, which alters what the job's Interim returns.
func (w *Wave) Show(change func()) {
	w.task.rows.mu.Lock()
	change()
	w.task.rows.mu.Unlock()
	w.scheduler.changed(w.task)
}

func isEmpty(found results.Interim) bool { return found.Curve.Steps == nil && found.Tests == nil }

func (r *jobRows) interim(agent, label string) results.Interim {
	job, ok := r.job.(Watched)
	if !ok {
		return results.Interim{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	found := job.Interim()
	found.Agent = agent
	found.Label = results.JoinLabels(label, found.Label)
	return found
}

// showBegun hands a job the notes of its seeds that have a checkpoint. It passes over
// a file that cannot be read, since a run under way replaces its checkpoints.
func (r *jobRows) showBegun(c *checkpoints) {
	job, ok := r.job.(Resumer)
	if !ok || c == nil || r.layout.State.Notes == 0 {
		return
	}
	untrained, _, _ := r.left()
	begun, _ := c.Group(untrained)
	for _, seeds := range begun {
		if notes, mark, err := c.LoadLast(seeds); err == nil {
			job.Begun(seeds, notes, mark)
		}
	}
}

// label returns that of one of the agent's jobs.
func (a Agent) label(job int) string {
	if job < len(a.Labels) {
		return a.Labels[job]
	}
	return ""
}

// changed notes that a task has more to show.
func (s *scheduler) changed(t *task) {
	if s.Watch == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.news[t] = true
}

// keepShowing calls Watch for the tasks that have changed, from time to time, and a last time when stop is called.
func (s *scheduler) keepShowing() (stop func()) {
	const shortest, waitPerLook = time.Second / 2, 100
	s.news = map[*task]bool{}
	stopped := make(chan struct{})
	var looker sync.WaitGroup
	looker.Go(func() {
		for wait := shortest; ; {
			select {
			case <-stopped:
				return
			case <-time.After(wait):
			}
			began := time.Now()
			s.showNews()
			wait = min(max(shortest, waitPerLook*time.Since(began)), longestPeriod)
		}
	})
	return func() {
		close(stopped)
		looker.Wait()
		s.showNews()
	}
}

func (s *scheduler) showNews() {
	s.mu.Lock()
	tasks := slices.SortedFunc(maps.Keys(s.news), func(a, b *task) int { return a.number - b.number })
	clear(s.news)
	s.mu.Unlock()
	for _, t := range tasks {
		if found := t.rows.interim(t.progress.name, t.label); !isEmpty(found) {
			s.Watch(found)
		}
	}
}

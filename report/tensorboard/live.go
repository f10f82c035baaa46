package tensorboard

import (
	"cmp"
	"path/filepath"
	"sync"
	"time"

	"github.com/shoal-rl/shoal/study/results"
)

// Curves are written after a twentieth of the time that the command has run, within these bounds.
// Each further seed changes a whole curve, so a file grows by all of it every time.
const (
	shortestPeriod = time.Second
	longestPeriod  = 5 * time.Minute
)

// Live writes curves while they are being computed. [Save] replaces them at the end.
type Live struct {
	root, part, file string
	stopped          chan struct{}
	writer           sync.WaitGroup
	err              error

	mu      sync.Mutex
	waiting map[string]results.Bands // by folder
}

// Start begins to write into a run's folder. A part, such as a shard, has runs of its own; it may be empty.
func Start(dir, part string) *Live {
	began := time.Now()
	l := &Live{
		root: filepath.Join(dir, Folder), part: part, file: fileName(began),
		stopped: make(chan struct{}), waiting: map[string]results.Bands{},
	}
	l.writer.Go(func() {
		for {
			select {
			case <-l.stopped:
				return
			case <-time.After(min(max(time.Since(began)/20, shortestPeriod), longestPeriod)):
				l.flush()
			}
		}
	})
	return l
}

// Add takes a training's curve, in place of any that it had before.
func (l *Live) Add(found results.Interim) {
	if found.Curve.Steps == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting[runFolder(l.root, found.Agent, found.Label, l.part)] = found.Curve
}

func (l *Live) flush() {
	l.mu.Lock()
	curves := l.waiting
	l.waiting = map[string]results.Bands{}
	l.mu.Unlock()
	for dir, curve := range curves {
		l.err = cmp.Or(l.err, appendCurve(filepath.Join(dir, l.file), curve))
	}
}

// Close writes what is waiting, and returns the first error since the start.
func (l *Live) Close() error {
	close(l.stopped)
	l.writer.Wait()
	l.flush()
	return l.err
}

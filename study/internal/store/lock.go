package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// A Shard is one of Count shares of a study's seeds. The zero Shard is the whole study.
type Shard struct{ Index, Count int }

// MaxShards is the most shares that a study can be cut into.
const MaxShards = 10_000

// ParseShard reads I/N.
func ParseShard(text string) (Shard, error) {
	first, second, _ := strings.Cut(text, "/")
	index, err := strconv.Atoi(first)
	count, otherErr := strconv.Atoi(second)
	if err != nil || otherErr != nil || index < 0 || index >= count || count > MaxShards {
		return Shard{}, fmt.Errorf("it must be I/N with I from 0 to N-1 and N up to %d, as in 0/3", MaxShards)
	}
	return Shard{index, count}, nil
}

// Whole reports whether the study is not shared.
func (s Shard) Whole() bool { return s.Count == 0 }

func (s Shard) String() string {
	if s.Whole() {
		return "the whole study"
	}
	return fmt.Sprintf("shard %d/%d", s.Index, s.Count)
}

const (
	lockName = "%d-of-%d"
	// A file server may hold the lock of a machine that has died. So a holder also
	// touches its file at every heartbeat, and one that has been silent counts for nothing.
	heartbeat  = 5 * time.Second
	staleAfter = time.Minute
	// lockWait is longer than another process holds the lock just to test it.
	lockWait = 300 * time.Millisecond
)

type lock struct {
	drafts string
	file   *flock.Flock
	stop   context.CancelFunc
}

// Lock makes the process the writer of a shard, and clears away what an earlier
// one left half written. Shards of one count never look at each other's locks.
func (d *Dir) Lock(shard Shard) error {
	l := &lock{drafts: d.draftsOf(shard)}
	l.file = flock.New(d.lockOf(shard), flock.SetFlag(os.O_RDWR)) // NFS locks no file that is only read
	if err := cmp.Or(os.MkdirAll(l.drafts, 0o777), create(l.file.Path())); err != nil {
		return fmt.Errorf("cannot write results to %s: %w; choose another folder with --out", d.Path, cause(err))
	}

	// An error means that the file system has no locks. Pieces are safe without them.
	waiting, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	if got, _ := l.file.TryLockContext(waiting, lockWait/10); !got && waiting.Err() != nil && recentlyTouched(l.file.Path()) {
		return d.busy(shard)
	}
	beats, stop := context.WithCancel(context.Background())
	l.stop, d.lock = stop, l
	l.sign(thisHolder())
	l.touch()
	go l.keepTouching(beats)

	for _, other := range d.shards() {
		if other.Count != shard.Count && held(d.lockOf(other)) {
			return errors.Join(d.busy(other), d.Unlock())
		}
	}
	clearDrafts(l.drafts, 0)
	if shard.Whole() { // which has no other writer
		for _, other := range d.shards() {
			clearDrafts(d.draftsOf(other), 0)
		}
		clearDrafts(d.Path, staleAfter) // of pages, which are drawn without a lock
	}
	return nil
}

func (d *Dir) draftsOf(s Shard) string {
	return filepath.Join(d.Path, writers, fmt.Sprintf(lockName, s.Index, s.Count))
}

func (d *Dir) lockOf(s Shard) string { return d.draftsOf(s) + ".lock" }

func clearDrafts(dir string, age time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && draftName.MatchString(entry.Name()) && (age == 0 || time.Since(info.ModTime()) > age) {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // the next writer tries again
		}
	}
}

// create makes an empty file if there is none, and shows that it can be written.
func create(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	return file.Close()
}

func (l *lock) touch() {
	_ = os.Chtimes(l.file.Path(), time.Now(), time.Now()) // at worst, the lock is taken for a dead one
}

func (l *lock) keepTouching(ctx context.Context) {
	for ticks := time.Tick(heartbeat); ; l.touch() {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

func recentlyTouched(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) < staleAfter
}

func (d *Dir) busy(shard Shard) error {
	return fmt.Errorf("another process is working on %s in %s; wait for it to end, or choose another folder with --out", shard, d.Path)
}

// Unlock ends the process's writing.
func (d *Dir) Unlock() error {
	if d.lock == nil {
		return nil
	}
	d.lock.stop()
	d.lock.sign(noHolder)
	return d.lock.file.Close()
}

// Erase removes what Lock and KeepInput made, and the named files, from a folder
// in which nothing was computed. The folder itself goes if nothing else is in it.
func (d *Dir) Erase(names ...string) {
	for _, name := range append(names, writers, inputs, Starts, Optima) {
		_ = os.RemoveAll(filepath.Join(d.Path, name)) // what stays does no harm
	}
	_ = os.Remove(d.Path)
}

// shards lists those that have ever been locked.
func (d *Dir) shards() (all []Shard) {
	entries, _ := readDir(filepath.Join(d.Path, writers))
	for _, entry := range entries {
		var s Shard
		if _, err := fmt.Sscanf(entry.Name(), lockName+".lock", &s.Index, &s.Count); err == nil {
			all = append(all, s)
		}
	}
	return all
}

// Running lists the shards that some process is working on. One that was killed on
// another machine counts until it has been silent for a minute.
func (d *Dir) Running() (running []Shard) {
	for _, s := range d.shards() {
		if path := d.lockOf(s); held(path) || recentlyTouched(path) && mayBeAlive(path) {
			running = append(running, s)
		}
	}
	return running
}

// held reports whether a living process has the lock. Only that refuses a writer, so a task
// that is requeued after a crash starts at once.
func held(path string) bool {
	if !recentlyTouched(path) {
		return false
	}
	probe := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer probe.Close() //nolint:errcheck // only read
	got, err := probe.TryRLock()
	return !got && err == nil
}

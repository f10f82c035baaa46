package store

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func locked(t *testing.T, path string, shard Shard) *Dir {
	t.Helper()
	d := Open(path, func(sentence string) { t.Error(sentence) })
	if err := d.Lock(shard); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Unlock() }) // some tests have already
	return d
}

func TestNoTwoWritersShareSeeds(t *testing.T) {
	path := t.TempDir()
	first := locked(t, path, Shard{0, 3})
	second := locked(t, path, Shard{1, 3})
	for _, shard := range []Shard{{0, 3}, {0, 2}, {}} {
		if err := Open(path, nil).Lock(shard); err == nil || !strings.Contains(err.Error(), "another process is working on shard 0/3") {
			t.Errorf("%s gave %v", shard, err)
		}
	}
	if err := first.Unlock(); err != nil {
		t.Fatal(err)
	}
	if running := second.Running(); !slices.Equal(running, []Shard{{1, 3}}) {
		t.Errorf("%v are running", running)
	}
	locked(t, path, Shard{0, 3})
}

// A file server can go on holding the lock of a machine that has died.
func TestALockThatIsHeldInSilenceBlocksNobody(t *testing.T) {
	path := t.TempDir()
	dead := locked(t, path, Shard{0, 3})
	dead.lock.stop()
	long := time.Now().Add(-staleAfter)
	if err := os.Chtimes(dead.lock.file.Path(), long, long); err != nil {
		t.Fatal(err)
	}
	locked(t, path, Shard{0, 3})
}

func TestAWriterClearsItsOwnDraftsAndTheWholeStudyAll(t *testing.T) {
	path := t.TempDir()
	for i := range 2 {
		d := locked(t, path, Shard{i, 2})
		if _, err := writeDraft(d.lock.drafts, Bytes(nil)); err != nil || d.Unlock() != nil {
			t.Fatal(err)
		}
	}
	for i, shard := range []Shard{{0, 2}, {}} {
		err := locked(t, path, shard).Unlock()
		if drafts, _ := filepath.Glob(filepath.Join(path, writers, "*", ".draft-*")); len(drafts) != 1-i || err != nil {
			t.Errorf("%s left %v: %v", shard, drafts, err)
		}
	}
}

func TestParseShard(t *testing.T) {
	if s, err := ParseShard("2/3"); s != (Shard{2, 3}) || err != nil {
		t.Error(s, err)
	}
	for _, text := range []string{"", "1", "3/3", "-1/3", "0/0", "1/2/3", "a/b", "0/10001"} {
		if _, err := ParseShard(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}

func TestAShardOnAnotherNodeRunsWhileItBeats(t *testing.T) {
	path := t.TempDir()
	d := locked(t, path, Shard{0, 3})
	if err := d.Unlock(); err != nil || d.Running() != nil {
		t.Fatalf("%v are running after the writer has left: %v", d.Running(), err)
	}
	// Its lock cannot be seen from here.
	d.lock.sign(fmt.Sprintf(holderLine, 1, "another-node"))
	if running := d.Running(); !slices.Equal(running, []Shard{{0, 3}}) {
		t.Errorf("%v are running", running)
	}
	long := time.Now().Add(-staleAfter)
	if err := os.Chtimes(d.lock.file.Path(), long, long); err != nil || d.Running() != nil {
		t.Errorf("%v are running in staleAfter: %v", d.Running(), err)
	}
	// A writer of format 1, or one on Windows, leaves the file empty and just touched.
	d.lock.sign("")
	if running := d.Running(); running != nil {
		t.Errorf("%v are running with no holder", running)
	}
	// On this node, a writer that was killed is known to have ended.
	host, _ := os.Hostname()
	d.lock.sign(fmt.Sprintf(holderLine, math.MaxInt32, host))
	if running := d.Running(); running != nil {
		t.Errorf("%v are running", running)
	}
}

package cuda

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

// compilations counts how often a cache compiles the image of a key.
func compilations(t *testing.T, c cache, key string) (count int) {
	t.Helper()
	want := bytes.Repeat([]byte(key+"\x00"), 1000)
	got, err := c.get(key, func() ([]byte, error) { count++; return want, nil })
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("the image of %s has %d bytes, want %d; error %v", key, len(got), len(want), err)
	}
	return count
}

func TestCacheCompilesEachKeyOnce(t *testing.T) {
	c := cache{filepath.Join(t.TempDir(), "new")}
	if got := [...]int{compilations(t, c, "a"), compilations(t, c, "b"), compilations(t, c, "a")}; got != [...]int{1, 1, 0} {
		t.Errorf("a, b, a compiled %v times", got)
	}
}

func TestCacheReplacesADamagedFile(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":   func([]byte) []byte { return nil },
		"truncated": func(file []byte) []byte { return file[:len(file)/2] },
		"flipped":   func(file []byte) []byte { file[100] ^= 1; return file },
	} {
		c := cache{t.TempDir()}
		compilations(t, c, "a")
		path := filepath.Join(c.dir, must(os.ReadDir(c.dir))[0].Name())
		if err := os.WriteFile(path, damage(must(os.ReadFile(path))), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := [...]int{compilations(t, c, "a"), compilations(t, c, "a")}; got != [...]int{1, 0} {
			t.Errorf("a file that was %s compiled %v times", name, got)
		}
	}
}

func TestCacheThatCannotBeWrittenStillCompiles(t *testing.T) {
	for _, c := range []cache{{}, {filepath.Join(os.DevNull, "kernels")}} {
		if got := compilations(t, c, "a") + compilations(t, c, "a"); got != 2 {
			t.Errorf("%+v compiled %d times", c, got)
		}
	}
}

func TestCacheKeepsNoFailure(t *testing.T) {
	c, failure := cache{t.TempDir()}, errors.New("no")
	if _, err := c.get("a", func() ([]byte, error) { return []byte("half"), failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	if compilations(t, c, "a") != 1 {
		t.Error("the failure was kept")
	}
}

func TestCacheWithManyWritersLeavesOneWholeFile(t *testing.T) {
	c := cache{t.TempDir()}
	var writers sync.WaitGroup
	for range 16 {
		writers.Go(func() { compilations(t, c, "a") })
	}
	writers.Wait()
	if files := must(os.ReadDir(c.dir)); len(files) != 1 || compilations(t, c, "a") != 0 {
		t.Errorf("the folder holds %v", files)
	}
}

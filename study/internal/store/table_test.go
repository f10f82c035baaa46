package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"
)

func every(int) bool { return true }

func TestRowsSurviveAnyFlushingOverlapAndCompacting(t *testing.T) {
	const size = pieceWords / 4 // so that four rows fill a piece
	schema := Schema{Folder: Policies, Key: "k", Fields: []Field{{Name: "w", Shape: []int{2, size / 2}}, {Name: "n", Int: true}}}
	row := func(seed int) Row {
		words := make([]uint32, size)
		words[seed], words[size-1] = 0x7fc00001, uint32(seed) // a NaN keeps its bits
		return Row{Seed: seed, Status: uint32(seed % 2), Policy: uint32(-seed), By: Maker{strings.Repeat("d", seed%3), "v"}, Words: [][]uint32{words, {7}}}
	}
	for example := range 8 {
		path, want := t.TempDir(), map[int]Row{}
		for _, seeds := range rapid.SliceOfN(rapid.SliceOfNDistinct(rapid.IntRange(0, 11), 1, 6, rapid.ID), 2, 4).Example(example) {
			d := locked(t, path, Shard{})
			table := d.Table(schema)
			for _, seed := range seeds {
				want[seed] = row(seed)
				must(t, table.Add([]Row{row(seed)}))
			}
			must(t, errors.Join(table.Flush(0), d.Unlock()))
		}
		table := locked(t, path, Shard{}).Table(schema)
		must(t, errors.Join(table.Scan(func(seed int) bool { return seed < 9 }, func(Row) bool { return true }), table.Compact()))

		got := map[int]Row{}
		must(t, Open(path, nil).Table(schema).Scan(every, func(r Row) bool { got[r.Seed] = r; return true }))
		if pieces, _ := os.ReadDir(filepath.Join(path, Policies)); !reflect.DeepEqual(got, want) || len(pieces) > len(want)/4+2 {
			t.Errorf("example %d: %d rows of %d came back, from %v", example, len(got), len(want), pieces)
		}
	}
}

func TestAFullDiskLeavesTheOldFileAndNoDraft(t *testing.T) {
	d := locked(t, t.TempDir(), Shard{})
	must(t, d.Publish([]File{{Name: "a", Write: Bytes([]byte("old"))}, {Name: "b", Write: Bytes(nil)}}))
	err := d.Publish([]File{{Name: "a", Write: Bytes([]byte("new"))}, {Name: "b", Write: func(io.Writer) error {
		return &os.PathError{Op: "write", Path: ".draft", Err: syscall.ENOSPC}
	}}})
	if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), "make room") {
		t.Errorf("got %v", err)
	}
	text, _ := os.ReadFile(filepath.Join(d.Path, "a"))
	if drafts, _ := os.ReadDir(d.lock.drafts); string(text) != "old" || len(drafts) > 0 || Verify(d.Path, "a", "b") != nil {
		t.Errorf("a holds %q, beside the drafts %v", text, drafts)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

package store

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func TestAFolderOfPricesIsOneInput(t *testing.T) {
	folder := t.TempDir()
	write := func(folder, name, text string) {
		testutil.Must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666))
	}
	sumOf := func(folder string) string {
		sum, err := Sum(folder)
		testutil.Must(t, err)
		return sum
	}
	write(folder, "A.csv", "a")
	write(folder, "B.csv", "b")
	sum := sumOf(folder)
	write(folder, "study.yaml", "seeds: 2")
	write(folder, ".DS_Store", "")
	if sumOf(folder) != sum {
		t.Error("a file that is not read changes the sum")
	}

	d := Open(t.TempDir(), func(string) {})
	testutil.Must(t, d.Lock(Shard{}))
	t.Cleanup(func() { testutil.Must(t, d.Unlock()) })
	testutil.Must(t, d.KeepInput(folder, sum))
	kept := filepath.Join(d.Path, InputName(folder, sum))
	write(kept, "A.csv", "edited")
	write(kept, "C.csv", "added")
	testutil.Must(t, d.KeepInput(folder, sum))
	if sumOf(kept) != sum || len(d.Damaged()) != 2 {
		t.Errorf("the copy is not restored, or other files than two are damaged: %v", d.Damaged())
	}

	testutil.Must(t, os.Rename(filepath.Join(folder, "B.csv"), filepath.Join(folder, "C.csv")))
	if sumOf(folder) == sum {
		t.Error("another ticker leaves the sum as it was")
	}
}

package study_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/study"
)

// The command's scripts cover the refusals that come before any work.

func TestTwoStudiesThatRaceForAFolderAreBothKept(t *testing.T) {
	dir := t.TempDir()
	var (
		folders []*study.Folder
		results []*study.Results
	)
	for _, kind := range []string{"rule", "optimal"} {
		c := parse(t, "{seeds: 1, tests: [{name: a, steps: 5}]}", "agents=[{kind: "+kind+"}]")
		folder, err := study.OpenFolder(dir, c)
		if err != nil {
			t.Fatal(err)
		}
		folders, results = append(folders, folder), append(results, run(t, c, 1))
	}
	if _, err := folders[0].Save(results[0]); err != nil {
		t.Fatal(err)
	}
	if _, err := folders[1].Save(results[1]); err == nil || !strings.Contains(err.Error(), "conflict-1") {
		t.Errorf("the second save gave %v", err)
	}
	for path, want := range map[string]string{"results.csv": "\nrule,", "conflict-1/results.csv": "\noptimal,"} {
		if text, err := os.ReadFile(filepath.Join(dir, path)); err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s holds %q, %v", path, text, err)
		}
	}
}

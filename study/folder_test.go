package study_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

// The command's scripts cover the refusals that come before any work.

func TestTwoStudiesThatRaceForAFolderAreBothKept(t *testing.T) {
	dir := t.TempDir()
	var (
		folders []*results.Folder
		runs    []*results.Run
	)
	for _, kind := range []string{"rule", "optimal"} {
		c := parse(t, "{seeds: 1, tests: [{name: a, steps: 5}]}", "agents=[{kind: "+kind+"}]")
		folder, err := study.OpenFolder(dir, c)
		if err != nil {
			t.Fatal(err)
		}
		folders, runs = append(folders, folder), append(runs, run(t, c, 1))
	}
	if _, err := folders[0].Save(runs[0], nil); err != nil {
		t.Fatal(err)
	}
	if _, err := folders[1].Save(runs[1], nil); err == nil || !strings.Contains(err.Error(), "conflict-1") {
		t.Errorf("the second save gave %v", err)
	}
	for path, want := range map[string]string{"results.csv": "\nrule,", "conflict-1/results.csv": "\noptimal,"} {
		if text, err := os.ReadFile(filepath.Join(dir, path)); err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s holds %q, %v", path, text, err)
		}
	}
}

func save(t *testing.T, c *study.Config, page results.Page) (*results.Run, error) {
	t.Helper()
	folder, err := study.OpenFolder(t.TempDir(), c)
	if err != nil {
		t.Fatal(err)
	}
	r := run(t, c, 2)
	_, err = folder.Save(r, page)
	return r, err
}

func TestAFolderReadsBackAsItWasSaved(t *testing.T) {
	for _, text := range []string{
		`{seeds: 3, agents: [{name: "=a, \"b\"", kind: rule}, {kind: tabular, steps: 500, reward: mean-variance},
		  {kind: dqn, steps: 500, optimiser: sgd, rate: 1000, max_grad_norm: 0}], tests: [{name: "'a", steps: 50}, {name: b, steps: 50}],
		  grid: [{key: env.phi, values: [0.9, 1]}, {key: agents.tabular.bands, values: [3, 5]}]}`,
		`{seeds: 2, data: {test_examples: 50}, agents: [{kind: linear}, {kind: mlp, epochs: 1}],
		  grid: [{key: data.examples, values: [40, 20]}, {key: agents.mlp.hidden, values: [[2], [3, 2]]}]}`,
	} {
		saved, err := save(t, parse(t, text), nil)
		if err != nil {
			t.Fatal(err)
		}
		read, err := results.Read(saved.Dir)
		if err != nil {
			t.Fatal(err)
		}
		content := func(r *results.Run) string {
			rest, err := json.Marshal([]any{r.Record, r.Summary, r.Portraits})
			return fmt.Sprint(r.Config, r.Scores, r.Curves, string(rest), err)
		}
		if content(read) != content(saved) {
			t.Errorf("saved %s\nread %s", content(saved), content(read))
		}
	}
}

func TestAPageThatFailsLosesNothingElse(t *testing.T) {
	r, err := save(t, parse(t, "{seeds: 1, exact: false, agents: [{kind: rule}]}"), func(io.Writer, *results.Run) error { return errors.New("no ink") })
	if err == nil || !strings.Contains(err.Error(), "no ink") {
		t.Errorf("saving gave %v", err)
	}
	if _, err := results.Read(r.Dir); err != nil {
		t.Error(err)
	}
	if files, _ := os.ReadDir(r.Dir); len(files) != 6 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestADamagedTableIsNeverReadAsData(t *testing.T) {
	r, err := save(t, parse(t, "{seeds: 2, exact: false, agents: [{kind: rule}]}"), nil)
	if err != nil {
		t.Fatal(err)
	}
	lines := linesOf(t, r.WriteScores)
	for want, damaged := range map[string][]string{
		"it ends before seed 1 of rule":        lines[:2],
		"line 1 is not the header":             lines[1:],
		`line 2: seed: "1" stands where "0"`:   {lines[0], lines[2], lines[1]},
		"it has more rows than run.json":       {lines[0], lines[1], lines[2], lines[2]},
		"line 3: mean_pnl: strconv.ParseFloat": {lines[0], lines[1], strings.Replace(lines[2], "ok,", "ok,x", 1)},
	} {
		if err := os.WriteFile(filepath.Join(r.Dir, results.ResultsFile), []byte(strings.Join(damaged, "\n")), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := results.Read(r.Dir); err == nil || !strings.Contains(err.Error(), "results.csv: "+want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
}

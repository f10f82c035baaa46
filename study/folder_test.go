package study_test

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

// The command's scripts cover the refusals that come before any work.

func save(t *testing.T, c *study.Config, page study.Page) (*results.Run, error) {
	t.Helper()
	c.Place.Out = t.TempDir()
	folder, err := study.OpenFolder(c, study.Shard{}, func(sentence string) { t.Error(sentence) })
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close() //nolint:errcheck // the folder is thrown away
	r, err := folder.Run(t.Context(), cpu.New(2), nil)
	if err != nil {
		t.Fatal(err)
	}
	return r, folder.Save(r, page)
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
			rest, err := json.Marshal([]any{r.Record, r.Summary, r.Pictures})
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
}

func TestATableThatDoesNotFitItsRecordIsRefusedWhateverItsChecksum(t *testing.T) {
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
		write(t, filepath.Join(r.Dir, results.ResultsFile), strings.Join(damaged, "\n"))
		sums := ""
		for _, name := range results.Names() {
			sums += fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, r.Dir, name))), name)
		}
		write(t, filepath.Join(r.Dir, "SHA256SUMS"), sums)
		if _, err := results.Read(r.Dir); err == nil || !strings.Contains(err.Error(), "results.csv: "+want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
}

func read(t testing.TB, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

package study_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

const tiny = "{seeds: 2, exact: false, drawn_seeds: 0, curves: {points: 2, steps: 9}, agents: [{kind: tabular, steps: 90}], tests: [{name: a, steps: 9}]}"

func copyOf(t *testing.T, dir string) string {
	t.Helper()
	other := t.TempDir()
	if err := os.CopyFS(other, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	return other
}

func TestEveryDamagedFileIsNamedAndMadeAgain(t *testing.T) {
	// The folder has finished results, and a checkpoint of a further seed.
	c, sound := parse(t, tiny, "seeds=3"), t.TempDir()
	finish(t, parse(t, tiny), sound, cpu.New(1))
	interrupt(t, c, sound, meddle(1), 1)
	want, random, kinds := run(t, c, 1), rand.New(rand.NewPCG(3, 4)), map[string]bool{}

	harms := map[string]func(text []byte) []byte{
		"cut":     func(text []byte) []byte { return text[:random.IntN(len(text)-1)] },
		"flipped": func(text []byte) []byte { text[random.IntN(len(text))] ^= 0x40; return text },
	}
	err := fs.WalkDir(os.DirFS(sound), ".", func(name string, entry fs.DirEntry, err error) error {
		// A damaged list of checksums shows as damage to the files that it lists.
		if err != nil || entry.IsDir() || strings.HasPrefix(name, "writers") || name == "SHA256SUMS" {
			return err
		}
		kinds[strings.Split(name, "/")[0]] = true
		for _, harm := range []string{"cut", "flipped"} {
			dir := copyOf(t, sound)
			path := filepath.Join(dir, name)
			damaged := string(harms[harm]([]byte(read(t, path))))
			write(t, path, damaged)
			if s, err := study.Inspect(t.Context(), dir); err == nil && !slices.Equal(s.Damaged, []string{path}) || err != nil && !strings.Contains(err.Error(), path) {
				t.Errorf("%s, %s: the status is %+v, %v", name, harm, s, err)
			}
			if _, notices, err := attempt(t.Context(), c, dir, study.Shard{}, cpu.New(1)); err != nil || !strings.HasPrefix(notices, path+" is damaged") {
				t.Fatalf("%s, %s: %v, with the notices %q", name, harm, err, notices)
			}
			same(t, dir, want)
			if kept := files(t, dir, "set-aside", "*", "*"); len(kept) != 1 || read(t, kept[0]) != damaged || status(t, dir).Damaged != nil {
				t.Errorf("%s, %s: %v is set aside", name, harm, kept)
			}
		}
		return nil
	})
	if err != nil || !kinds["checkpoints"] || !kinds["policies"] || !kinds["scores"] || !kinds["study.json"] || !kinds["results.csv"] {
		t.Errorf("only %v were tried: %v", kinds, err)
	}
}

func TestMergingNamesADamagedPieceAndItsShard(t *testing.T) {
	c, dir := parse(t, tiny), t.TempDir()
	for i := range 2 {
		if _, _, err := attempt(t.Context(), c, dir, study.Shard{Index: i, Count: 2}, cpu.New(1)); err != nil {
			t.Fatal(err)
		}
	}
	piece, notices := files(t, dir, "policies", "*.1-1.*")[0], ""
	write(t, piece, "")
	_, err := study.Merge(t.Context(), dir, cpu.New(1), func(sentence string) { notices += sentence })
	if err == nil || !strings.Contains(err.Error(), "shard 1/2 is missing") || notices != piece+" is damaged" {
		t.Errorf("got %v, with the notices %q", err, notices)
	}
}

// Two sets of kernels train a seed to different weights, and its score must be that of the ones kept.
func TestAScoreDoesNotOutliveItsPolicy(t *testing.T) {
	kernels := cpu.All(1)
	if len(kernels) == 1 {
		t.Skip("this processor has one set of kernels")
	}
	c, dir := parse(t, tiny, "agents=[{kind: dqn, steps: 3000}]"), t.TempDir()
	finish(t, c, dir, kernels[0])
	stale := files(t, dir, "scores", "*")[0]
	text := read(t, stale)
	if err := os.RemoveAll(filepath.Join(dir, "policies")); err != nil {
		t.Fatal(err)
	}
	plain := kernels[len(kernels)-1]
	finish(t, c, dir, plain)
	if err := os.RemoveAll(files(t, dir, "scores", "*")[0]); err != nil {
		t.Fatal(err)
	}
	write(t, stale, text)
	if r := finish(t, c, dir, plain); r.Record.Device != plain.Name() || len(files(t, dir, "scores", "*")) != 1 {
		t.Errorf("the results are from %s, and in %v", r.Record.Device, files(t, dir, "scores", "*"))
	}
}

func TestANewerFormatIsRefusedByName(t *testing.T) {
	sound := t.TempDir()
	finish(t, parse(t, tiny), sound, cpu.New(1))
	for _, name := range []string{"study.json", "run.json"} {
		dir := copyOf(t, sound)
		write(t, filepath.Join(dir, name), strings.Replace(read(t, dir, name), `"format": 3`, `"format": 7`, 1))
		_, _, running := attempt(t.Context(), parse(t, tiny), dir, study.Shard{}, cpu.New(1))
		_, opening := study.Open(dir)
		_, inspecting := study.Inspect(t.Context(), dir)
		_, merging := study.Merge(t.Context(), dir, cpu.New(1), nil)
		for i, err := range []error{running, opening, inspecting, merging} {
			if err == nil || !strings.Contains(err.Error(), "is in format 7, from a newer shoal") {
				t.Errorf("%s, call %d: %v", name, i, err)
			}
		}
	}
}

func TestAStudyGoesByWhatItsPriceFilesHold(t *testing.T) {
	prices := testutil.Reverting(1, 400, 50, 0.9)
	over := func(files ...string) *study.Config {
		return parse(t, fmt.Sprintf("{seeds: 2, env: {kind: prices, file: %q, folds: 2}, agents: [{kind: tabular, steps: 200}]}", files[0]),
			fmt.Sprintf("grid=[{key: env.file, values: [%q, %q]}]", files[0], files[1]))
	}
	home, dir := t.TempDir(), t.TempDir()
	a, b := testutil.PriceFile(t, home, "a.csv", prices), testutil.PriceFile(t, home, "b.csv", prices[1:])
	want := run(t, over(a, b), 1)
	if _, _, err := attempt(t.Context(), over(a, b), dir, study.Shard{Count: 1}, cpu.New(1)); err != nil {
		t.Fatal(err)
	}

	// Other files are refused. Neither a changed one nor moving the folder hinders a merge.
	c, d := testutil.PriceFile(t, home, "c.csv", prices[2:]), testutil.PriceFile(t, home, "d.csv", prices[3:])
	err := study.CheckFolder(placed(over(c, d), dir))
	if err == nil || !regexp.MustCompile(`env.file is \[a.csv \(sha256 \w+\), .* there and \[c.csv`).MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
	testutil.PriceFile(t, home, "a.csv", append(prices, 50))
	dir = copyOf(t, dir)
	if _, err := study.Merge(t.Context(), dir, cpu.New(1), nil); err != nil {
		t.Fatal(err)
	}
	same(t, dir, want)

	write(t, filepath.Join(dir, results.BarsFile), "")
	if s := status(t, dir); s.Merged || len(s.Damaged) != 1 {
		t.Errorf("with no bars the status is %+v", s)
	}
	kept := files(t, dir, "inputs", "*", "a.csv")[0]
	write(t, kept, read(t, kept)[1:])
	if _, err := study.Open(dir); err == nil || !strings.Contains(err.Error(), kept+" is missing or damaged") {
		t.Errorf("got %v", err)
	}

	// The same files in another place are the same study, and restore the copy.
	elsewhere, e := t.TempDir(), meddle(1)
	moved := over(testutil.PriceFile(t, elsewhere, "a.csv", prices), testutil.PriceFile(t, elsewhere, "b.csv", prices[1:]))
	if _, notices, err := attempt(t.Context(), moved, dir, study.Shard{}, e); err != nil || e.iterations.Load() != 0 || strings.Count(notices, "is damaged") != 2 {
		t.Errorf("%d iterations, %v, and the notices %q", e.iterations.Load(), err, notices)
	}
	open(t, dir)
}

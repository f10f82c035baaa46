//go:build unix

package slurm

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const awkward = "a b'c\"d$(touch x)`touch x`;#%j\\"

func write(t *testing.T, path, script string) {
	t.Helper()
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o777); err != nil {
		t.Fatal(err)
	}
}

// sweep has a program that prints its arguments, a variable and its input.
func sweep(t *testing.T) Sweep {
	t.Helper()
	dir := filepath.Join(t.TempDir(), awkward)
	if err := os.Mkdir(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	s := Sweep{
		Name: awkward, Config: "name: $(touch x) `touch x` \\n\n", Variables: []string{"SHOAL_SEEDS"},
		Program: filepath.Join(dir, "shoal"), WorkDir: dir, RunDir: filepath.Join(dir, "run"), Device: "cpu", Shards: 3,
		Options: []string{"--account=lab", "--gres=gpu:1", "--cpus-per-task=4", "--mem-per-gpu=2G"},
	}
	write(t, s.Program, `printf '%s\n' "$@" "[$SHOAL_SEEDS]"; cat`)
	return s
}

func TestNamesAndPathsReachTheProgramAsText(t *testing.T) {
	s := sweep(t)
	for script, want := range map[string][]string{
		s.Array().Script():     {"run", "/dev/stdin", "--out", s.RunDir, "--device", "cpu", "--workers", "4", "--shard", "2/3", "[]", s.Config},
		s.Report("7").Script(): {"report", s.RunDir, "[5]", ""},
	} {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
		cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "SLURM_ARRAY_TASK_ID=2", "SLURM_CPUS_ON_NODE=4", "SHOAL_SEEDS=5")
		if got, err := cmd.CombinedOutput(); err != nil || string(got) != strings.Join(want, "\n") {
			t.Errorf("%s\nprinted %q, %v; want %q", script, got, err, want)
		}
	}
}

func TestTheReportJobFollowsTheArrayAndTakesNoGPU(t *testing.T) {
	s, bin := sweep(t), t.TempDir()
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	write(t, filepath.Join(bin, "sbatch"), `printf '%s\n' "$@" >"$0.last"; echo 'Welcome to 1 cluster'; echo '41;north'`)
	if array, _, err := s.Submit(t.Context(), io.Discard); array != "41" || err != nil {
		t.Fatalf("got job %q, %v", array, err)
	}
	got, err := os.ReadFile(filepath.Join(bin, "sbatch.last"))
	want := []string{
		"--parsable", "--chdir=" + s.WorkDir, "--requeue", "--open-mode=append", "--job-name=" + awkward + "-report",
		"--output=" + strings.ReplaceAll(s.RunDir, `\`, `\\`) + "/slurm/report.log", "--account=lab", "--dependency=afterany:41", "",
	}
	if err != nil || !slices.Equal(strings.Split(string(got), "\n"), want) {
		t.Errorf("sbatch got %q, %v; want %q", got, err, want)
	}

	write(t, filepath.Join(bin, "sbatch"), `case "$*" in *--array*) echo 42;; *) exit 1;; esac`)
	if _, _, err := s.Submit(t.Context(), io.Discard); err == nil || !strings.Contains(err.Error(), "job array 42 is submitted, but not its report job") {
		t.Errorf("got %v", err)
	}
}

func TestWhatAScriptCannotCarryIsRefused(t *testing.T) {
	for option, want := range map[string]string{
		"-A lab":                "not one long option",
		"--account lab":         "not one long option",
		"--array=0-9":           "shoal sets --array itself",
		"--comment=a\ntouch x":  "line break",
		"--comment=two words $": "",
	} {
		err := Sweep{Options: []string{option}}.Check()
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v; want %q", option, err, want)
		}
	}
}

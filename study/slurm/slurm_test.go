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
		s.Array().Script():                 {"run", "/dev/stdin", "--out", s.RunDir, "--device", "cpu", "--workers", "4", "--shard", "2/3", "[]", s.Config},
		s.Report(ID{Number: "7"}).Script(): {"report", s.RunDir, "[5]", ""},
	} {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
		cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "SLURM_ARRAY_TASK_ID=2", "SLURM_CPUS_ON_NODE=4", "SHOAL_SEEDS=5")
		if got, err := cmd.CombinedOutput(); err != nil || string(got) != strings.Join(want, "\n") {
			t.Errorf("%s\nprinted %q, %v; want %q", script, got, err, want)
		}
	}
}

// mock puts a command first on the path, and returns a function that reads its latest arguments.
func mock(t *testing.T, name, script string) (arguments func() []string) {
	bin := t.TempDir()
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	write(t, filepath.Join(bin, name), `printf '%s\n' "$@" >"$0.last"; `+script)
	return func() []string {
		text, _ := os.ReadFile(filepath.Join(bin, name+".last"))
		return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	}
}

func matches(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("got %v; want %q", err, want)
	}
}

func TestTheReportJobFollowsTheArrayAndTakesOneCore(t *testing.T) {
	s := sweep(t)
	s.Options = append(s.Options, "--exclusive", "--exclusive=user", "--tres-per-task=gres/gpu:1", "--nodes=2", "--ntasks-per-node=4",
		"--quiet", "--clusters=south,north", "--mem=4G")
	t.Setenv("SBATCH_GRES", "gpu:1")
	t.Setenv("SBATCH_EXCLUSIVE", "1")
	t.Setenv("SBATCH_QOS", "low")
	arguments := mock(t, "sbatch", `env | grep ^SBATCH_ >>"$0.last"; echo 'Welcome to 1 cluster'; echo '41;north'`)
	array, err := s.SubmitArray(t.Context(), io.Discard)
	if array != (ID{"41", "north"}) || err != nil {
		t.Fatalf("got job %v, %v", array, err)
	}
	if got := arguments(); slices.Contains(got, "--quiet") || !slices.Contains(got, "--exclusive") || !slices.Contains(got, "SBATCH_GRES=gpu:1") {
		t.Errorf("the array got %q", got)
	}
	_, err = s.SubmitReport(t.Context(), array, io.Discard)
	want := []string{
		"--parsable", "--chdir=" + s.WorkDir, "--requeue", "--open-mode=append", "--job-name=" + awkward + "-report",
		"--output=" + strings.ReplaceAll(s.RunDir, `\`, `\\`) + "/slurm/report.log", "--account=lab", "--mem=4G",
		"--clusters=north", "--dependency=afterany:41", "SBATCH_QOS=low",
	}
	if got := arguments(); err != nil || !slices.Equal(got, want) {
		t.Errorf("sbatch got %q, %v; want %q", got, err, want)
	}
}

func TestAJobIsCalledUnsubmittedOnlyIfItIs(t *testing.T) {
	s := sweep(t)
	for script, want := range map[string]string{"exit 1": "was not submitted", "true": "the array is probably queued", "echo 42; exit 1": ""} {
		mock(t, "sbatch", script)
		_, err := s.SubmitArray(t.Context(), io.Discard)
		matches(t, err, want)
	}
	mock(t, "sbatch", "exit 1")
	_, err := s.SubmitReport(t.Context(), ID{Number: "42"}, io.Discard)
	matches(t, err, "job array 42 is submitted, but not its report job")
}

func TestATaskWithAGPUNeverTakesTheCPU(t *testing.T) {
	for option, want := range map[string]bool{
		"--gres=gpu": true, "--gres=gpu:h100:2": true, "--gres=tmp:1,gpu:10": true, "--gpus=1": true, "--gpus-per-node=a100:1": true,
		"--tres-per-task=cpu=4,gres/gpu=1": true, "--tres-per-task=gres/gpu:1": true,
		"--gres=gpu:0": false, "--gpus=0": false, "--gres=tmp:1": false, "--partition=gpu": false, "--tres-per-task=cpu=4": false,
	} {
		if got := (Sweep{Options: []string{option}}).AsksForGPU(); got != want {
			t.Errorf("%s gives %t", option, got)
		}
	}
	s := sweep(t)
	s.Device = "auto"
	for gpus, want := range map[string]string{"": "auto", "0": "cuda"} {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", s.Array().Script())
		cmd.Env = append(os.Environ(), "SLURM_JOB_GPUS="+gpus)
		if got, err := cmd.Output(); err != nil || !strings.Contains(string(got), "--device\n"+want+"\n") {
			t.Errorf("with the GPUs %q, the task ran %q, %v", gpus, got, err)
		}
	}
	t.Setenv("SBATCH_GPUS_PER_NODE", "1")
	if !new(Sweep).AsksForGPU() {
		t.Error("sbatch's variable is missed")
	}
}

func TestAnArrayIsHeldToTheClustersLimit(t *testing.T) {
	for script, want := range map[string]string{
		"exit 1":                       "default MaxArraySize allows 1001 tasks",
		"echo 'MaxArraySize   = 1001'": "MaxArraySize allows 1001 tasks",
		"echo 'MaxArraySize   = 1002'": "",
		"echo 'MaxArraySize   = 9000'; echo 'SchedulerParameters = defer,max_array_tasks=500'": "max_array_tasks allows 500 tasks",
	} {
		mock(t, "scontrol", script)
		matches(t, Sweep{Shards: 1002}.CheckSize(t.Context()), want)
		matches(t, Sweep{Shards: 1001}.CheckSize(t.Context()), "")
	}
}

func TestAQueueHasEndedOnlyWhenSqueueSaysSo(t *testing.T) {
	q := Queue{Jobs: []ID{{"41", "north"}}}
	for script, want := range map[string]string{
		"echo CLUSTER: north; echo 41": "as job 41 on north, which has not ended",
		"echo CLUSTER: north":          "",
		"echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1": "",
		"echo 'Unable to contact slurm controller' >&2; exit 1":              "may still be queued (squeue: Unable to contact",
	} {
		arguments := mock(t, "squeue", script)
		matches(t, q.CheckEnded(t.Context()), want)
		if got := arguments(); got[0] != "--clusters=north" {
			t.Errorf("squeue got %q", got)
		}
	}
}

func TestAUsersFilterForSqueueHidesNoJob(t *testing.T) {
	t.Setenv("SQUEUE_STATES", "RUNNING")
	mock(t, "squeue", `[ -n "$SQUEUE_STATES" ] || echo 41`)
	matches(t, Queue{Jobs: []ID{{Number: "41"}}}.CheckEnded(t.Context()), "as job 41, which has not ended")
}

func TestWhatAScriptCannotCarryIsRefused(t *testing.T) {
	for option, want := range map[string]string{
		"-A lab":                "not one long option",
		"--account lab":         "not one long option",
		"--array=0-9":           "shoal sets --array itself",
		"--arr=0-9":             "shoal sets --arr itself",
		"--test-only":           "nothing is queued",
		"--comment=a\ntouch x":  "line break",
		"--comment=two words $": "",
	} {
		matches(t, Sweep{Options: []string{option}}.Check(), want)
	}
}

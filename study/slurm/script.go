package slurm

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"
)

// LogFolder is where the jobs' output goes, within the run folder.
const LogFolder = "slurm"

// A Sweep is a study that is to run in shards. Its paths are absolute.
type Sweep struct {
	Name string
	// Config is the text of the study. It travels within the script, so that the
	// file can be edited while the tasks are still waiting.
	Config string
	// Variables are the SHOAL_* variables whose values Config already holds. The tasks unset them.
	Variables []string

	Program, WorkDir, RunDir string
	Device                   string
	Shards                   int
	AtOnce                   int  // the most tasks that run at a time; 0 for any number
	Workers                  int  // 0 for the cores that Slurm gives a task
	Tensorboard              bool // whether the tasks write event files

	// Options are for sbatch, each one word such as --account=lab.
	Options []string
}

// A Job is a batch script's options and commands.
type Job struct {
	Options  []string
	Commands string
}

// Check reports what a script cannot carry.
func (s Sweep) Check() error {
	for _, option := range s.Options {
		if err := checkOption(option); err != nil {
			return fmt.Errorf("--sbatch: %w", err)
		}
	}
	for _, text := range append([]string{s.Program, s.WorkDir, s.RunDir}, s.Options...) {
		if strings.ContainsFunc(text, unicode.IsControl) {
			return fmt.Errorf("%q has a line break or another control character, which a batch script cannot carry", text)
		}
	}
	return nil
}

// Array is the job that computes the shards.
func (s Sweep) Array() Job {
	tasks := "0-" + strconv.Itoa(s.Shards-1)
	if s.AtOnce > 0 {
		tasks += "%" + strconv.Itoa(s.AtOnce)
	}
	own := []string{"--job-name=" + s.Name, "--array=" + tasks, s.output("shard-%a.log")}
	var commands strings.Builder
	if len(s.Variables) > 0 {
		fmt.Fprintln(&commands, "unset", strings.Join(s.Variables, " "))
	}
	workers := `"${SLURM_CPUS_ON_NODE:-0}"` // not every cluster confines a task to its cores
	if s.Workers > 0 {
		workers = strconv.Itoa(s.Workers)
	}
	device := shellWords(s.Device)
	if s.Device == "auto" {
		// A site can give a task a GPU that no option asks for. With cuda, the task uses it or fails.
		fmt.Fprintln(&commands, `device=auto; [ -z "$SLURM_JOB_GPUS" ] || device=cuda`)
		device = `"$device"`
	}
	// With exec, the SIGTERM of a pre-emption reaches shoal, which then checkpoints.
	// No line of a YAML mapping is a bare word, so none ends the text early.
	run := shellWords(s.Program, "run", "/dev/stdin", "--out", s.RunDir)
	if s.Tensorboard {
		run += " --tensorboard"
	}
	fmt.Fprintf(&commands, "exec %s --device %s --workers %s --shard \"$SLURM_ARRAY_TASK_ID/%d\" <<'END_OF_STUDY'\n%sEND_OF_STUDY\n",
		run, device, workers, s.Shards, s.Config)
	return s.job(append(own, s.Options...), commands.String())
}

// Report is the job that merges the shards once the array has ended, in whatever way.
func (s Sweep) Report(array ID) Job {
	options := []string{"--job-name=" + s.Name + "-report", s.output("report.log")}
	options = append(options, slices.DeleteFunc(slices.Clone(s.Options), forTasksOnly)...)
	// Of several clusters, sbatch would choose again, and a job's number means nothing on another.
	if array.Cluster != "" {
		options = append(slices.DeleteFunc(options, choosesCluster), "--clusters="+array.Cluster)
	}
	options = append(options, "--dependency=afterany:"+array.Number)
	return s.job(options, "exec "+shellWords(s.Program, "report", s.RunDir)+"\n")
}

func (s Sweep) job(options []string, commands string) Job {
	options = slices.DeleteFunc(options, hidesNumber)
	return Job{Options: append([]string{"--chdir=" + s.WorkDir, "--requeue", "--open-mode=append"}, options...), Commands: commands}
}

// output is the option that names a log, in which Slurm expands %a. A backslash
// anywhere turns that off, and the tasks then share one log.
func (s Sweep) output(name string) string {
	escape := strings.NewReplacer("%", "%%")
	if strings.Contains(s.RunDir, `\`) {
		escape = strings.NewReplacer(`\`, `\\`)
		name = strings.ReplaceAll(name, "%a", "all")
	}
	return "--output=" + filepath.Join(escape.Replace(s.RunDir), LogFolder, name)
}

// Script is what sbatch reads.
func (j Job) Script() string {
	var script strings.Builder
	script.WriteString("#!/bin/sh\n")
	for _, option := range j.Options {
		// sbatch reads these lines itself, with quotes of its own.
		name, value, _ := strings.Cut(option, "=")
		if strings.ContainsAny(value, ` "'\#`) {
			option = name + `="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value) + `"`
		}
		fmt.Fprintln(&script, "#SBATCH", option)
	}
	return script.String() + j.Commands
}

func shellWords(words ...string) string { return shellescape.QuoteCommand(words) }

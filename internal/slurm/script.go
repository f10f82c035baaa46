package slurm

import (
	"fmt"
	"path/filepath"
	"regexp"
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
	// Variables are the ones that Config has taken in, and that must not apply twice.
	Variables []string

	Program, WorkDir, RunDir string
	Device                   string
	Shards                   int
	Workers                  int // 0 for the cores that Slurm gives a task

	// Options are for sbatch, each one word such as --account=lab.
	Options []string
}

// A Job is a batch script's options and commands.
type Job struct {
	Options  []string
	Commands string
}

// reserved are the options that make the two jobs what they are.
var reserved = []string{"--array", "--chdir", "--wrap"}

// Check reports what a script cannot carry.
func (s Sweep) Check() error {
	for _, option := range s.Options {
		if name, _, _ := strings.Cut(option, "="); !strings.HasPrefix(name, "--") || strings.ContainsFunc(name, unicode.IsSpace) {
			return fmt.Errorf("--sbatch: %q is not one long option; allowed: forms such as --sbatch=--account=lab, once for each option", option)
		} else if slices.Contains(reserved, name) {
			return fmt.Errorf("--sbatch: shoal sets %s itself; leave it out", name)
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
	own := []string{"--job-name=" + s.Name, "--array=0-" + strconv.Itoa(s.Shards-1), s.output("shard-%a.log")}
	var commands strings.Builder
	if len(s.Variables) > 0 {
		fmt.Fprintln(&commands, "unset", strings.Join(s.Variables, " "))
	}
	workers := `"${SLURM_CPUS_ON_NODE:-0}"` // not every cluster confines a task to its cores
	if s.Workers > 0 {
		workers = strconv.Itoa(s.Workers)
	}
	// With exec, the SIGTERM of a pre-emption reaches shoal, which then checkpoints.
	// No line of a YAML mapping is a bare word, so none ends the text early.
	run := shellWords(s.Program, "run", "/dev/stdin", "--out", s.RunDir, "--device", s.Device)
	fmt.Fprintf(&commands, "exec %s --workers %s --shard \"$SLURM_ARRAY_TASK_ID/%d\" <<'END_OF_STUDY'\n%sEND_OF_STUDY\n",
		run, workers, s.Shards, s.Config)
	return s.job(append(own, s.Options...), commands.String())
}

// taskOnly matches the options for GPUs and cores, of which merging needs none and one.
var taskOnly = regexp.MustCompile(`^--[a-z-]*(gpu|gres|cpus)`)

// Report is the job that merges the shards once the array has ended, in whatever way.
func (s Sweep) Report(array string) Job {
	options := append([]string{"--job-name=" + s.Name + "-report", s.output("report.log")}, s.Options...)
	options = slices.DeleteFunc(options, taskOnly.MatchString)
	return s.job(append(options, "--dependency=afterany:"+array), "exec "+shellWords(s.Program, "report", s.RunDir)+"\n")
}

func (s Sweep) job(options []string, commands string) Job {
	return Job{append([]string{"--chdir=" + s.WorkDir, "--requeue", "--open-mode=append"}, options...), commands}
}

// output is the option that names a log, in which Slurm expands %a. A backslash
// anywhere turns that off, and the tasks then share one log.
func (s Sweep) output(name string) string {
	escape := strings.NewReplacer("%", "%%")
	if strings.Contains(s.RunDir, `\`) {
		escape, name = strings.NewReplacer(`\`, `\\`), strings.ReplaceAll(name, "%a", "all")
	}
	return "--output=" + filepath.Join(escape.Replace(s.RunDir), LogFolder, name)
}

// Script is what sbatch reads.
func (j Job) Script() string {
	var script strings.Builder
	script.WriteString("#!/bin/sh\n")
	for _, option := range j.Options {
		// sbatch reads these lines itself, with quotes of its own.
		if name, value, _ := strings.Cut(option, "="); strings.ContainsAny(value, ` "'\#`) {
			option = name + `="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value) + `"`
		}
		fmt.Fprintln(&script, "#SBATCH", option)
	}
	return script.String() + j.Commands
}

func shellWords(words ...string) string { return shellescape.QuoteCommand(words) }

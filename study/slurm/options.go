package slurm

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// named reports whether an option has one of the names. Like sbatch, it accepts a prefix of a name.
func named(option string, names ...string) bool {
	name, _, _ := strings.Cut(option, "=")
	return slices.ContainsFunc(names, func(full string) bool { return strings.HasPrefix(full, name) })
}

func checkOption(option string) error {
	name, _, _ := strings.Cut(option, "=")
	switch {
	case !strings.HasPrefix(name, "--") || name == "--" || strings.ContainsFunc(name, unicode.IsSpace):
		return fmt.Errorf("%q is not one long option; allowed: forms such as --sbatch=--account=lab, once for each option", option)
	case named(option, "--array"):
		return fmt.Errorf("shoal sets %s itself; use --shards and --at-once", name)
	case named(option, "--chdir", "--wrap"):
		return fmt.Errorf("shoal sets %s itself; leave it out", name)
	case named(option, "--test-only"):
		return fmt.Errorf("with %s nothing is queued; pipe the script from --dry-run into sbatch --test-only", name)
	}
	return nil
}

// hidesNumber is true of --quiet, with which sbatch does not even say what it has queued.
func hidesNumber(option string) bool { return named(option, "--quiet") }

func choosesCluster(option string) bool { return named(option, "--clusters") }

// resources matches the options that ask for GPUs, cores, nodes or tasks, or place those.
var resources = regexp.MustCompile(`^--([a-z-]*(gpu|gres|tres|cpus|tasks|cores|sockets|threads)|(core|thread)-spec)`)

// forTasksOnly is true of options that would give the report job more than one core of a shared node.
func forTasksOnly(option string) bool {
	return resources.MatchString(option) || named(option,
		"--exclusive", "--nodes", "--extra-node-info", "--licenses", "--distribution",
		"--contiguous", "--switches", "--spread-job", "--use-min-nodes", "--segment")
}

// asOption returns the option that one of sbatch's variables stands for, or "" for any other variable.
func asOption(variable string) string {
	rest, ok := strings.CutPrefix(variable, "SBATCH_")
	name, value, _ := strings.Cut(rest, "=")
	if !ok || name == "" {
		return ""
	}
	return "--" + strings.ReplaceAll(strings.ToLower(name), "_", "-") + "=" + value
}

// reportEnvironment leaves out the SBATCH_* variables that would give the report job the tasks' resources.
func reportEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		option := asOption(variable)
		return option != "" && (forTasksOnly(option) || named(option, "--array-inx"))
	})
}

var (
	gpuOption = regexp.MustCompile(`^--(gpus[a-z-]*=.|(gres|tres-per-[a-z]+)=(.*[,/:])?gpu\b)`)
	noGPUs    = regexp.MustCompile(`^--(gpus[a-z-]*=|.*gpu[:=])([^:=,]*[:=])?0(,|$)`)
)

// AsksForGPU reports whether an option, or one of sbatch's variables, gives the tasks a GPU.
func (s Sweep) AsksForGPU() bool {
	options := slices.Clone(s.Options)
	for _, variable := range os.Environ() {
		options = append(options, asOption(variable))
	}
	return slices.ContainsFunc(options, func(option string) bool { return gpuOption.MatchString(option) && !noGPUs.MatchString(option) })
}

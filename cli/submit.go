package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/cuda"
	"github.com/shoal-rl/shoal/internal/slurm"
	"github.com/shoal-rl/shoal/study"
)

const submitHelp = `Submit a study to Slurm as a job array of shards, with a job that merges them into
results.csv and report.html however the shards end. This program and the run folder
must be on a file system that the nodes share.

A task that is pre-empted requeues and resumes. Submitting again continues the run.`

const submitExamples = `  shoal submit ou.yaml --seeds 10000 --shards 16 --partition gpu --gpus 1 --time 2:00:00
  shoal submit ou.yaml --shards 4 --cpus 8 --sbatch=--account=lab --sbatch=--mem=4G --dry-run`

type submission struct {
	overrides             []study.Override
	shards, cpus          int
	partition, time, gpus string
	sbatch                []string
	dryRun                bool
}

func newSubmit() *cobra.Command {
	var s submission
	cmd := &cobra.Command{
		Use:     "submit STUDY.yaml --shards N",
		Short:   "Run a study on a Slurm cluster",
		Long:    submitHelp,
		Example: submitExamples,
		Args:    oneStudy,
		RunE:    func(cmd *cobra.Command, args []string) error { return s.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.IntVar(&s.shards, "shards", 0, "Split the seeds among `N` tasks.")
	flags.StringVar(&s.partition, "partition", "", "The `NAME` of the partition to run in.")
	flags.StringVar(&s.time, "time", "", "The `LIMIT` of each task, as Slurm writes it: 90, 2:00:00 or 1-12.")
	flags.StringVar(&s.gpus, "gpus", "", "The GPUs of each task, as `[TYPE:]N`. Tasks then fail rather than use the CPU.")
	flags.IntVar(&s.cpus, "cpus", 0, "Give each task `N` cores.")
	flags.StringArrayVar(&s.sbatch, "sbatch", nil, "A further `OPTION` of sbatch, as in --sbatch=--account=lab. May be repeated.")
	flags.BoolVar(&s.dryRun, "dry-run", false, "Print the script, and submit nothing.")
	addKeyFlags(cmd, &s.overrides)
	return cmd
}

func (s *submission) run(cmd *cobra.Command, path string) error {
	config, err := load(cmd, path, s.overrides)
	if err != nil {
		return err
	}
	sweep, err := s.sweep(config)
	if err != nil {
		return err
	}
	if s.dryRun {
		report := strings.ReplaceAll("\n"+strings.TrimSpace(sweep.Report("ARRAY_JOB").Script()), "\n", "\n#   ")
		fmt.Fprintf(cmd.OutOrStdout(), "%s\n# The logs' folder is made first, and a second job merges the shards:%s\n", sweep.Array().Script(), report)
		return nil
	}
	if strings.Contains(sweep.Program, "go-build") {
		return errors.New("go run removes its program before the tasks start; build it with make build or make gpu, and submit with bin/shoal")
	}
	// What every task would refuse is better refused before they queue.
	if err := study.CheckFolder(config); err != nil {
		return err
	}
	if sweep.Device == "cuda" && !cuda.Built {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s has no GPU support, so the tasks will fail unless the program from make gpu takes its place before they start\n", sweep.Program)
	}
	array, report, err := sweep.Submit(cmd.Context(), cmd.ErrOrStderr())
	if array != "" {
		if err := study.Announce(config, s.shards); err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "shoal status will know of the study only once a task starts:", err)
		}
	}
	if err != nil {
		return failure{err}
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Submitted job array %s with %s, and report job %s.\nLogs go to %s, and shoal status shows how far the run is.\n",
		array, count(s.shards, "shard"), report, filepath.Join(config.Dir(), slurm.LogFolder))
	return nil
}

var gpusForm = regexp.MustCompile(`^(([^:,]+:)?\d+)?$`)

func (s *submission) sweep(c *study.Config) (slurm.Sweep, error) {
	if s.shards < 1 || s.shards > c.Seeds {
		return slurm.Sweep{}, fmt.Errorf("--shards: allowed: a number from 1 to the study's %s", count(c.Seeds, "seed"))
	}
	if s.shards > study.MaxShards {
		return slurm.Sweep{}, fmt.Errorf("--shards: allowed: a number from 1 to %d", study.MaxShards)
	}
	if !gpusForm.MatchString(s.gpus) {
		return slurm.Sweep{}, fmt.Errorf("--gpus: %q is not N or TYPE:N; allowed: forms such as 1 and h100:2", s.gpus)
	}
	if s.cpus < 0 {
		return slurm.Sweep{}, errors.New("--cpus: allowed: a number from 1 up")
	}
	var text strings.Builder
	program, findProgram := os.Executable()
	workDir, findWorkDir := os.Getwd()
	runDir, findRunDir := filepath.Abs(c.Dir())
	if err := errors.Join(findProgram, findWorkDir, findRunDir, c.WriteYAML(&text)); err != nil {
		return slurm.Sweep{}, failure{err}
	}
	sweep := slurm.Sweep{
		Name: c.Name, Config: text.String(), Variables: c.Variables, Program: program, WorkDir: workDir, RunDir: runDir,
		Device: c.Place.Device, Workers: c.Place.Workers, Shards: s.shards, Options: s.sbatch,
	}
	if s.partition != "" {
		sweep.Options = append(sweep.Options, "--partition="+s.partition)
	}
	if s.time != "" {
		sweep.Options = append(sweep.Options, "--time="+s.time)
	}
	if s.gpus != "" && s.gpus != "0" {
		sweep.Options = append(sweep.Options, "--gres=gpu:"+s.gpus)
		if sweep.Device == "auto" {
			sweep.Device = "cuda"
		}
	}
	if s.cpus > 0 {
		sweep.Options = append(sweep.Options, "--cpus-per-task="+strconv.Itoa(s.cpus))
	}
	return sweep, sweep.Check()
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/cuda"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/slurm"
)

const submitHelp = `Submit a study to Slurm as a job array of shards, with a job that merges them into
results.csv and report.html however the shards end. This program and the run folder
must be on a file system that the nodes share.

A task that is stopped saves its work. It resumes if Slurm requeues it, and otherwise
when the study is submitted again.`

const submitExamples = `  shoal submit ou.yaml --seeds 10000 --shards 16 --partition gpu --gpus 1 --time 2:00:00
  shoal submit ou.yaml --shards 4 --cpus 8 --sbatch=--account=lab --sbatch=--mem=4G --dry-run`

type submission struct {
	overrides             []study.Override
	shards, atOnce, cpus  int
	partition, time, gpus string
	sbatch                []string
	dryRun, tensorboard   bool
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
	flags.IntVar(&s.atOnce, "at-once", 0, "Run at most `N` of the tasks at a time.")
	flags.StringVar(&s.partition, "partition", "", "The `NAME` of the partition to run in.")
	flags.StringVar(&s.time, "time", "", "The `LIMIT` of each task, as Slurm writes it: 90, 2:00:00 or 1-12.")
	flags.StringVar(&s.gpus, "gpus", "", "The GPUs of each task, as `[TYPE:]N`. Tasks then fail rather than use the CPU.")
	flags.IntVar(&s.cpus, "cpus", 0, "Give each task `N` cores.")
	flags.StringArrayVar(&s.sbatch, "sbatch", nil, "A further `OPTION` of sbatch, as in --sbatch=--account=lab. May be repeated.")
	flags.BoolVar(&s.dryRun, "dry-run", false, "Print the script, and submit nothing.")
	flags.BoolVar(&s.tensorboard, "tensorboard", false, "Have the tasks write their learning curves as event files, as shoal run does.")
	addKeyFlags(cmd, &s.overrides)
	return cmd
}

func (s *submission) run(cmd *cobra.Command, path string) error {
	config, err := study.Decode(path, s.overrides...)
	if err != nil {
		return err
	}
	sweep, err := s.sweep(config)
	if err != nil {
		return err
	}
	if err := s.check(cmd.Context(), config, sweep); err != nil {
		return err
	}
	if s.dryRun {
		report := sweep.Report(slurm.ID{Number: "ARRAY_JOB"}).Script()
		comment := strings.ReplaceAll("\n"+strings.TrimSpace(report), "\n", "\n#   ")
		fmt.Fprintf(cmd.OutOrStdout(), "%s\n# The logs' folder is made first, and a second job merges the shards:%s\n",
			sweep.Array().Script(), comment)
		return nil
	}
	if sweep.Device == "cuda" && !cuda.Built {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s has no GPU support, "+
			"so the tasks will fail unless the program from make gpu takes its place before they start\n", sweep.Program)
	}
	return failed(submit(cmd, config, sweep))
}

// check finds, before anything is queued, the errors that every task would stop at.
func (s *submission) check(ctx context.Context, config *study.Config, sweep slurm.Sweep) error {
	defer exitAtInterrupt(ctx)()
	if err := sweep.CheckSize(ctx); err != nil {
		return err
	}
	if s.dryRun {
		return config.Validate()
	}
	if strings.Contains(sweep.Program, "go-build") {
		return errors.New("go run removes its program before the tasks start; build it with make build or make gpu, and submit with bin/shoal")
	}
	if err := checkQueue(ctx, config); err != nil {
		return err
	}
	return study.CheckFolder(config)
}

// submit queues both jobs. In between it records the study in its folder, where the report job will look for it.
func submit(cmd *cobra.Command, config *study.Config, sweep slurm.Sweep) error {
	log := cmd.ErrOrStderr()
	array, err := sweep.SubmitArray(cmd.Context(), log)
	if err != nil && !errors.Is(err, slurm.ErrNoNumber) {
		return err
	}
	if err := study.Announce(config, sweep.Shards, notices(log)); err != nil {
		fmt.Fprintln(log, "shoal status will know of the study only once a task starts:", err)
	}
	if err != nil {
		return err
	}
	report, err := sweep.SubmitReport(cmd.Context(), array, log)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Submitted job array %s with %s, and report job %s.\n"+
		"Logs go to %s, and shoal status shows how far the run is.\n",
		array, count(sweep.Shards, "shard"), report, filepath.Join(config.Dir(), slurm.LogFolder))
	return nil
}

// checkQueue refuses a study while the folder's jobs may still run another one. Their tasks
// and their report job would otherwise find this study in their folder.
func checkQueue(ctx context.Context, config *study.Config) error {
	var text strings.Builder
	if err := config.WriteYAML(&text); err != nil {
		return err
	}
	queue := slurm.ReadQueue(config.Dir())
	if queue.Admits(text.String()) {
		return nil
	}
	if status, err := study.Inspect(ctx, config.Dir()); err != nil || status.Missing != nil {
		if err := queue.CheckEnded(ctx); err != nil {
			return err
		}
	}
	return queue.Forget()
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
	if s.atOnce < 0 {
		return slurm.Sweep{}, errors.New("--at-once: allowed: a number from 1 up")
	}
	if s.cpus < 0 {
		return slurm.Sweep{}, errors.New("--cpus: allowed: a number from 1 up")
	}
	var text strings.Builder
	program, programErr := os.Executable()
	workDir, workDirErr := os.Getwd()
	runDir, runDirErr := filepath.Abs(c.Dir())
	if err := errors.Join(programErr, workDirErr, runDirErr, c.WriteYAML(&text)); err != nil {
		return slurm.Sweep{}, failure{err}
	}
	sweep := slurm.Sweep{
		Name: c.Name, Config: text.String(), Variables: c.Variables, Program: program, WorkDir: workDir, RunDir: runDir,
		Device: c.Place.Device, Workers: c.Place.Workers, Shards: s.shards, AtOnce: s.atOnce, Options: s.sbatch,
		Tensorboard: s.tensorboard,
	}
	if s.partition != "" {
		sweep.Options = append(sweep.Options, "--partition="+s.partition)
	}
	if s.time != "" {
		sweep.Options = append(sweep.Options, "--time="+s.time)
	}
	if s.gpus != "" && s.gpus != "0" {
		sweep.Options = append(sweep.Options, "--gres=gpu:"+s.gpus)
	}
	if s.cpus > 0 {
		sweep.Options = append(sweep.Options, "--cpus-per-task="+strconv.Itoa(s.cpus))
	}
	if sweep.Device == "auto" && sweep.AsksForGPU() {
		sweep.Device = "cuda"
	}
	return sweep, sweep.Check()
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/report"
	"github.com/shoal-rl/shoal/report/terminal"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

const runHelp = `Train every agent of a study on every seed, test the policies, print a table and a
verdict for each agent, and write a run folder with results.csv and report.html.

The same command goes on with a run that was stopped. With more seeds, agents, tests or
values of a grid, it computes only what is new. When a price file has changed, unfinished
work goes on from the folder's copy, and a finished run is kept under earlier/ and done again.

A key takes its value from a flag, a SHOAL_* variable, the file or its default,
whichever comes first. The variable for agents.ppo.steps is SHOAL_AGENTS_PPO_STEPS.
The keys, with their meanings and defaults, are listed by:

  shoal list study      those of the study itself, such as seeds, tests and curves
  shoal list ppo ou     those of these kinds of agent and environment
  shoal list            all kinds

Exit status: 0 done, 1 a failure while running (a failed seed included), 2 bad input.`

const runExamples = `  shoal run configs/ou.yaml
  shoal run configs/ou.yaml --seeds 100 --out runs/calm --set env.phi=0.9 --set 'agents.ppo.hidden=[64, 64]'`

func newRun() *cobra.Command {
	var (
		overrides []study.Override
		shard     study.Shard
	)
	cmd := &cobra.Command{
		Use:     "run STUDY.yaml",
		Short:   "Train and test the agents of a study",
		Long:    runHelp,
		Example: runExamples,
		Args:    oneStudy,
		RunE: func(cmd *cobra.Command, args []string) error {
			config, err := study.Decode(args[0], overrides...)
			if err != nil {
				return err
			}
			return run(cmd, config, shard)
		},
	}

	addKeyFlags(cmd, &overrides)
	setShard := func(text string) (err error) {
		shard, err = study.ParseShard(text)
		return err
	}
	cmd.Flags().Var(funcFlag{"I/N", setShard}, "shard",
		"Do only share I of N, with I from 0, into the common folder. shoal report merges the shares.")
	addFull(cmd)
	addTensorboard(cmd)
	return cmd
}

func run(cmd *cobra.Command, config *study.Config, shard study.Shard) (err error) {
	log := cmd.ErrOrStderr()
	progress := newProgress(log, config, shard)
	folder, err := planFolder(cmd.Context(), config, shard, progress.notice)
	if err != nil {
		return err
	}
	config = folder.Config()
	if err := fitMemory(log, config); err != nil {
		return err
	}
	if err := folder.Lock(); err != nil {
		return err
	}
	defer closing(folder.Close, &err)
	device, err := openDevice(config.Place, graph.Precision(config.Precision))
	if err != nil {
		return err
	}
	defer closing(device.close, &err)
	printAccount(log, config.Env)
	printAccount(log, config.Data)
	fmt.Fprintln(log, device)
	if folder.HasWork() {
		fmt.Fprintln(log, "going on with the work in", config.Dir())
	}

	progress.shares = config.TimeShares()
	folder.WatchSolving(progress.solving)
	stopWatching := watch(cmd, folder, shard, progress)
	finished := exitIfStuck(cmd.Context(), folder)
	finishedRun, err := folder.Run(cmd.Context(), device.executor, progress.report)
	finished()
	stopWatching()
	progress.clear()
	switch {
	case errors.Is(err, context.Canceled):
		return failure{errInterrupted}
	case err != nil && cmd.Context().Err() != nil: // the signal may have ended an environment's process too
		return failure{fmt.Errorf("interrupted, and then: %w\n%s", err, resumeHint)}
	case err != nil:
		return failure{fmt.Errorf("%w\n%s", err, resumeHint)}
	case !shard.Whole():
		fmt.Fprintf(log, "%s is done; when all are, shoal report %s merges them\n", shard, config.Dir())
		if seeds := folder.Failed(); seeds > 0 {
			return failure{fmt.Errorf("%s failed, and will not be tried again; a lower rate may help", count(seeds, "seed"))}
		}
		return nil
	}
	return finish(cmd, folder, finishedRun)
}

// finish saves a run and prints it. Saving comes first, since a closed pipe on standard output ends the process.
func finish(cmd *cobra.Command, folder *study.Folder, run *results.Run) error {
	log := cmd.ErrOrStderr()
	dir := folder.Config().Dir()
	path := filepath.Join(dir, results.ResultsFile)
	err := folder.Save(run, func(w io.Writer, r *results.Run) error { return report.Write(w, r) })
	if err == nil {
		fmt.Fprintln(log, "wrote", path, "and", filepath.Join(dir, results.ReportFile))
		err = replaceInterim(cmd, run)
	}
	printRun(cmd, run)
	switch {
	case err != nil:
		return failure{fmt.Errorf("%w\n%s", err, resumeHint)}
	case run.Failed() > 0:
		return failure{fmt.Errorf("seeds failed in %d rows of %s, whose status column says why; a lower rate may help", run.Failed(), path)}
	case run.Undrawn != nil:
		return failure{fmt.Errorf("%s\nThe results are saved. Mend the picture, and the same command draws it with no more training",
			strings.Join(run.Undrawn, "\n"))}
	}
	return nil
}

// planFolder may wait on another process, such as a Python that hangs.
func planFolder(ctx context.Context, config *study.Config, shard study.Shard, notice func(string)) (*study.Folder, error) {
	defer exitAtInterrupt(ctx)()
	if err := checkQueue(ctx, config); err != nil {
		return nil, err
	}
	return study.PlanFolder(config, shard, notice)
}

// closing is for defer. An error in closing becomes a failure, unless there is an earlier error.
func closing(do func() error, err *error) { *err = cmp.Or(*err, failed(do())) }

// printRun prints the tables and verdicts, after a warning if no one device and version would give the same bytes again.
func printRun(cmd *cobra.Command, r *results.Run) {
	var sources []string
	for _, agent := range r.Record.Agents {
		for _, by := range agent.ComputedBy {
			sources = append(sources, by.Device+" with shoal "+by.Version)
		}
	}
	slices.Sort(sources)
	sources = slices.Compact(sources)
	if len(sources) > 1 {
		fmt.Fprintf(cmd.ErrOrStderr(), "the seeds have several sources (%s); %s says which computed each\n",
			strings.Join(sources, "; "), results.RecordFile)
	}
	printSummary(cmd, r)
}

// addFull adds the flag that [printSummary] obeys.
func addFull(cmd *cobra.Command) {
	cmd.Flags().Bool("full", false, "Print every table, and each verdict with all its evidence.")
}

func wantsFull(cmd *cobra.Command) bool {
	full, _ := cmd.Flags().GetBool("full") // false for a command without the flag
	return full
}

func printSummary(cmd *cobra.Command, r *results.Run) {
	if wantsFull(cmd) {
		fmt.Fprint(cmd.OutOrStdout(), terminal.Full(r))
		return
	}
	fmt.Fprint(cmd.OutOrStdout(), terminal.Summary(r))
}

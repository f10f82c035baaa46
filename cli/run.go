package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/internal/report"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

const runHelp = `Train every agent of a study on every seed, test the policies, print tables and a
verdict for each agent, and write a run folder with results.csv and report.html.

A key takes its value from a flag, a SHOAL_* variable, the file or its default,
whichever comes first. The variable for agents.ppo.steps is SHOAL_AGENTS_PPO_STEPS.

Exit status: 0 done, 1 a failure while running (a failed seed included), 2 bad input.`

const runExamples = `  shoal run configs/ou.yaml
  shoal run configs/ou.yaml --seeds 100 --out runs/calm --set env.phi=0.9 --set 'agents.ppo.hidden=[64, 64]'`

func newRun() *cobra.Command {
	var overrides []study.Override
	cmd := &cobra.Command{
		Use:     "run STUDY.yaml",
		Short:   "Train and test the agents of a study",
		Long:    runHelp,
		Example: runExamples,
		Args:    oneStudy,
		RunE: func(cmd *cobra.Command, args []string) error {
			config, err := study.Load(args[0], overrides...)
			if err != nil {
				return err
			}
			if err := fitMemory(cmd.ErrOrStderr(), config); err != nil {
				return err
			}
			return run(cmd, config)
		},
	}

	addKeyFlags(cmd, &overrides)

	showFlags := cmd.HelpFunc()
	cmd.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		showFlags(cmd, args)
		fmt.Fprintln(cmd.OutOrStdout(), "\nKeys:")
		for _, g := range study.KeyGroups() {
			fmt.Fprint(cmd.OutOrStdout(), "\n", g)
		}
	})
	return cmd
}

func run(cmd *cobra.Command, config *study.Config) (err error) {
	log := cmd.ErrOrStderr()
	folder, err := study.OpenFolder(config.Dir(), config)
	if err != nil {
		return err
	}
	defer folder.Abandon()

	device, err := openDevice(config.Place)
	if err != nil {
		return failure{err}
	}
	defer func() {
		if closing := device.close(); closing != nil && err == nil {
			err = failure{closing}
		}
	}()
	fmt.Fprintln(log, device)

	progress := newProgress(log, config)
	finished := exitIfStuck(cmd.Context(), folder.Abandon)
	finishedRun, err := study.Run(cmd.Context(), config, device, progress.report)
	finished()
	progress.clear()
	if err != nil && cmd.Context().Err() != nil {
		return failure{errInterrupted}
	} else if err != nil {
		return failure{err}
	}

	// Saving comes first, since a closed pipe on standard output ends the process.
	earlier, saving := folder.Save(finishedRun, func(w io.Writer, r *results.Run) error { return report.Write(w, r) })
	path := filepath.Join(config.Dir(), results.ResultsFile)
	if saving == nil {
		fmt.Fprintln(log, "wrote", path, "and", filepath.Join(config.Dir(), results.ReportFile))
	}
	if earlier != "" {
		fmt.Fprintln(log, "the folder's earlier files differ from these, and are kept in", earlier)
	}
	if err := errors.Join(saving, printSummary(cmd.OutOrStdout(), finishedRun)); err != nil {
		return failure{err}
	}
	if failed := finishedRun.Failed(); failed > 0 {
		return failure{fmt.Errorf("seeds failed in %d rows of %s, whose status column says why; a lower rate may help", failed, path)}
	}
	return nil
}

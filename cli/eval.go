package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/backtest"
	"github.com/shoal-rl/shoal/study/results"
)

const evalHelp = `Test the policies of a finished run on a price file, or on another simulated market,
with no retraining. They keep their input scaling and their hedge ratio.

On a file, bars with the dates or the prices that the policies trained on are scored
apart, as in sample, and the verdict rests on the others. The file is read and traded as
the run's own was, unless --set says otherwise.

On a simulated environment, --trace also writes the first of the episodes that are scored,
with a row for each step. It is refused if it might take over 50 million cells.`

const evalExamples = `  shoal eval runs/pair new-a.csv new-b.csv --out runs/pair-new
  shoal eval runs/ou --set env.phi=0.995 --set env.delay=1
  shoal eval runs/pair --set env.kind=ou --set env.phi=0.9
  shoal eval runs/cartpole --trace steps.csv --trace-episodes 3`

// targetFlags say where a finished run's policies are to act, and what computes them.
type targetFlags struct {
	target backtest.Target
	place  study.Place
}

func (f *targetFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(setFlag("env.KEY=VALUE", &f.target.Overrides), "set",
		"Set a key of the market, as in env.cost_bps=10 or env.price_column=Settle. May be repeated.")
	flags.StringArrayVar(&f.target.Features, "feature", nil,
		"A `FILE` in place of one that the run read features from; give one for each. The default is the same paths.")
	addNumber(cmd, &f.target.Market, "market", marketUsage)
	flags.StringVar(&f.place.Device, "device", "auto", "What computes: auto, cpu, cuda or gorgonia.")
	flags.IntVar(&f.place.Workers, "workers", 0, "CPU cores to use; 0 means all.")
}

// open takes DIR, and then any FILE and HEDGE.
func (f *targetFlags) open(cmd *cobra.Command, args []string) (*backtest.Backtest, error) {
	if err := settings.Check("", &f.place); err != nil {
		return nil, fmt.Errorf("--%w", err)
	}
	f.target.File, f.target.Hedge = optional(args, 1), optional(args, 2)
	opened, err := backtest.Open(args[0], f.target)
	if err != nil {
		return nil, err
	}
	printAccount(cmd.ErrOrStderr(), opened.Env)
	return opened, nil
}

// compute calls do with the device. Whatever goes wrong from here on is a failure.
func (f *targetFlags) compute(do func(graph.Executor) error) error {
	device, err := openDevice(f.place, graph.Float32)
	if err != nil {
		return err
	}
	return failed(errors.Join(do(device.executor), device.close()))
}

// evalFlags say what to test, and what to write.
type evalFlags struct {
	targetFlags
	out, test string
	steps     int
	trace     traceFlags
}

func newEval() *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:     "eval DIR [FILE [HEDGE]]",
		Short:   "Test a run's policies on another file or market",
		Long:    evalHelp,
		Example: evalExamples,
		Args:    takes(1, 3, "a run folder and up to two price files"),
		RunE:    f.run,
	}
	f.add(cmd)
	f.trace.add(cmd)
	addFull(cmd)
	cmd.Flags().StringVar(&f.out, "out", "", "A `DIR` for results.csv, and on a file for bars.csv and trades.csv too. No file is ever replaced.")
	cmd.Flags().StringVar(&f.test, "test", "eval",
		"The test's `NAME` on a simulated market. That of one of the run's tests gives its paths.")
	addNumber(cmd, &f.steps, "steps",
		"Length of each seed's test on a simulated market. The default is that of a study's tests there: 10000 for most.")
	return cmd
}

func (f *evalFlags) run(cmd *cobra.Command, args []string) error {
	opened, err := f.open(cmd, args)
	if err != nil {
		return err
	}
	if !cmd.Flags().Changed("steps") {
		f.steps = study.DefaultTestSteps(opened.Env)
	}
	eval, err := opened.Eval(f.test, f.steps)
	if err != nil {
		return err
	}
	trace, err := f.trace.plan(cmd, eval, f.out)
	if err != nil {
		return err
	}
	if err := claimEvalFolder(f.out); err != nil {
		return err
	}
	return f.compute(func(executor graph.Executor) error {
		run, err := eval.Run(cmd.Context(), executor)
		if err != nil {
			return err
		}
		// Saving comes first, since a closed pipe on standard output ends the process.
		err = saveEval(cmd.ErrOrStderr(), f.out, run)
		if err == nil && trace != nil {
			err = f.trace.save(cmd, trace, executor)
		}
		printSummary(cmd, run)
		if err != nil || run.Failed() == 0 {
			return err
		}
		return fmt.Errorf("seeds failed in %d rows", run.Failed())
	})
}

func claimEvalFolder(dir string) error {
	if dir == "" {
		return nil
	}
	for _, name := range append([]string{results.ResultsFile}, results.LedgerFiles()...) {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s holds a %s already; choose another folder with --out", dir, name)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w; choose another folder with --out", err)
		}
	}
	return os.MkdirAll(dir, 0o777)
}

func saveEval(log io.Writer, dir string, run *results.Run) error {
	if dir == "" {
		return nil
	}
	err := results.WriteFile(filepath.Join(dir, results.ResultsFile), run.WriteScores)
	for _, name := range run.Ledger.Files() {
		if err == nil {
			err = results.WriteFile(filepath.Join(dir, name), func(w io.Writer) error { return run.Ledger.WriteFile(w, name) })
		}
	}
	if err == nil {
		fmt.Fprintln(log, "wrote", dir)
	}
	return err
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/report/terminal"
	"github.com/shoal-rl/shoal/study"
)

// The command's exit statuses.
const (
	exitDone     = 0
	exitFailed   = 1
	exitBadInput = 2
)

// A failure is an error that arose after the input had been accepted.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// failed makes an error a failure, and leaves nil as it is.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

// Main runs the command on the process's arguments, and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once

	root := newRoot()
	stdout := &output{Writer: os.Stdout}
	root.SetOut(stdout)
	addCompletion(root)
	err := root.ExecuteContext(ctx)
	if stdout.err != nil {
		err = failure{cmp.Or(err, stdout.err)}
	}
	if err == nil {
		return exitDone
	}
	fmt.Fprintln(os.Stderr, "shoal:", err)
	if errors.As(err, &failure{}) {
		return exitFailed
	}
	return exitBadInput
}

const resumeHint = "the work so far is kept, and the same command goes on from there"

var errInterrupted = errors.New("interrupted; " + resumeHint)

// exitIfStuck ends the process if the work goes on for long after Ctrl-C, unless it
// is writing a checkpoint. A run stops between calls to the device, and one call on
// a huge network can take minutes.
func exitIfStuck(ctx context.Context, folder *study.Folder) (finished func()) {
	const grace, poll = 3 * time.Second, 100 * time.Millisecond
	done := make(chan struct{})
	context.AfterFunc(ctx, func() {
		for wait := grace; wait == grace || folder.Writing(); wait = poll {
			select {
			case <-done:
				return
			case <-time.After(wait):
			}
		}
		fmt.Fprintln(os.Stderr, "\nshoal:", errInterrupted)
		os.Exit(exitFailed)
	})
	return func() { close(done) }
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "shoal",
		Short:         "Train and test reinforcement learners on markets, over many seeds",
		Version:       study.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", fmt.Sprintf(".FlagUsagesWrapped %d ", terminal.Width)))
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w%s; see %s --help", err, translateFlag(cmd, err), cmd.CommandPath())
	})
	root.AddCommand(
		newRun(), newStatus(), newSubmit(), newData(), newFit(), newEval(), newSignal(), newExport(),
		newDescribe(), newCheck(), newReport(), newPlay(), newInit(), newList(), newDoctor(), newVersion(),
	)
	return root
}

// addCompletion adds cobra's command for shells, which writes to the output that the root has now.
// Left to itself, cobra answers an unknown shell with its help and the status 0.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
}

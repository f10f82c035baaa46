package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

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

// Main runs the command on the process's arguments, and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once

	err := newRoot().ExecuteContext(ctx)
	if err == nil {
		return exitDone
	}
	fmt.Fprintln(os.Stderr, "shoal:", err)
	if errors.As(err, &failure{}) {
		return exitFailed
	}
	return exitBadInput
}

var errInterrupted = errors.New("interrupted; nothing was written")

// exitIfStuck ends the process if the work goes on for long after Ctrl-C. A run
// stops between calls to the device, and one call on a huge network can take minutes.
func exitIfStuck(ctx context.Context, cleanUp func()) (finished func()) {
	const grace = time.Second
	done := make(chan struct{})
	context.AfterFunc(ctx, func() {
		select {
		case <-done:
		case <-time.After(grace):
			cleanUp()
			fmt.Fprintln(os.Stderr, "\nshoal:", errInterrupted)
			os.Exit(exitFailed)
		}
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
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(newRun(), newSubmit(), newData(), newFit(), newDescribe(), newCheck(), newReport(), newInit(), newList(), newDoctor(), newVersion())
	return root
}

package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/cuda"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Show the version, and whether this build can use a GPU",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "shoal", build()) },
	}
}

func build() string {
	devices := "CPU only"
	if cuda.Built {
		devices = "CPU and CUDA"
	}
	return fmt.Sprintf("%s (%s, %s/%s, %s, run folder format %d)",
		study.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH, devices, results.Format)
}

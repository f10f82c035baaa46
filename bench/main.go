//go:build linux

// Bench runs shoal and its JAX peer in turn on the same work, and prints the
// figures side by side. It also times shoal with few environments against
// itself with many. make bench builds and installs what it needs.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/spf13/pflag"
)

type options struct {
	shoal, python, peer, configs string
	device, precision, nvdisasm  string
	only                         []string
	seeds, widths                []int
	steps, rounds                int
	budget                       time.Duration
	scaling, kernels, small      bool
}

func parse(args []string) (o options, err error) {
	flags := pflag.NewFlagSet("bench", pflag.ContinueOnError)
	flags.StringVar(&o.shoal, "shoal", "bin/shoal", "the binary to time")
	flags.StringVar(&o.python, "python", "python3", "a Python with jax; empty leaves the peer out")
	flags.StringVar(&o.peer, "peer", "bench/jax_peer.py", "the peer's script")
	flags.StringVar(&o.configs, "configs", "configs/bench", "the folder of workloads")
	flags.StringVar(&o.device, "device", "cpu", "cpu, on one pinned core, or cuda")
	flags.StringVar(&o.precision, "precision", "float32", "of both sides' matrix products: float32, or on a GPU tf32")
	flags.StringVar(&o.nvdisasm, "nvdisasm", "", "NVIDIA's disassembler, with which --kernels counts instructions")
	flags.StringSliceVar(&o.only, "only", nil, "the workloads or learners to run, such as ppo-64,ppo-gru,pathwise (default all)")
	flags.IntSliceVar(&o.seeds, "seeds", nil, "numbers of seeds to run each workload at (default its own)")
	flags.IntSliceVar(&o.widths, "width", nil, "units in each hidden layer, or several such widths (default the workload's own)")
	flags.IntVar(&o.steps, "steps", 0, "environment steps for each seed (default the workload's own)")
	flags.IntVar(&o.rounds, "rounds", 3, "runs of each side; the one with the median speed is shown")
	flags.DurationVar(&o.budget, "budget", 0, "stop after this long, and name what was left out (default no limit)")
	flags.BoolVar(&o.small, "small", false, "do next to no work, with the peer on the CPU, only to show that everything starts")
	flags.BoolVar(&o.scaling, "scaling", false, "instead, time two cores against one, and ten times the seeds")
	flags.BoolVar(&o.kernels, "kernels", false, "instead, describe the CUDA kernels; needs the gpu build tag and NVRTC, but no GPU")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	switch {
	case flags.NArg() > 0:
		return o, fmt.Errorf("%q is not a flag; see --help", flags.Arg(0))
	case o.device != "cpu" && o.device != "cuda":
		return o, fmt.Errorf("--device is cpu or cuda, not %q", o.device)
	case o.rounds < 1:
		return o, errors.New("--rounds is at least 1")
	}
	return o, nil
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, pflag.ErrHelp) {
		log.Print("bench: ", err)
		if errors.Is(err, context.DeadlineExceeded) {
			os.Exit(124) // as timeout(1) does
		}
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	o, err := parse(args)
	if err != nil {
		return err
	}
	if o.budget > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, o.budget)
		defer cancel()
	}
	workloads, err := o.workloads()
	switch {
	case err != nil:
		return err
	case o.kernels:
		return o.describeKernels(out, workloads)
	case o.scaling:
		return o.scale(ctx, out, workloads)
	default:
		return o.compare(ctx, out, workloads)
	}
}

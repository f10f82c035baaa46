//go:build linux

package main

import (
	"fmt"
	"io"

	"github.com/shoal-rl/shoal/cuda"
)

// describeKernels prints what can be known of the training kernels without a GPU.
func describeKernels(out io.Writer, workloads []workload) error {
	const row = "%-8s %-5s %7v %9v %6v %9v %9v %10v %10v %9v\n"
	fmt.Fprintf(out, row, "work", "card", "threads", "registers", "spills", "shared KB", "compile s", "FLOPs/step", "bytes/step", "barriers")
	for _, w := range workloads {
		for _, card := range []cuda.Card{cuda.A100, cuda.H100} {
			reports, err := cuda.Inspect(w.training.Module, card)
			if err != nil {
				return err
			}
			r := reports[w.training.Iterate.Index]
			perStep := float64(w.training.Iterations) / float64(w.steps)
			fmt.Fprintf(out, row, w.name(), card.Name, r.Threads, r.Registers, r.SpillBytes, r.SharedBytes>>10,
				fixed(r.CompileTime.Seconds(), 2), fixed(r.FLOPs*perStep, 0), fixed(r.Bytes*perStep, 0), fixed(r.Barriers, 0))
		}
	}
	fmt.Fprint(out, `
Registers and spilt bytes are a thread's, from ptxas. FLOPs and bytes outside shared memory are
counted for one environment step, and barriers for one iteration. One launch runs any number of
iterations for all the seeds of a wave; a run sizes its launches to about 0.1 s.
`)
	return nil
}

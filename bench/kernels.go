//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/shoal-rl/shoal/cuda"
	"github.com/shoal-rl/shoal/graph"
)

const kernelRow = "%-22s %-8s %-5s %7v %9v %6v %9v %9v %9v %10v %10v %12v %12v\n"

// describeKernels prints what can be known of the training kernels without a GPU.
// It fails if any of them spills registers.
func (o options) describeKernels(out io.Writer, workloads []workload) (spills error) {
	fmt.Fprintf(out, kernelRow, "work", "", "card", "threads", "registers", "spills", "shared KB", "compile s", "all three",
		"FLOPs/step", "bytes/step", "instructions", "tensor cores")
	for _, w := range workloads {
		for _, precision := range []graph.Precision{graph.Float32, graph.TF32} {
			if w.width == 0 && precision == graph.TF32 {
				continue // A table has no products.
			}
			for _, card := range []cuda.Card{cuda.A100, cuda.H100} {
				spilled, err := o.describeKernel(out, w, precision, card)
				if err != nil {
					return err
				}
				if spilled > 0 {
					spills = errors.Join(spills, fmt.Errorf("%s at %s spills on an %s", w.name(), precision, card.Name))
				}
			}
		}
	}
	fmt.Fprint(out, kernelLegend)
	return spills
}

const kernelLegend = `
registers     a thread's, in the training kernel, from ptxas
spills        bytes, in all three kernels: start, training and metrics
compile s     for the training kernel; and for all three in turn, which a run compiles side by side
bytes/step    read and written outside shared memory, for one environment step
instructions  that the warps of one seed issue in one update, from the machine code
tensor cores  their share of the multiplications and additions that those instructions make
`

func (o options) describeKernel(out io.Writer, w workload, precision graph.Precision, card cuda.Card) (spilled int, err error) {
	reports, err := cuda.InspectAt(w.training.Module, card, precision)
	if err != nil {
		return 0, err
	}
	seconds := 0.0
	for _, r := range reports {
		spilled += r.SpillBytes
		seconds += r.CompileTime.Seconds()
	}
	r := reports[w.training.Iterate.Index]
	issued, tensor := "", ""
	if o.nvdisasm != "" && w.width > 0 {
		counts, err := r.CountInstructions(o.nvdisasm)
		if err != nil {
			return 0, err
		}
		issued = fixed(counts.Total(), 0)
		tensor = percent(counts.TensorFLOPs() / (counts.TensorFLOPs() + counts.FusedFLOPs()))
	}
	perStep := float64(w.training.Iterations) / float64(w.steps)
	fmt.Fprintf(out, kernelRow, w.name(), precision, card.Name, r.Threads, r.Registers, spilled, r.SharedBytes>>10,
		fixed(r.CompileTime.Seconds(), 2), fixed(seconds, 2), fixed(r.FLOPs*perStep, 0), fixed(r.Bytes*perStep, 0), issued, tensor)
	return spilled, nil
}

//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
)

// scale times each workload three ways. Every figure is of the whole process.
func (o options) scale(ctx context.Context, out io.Writer, workloads []workload) error {
	const row = "%-22s %6v %6v %9s %7s %5s %8s  %s\n"
	fmt.Fprintf(out, row, "work", "seeds", "cores", "result s", "CPU s", "busy", "peak MB", "")
	for _, few := range workloads {
		many := few
		many.seeds *= 10
		setups := [...]struct {
			workload
			cores int
		}{{few, 1}, {few, 2}, {many, 2}}
		var runs [len(setups)][]measurement
		for range o.rounds {
			for i, setup := range setups {
				m, err := o.runShoal(ctx, setup.workload, setup.cores)
				if err != nil {
					return err
				}
				runs[i] = append(runs[i], m)
			}
		}
		one, two, more := median(runs[0]), median(runs[1]), median(runs[2])
		notes := [...]string{
			"",
			fmt.Sprintf("%.2f× the speed of one core", one.wall/two.wall),
			fmt.Sprintf("%.2f× the time and %.2f× the memory", more.wall/two.wall, more.peakMegabytes/two.peakMegabytes),
		}
		for i, m := range [...]measurement{one, two, more} {
			busy := percent(m.cpu / m.wall / float64(setups[i].cores))
			fmt.Fprintf(out, row, few.name(), setups[i].seeds, setups[i].cores,
				fixed(m.wall, 2), fixed(m.cpu, 2), busy, fixed(m.peakMegabytes, 0), notes[i])
		}
	}
	fmt.Fprint(out, scalingLegend)
	return nil
}

const scalingLegend = `
CPU s  the time that all cores spent on it; if two take more than one for the same seeds, each core was slower
busy   that as a share of the cores' time; the rest is what shoal left idle
`

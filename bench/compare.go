//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/shoal-rl/shoal/cpu"
)

const comparisonRow = "%-22s %6v  %-5s %12s %6s %11s %9s %9s %9s %6s %8s %9s\n"

// compare prints a table of the workloads that have a peer, and then one of those that are timed against each other.
func (o options) compare(ctx context.Context, out io.Writer, workloads []workload) (err error) {
	withPeer, sweeps := splitSweeps(workloads)
	if len(withPeer) > 0 {
		err = o.compareWithPeer(ctx, out, withPeer)
	}
	if len(sweeps) > 0 && !errors.Is(err, context.Canceled) {
		err = errors.Join(err, o.compareSweeps(ctx, out, sweeps))
	}
	return err
}

// compareWithPeer prints each workload's rows as soon as they are measured.
func (o options) compareWithPeer(ctx context.Context, out io.Writer, workloads []workload) error {
	peak := o.peak()
	fmt.Fprintf(out, comparisonRow, "work", "seeds", "", "steps/s", "ratio", "of peak",
		"result s", "other s", "compile s", "rest", "peak MB", "score")
	var failures error
	devices := map[string]string{}
	for _, w := range workloads {
		ours, theirs, err := o.takeTurns(ctx, w)
		// A busy host can only lower a measured peak, which would flatter every share.
		peak = max(peak, o.peak())
		row := func(side string, m measurement, ratio string) {
			share := ""
			if flops := w.flopsPerStep(); flops > 0 && peak > 0 {
				share = percent(m.Speed*flops/peak) + " of " + fixed(peak/1e9, 0)
			}
			devices[side] = m.Device
			fmt.Fprintf(out, comparisonRow, w.name(), w.seeds, side, fixed(m.Speed, 0), ratio, share, fixed(m.wall, 1),
				fixed(m.wall-m.Train, 1), fixed(m.Compile, 2), percent(1-(m.Compile+m.Train)/m.wall),
				fixed(m.peakMegabytes, 0), fixed(m.Score, 4))
		}
		if len(theirs) > 0 {
			row("shoal", median(ours), fixed(median(ours).Speed/median(theirs).Speed, 2))
			row("JAX", median(theirs), "")
		} else if len(ours) > 0 {
			row("shoal", median(ours), "")
		}
		if len(ours) > 0 && median(ours).warm != nil {
			row("again", *median(ours).warm, "")
		}
		if errors.Is(err, context.Canceled) {
			return err
		}
		if err != nil {
			failures = errors.Join(failures, noteFailure(out, w.name(), w.seeds, err))
		}
	}
	fmt.Fprintf(out, "\nshoal ran on %q and JAX on %q.\n%s", devices["shoal"], devices["JAX"], comparisonLegend)
	return failures
}

const comparisonLegend = `steps/s   environment steps of all seeds, while training; ratio is shoal's over JAX's
of peak   the matrix products' share of one core's FMA peak: the most GFLOP/s measured so far
result s  the whole process, compilation included; rest is its share outside compiling and training
other s   all of that but training, so more than the start-up
again     on a GPU, a second run that finds its kernels and the card's self-check in the cache
peak MB   the host's resident memory
score     the final policies' objective: the daily P&L, of which the optimum is 0.0937; for sac the
          pendulum's return; and for pathwise minus the price of a hedge, at best −2.646. JAX tests
          every seed on the same paths, which leaves luck in its figure: about 0.006 in the P&L
`

// peak measures one core's floating-point operations a second. It is 0 on a GPU.
func (o options) peak() float64 {
	if o.device != "cpu" {
		return 0
	}
	return cpu.New(1).Peak()
}

// takeTurns alternates the two sides, so that a change in the machine's load falls on both.
func (o options) takeTurns(ctx context.Context, w workload) (ours, theirs []measurement, err error) {
	for range o.rounds {
		m, err := o.runShoal(ctx, w, o.cores())
		if err != nil {
			return ours, theirs, err
		}
		ours = append(ours, m)
		if o.python == "" {
			continue
		}
		if m, err = o.runPeer(ctx, w); err != nil {
			return ours, theirs, err
		}
		theirs = append(theirs, m)
	}
	return ours, theirs, nil
}

// noteFailure prints the row of work that gave no figures, and returns the error with the work's name.
func noteFailure(out io.Writer, name string, seeds int, err error) error {
	outcome := "failed"
	if errors.Is(err, context.DeadlineExceeded) {
		outcome = "not finished within the budget"
	}
	fmt.Fprintf(out, "%-22s %6d  %s\n", name, seeds, outcome)
	return fmt.Errorf("%s at %d seeds: %w", name, seeds, err)
}

func fixed(v float64, digits int) string { return fmt.Sprintf("%.*f", digits, v) }
func percent(share float64) string       { return fixed(100*share, 0) + "%" }

//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A sweep is workloads that take the same steps and updates from different numbers of
// environments, the fewest first. It shows what it costs to act on a few rows at a time.
type sweep []workload

// sweepName is the name that all workloads of a sweep share.
func (l label) sweepName() string {
	l.envs = 0
	return l.name()
}

// splitSweeps groups the workloads whose names give a number of environments, and leaves the rest in order.
func splitSweeps(workloads []workload) (rest []workload, sweeps []sweep) {
	for _, w := range workloads {
		if w.envs == 0 {
			rest = append(rest, w)
			continue
		}
		i := slices.IndexFunc(sweeps, func(s sweep) bool { return s[0].sweepName() == w.sweepName() && s[0].seeds == w.seeds })
		if i < 0 {
			sweeps = append(sweeps, sweep{w})
		} else {
			sweeps[i] = append(sweeps[i], w)
		}
	}
	for _, s := range sweeps {
		slices.SortFunc(s, func(a, b workload) int { return cmp.Compare(a.envs, b.envs) })
	}
	return rest, sweeps
}

const sweepRow = "%-22s %6v %6v %9s %6s %12s %9s\n"

const sweepLegend = `
s a seed  seconds of training, divided by the seeds
ratio     that time over the time with the most environments, for the same steps and updates
score     the final policies' objective: on cartpole the return, at best 500
`

// compareSweeps prints each sweep's rows as soon as they are measured.
func (o options) compareSweeps(ctx context.Context, out io.Writer, sweeps []sweep) (failures error) {
	fmt.Fprintf(out, "\n"+sweepRow, "work", "seeds", "envs", "s a seed", "ratio", "steps/s", "score")
	for _, s := range sweeps {
		medians, err := o.runInTurn(ctx, s)
		switch {
		case errors.Is(err, context.Canceled):
			return err
		case err != nil:
			failures = errors.Join(failures, noteFailure(out, s[0].sweepName(), s[0].seeds, err))
		default:
			s.print(out, medians)
		}
	}
	fmt.Fprint(out, sweepLegend)
	return failures
}

// runInTurn alternates the workloads, so that a change in the machine's load falls on all of them.
func (o options) runInTurn(ctx context.Context, s sweep) (medians []measurement, err error) {
	runs := make([][]measurement, len(s))
	for range o.rounds {
		for i, w := range s {
			m, err := o.runShoal(ctx, w, o.cores())
			if err != nil {
				return nil, err
			}
			runs[i] = append(runs[i], m)
		}
	}
	for _, rounds := range runs {
		medians = append(medians, median(rounds))
	}
	return medians, nil
}

// print takes a measurement for each workload.
func (s sweep) print(out io.Writer, measurements []measurement) {
	withMostEnvs := measurements[len(s)-1]
	for i, w := range s {
		m := measurements[i]
		fmt.Fprintf(out, sweepRow, w.name(), w.seeds, w.envs,
			fixed(m.Train/float64(w.seeds), 3), fixed(m.Train/withMostEnvs.Train, 2), fixed(m.Speed, 0), fixed(m.Score, 1))
	}
}

package cli

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/backtest"
)

const signalHelp = `Follow a run's final policy through a price file, and print its positions as CSV.
The last line, which starts with #, is the next order.

The policy is the vote of an agent's seeds, or one seed, as trained on all the run's data.
It starts flat at the file's first bar. Each row has the position that was ordered at that
close, the units of each leg that are held after it, and whether the policy trained
on these very prices. Positions on such bars are in sample, and prove nothing.`

const signalExamples = `  shoal signal runs/pair a.csv b.csv | tail
  shoal signal runs/oil brent.csv --agent ppo --seed 3`

func newSignal() *cobra.Command {
	var (
		target targetFlags
		agent  string
		seed   int
	)
	cmd := &cobra.Command{
		Use:     "signal DIR FILE [HEDGE]",
		Short:   "Print a trained policy's positions on a price file, and its next order",
		Long:    signalHelp,
		Example: signalExamples,
		Args:    takes(2, 3, "a run folder and one or two price files"),
		RunE: func(cmd *cobra.Command, args []string) error {
			opened, err := target.open(cmd, args)
			if err != nil {
				return err
			}
			signal, err := opened.Signal(agent, seed)
			if err != nil {
				return err
			}
			who := fmt.Sprintf("seed %d", seed)
			if seed == backtest.Vote {
				who = "the vote of " + count(signal.Voters, "seed")
			}
			log := cmd.ErrOrStderr()
			fmt.Fprintf(log, "policy: %s of %s\n", who, signal.Agent)
			if signal.Verdict != "" {
				fmt.Fprintln(log, "the run's verdict:", signal.Verdict)
			}
			printLines(log, slices.Concat(signal.Market.Notes, opened.Notes))
			return target.compute(func(executor graph.Executor) error {
				entries, err := signal.Run(cmd.Context(), executor)
				if err != nil {
					return err
				}
				return printSignal(cmd.OutOrStdout(), signal, entries, args[1:])
			})
		},
	}
	target.add(cmd)
	cmd.Flags().StringVar(&agent, "agent", "", "The agent's `NAME`, where the run has several learners.")
	addNumber(cmd, &seed, "seed", "One seed, in place of the vote of all.")
	return cmd
}

func printSignal(out io.Writer, s *backtest.Signal, entries iter.Seq2[int, history.Entry], files []string) error {
	w := bufio.NewWriter(out)
	m := s.Market
	header := "date,price,order,position,in_training"
	if m.Hedge != nil {
		header = "date,price,hedge_price,order,position,hedge_position,in_training"
	}
	fmt.Fprintln(w, header)
	var before, last int8
	for bar, e := range entries {
		price, hedge := m.Legs(bar)
		holdings := m.Holdings(e.Position)
		prices := []float64{price, hedge}[:len(holdings)]
		fmt.Fprint(w, m.Date(bar))
		for _, x := range slices.Concat(prices, []float64{float64(e.Order)}, holdings) {
			fmt.Fprint(w, ",", strconv.FormatFloat(x+0, 'f', -1, 64)) // adding 0 turns −0 into 0
		}
		fmt.Fprintf(w, ",%t\n", s.InTraining[bar])
		before, last = last, e.Order
	}
	fmt.Fprintf(w, "# next order, as of %s: %s\n", m.Date(m.Len()-1), describeOrder(m, before, last, files))
	return w.Flush()
}

// describeOrder says what to trade in each leg's file, to go from one position to another.
func describeOrder(m *history.Market, from, to int8, files []string) string {
	side := []string{"short", "flat", "long"}[to+1]
	if from == to {
		return "none; stay " + side
	}
	var trades []string
	for leg, units := range m.Holdings(to - from) {
		verb := "buy"
		if units < 0 {
			verb = "sell"
		}
		if units != 0 {
			trades = append(trades, fmt.Sprintf("%s %.6g of %q", verb, math.Abs(units), filepath.Base(files[leg])))
		}
	}
	when := count(m.Delay, "bar") + " later"
	if m.Delay == 0 {
		when = "at that close"
	}
	return fmt.Sprintf("%s, %s, to be %s", strings.Join(trades, " and "), when, side)
}

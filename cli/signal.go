package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/report/terminal"
	"github.com/shoal-rl/shoal/study/backtest"
)

const signalHelp = `Follow a run's final policy through a price file, and print its positions as CSV.
The last line, which starts with #, is the next order, with the share of the seeds that agree.

The policy is the vote of an agent's seeds, or one seed, as trained on all the run's data.
It starts flat at the first bar whose inputs the file holds in full. Each row has the position
that was ordered at that close, the one that is held after it, and whether the policy trained
on these very prices. Positions on such bars are in sample, and prove nothing.`

const signalExamples = `  shoal signal runs/pair a.csv b.csv --position -1 --capital 250000 | tail -1
  shoal signal runs/oil brent.csv --agent ppo --seed 3
  shoal signal runs/etfs prices/ --position SPY=1,TLT=-1`

func newSignal() *cobra.Command {
	var (
		target  targetFlags
		agent   string
		seed    int
		held    []string
		capital float64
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
			if err := checkCapital(cmd, signal.Market, capital); err != nil {
				return err
			}
			if err := hold(signal, held); err != nil {
				return err
			}
			who := fmt.Sprintf("seed %d", seed)
			if seed == backtest.Vote {
				who = "the vote of " + count(signal.Voters, "seed")
			}
			log := cmd.ErrOrStderr()
			fmt.Fprintf(log, "policy: %s of %s\n", who, signal.Agent)
			if signal.Verdict != "" {
				fmt.Fprint(log, terminal.Wrap("", "the run's verdict: "+signal.Verdict))
			}
			printLines(log, slices.Concat(signal.Market.Notes, opened.Notes, signal.Notes))
			return target.compute(func(executor graph.Executor) error {
				orders, err := signal.Run(cmd.Context(), executor)
				if err != nil {
					return err
				}
				return orderPrinter{signal, capital, args[1:]}.print(cmd.OutOrStdout(), orders)
			})
		},
	}
	target.add(cmd)
	cmd.Flags().StringVar(&agent, "agent", "", "The agent's `NAME`, where the run has several learners.")
	addNumber(cmd, &seed, "seed", "One seed, in place of the vote of all.")
	cmd.Flags().StringSliceVar(&held, "position", nil,
		"The `POSITION` that you hold or have ordered, from -1 to 1; of many assets, TICKER=POSITION for each. The default is the policy's own.")
	cmd.Flags().Float64Var(&capital, "capital", 1, "The `AMOUNT` that a position of 1 is worth, in the prices' currency.")
	return cmd
}

func checkCapital(cmd *cobra.Command, m *history.Market, capital float64) error {
	switch {
	case !(capital > 0) || math.IsInf(capital, 1):
		return fmt.Errorf("--capital: %g is no amount; allowed: a number above 0", capital)
	case !m.InReturns && cmd.Flags().Changed("capital"):
		return errors.New("--capital: this policy trades in price units, where a position of 1 is one unit of the asset; leave it out")
	}
	return nil
}

// hold reads the values of --position.
func hold(s *backtest.Signal, held []string) error {
	if held == nil {
		return nil
	}
	positions := map[string]float64{}
	for _, entry := range held {
		at := strings.LastIndex(entry, "=") // which a ticker may have, as in CL=F
		position, err := strconv.ParseFloat(entry[at+1:], 64)
		if err != nil {
			return fmt.Errorf("--position: %q is no position; allowed: a number from -1 to 1, or of many assets TICKER=NUMBER", entry)
		}
		positions[entry[:max(0, at)]] = position
	}
	return s.Hold(positions)
}

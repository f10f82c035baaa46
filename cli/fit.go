package cli

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/envs/history/calibrate"
	"github.com/shoal-rl/shoal/internal/prices"
	"github.com/shoal-rl/shoal/internal/settings"
)

const fitHelp = `Fit an Ornstein–Uhlenbeck process to a price, or to the spread of a pair, and test
whether it reverts at all: by the augmented Dickey–Fuller test, or for a pair by
Engle and Granger's.

Then write a study in which agents train on such a process and are tested on the
history, with the same delay, costs and bars a year. That study fits the process
again on each fold's training part, since the figures shown here have seen the
whole file. No file is ever replaced.

Given a folder, or --assets, it tests every pair of the assets, corrects for their
number, and writes a study that picks pairs anew within each fold.`

const fitExamples = `  shoal fit gold.csv
  shoal fit brent.csv wti.csv --cost-bps 2 --out oil.yaml && shoal run oil.yaml
  shoal fit etfs/
  shoal fit closes.csv --assets EWA,EWC,GLD,GDX`

func newFit() *cobra.Command {
	var (
		market history.Prices
		out    string
	)
	settings.SetDefaults(&market)
	cmd := &cobra.Command{
		Use:     "fit FILE [HEDGE]",
		Short:   "Test prices for mean reversion, and write a study of them",
		Long:    fitHelp,
		Example: fitExamples,
		Args:    takes(1, 2, "a price file, two for a pair, or a folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			market.File, market.Hedge = args[0], optional(args, 1)
			if market.Many() {
				return screen(cmd, &market, out)
			}
			market.TrainOn = history.Fitted
			fit, err := calibrate.Fit(&market)
			if err != nil {
				return err
			}
			printAccount(cmd.ErrOrStderr(), &market)
			if out, err = writeStudy(fit, out); err != nil {
				return err
			}
			printFit(cmd.OutOrStdout(), &market, fit, out)
			if err := market.Check(); err != nil {
				fmt.Fprintf(cmd.ErrOrStderr(), "%s cannot run as it is: env.%v\n", out, err)
			} else {
				fmt.Fprintln(cmd.ErrOrStderr(), "run it with: shoal run", out)
			}
			return nil
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&out, "out", "",
		"The study `FILE` to write. The default is named after the price files, in the working directory.")
	addSettingFlags(cmd, slices.DeleteFunc(settings.Keys(&market), func(key settings.Key) bool { return !isFitFlag(key.Name) }))
	return cmd
}

// isFitFlag is true of the keys that say how the prices are read, and on what terms they are traded.
func isFitFlag(name string) bool {
	if slices.Contains([]string{"assets", "cost_bps", "borrow", "delay", "bars_per_year", "hedge_ratio", "from", "until"}, name) {
		return true
	}
	reading := settings.Keys(&prices.Layout{}, &prices.Cleaning{})
	return slices.ContainsFunc(reading, func(key settings.Key) bool { return key.Name == strings.TrimPrefix(name, "hedge_") })
}

// A studyWriter is a fit or a screen.
type studyWriter interface {
	Name() string
	Study(path string) (string, error)
}

// writeStudy returns the path that it wrote. With none given it takes the first name
// that is free, or that holds this very study already.
func writeStudy(fit studyWriter, path string) (string, error) {
	for n := 1; ; n++ {
		file := cmp.Or(path, fit.Name()+".yaml")
		if n > 1 {
			file = fmt.Sprintf("%s-%d.yaml", fit.Name(), n)
		}
		text, err := fit.Study(file)
		if err != nil || holds(file, text) {
			return file, err
		}
		if _, err := os.Lstat(file); err != nil || path != "" {
			return file, create(file, text)
		}
	}
}

func printFit(out io.Writer, market *history.Prices, fit *calibrate.Result, study string) {
	h := fit.History
	_, year := market.Year()
	text := fmt.Sprintf("bars\t%s from %s to %s; %s\n", commas(h.Len()), h.Date(0), h.Date(h.Len()-1), year)
	if h.Hedge != nil {
		text += fmt.Sprintf("hedge ratio\t%.6g\n", fit.Ratio)
	}
	process, test := fit.Process, fit.Test
	halfLife := "none"
	if bars := process.HalfLife(); !math.IsInf(bars, 0) {
		halfLife = fmt.Sprintf("%.1f bars", bars)
	}
	text += fmt.Sprintf("mean\t%.6g\nphi\t%.6g\nshock\t%.6g\nhalf-life\t%s\n", process.Mean, process.Phi, process.Shock, halfLife)
	text += fmt.Sprintf("test\t%s\nstatistic\t%.3f, with %s\n", fit.TestName, test.Statistic, count(test.Lags, "lag"))
	text += fmt.Sprintf("critical values\t%.3f (1%%), %.3f (5%%), %.3f (10%%)\n", test.Critical[0], test.Critical[1], test.Critical[2])
	text += fmt.Sprintf("bootstrap p\t%.4g\nstudy\t%s\n\n%s\n", test.P, study, fit.Finding())
	printAligned(out, text)
}

package cli

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/prices"
	"github.com/shoal-rl/shoal/internal/reversion"
	"github.com/shoal-rl/shoal/internal/settings"
)

const fitHelp = `Fit an Ornstein–Uhlenbeck process to a price, or to the spread of a pair, and test
whether it reverts at all: by the augmented Dickey–Fuller test, or for a pair by
Engle and Granger's.

Then write a study in which agents train on such a process and are tested on the
history, with the same delay, costs and bars a year. That study fits the process
again on each fold's training part, since the figures shown here have seen the
whole file. No file is ever replaced.`

const fitExamples = `  shoal fit gold.csv
  shoal fit brent.csv wti.csv --cost-bps 2 --out oil.yaml && shoal run oil.yaml`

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
		Args:    takes(1, 2, "a price file, or two for a pair"),
		RunE: func(cmd *cobra.Command, args []string) error {
			market.File, market.Hedge, market.TrainOn = args[0], append(args, "")[1], history.Fitted
			f, err := fitPrices(&market)
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.ErrOrStderr(), strings.Join(market.History().Account, "\n"))
			if out, err = f.writeStudy(out); err != nil {
				return err
			}
			if _, err := io.WriteString(cmd.OutOrStdout(), f.report(out)); err != nil {
				return failure{err}
			}
			if err := market.Check(); err != nil {
				fmt.Fprintf(cmd.ErrOrStderr(), "%s cannot run as it is: env.%v\n", out, err)
			} else {
				fmt.Fprintln(cmd.ErrOrStderr(), "run it with: shoal run", out)
			}
			return nil
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&out, "out", "", "The study `FILE` to write. The default is named after the price files, in the working directory.")
	addSettingFlags(cmd, slices.DeleteFunc(settings.Keys(&market), func(key settings.Key) bool { return !isFitFlag(key.Name) }))
	return cmd
}

// isFitFlag is true of the keys that say how the prices are read, and on what terms they are traded.
func isFitFlag(name string) bool {
	if slices.Contains([]string{"cost_bps", "borrow", "delay", "bars_per_year", "hedge_ratio", "from", "until"}, name) {
		return true
	}
	reading := settings.Keys(&prices.Layout{}, &prices.Cleaning{})
	return slices.ContainsFunc(reading, func(key settings.Key) bool { return key.Name == strings.TrimPrefix(name, "hedge_") })
}

// A fitted holds what the whole of a history says about reversion.
type fitted struct {
	*history.Prices
	ratio    float64
	process  reversion.OU
	test     reversion.Test
	testName string
}

func fitPrices(p *history.Prices) (*fitted, error) {
	if p.Hedge == "" && p.HedgeRatio != 0 {
		return nil, fmt.Errorf("--hedge-ratio needs a hedge; give its file after %s", p.File)
	}
	h, err := p.Read()
	if err != nil {
		return nil, err
	}
	if h.Len() < reversion.MinBars {
		return nil, fmt.Errorf("%s leaves %d bars, too few to fit; give at least %d", p.File, h.Len(), reversion.MinBars)
	}
	f, spread := &fitted{Prices: p, ratio: p.Calibrate(h.Len()).Ratio}, h.Price.Values
	if h.Hedge != nil {
		spread = reversion.Spread(spread, h.Hedge.Values, f.ratio)
	}
	switch {
	case still(h.Price.Values, h.Price.Values):
		return nil, fmt.Errorf("the price in %s never moves, so there is nothing to fit; check --price-column", p.File)
	case h.Hedge != nil && still(h.Hedge.Values, h.Hedge.Values):
		return nil, fmt.Errorf("the price in %s never moves, so it hedges nothing; check --hedge-price-column, or leave the hedge out", p.Hedge)
	case still(spread, h.Price.Values):
		return nil, fmt.Errorf("%s and %s move as one, which leaves no spread; give two different assets, or choose their columns with --price-column and --hedge-price-column", p.File, p.Hedge)
	case h.Hedge != nil && p.HedgeRatio == 0:
		f.test, f.testName = reversion.Cointegration(h.Price.Values, h.Hedge.Values), "Engle–Granger"
	default:
		f.test, f.testName = reversion.UnitRoot(spread), "augmented Dickey–Fuller"
	}
	f.process = reversion.Fit(spread)
	return f, nil
}

// still reports whether a series moves by no more than the rounding of the prices that it comes from.
func still(x, prices []float64) bool {
	return floats.Max(x)-floats.Min(x) <= 1e-9*floats.Norm(prices, math.Inf(1))
}

func (f *fitted) finding() string {
	subject := "price"
	if f.Hedge != "" {
		subject = "spread"
	}
	switch {
	case f.test.Reverts():
		return fmt.Sprintf("The %s reverts to its mean: the test rejects a random walk.\nWhether that pays for its costs, out of sample, is for the study to say.", subject)
	case f.test.RestsOnJumps():
		return fmt.Sprintf("There is no sign of mean reversion to rely on. The statistic rests on %s with an outsize move, and is %.3f\n"+
			"on the rest. Look for bad prices or splits, the largest move being on %s.",
			english.Plural(f.test.Jumps, "bar", ""), f.test.WithoutJumps, f.History().Date(f.test.LargestJump))
	case f.test.Statistic < f.test.Critical[1]:
		return fmt.Sprintf("There is no sign of mean reversion to rely on. The statistic passes the 5%% critical value,\n"+
			"but %.1f%% of random walks with this %s's volatility do as well, and the limit is %g%%.", 100*f.test.P, subject, 100*reversion.Level)
	}
	return fmt.Sprintf("There is no sign of mean reversion: the %s cannot be told from a random walk.\nA fit gives a random walk a half-life too, so do not trade on it.", subject)
}

func (f *fitted) report(study string) string {
	var text strings.Builder
	h, table := f.History(), tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, year := f.Year()
	fmt.Fprintf(table, "bars\t%s from %s to %s; %s\n", commas(h.Len()), h.Date(0), h.Date(h.Len()-1), year)
	if h.Hedge != nil {
		fmt.Fprintf(table, "hedge ratio\t%.6g\n", f.ratio)
	}
	halfLife := "none"
	if bars := f.process.HalfLife(); !math.IsInf(bars, 0) {
		halfLife = fmt.Sprintf("%.1f bars", bars)
	}
	fmt.Fprintf(table, "mean\t%.6g\nphi\t%.6g\nshock\t%.6g\nhalf-life\t%s\n", f.process.Mean, f.process.Phi, f.process.Shock, halfLife)
	fmt.Fprintf(table, "test\t%s\nstatistic\t%.3f, with %d %s\n", f.testName, f.test.Statistic, f.test.Lags, english.PluralWord(f.test.Lags, "lag", ""))
	fmt.Fprintf(table, "critical values\t%.3f (1%%), %.3f (5%%), %.3f (10%%)\n", f.test.Critical[0], f.test.Critical[1], f.test.Critical[2])
	fmt.Fprintf(table, "bootstrap p\t%.4g\nstudy\t%s\n", f.test.P, study)
	_ = table.Flush() // a Builder cannot fail
	return text.String() + "\n" + f.finding() + "\n"
}

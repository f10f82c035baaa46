package cli

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/prices"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/results"
)

const dataHelp = `Print a price file as shoal reads it: date,price, with ISO dates, oldest first.
It may be text, .xlsx or Parquet, and packed as .gz or .zip.
A folder, or a file with --assets, gives date,ticker,price, one asset after another.
Bids and asks add a column half_spread.

Standard error says how the file was read, which rows were dropped, and where it has
long gaps. A file that is ambiguous or broken, or may have an unadjusted split, is
refused with the line and the remedy.
Each flag is also a key of the prices environment, spelt with underscores.`

const dataExamples = `  shoal data AAPL.csv
  shoal data export.csv --date-format %d/%m/%Y --price-column Settle > clean.csv
  shoal data quotes.xlsx --sheet AAPL --splits adjust
  shoal data closes.csv --assets all
  shoal data eurusd.csv --bid-column Bid --ask-column Ask`

func newData() *cobra.Command {
	var source history.Source
	settings.SetDefaults(&source)
	cmd := &cobra.Command{
		Use:     "data FILE",
		Short:   "Print a price file as shoal reads it",
		Long:    dataHelp,
		Example: dataExamples,
		Args:    takes(1, 1, "one price file, or a folder of them"),
		RunE: func(cmd *cobra.Command, args []string) error {
			source.File = args[0]
			if source.Many() {
				return showAssets(cmd, &source)
			}
			return showSeries(cmd, &source)
		},
	}
	assets := slices.DeleteFunc(settings.Keys(&source), func(key settings.Key) bool { return key.Name != "assets" })
	addSettingFlags(cmd, append(assets, settings.Keys(&source.Layout, &source.Cleaning)...))
	return cmd
}

func showSeries(cmd *cobra.Command, source *history.Source) error {
	series, err := prices.Read(source.File, source.Layout)
	if err != nil {
		return err
	}
	if err := source.Clean(series); err != nil {
		return err
	}
	log := cmd.ErrOrStderr()
	printAccount(log, series)
	fmt.Fprintln(log, "  calendar:", series.Calendar())
	if gaps := series.LongGaps(); gaps != "" {
		fmt.Fprintln(log, "  long gaps:", gaps)
	}
	return printPrices(cmd.OutOrStdout(), false, series)
}

func showAssets(cmd *cobra.Command, source *history.Source) error {
	panel, err := source.ReadAssets()
	if err != nil {
		return err
	}
	printLines(cmd.ErrOrStderr(), panel.Account)
	fmt.Fprintln(cmd.ErrOrStderr(), "  calendar:", panel.Calendar())
	var all []*prices.Series
	for _, h := range panel.Assets {
		all = append(all, h.Price)
	}
	return printPrices(cmd.OutOrStdout(), true, all...)
}

// printPrices writes one series after another as CSV.
func printPrices(out io.Writer, withTickers bool, all ...*prices.Series) error {
	w := csv.NewWriter(out)
	write := func(date, ticker, price, halfSpread string) {
		cells := []string{date}
		if withTickers {
			cells = append(cells, ticker)
		}
		cells = append(cells, price)
		if halfSpread != "" {
			cells = append(cells, halfSpread)
		}
		_ = w.Write(cells) // the writer keeps its error
	}
	if all[0].HalfSpread == nil {
		write("date", "ticker", "price", "")
	} else {
		write("date", "ticker", "price", "half_spread")
	}
	for _, s := range all {
		ticker := results.AsText(s.Name)
		for bar, price := range s.Values {
			halfSpread := ""
			if s.HalfSpread != nil {
				halfSpread = strconv.FormatFloat(s.HalfSpread[bar], 'g', 9, 64) // later digits are the subtraction's rounding
			}
			write(s.Date(bar), ticker, strconv.FormatFloat(price, 'f', -1, 64), halfSpread)
		}
	}
	w.Flush()
	return w.Error()
}

package cli

import (
	"bufio"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/internal/prices"
	"github.com/shoal-rl/shoal/internal/settings"
)

const dataHelp = `Print a price file as shoal reads it: date,price, with ISO dates, oldest first.
It may be text, .xlsx or Parquet, and packed as .gz or .zip.

Standard error says how the file was read, which rows were dropped, and where it has
long gaps. A file that is ambiguous or broken, or may have an unadjusted split, is
refused with the line and the remedy.
Each flag is also a key of the prices environment, spelt with underscores.`

const dataExamples = `  shoal data AAPL.csv
  shoal data export.csv --date-format %d/%m/%Y --price-column Settle > clean.csv
  shoal data quotes.xlsx --sheet AAPL --splits adjust`

func newData() *cobra.Command {
	var (
		layout   prices.Layout
		cleaning prices.Cleaning
	)
	settings.SetDefaults(&cleaning)
	cmd := &cobra.Command{
		Use:     "data FILE",
		Short:   "Print a price file as shoal reads it",
		Long:    dataHelp,
		Example: dataExamples,
		Args:    takes(1, 1, "one price file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			series, err := prices.Read(args[0], layout)
			if err != nil {
				return err
			}
			if err := cleaning.Clean(series); err != nil {
				return err
			}
			log := cmd.ErrOrStderr()
			printAccount(log, series)
			fmt.Fprintln(log, "  calendar:", series.Calendar())
			if gaps := series.LongGaps(); gaps != "" {
				fmt.Fprintln(log, "  long gaps:", gaps)
			}
			return printSeries(cmd.OutOrStdout(), series)
		},
	}
	addSettingFlags(cmd, settings.Keys(&layout, &cleaning))
	return cmd
}

func printSeries(out io.Writer, s *prices.Series) error {
	w := bufio.NewWriter(out)
	fmt.Fprintln(w, "date,price")
	for i, price := range s.Values {
		fmt.Fprintln(w, s.Date(i)+","+strconv.FormatFloat(price, 'f', -1, 64))
	}
	return w.Flush()
}

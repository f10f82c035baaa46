package cli

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/internal/prices"
	"github.com/shoal-rl/shoal/internal/settings"
)

const dataHelp = `Print a price file as shoal reads it: date,price, with ISO dates, oldest first.
Standard error says how the file was read, and how many rows were dropped.
A file that is ambiguous or broken is refused, with the line and the remedy.
Each flag is also a key of the prices environment, spelt with underscores.`

const dataExamples = `  shoal data AAPL.csv
  shoal data export.csv --date-format %d/%m/%Y --price-column Settle > clean.csv`

func newData() *cobra.Command {
	var layout prices.Layout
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
			fmt.Fprintf(cmd.ErrOrStderr(), "%s\n  calendar: %s\n", strings.Join(series.Account(), "\n"), series.Calendar())
			if err := printSeries(cmd.OutOrStdout(), series); err != nil {
				return failure{err}
			}
			return nil
		},
	}
	addLayout(cmd, &layout, "")
	return cmd
}

// addLayout adds a flag for each key of a layout. The prefix is empty, or "hedge-".
func addLayout(cmd *cobra.Command, l *prices.Layout, prefix string) {
	l.Prefix = strings.ReplaceAll(prefix, "-", "_")
	fields := map[string]*string{
		"date_column": &l.DateColumn, "price_column": &l.PriceColumn, "date_format": &l.DateFormat,
		"decimal": &l.Decimal, "zone": &l.Zone, "ticker": &l.Ticker,
	}
	for _, key := range settings.Keys(l) {
		name, help := strings.ReplaceAll(key.Name, "_", "-"), key.Help
		if prefix != "" {
			help = "As --" + name + ", for the hedge."
		}
		cmd.Flags().StringVar(fields[key.Name], prefix+name, "", help)
	}
}

func printSeries(out io.Writer, s *prices.Series) error {
	w := bufio.NewWriter(out)
	fmt.Fprintln(w, "date,price")
	for i, price := range s.Values {
		fmt.Fprintln(w, s.Date(i)+","+strconv.FormatFloat(price, 'f', -1, 64))
	}
	return w.Flush()
}

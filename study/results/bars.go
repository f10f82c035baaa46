package results

import (
	"encoding/csv"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
)

// The files that only a study on a price history has.
const (
	BarsFile   = "bars.csv"   // a row for each agent, asset and bar
	TradesFile = "trades.csv" // a row for each trade
	AssetsFile = "assets.csv" // a row for each agent and each of many assets or pairs
)

// A Ledger is what agents did on a price history. That of a learner is what the majority vote of its seeds did.
type Ledger struct {
	Inputs []string // that any agent sees
	Bars   iter.Seq[Bar]
	Trades iter.Seq[Trade]
	Assets []AssetRow // empty unless there are many
}

// An AssetRow says whose an [AssetScore] is.
type AssetRow struct {
	Agent, Test string
	Point       int
	AssetScore
}

// A Bar is what one agent did with one asset or pair at one close.
type Bar struct {
	Agent, Test, Date, Asset string
	Point, Fold              int
	Price, Hedge, Ratio      float64 // the last two are 0 with no hedge

	Order, Position       float64
	Cost, PnL             float64
	MeanPosition, MeanPnL float64 // over the seeds

	Weight, Units, HedgeUnits float64
	Seen                      []float64 // each of the ledger's inputs in its scales, or NaN if the agent does not see it
}

// A Trade is one agent's stay on one side of an asset or a pair.
type Trade struct {
	Agent, Test, Asset  string
	Point               int
	Side                string
	EntryDate, ExitDate string
	Entry, Exit         float64 // the asset's prices
	Bars                int
	PnL                 float64
	Reason              string
}

// LedgerFiles lists the files that may hold a [Ledger].
func LedgerFiles() []string { return []string{BarsFile, TradesFile, AssetsFile} }

// Files lists those that this one has. A nil ledger has none.
func (l *Ledger) Files() []string {
	switch {
	case l == nil:
		return nil
	case l.Assets == nil:
		return []string{BarsFile, TradesFile}
	}
	return LedgerFiles()
}

// WriteFile writes the content of one of [LedgerFiles]: by agent, then market, then date.
func (l *Ledger) WriteFile(w io.Writer, name string) error {
	switch name {
	case TradesFile:
		return l.writeTrades(w)
	case AssetsFile:
		return l.writeAssets(w)
	}
	header := []string{
		"agent", "point", "test", "fold", "date", "price", "hedge_price",
		"order", "position", "hedge_position", "cost", "pnl", "mean_position", "mean_pnl", "asset", "weight", "units", "hedge_units",
	}
	for _, input := range l.Inputs {
		header = append(header, "seen_"+input)
	}
	return writeRows(w, header, l.Bars, func(row []string, b Bar) []string {
		row = append(row, AsText(b.Agent), strconv.Itoa(b.Point), b.Test, strconv.Itoa(b.Fold), b.Date)
		row = withAmounts(row, b.Price, b.Hedge, b.Order, b.Position, -b.Ratio*b.Position, b.Cost, b.PnL, b.MeanPosition, b.MeanPnL)
		row = withAmounts(append(row, AsText(b.Asset)), b.Weight, b.Units, b.HedgeUnits)
		for _, x := range b.Seen {
			row = append(row, amount(x, 6))
		}
		return row
	})
}

func (l *Ledger) writeTrades(w io.Writer) error {
	header := []string{
		"agent", "point", "test", "asset", "side", "entry_date", "exit_date", "entry_price", "exit_price",
		"pnl", "hit", "holding_bars", "closed_by",
	}
	return writeRows(w, header, l.Trades, func(row []string, t Trade) []string {
		row = append(row, AsText(t.Agent), strconv.Itoa(t.Point), t.Test, AsText(t.Asset), t.Side, t.EntryDate, t.ExitDate)
		hit := "0"
		if t.PnL > 0 {
			hit = "1"
		}
		return append(withAmounts(row, t.Entry, t.Exit, t.PnL), hit, strconv.Itoa(t.Bars), t.Reason)
	})
}

func (l *Ledger) writeAssets(w io.Writer) error {
	header := []string{
		"agent", "point", "test", "asset", "bars", "trades", "contribution", "profit", "sharpe", "max_drawdown", "hit_rate", "holding_bars",
	}
	return writeRows(w, header, slices.Values(l.Assets), func(row []string, a AssetRow) []string {
		row = append(row, AsText(a.Agent), strconv.Itoa(a.Point), a.Test, AsText(a.Asset), strconv.Itoa(a.Bars), strconv.Itoa(a.Trades))
		for _, x := range []Number{a.Contribution, a.Profit, a.Sharpe, a.Drawdown, a.HitRate, a.HoldingBars} {
			row = append(row, amount(float64(x), 7))
		}
		return row
	})
}

func writeRows[T any](w io.Writer, header []string, rows iter.Seq[T], fields func([]string, T) []string) error {
	out := csv.NewWriter(w)
	_ = out.Write(header) // the writer keeps its first error
	row := slices.Clone(header)
	for next := range rows {
		if err := out.Write(fields(row[:0], next)); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func withAmounts(row []string, amounts ...float64) []string {
	for _, x := range amounts {
		row = append(row, amount(x, 12))
	}
	return row
}

// amount leaves a missing value empty.
func amount(x float64, digits int) string {
	if math.IsNaN(x) {
		return ""
	}
	return strconv.FormatFloat(x+0, 'g', digits, 64) // adding 0 turns −0 into 0
}

package study

import (
	"fmt"
	"io"
	"math"
	"slices"
	"text/tabwriter"

	"gonum.org/v1/gonum/stat"
)

// A Summary describes one agent in one test, over the seeds that did not fail.
type Summary struct {
	OK, Failed      int // seeds
	MeanPnL, Sharpe Spread
}

// A Spread describes a figure over seeds. What there are too few seeds for is NaN.
type Spread struct {
	Mean, Deviation, Min, Max float64
}

// Summary summarises one agent in one test, counted in the config's order.
func (r *Results) Summary(agent, test int) Summary {
	var pnl, sharpe []float64
	for seed := range r.Config.Seeds {
		if s := r.Score(agent, seed, test); s.Status == OK {
			pnl, sharpe = append(pnl, s.MeanPnL), append(sharpe, s.Sharpe)
		}
	}
	return Summary{len(pnl), r.Config.Seeds - len(pnl), spread(pnl), spread(sharpe)}
}

func spread(values []float64) Spread {
	if len(values) == 0 {
		return Spread{math.NaN(), math.NaN(), math.NaN(), math.NaN()}
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	return Spread{mean, deviation, slices.Min(values), slices.Max(values)}
}

// WriteTable prints the summary of every agent in every test.
func (r *Results) WriteTable(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "test\tagent\tok\tfailed\tdaily P&L\t     sd\t    min\t    max\tSharpe\t    sd\t   min\t   max")
	for t, test := range r.Config.Tests {
		for a, agent := range r.Config.Agents {
			s := r.Summary(a, t)
			fmt.Fprintf(table, "%s\t%s\t%d\t%d\t  %s\t%s\n", test.Name, agent.Name, s.OK, s.Failed, s.MeanPnL.cells(4), s.Sharpe.cells(3))
		}
	}
	return table.Flush()
}

func (s Spread) cells(decimals int) string {
	width := len("-0.") + decimals
	cell := func(x float64) string {
		if math.IsNaN(x) {
			return fmt.Sprintf("%*s", width, "-")
		}
		return fmt.Sprintf("%*.*f", width, decimals, x)
	}
	return cell(s.Mean) + "\t" + cell(s.Deviation) + "\t" + cell(s.Min) + "\t" + cell(s.Max)
}

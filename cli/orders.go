package cli

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/study/backtest"
	"github.com/shoal-rl/shoal/study/results"
)

// An orderPrinter writes what shoal signal found.
type orderPrinter struct {
	*backtest.Signal
	capital float64
	files   []string
}

func (p orderPrinter) print(out io.Writer, orders *backtest.Orders) error {
	w := csv.NewWriter(out)
	header, _ := p.row(&history.Entry{Instrument: p.Market.Instruments[0]})
	_ = w.Write(header) // the writer keeps its first error
	for c := range orders.Closes {
		for at := range c.Entries {
			_, fields := p.row(&c.Entries[at])
			_ = w.Write(fields)
		}
	}
	w.Flush()
	err := w.Error()
	for _, o := range orders.Next {
		subject := "order"
		if o.Name != "" {
			subject += fmt.Sprintf(" in %q", o.Name)
		}
		if err == nil {
			_, err = fmt.Fprintf(out, "# next %s, as of %s: %s\n", subject, o.Date(o.Len()-1), p.describe(o))
		}
	}
	return err
}

// row has the columns that suit the market, with their names.
func (p orderPrinter) row(e *history.Entry) (names, fields []string) {
	add := func(wanted bool, name, field string) {
		if wanted {
			names, fields = append(names, name), append(fields, field)
		}
	}
	number := func(x float64) string { return strconv.FormatFloat(x+0, 'f', -1, 64) } // adding 0 turns −0 into 0
	pair, prices := e.Hedge != nil, e.Prices(e.Bar)
	sized := p.Market.InReturns || p.Market.VolatilityTarget > 0
	add(true, "date", e.Date(e.Bar))
	add(e.Name != "", "asset", results.AsText(e.Name))
	add(true, "price", number(prices.Asset))
	add(pair, "hedge_price", number(prices.Hedge))
	add(true, "order", number(e.Order))
	add(true, "position", number(e.Position))
	add(pair, "hedge_position", number(-e.Ratio*e.Position))
	add(true, "in_training", strconv.FormatBool(p.InTraining(e.Instrument, e.Bar)))
	add(sized, "units", number(p.capital*e.Units.Asset))
	add(sized && pair, "hedge_units", number(p.capital*e.Units.Hedge))
	return names, fields
}

// describe says what to trade, what is then held, and how many seeds agree.
func (p orderPrinter) describe(o backtest.Order) string {
	if o.Cases != nil {
		var cases []string
		for _, c := range o.Cases {
			cases = append(cases, fmt.Sprintf("from %.3g to %.3g", c[0], c[1]))
		}
		return "it depends on the position that you hold, so give --position: " + strings.Join(cases, ", ")
	}
	position := history.SideName(o.To.Position)
	if size := math.Abs(o.To.Position); size != 0 && size != 1 {
		position += fmt.Sprintf(" %g", size)
	}
	text := "none; stay " + position
	if trades := p.legs(o, o.Trade, "buy ", "sell "); trades != "" {
		when := count(p.Market.Delay, "bar") + " later"
		if p.Market.Delay == 0 {
			when = "at that close"
		}
		text = fmt.Sprintf("%s, %s, to be %s", trades, when, position)
	}
	if held := p.legs(o, o.Holdings, "", "-"); p.Market.InReturns && held != "" {
		text += fmt.Sprintf(", holding %s for a capital of %s", held, strconv.FormatFloat(p.capital, 'f', -1, 64))
	}
	if p.Voters > 1 {
		text += fmt.Sprintf("; %d of %d seeds agree (%.0f%%)", o.Agreeing, p.Voters, 100*float64(o.Agreeing)/float64(p.Voters))
	}
	return text
}

// legs names the units of each leg for the capital, after a word for their sign.
func (p orderPrinter) legs(o backtest.Order, units history.Legs, positive, negative string) string {
	names := []string{o.Price.Name}
	if o.Hedge != nil {
		names = append(names, o.Hedge.Name)
	}
	for leg := range names {
		if o.Name == "" {
			names[leg] = filepath.Base(p.files[leg])
		}
	}
	var parts []string
	for leg, x := range []float64{units.Asset, units.Hedge} {
		sign := positive
		if x < 0 {
			sign = negative
		}
		if x != 0 {
			parts = append(parts, fmt.Sprintf("%s%.6g of %q", sign, math.Abs(p.capital*x), names[leg]))
		}
	}
	return strings.Join(parts, " and ")
}

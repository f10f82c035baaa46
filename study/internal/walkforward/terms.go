package walkforward

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/shoal-rl/shoal/envs/history"
)

// terms says how a history is traded.
func terms(p *history.Prices) []string {
	panel := p.Panel()
	_, year := p.Year()
	of := ""
	if p.Many() {
		of = " of " + english.Plural(len(panel.Assets), "asset", "")
	}
	lines := []string{
		fmt.Sprintf("The history has %s bars%s, from %s to %s. Figures are annualised at %s.",
			humanize.Comma(int64(panel.Len())), of, panel.Date(0), panel.Date(panel.Len()-1), year),
		fillTerm(p) + " " + costTerm(p) + " " + unitTerm(p),
	}
	if limits := controlTerms(p); limits != nil {
		lines = append(lines, "All but the benchmarks "+english.WordSeries(limits, "and")+".")
	}
	if p.TrainOn == history.Fitted {
		lines = append(lines, "Agents train on an ou market that is fitted to the training bars, and are scored on the history itself.")
	}
	return append(lines, panel.Notes...)
}

func fillTerm(p *history.Prices) string {
	switch p.Delay {
	case 0:
		return "Orders are filled at the very close that they were decided on, which flatters any result."
	case 1:
		return "Orders are filled one bar after their signal."
	}
	return fmt.Sprintf("Orders are filled %d bars after their signal.", p.Delay)
}

func costTerm(p *history.Prices) string {
	costs := fmt.Sprintf("A trade costs %g basis points of the value traded", p.Cost)
	if h := p.Panel().Assets[0]; h.HalfSpread != nil || h.HedgeHalfSpread != nil {
		costs += " and half the distance from bid to ask"
	}
	if p.Borrow > 0 {
		costs += fmt.Sprintf(", and a short leg %.4g%% a year", 100*p.Borrow)
	}
	return costs + "."
}

func unitTerm(p *history.Prices) string {
	if p.InReturns() {
		switch {
		case p.Trade == history.Allocate:
			return "P&L is a return on capital, all of which is shared among the assets that an agent picks."
		case p.Trade == history.Pairs:
			return "P&L is a return on capital, which is shared equally among the pairs that each fold picks on its training bars."
		case p.Many():
			return "P&L is a return on capital, of which each asset has an equal share while it trades."
		case p.Hedge != "":
			return "P&L is a return on capital, and the two legs of a position of 1 together are worth that capital."
		}
		return "P&L is a return on capital, and a position of 1 is worth that capital."
	}
	unit := "P&L is in price units, for one unit of the asset"
	if p.Many() {
		unit = strings.Replace(unit, "the asset", "each asset", 1)
	}
	if p.Hedge != "" || p.Trade == history.Pairs {
		unit += " against its hedge"
	}
	if date := p.NearZero(); date != "" {
		unit += ", since on " + date + " a price is near or below zero and so has no return"
	}
	return unit + "."
}

func controlTerms(p *history.Prices) (limits []string) {
	size := func(x float64) string {
		if p.InReturns() {
			return fmt.Sprintf("%.4g%%", 100*x)
		}
		return fmt.Sprintf("%g price units", x)
	}
	if p.VolatilityTarget > 0 {
		limits = append(limits, fmt.Sprintf("scale positions, by up to %g, to a volatility of %s a year", p.MaxLeverage, size(p.VolatilityTarget)))
	}
	if p.StopLoss > 0 {
		limits = append(limits, "close a trade that has lost "+size(p.StopLoss))
	}
	if p.MaxHolding > 0 {
		limits = append(limits, "close a trade after "+english.Plural(p.MaxHolding, "bar", ""))
	}
	return limits
}

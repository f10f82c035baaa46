package calibrate

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/reversion"
)

// A Result is what a history says about mean reversion.
type Result struct {
	Ratio    float64 // of the hedge; 0 with none
	Process  reversion.OU
	Test     reversion.Test
	TestName string

	prices  *history.Prices
	History *history.History
}

// Fit reads the prices, and fits and tests their spread. Its errors are bad input, and name the flags of shoal fit.
func Fit(p *history.Prices) (*Result, error) {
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
	r := &Result{Ratio: p.Fit(h, p.HedgeRatio).Ratio, prices: p, History: h}
	price := h.Price.Values
	spread := price
	if h.Hedge != nil {
		spread = reversion.Spread(price, h.Hedge.Values, r.Ratio)
	}
	switch {
	case constant(price, price):
		return nil, fmt.Errorf("the price in %s never moves, so there is nothing to fit; check --price-column", p.File)
	case h.Hedge != nil && constant(h.Hedge.Values, h.Hedge.Values):
		return nil, fmt.Errorf("the price in %s never moves, so it hedges nothing; check --hedge-price-column, or leave the hedge out", p.Hedge)
	case constant(spread, price):
		return nil, fmt.Errorf("%s and %s move as one, which leaves no spread; "+
			"give two different assets, or choose their columns with --price-column and --hedge-price-column", p.File, p.Hedge)
	case h.Hedge != nil && p.HedgeRatio == 0:
		r.Test, r.TestName = reversion.Cointegration(price, h.Hedge.Values), "Engle–Granger"
	default:
		r.Test, r.TestName = reversion.UnitRoot(spread), "augmented Dickey–Fuller"
	}
	r.Process = reversion.Fit(spread)
	return r, nil
}

// constant reports whether a series moves by no more than the rounding of the prices that it comes from.
func constant(x, prices []float64) bool {
	return floats.Max(x)-floats.Min(x) <= 1e-9*floats.Norm(prices, math.Inf(1))
}

// Finding says in two lines whether the prices revert.
func (r *Result) Finding() string {
	subject := "price"
	if r.prices.Hedge != "" {
		subject = "spread"
	}
	switch test := r.Test; {
	case test.Reverts():
		return fmt.Sprintf("The %s reverts to its mean: the test rejects a random walk.\n"+
			"Whether that pays for its costs, out of sample, is for the study to say.", subject)
	case test.RestsOnJumps():
		return fmt.Sprintf("There is no sign of mean reversion to rely on. The statistic rests on %s with an outsize move, and is %.3f\n"+
			"on the rest. Look for bad prices or splits, the largest move being on %s.",
			english.Plural(test.Jumps, "bar", ""), test.WithoutJumps, r.History.Date(test.LargestJump))
	case test.Statistic < test.Critical[1]:
		return fmt.Sprintf("There is no sign of mean reversion to rely on. The statistic passes the 5%% critical value,\n"+
			"but %.1f%% of random walks with this %s's volatility do as well, and the limit is %g%%.", 100*test.P, subject, 100*reversion.Level)
	}
	return fmt.Sprintf("There is no sign of mean reversion: the %s cannot be told from a random walk.\n"+
		"A fit gives a random walk a half-life too, so do not trade on it.", subject)
}

package supervised

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/stats"
)

// This file shows a price history as a series of returns.

func (p *Prices) forecast() forecast {
	f := forecast{target: p.Target, horizon: p.Horizon, delay: p.Delay, window: p.Window, only: p.only}
	if p.Target == moveTarget {
		f.horizon = 1
	}
	return f
}

func (p *Prices) showing(only []average) Task {
	shown := *p
	shown.only = only
	return &shown
}

// showsReturns is false where examples have the spread and its change, as a trading agent sees them.
func (p *Prices) showsReturns() bool { return p.Target != moveTarget || p.only != nil }

// firstNotPositive returns the first bar at which a leg's price is 0 or less, or else the number of bars.
func firstNotPositive(h *history.History) int {
	for bar, price := range h.Price.Values {
		if price <= 0 || h.Hedge != nil && h.Hedge.Values[bar] <= 0 {
			return bar
		}
	}
	return h.Len()
}

// relative reports whether moves are divided by prices. The test has no say in that.
func (p *Prices) relative() bool {
	return p.Relative && p.Target != moveTarget && firstNotPositive(p.table) > p.firstTest()
}

func (p *Prices) checkReturns() error {
	if p.Target == moveTarget {
		return nil
	}
	for _, part := range []*Prices{p, p.Validation().(*Prices)} {
		if bar := firstNotPositive(part.table); part.relative() && bar < part.table.Len() {
			return fmt.Errorf("relative: a price on %s is not positive, so the move from it is no return; "+
				"allowed: relative: false, which takes moves in price, or an earlier until", p.table.Date(bar))
		}
	}
	return p.forecast().checkSize(p.table.Len(), len(p.table.Features))
}

// returns has the one that ends at each bar, and 0 for the first. A pair's is over the value of both its legs.
func (p *Prices) returns(ratio float64) []float64 {
	spread, value := slices.Clone(p.table.Price.Values), slices.Clone(p.table.Price.Values)
	if p.table.Hedge != nil {
		floats.AddScaled(spread, -ratio, p.table.Hedge.Values)
		floats.AddScaled(value, math.Abs(ratio), p.table.Hedge.Values)
	}
	moves := stats.Moves(spread)
	if p.relative() {
		floats.Div(moves, value[:len(moves)])
	}
	return append([]float64{0}, moves...)
}

// returnExamples scales the returns and the features by the training bars. It reads no bar after the last example's target.
func (p *Prices) returnExamples(b *graph.Block, first, count int) (x, y graph.Expr) {
	calibration := p.Fit(p.trainingBars(), p.HedgeRatio)
	returns := p.returns(calibration.Ratio)
	trained := returns[p.firstTrained()+1 : p.firstTest()+1]
	if p.Scaling != history.PlainScaling {
		trained = stats.Inliers(trained)
	}
	scale := cmp.Or(floats.Norm(trained, 2)/math.Sqrt(float64(len(trained))), 1)

	bars := first + count + p.gap() + 1
	var features []graph.Expr
	for i, f := range p.table.Features {
		features = append(features, standardised(b, f.Values[:bars], calibration.Features[i].Centre, calibration.Features[i].Scale))
	}
	return p.forecast().examples(standardised(b, returns[:bars], 0, scale), features, b.Iota(count).Add(first))
}

func standardised(b *graph.Block, values []float64, centre, scale float64) graph.Expr {
	scaled := make([]float32, len(values))
	for i, x := range values {
		scaled[i] = float32((x - centre) / scale)
	}
	return b.Const(scaled, len(scaled))
}

package export

import (
	"math"

	"github.com/shoal-rl/shoal/envs/history"
)

// An instrument is the prices that a model is given. This file works out from them what package history does,
// in float64 as there, which the operations of package graph cannot. A test holds the two to the same orders.
type instrument struct {
	market       *history.Market
	price, hedge series
	ratio        series // at each bar that has one
	paired       bool
}

// roll fits the hedge ratio to each full window.
func (i *instrument) roll(window int) {
	y, x := i.price.fromLatest(), i.hedge.fromLatest()
	covariation := func(a, b series) series {
		return a.times(b).sums(window).less(a.sums(window).times(b.sums(window)).by("Div", float64(window)))
	}
	variation := covariation(x, x)
	i.ratio = covariation(x, y).over(variation).where(beyondRounding(variation, x.times(x).sums(window)))
}

func beyondRounding(variation, size series) series {
	return variation.combine("Greater", size.by("Mul", history.Rounding))
}

// spread is the first less the ratio times the second.
func (i *instrument) spread(price, hedge, ratio series) series {
	if !i.paired {
		return price
	}
	return price.less(hedge.times(ratio))
}

func (i *instrument) gross() series {
	gross := i.price.apply("Abs")
	if i.paired {
		gross = gross.plus(i.hedge.times(i.ratio).apply("Abs"))
	}
	return gross
}

// moves has what a position of 1 gained into each bar.
func (i *instrument) moves() series {
	moves := i.price.less(i.price.before())
	if i.paired {
		moves = i.spread(moves, i.hedge.less(i.hedge.before()), i.ratio.before())
	}
	if i.market.Calibration.Returns {
		moves = moves.over(i.gross().before())
	}
	return moves
}

// indicator computes one at each of the latest bars.
func (i *instrument) indicator(n history.Indicator, bars int) series {
	own, scale := i.market.Windows(n)
	var values series
	switch n.Kind {
	case history.ZScore:
		values = i.zScores(own)
	case history.Return:
		values = i.moves().sums(own).over(i.moves().sizes(scale)).by("Div", math.Sqrt(float64(own)))
	case history.Trend:
		values = i.moves().weighed(n.TrendWeights(own), bars).over(i.moves().sizes(scale))
	case history.Volatility:
		usual := i.moves().sizes(scale)
		values = i.moves().sizes(own).less(usual).over(usual).by("Mul", n.Gain(own))
	case history.RSI:
		values = i.moves().sums(own).over(i.moves().apply("Abs").sums(own)).by("Mul", n.Gain(own))
	}
	return values.latest(bars).by("Max", -history.Farthest).by("Min", history.Farthest)
}

func (i *instrument) zScores(window int) series {
	y := i.price
	if !i.paired && i.market.Calibration.Returns {
		y = y.apply("Abs").by("Max", history.SmallestPrice).apply("Log")
	}
	y = y.fromLatest()
	latest, sum := y, y.sums(window)
	size := y.times(y).sums(window)
	squares := size
	if i.paired {
		x := i.hedge.fromLatest()
		latest, sum = i.spread(y, x, i.ratio), i.spread(sum, x.sums(window), i.ratio)
		size = size.plus(x.times(x).sums(window).times(i.ratio).times(i.ratio))
		squares = size.less(x.times(y).sums(window).times(i.ratio).by("Mul", 2))
	}
	n := float64(window)
	variation := squares.less(sum.times(sum).by("Div", n))
	return latest.less(sum.by("Div", n)).over(variation.by("Div", n).apply("Sqrt")).where(beyondRounding(variation, size))
}

// volatility is the size of the latest moves.
func (i *instrument) volatility() series {
	_, window := i.market.Windows(history.Change.Indicator)
	return i.moves().sizes(window).latest(1)
}

package history

import (
	"errors"
	"math"
)

// Terms holds the keys that say how a history is traded.
type Terms struct {
	Units         string  `key:"units" default:"auto" oneof:"auto returns price" help:"Whether a position of 1 is worth one unit of capital, so that P&L is a return, or holds one unit of the asset, so that P&L is in price units. auto takes returns, unless prices come near zero or below it."`
	HedgeRatio    float64 `key:"hedge_ratio" default:"0" range:"[-1e12, 1e12]" help:"Units of the hedge that are sold for each unit bought; 0 fits it by least squares on each training part."`
	HedgeLookback int     `key:"hedge_lookback" default:"0" range:"[0, 100000]" unit:"bars" help:"Unless 0, the hedge ratio is fitted anew at every bar, to so many of the latest. Each change of the hedge is paid for."`
	Cost          float64 `key:"cost_bps" default:"5" range:"[0, 10000]" unit:"basis points" help:"Cost of a trade, on the absolute value traded in each leg. With bid and ask columns, half their distance is paid as well."`
	Borrow        float64 `key:"borrow" default:"0" range:"[0, 10]" help:"Yearly cost of borrowing, as a share of a short leg's absolute value: 0.02 is 2%. It is paid for calendar time."`
	Delay         int     `key:"delay" default:"1" range:"[0, 256]" unit:"bars" help:"How long after its signal an order is filled. With 0 it gets the very close that it was decided on, which real orders do not."`
	Carry         bool    `key:"carry_positions" default:"true" help:"Let positions and waiting orders pass from one fold to the next. Otherwise every fold starts and ends flat."`

	Trade string `key:"trade" default:"each" oneof:"each allocate pairs" help:"What one policy does with many assets: time each with an equal share of the capital, share all the capital among those that it picks, or trade the pairs that revert most in each training part."`
	Pairs int    `key:"pairs" default:"5" range:"[1, 1000]" help:"Under trade: pairs, the most pairs that a fold picks."`

	Sizing
	Controls
	Inputs
	Calibrator
}

// The values of [Terms.Units] that make a choice.
const (
	Returns    = "returns"
	PriceUnits = "price"
)

// The values of [Terms.Trade].
const (
	Each     = "each"
	Allocate = "allocate"
	Pairs    = "pairs"
)

// Sizing holds the keys that say which positions an agent may order.
type Sizing struct {
	Sizes    int  `key:"sizes" default:"1" range:"[0, 10]" help:"Number of evenly spaced sizes of a position on each side: 1 gives −1, 0 and 1, and 2 adds the halves. With 0 it is any real number up to 1."`
	LongOnly bool `key:"long_only" default:"false" help:"Allow no short position. An agent that allocates never has one."`
}

// Controls holds the keys that limit risk, whatever an agent orders. The benchmarks are not subject to them.
type Controls struct {
	VolatilityTarget float64 `key:"volatility_target" default:"0" range:"[0, 1e15]" help:"Unless 0, positions are scaled so that one of 1 has this yearly volatility, by the latest volatility_bars: 0.1 is 10%."`
	MaxLeverage      float64 `key:"max_leverage" default:"2" range:"(0, 1e6]" help:"The most that the volatility target multiplies a position by."`
	StopLoss         float64 `key:"stop_loss" default:"0" range:"[0, 1e15]" help:"Unless 0, a trade is closed once a close lies this far on the wrong side of its entry: 0.05 is 5%, or in price units 0.05 of them."`
	MaxHolding       int     `key:"max_holding" default:"0" range:"[0, 2e9]" unit:"bars" help:"Unless 0, a trade is closed when it has been held so long."`
}

// fewestForRatio is the shortest window that a rolling hedge ratio may have.
const fewestForRatio = 10

// check refuses terms that contradict each other, or the kind of history.
func (t *Terms) check(hedged, many bool) error {
	paired := hedged || t.Trade == Pairs
	switch {
	case !many && t.Trade != Each:
		return errors.New("trade: " + t.Trade + " needs many assets; give a folder as the file, or assets: all")
	case !hedged && t.HedgeRatio != 0:
		return errors.New("hedge_ratio: there is no hedge; add one, or leave it out")
	case t.HedgeLookback > 0 && !paired:
		return errors.New("hedge_lookback: there is no hedge; add one, or leave it out")
	case t.HedgeLookback > 0 && t.HedgeRatio != 0:
		return errors.New("hedge_lookback: hedge_ratio fixes the ratio; allowed: one of the two")
	case t.HedgeLookback > 0 && t.HedgeLookback < fewestForRatio:
		return errors.New("hedge_lookback: so few bars fit no ratio; allowed: 0, or at least 10")
	case t.Centre == FixedCentre && (many || t.HedgeLookback > 0):
		return errors.New("centre: a fixed one suits neither many assets nor a rolling hedge ratio; allowed here: trailing")
	case t.Trade == Allocate && t.Units == PriceUnits:
		return errors.New("units: capital cannot be allocated in price units; allowed here: returns")
	case t.Trade == Allocate && t.VolatilityTarget > 0:
		return errors.New("volatility_target: an allocation is always of the whole capital; allowed: trade: each, or no target")
	}
	return nil
}

// realLevels is the number of sizes on each side to which a real position is rounded where the agent sees it.
const realLevels = 4

// Steps is the number of sizes on each side that the agent tells apart in the position that it holds.
func (s Sizing) Steps() int {
	if s.Sizes == 0 {
		return realLevels
	}
	return s.Sizes
}

// Lowest is the lowest position.
func (s Sizing) Lowest() int {
	if s.LongOnly {
		return 0
	}
	return -1
}

// Levels is the number of positions that the agent tells apart.
func (s Sizing) Levels() int { return (1-s.Lowest())*s.Steps() + 1 }

// Level is the nearest of those to a position, counted from 0.
func (s Sizing) Level(position float64) int {
	return int(math.Floor((position-float64(s.Lowest()))*float64(s.Steps()) + 0.5))
}

// Position is the one at a level, out of so many from the lowest to 1.
func (s Sizing) Position(level, levels int) float64 {
	flat := -s.Lowest() * (levels - 1) / 2
	return float64(level-flat) / float64(levels-1-flat)
}

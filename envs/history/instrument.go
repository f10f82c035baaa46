package history

import (
	"math"
	"slices"
	"time"
)

// An Instrument is one thing that a policy trades: an asset, or a pair. Its bars are its own history's.
type Instrument struct {
	*History
	Name  string  // empty unless there are many assets
	Bars  []int32 // the panel's bar at each of its own
	Ratio float64 // units of the hedge that are sold for each unit bought, unless that rolls

	ratios []float64 // at each bar, if it rolls
}

// rolled fits the hedge ratio at each bar to so many of the latest, unless that is 0.
func (i Instrument) rolled(window int) *Instrument {
	if window > 0 {
		m := trailingMoments(i.Price.Values, i.Hedge.Values, window)
		i.ratios = make([]float64, i.Len())
		for bar := range i.ratios {
			i.ratios[bar] = m.slope(bar)
		}
	}
	return &i
}

// Within returns the instrument's own bars among some of the panel's.
func (i *Instrument) Within(part Fold) Fold {
	start, _ := slices.BinarySearch(i.Bars, int32(part.Start))
	end, _ := slices.BinarySearch(i.Bars, int32(part.End))
	return Fold{start, end}
}

// RatioAt is the hedge ratio of an order that is decided at a bar.
func (i *Instrument) RatioAt(bar int) float64 {
	if i.ratios != nil {
		return i.ratios[bar]
	}
	return i.Ratio
}

// Legs has a number for the asset and one for its hedge, which is 0 if there is none.
type Legs struct{ Asset, Hedge float64 }

// Prices are those at a bar.
func (i *Instrument) Prices(bar int) Legs {
	if i.Hedge == nil {
		return Legs{Asset: i.Price.Values[bar]}
	}
	return Legs{i.Price.Values[bar], i.Hedge.Values[bar]}
}

// Spread is the price less so many of the hedge.
func (i *Instrument) Spread(bar int, ratio float64) float64 {
	at := i.Prices(bar)
	return at.Asset - ratio*at.Hedge
}

// Gross is the sum of the absolute values of one unit of the asset and its hedge.
func (i *Instrument) Gross(bar int, ratio float64) float64 { return i.value(bar, Legs{1, ratio}) }

func (i *Instrument) value(bar int, units Legs) float64 {
	at := i.Prices(bar)
	return math.Abs(units.Asset*at.Asset) + math.Abs(units.Hedge*at.Hedge)
}

// Holdings returns the units that make up a position at a bar: a share of the capital in returns, and otherwise a number of units.
func (i *Instrument) Holdings(bar int, position, ratio float64, returns bool) Legs {
	if returns {
		position = over(position, i.Gross(bar, ratio))
	}
	return Legs{position, -ratio * position}
}

// gain is what some units earn from a bar to the next.
func (i *Instrument) gain(bar int, units Legs) float64 {
	now, next := i.Prices(bar), i.Prices(bar+1)
	return units.Asset*(next.Asset-now.Asset) + units.Hedge*(next.Hedge-now.Hedge)
}

// Move is what a position of 1 gains from a bar to the next.
func (i *Instrument) Move(bar int, returns bool) float64 {
	return i.gain(bar, i.Holdings(bar, 1, i.RatioAt(bar), returns))
}

// moves has the move into each of the first bars, which for the very first is 0.
func (i *Instrument) moves(bars int, returns bool) []float64 {
	moves := make([]float64, bars)
	for bar := 1; bar < bars; bar++ {
		moves[bar] = i.Move(bar-1, returns)
	}
	return moves
}

// fee is the cost of buying or selling some units at a bar.
func (t *Terms) fee(i *Instrument, bar int, units Legs) float64 {
	fee := t.Cost / 10_000 * i.value(bar, units)
	if i.HalfSpread != nil {
		fee += math.Abs(units.Asset) * i.HalfSpread[bar]
	}
	if i.HedgeHalfSpread != nil {
		fee += math.Abs(units.Hedge) * i.HedgeHalfSpread[bar]
	}
	return fee
}

// borrowCost is the cost of borrowing the short legs among some units from a bar to the next.
func (t *Terms) borrowCost(i *Instrument, bar int, units Legs) float64 {
	const year = float64(365 * 24 * time.Hour)
	if t.Borrow == 0 {
		return 0
	}
	borrowed := i.value(bar, Legs{min(0, units.Asset), min(0, units.Hedge)})
	return t.Borrow * borrowed * float64(i.Price.Times[bar+1]-i.Price.Times[bar]) / year
}

// Less subtracts other units.
func (l Legs) Less(other Legs) Legs { return Legs{l.Asset - other.Asset, l.Hedge - other.Hedge} }

// Times multiplies both legs.
func (l Legs) Times(factor float64) Legs { return Legs{l.Asset * factor, l.Hedge * factor} }

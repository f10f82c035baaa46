package history

import (
	"fmt"
	"math"
	"slices"
)

// nearZero lists the first few bars at which a price makes no base for a return. It is then zero or
// negative, or is about to double from within two typical moves of zero. Later prices change no earlier finding.
func nearZero(price []float64, most int) (bars []int) {
	const recent = 10
	for bar := 0; bar < len(price) && len(bars) < most; bar++ {
		found := price[bar] <= 0
		if !found && bar > recent && price[bar] > 2*price[bar-1] {
			large := 0
			for i := bar - recent; i < bar; i++ {
				if 2*math.Abs(price[i]-price[i-1]) >= price[bar-1] {
					large++
				}
			}
			found = 2*large >= recent
		}
		if found {
			bars = append(bars, bar)
		}
	}
	return bars
}

// spreadFrom is the bar from which a history is known to be a spread itself, or its length if it is none.
// A pair's other leg keeps its value up through a few bars at which one is near zero.
func (h *History) spreadFrom() int {
	const ofOneLeg = 5
	if h.Hedge == nil {
		return append(nearZero(h.Price.Values, 1), h.Len())[0]
	}
	first := h.Len()
	price, hedge := nearZero(h.Price.Values, ofOneLeg), nearZero(h.Hedge.Values, ofOneLeg)
	for _, bars := range [][]int{price, hedge} {
		if len(bars) == ofOneLeg {
			first = min(first, bars[ofOneLeg-1])
		}
	}
	if both := slices.IndexFunc(price, func(bar int) bool { return slices.Contains(hedge, bar) }); both >= 0 {
		first = min(first, price[both])
	}
	return first
}

// returnsUntil is the number of a panel's first bars whose P&L can be a return. With fewer than all, the record
// is in price units, but a policy that trained on just those bars is still the one that was paid in returns.
func (t *Terms) returnsUntil(panel *Panel, many bool) (int, error) {
	if t.Units == PriceUnits {
		return 0, nil
	}
	if h := panel.Assets[0]; t.Units != Returns && !many {
		until := h.spreadFrom()
		if until < h.Len() && (t.VolatilityTarget > 0 || t.StopLoss > 0) {
			return 0, fmt.Errorf("units: the prices come near zero on %s, so volatility_target and stop_loss would be in price units; "+
				"set units: price if that is meant", h.Date(until))
		}
		return until, nil
	}
	for _, h := range panel.Assets {
		for bar, price := range h.Price.Values {
			if price <= 0 && (h.Hedge == nil || h.Hedge.Values[bar] <= 0) {
				return 0, fmt.Errorf("units: %s is %g on %s, which has no return; allowed: units: price, or other dates or assets",
					h.Price.Name, price, h.Date(bar))
			}
		}
	}
	return panel.Len(), nil
}

package history

import (
	"fmt"
	"math"
)

// firstNearZero is the first bar at which a price makes no base for a return, or the number of bars. It is then zero or
// negative, or has doubled from within two typical moves of zero. Later prices change no earlier finding.
func firstNearZero(price []float64) int {
	const recent = 10
	for bar, x := range price {
		if x <= 0 {
			return bar
		}
		if bar <= recent || x <= 2*price[bar-1] {
			continue
		}
		large := 0
		for i := bar - recent; i < bar; i++ {
			if 2*math.Abs(price[i]-price[i-1]) >= price[bar-1] {
				large++
			}
		}
		if 2*large >= recent {
			return bar
		}
	}
	return len(price)
}

// firstNearZero is that of either leg.
func (h *History) firstNearZero() int {
	if h.Hedge == nil {
		return firstNearZero(h.Price.Values)
	}
	return min(firstNearZero(h.Price.Values), firstNearZero(h.Hedge.Values))
}

// returnsUntil is the number of a panel's first bars whose P&L can be a return. With fewer than all, the record
// is in price units, but a policy that trained on just those bars is still the one that was paid in returns.
func (t *Terms) returnsUntil(panel *Panel, many bool) (int, error) {
	if t.Units == PriceUnits {
		return 0, nil
	}
	if h := panel.Assets[0]; t.Units != Returns && !many {
		until := h.firstNearZero()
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

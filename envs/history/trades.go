package history

import (
	"cmp"
	"math"
)

// A Trade is a stay on one side of an instrument, at whatever sizes.
type Trade struct {
	Side        int // 1 or −1; 0 for no trade
	Entry, Exit int // the instrument's bars at which it was opened and closed
	PnL         float64
	Reason      string // for which it was closed

	ratio float64 // at its entry
}

// The reasons for which a trade is closed.
const (
	Signal       = "signal"
	StopLoss     = "stop-loss"
	HoldingLimit = "holding limit"
	Dropped      = "pair dropped"
	Ended        = "end" // of the record, of a fold that carries nothing over, or of the instrument's prices
)

func side(position float64) int { return cmp.Compare(position, 0) }

// follow takes in a holding's trade to some units, and returns the trade that this closes, if any.
// A reversal's fee is shared by the sizes of its two sides.
func (t *Trade) follow(h *holding, due Target, units Legs, fee float64) (closed *Trade) {
	if side(due.Weight) == t.Side {
		t.PnL -= fee
		return nil
	}
	opening := fee * over(math.Abs(units.Asset), math.Abs(units.Asset)+math.Abs(h.units.Asset))
	if t.Side != 0 {
		closed = &Trade{Side: t.Side, Entry: t.Entry, Exit: h.bar, PnL: t.PnL - (fee - opening), Reason: due.reason}
	}
	*t = Trade{Side: side(due.Weight), Entry: h.bar, PnL: -opening, ratio: due.Ratio}
	return closed
}

// loss is how far the price has moved against the trade since its entry.
func (t *Trade) loss(i *Instrument, bar int, returns bool) float64 {
	if t.Side == 0 {
		return 0
	}
	against := float64(t.Side) * (i.Spread(t.Entry, t.ratio) - i.Spread(bar, t.ratio))
	if returns {
		return over(against, i.Gross(t.Entry, t.ratio))
	}
	return against
}

// A control is the state of the stop-loss and the holding limit in one instrument.
type control struct {
	side, bars int // of the latest orders in a row
	barred     int // the side that has been closed, until the strategy leaves it
	reason     string
}

// order returns what is ordered of a wanted position, and the reason if that ends a trade.
// Lost is the loss of the trade that the latest orders have made.
func (c *control) order(wanted float64, limits Controls, lost float64) (float64, string) {
	switch want := side(wanted); {
	case want == 0 || want == -c.barred:
		c.barred = 0
	case c.barred != 0:
	case limits.StopLoss > 0 && c.side == want && lost >= limits.StopLoss:
		c.barred, c.reason = want, StopLoss
	case limits.MaxHolding > 0 && c.side == want && c.bars >= limits.MaxHolding:
		c.barred, c.reason = want, HoldingLimit
	}
	order, reason := wanted, Signal
	if c.barred != 0 {
		order, reason = 0, c.reason
	}
	if side(order) != c.side {
		c.side, c.bars = side(order), 0
	}
	c.bars++
	return order, reason
}

// SideName is short, flat or long.
func SideName(position float64) string { return []string{"short", "flat", "long"}[side(position)+1] }

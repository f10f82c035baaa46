package history

import (
	"math"
	"slices"
)

// An account holds one unit of capital in returns, and any number of units otherwise.
type account struct {
	Stage
	holdings []*holding
	trading  []*holding // those that have the present bar, in the order of the entries
	age      int        // in bars
	growth   float64    // of the capital at the present bar, before its trades
	close    Close
}

// A holding is what an account has of one instrument.
type holding struct {
	*Instrument
	place int // as in [Entry]
	bar   int // the next of its own to be booked

	wanted  float64
	sized   float64  // the last order times its scale
	ordered Target   // the last order
	waiting []Target // a ring, by bar
	held    Target
	units   Legs
	control control
	trade   Trade
}

// begin hands the holdings to a stage's instruments of the same names. Any other is closed by an order.
func (a *account) begin(stage Stage) {
	a.Stage = stage
	a.holdings = slices.DeleteFunc(a.holdings, func(h *holding) bool {
		return h.place < 0 && h.held.Position == 0 && !slices.ContainsFunc(h.waiting, func(t Target) bool { return t.Position != 0 })
	})
	byName := map[string]*holding{}
	for _, h := range a.holdings {
		h.place = -1
		byName[h.Name] = h
	}
	for place, i := range stage.Market.Instruments {
		h := byName[i.Name]
		if h == nil {
			h = &holding{waiting: make([]Target, stage.Market.Delay+1)}
			a.holdings = append(a.holdings, h)
		}
		h.Instrument, h.place = i, place
		h.bar = i.Within(stage.Fold).Start
	}
}

// hasBar reports whether a holding can be traded at the present bar.
func (a *account) hasBar(h *holding) bool {
	return h.bar < len(h.Bars) && int(h.Bars[h.bar]) == a.close.Bar
}

// listed reports whether a holding has a share of the capital, as it does on its own holidays too.
func (a *account) listed(h *holding) bool {
	ended := h.bar == len(h.Bars) && a.Market.EndsEarly(h.Instrument)
	return h.place >= 0 && int(h.Bars[0]) <= a.close.Bar && !ended
}

// mark books what the holdings have earned since their last bars.
func (a *account) mark() {
	a.trading = a.trading[:0]
	a.growth = 1
	for _, h := range a.holdings {
		if !a.hasBar(h) {
			continue
		}
		e := Entry{Instrument: h.Instrument, Place: h.place, Bar: h.bar}
		if h.units != (Legs{}) {
			e.Cost = a.Market.borrowCost(h.Instrument, h.bar-1, h.units)
			e.PnL = h.gain(h.bar-1, h.units) - e.Cost
			h.trade.PnL += e.PnL
		}
		if a.Market.InReturns {
			a.growth += e.PnL
		}
		a.trading = append(a.trading, h)
		a.close.Entries = append(a.close.Entries, e)
	}
	if a.growth <= 0 { // The capital is lost. Later returns are those of fresh capital.
		a.growth = 1
	}
	for _, h := range a.holdings {
		h.units = h.units.Times(1 / a.growth)
	}
}

// adopt takes the stage's Held for the last orders, as if they had been decided a bar earlier and filled.
func (a *account) adopt() {
	m := a.Market
	for _, h := range a.holdings {
		before := max(0, h.bar-1)
		if held := a.Held[h.Name]; held != h.ordered.Position && a.listed(h) {
			h.wanted, h.control = held, control{side: side(held), bars: 1}
			h.ordered = Target{Position: held, Ratio: h.RatioAt(before)}
			h.trade = Trade{Side: side(held), Entry: h.bar, ratio: h.ordered.Ratio}
			h.sized = held * m.Scale(h.place, before)
			h.waiting = nil
		}
	}
	shares := a.shares()
	for _, h := range a.trading {
		h.ordered.Weight = over(h.sized, shares)
		if h.waiting == nil {
			h.waiting = slices.Repeat([]Target{h.ordered}, m.Delay+1)
		}
	}
}

// decide asks for the orders, and gives each its share of the capital.
func (a *account) decide() {
	m := a.Market
	for at, h := range a.trading {
		e := &a.close.Entries[at]
		e.Ordered = Target{Ratio: h.RatioAt(h.bar), reason: Dropped}
		h.sized = 0
		if h.place < 0 {
			h.wanted, h.control = 0, control{}
			continue
		}
		e.Seen = h.wanted
		h.wanted = a.Strategy(h.place, h.bar, e.Seen)
		lost := 0.0
		if h.control.bars > m.Delay { // until then the trade that is held is an earlier one, whose exit is on its way
			lost = h.trade.loss(h.Instrument, h.bar, m.InReturns)
		}
		e.Order, e.Ordered.reason = h.control.order(h.wanted, m.Controls, lost)
		e.Ordered.Position = e.Order
		h.sized = e.Order * m.Scale(h.place, h.bar)
	}
	shares := a.shares()
	for at, h := range a.trading {
		e := &a.close.Entries[at]
		e.Ordered.Weight = over(h.sized, shares)
		e.Previous, h.ordered = h.ordered, e.Ordered
		h.waiting[(h.bar+m.Delay)%len(h.waiting)] = e.Ordered
	}
}

// shares is what the capital is divided by: the number of instruments that trade, or in an allocation the sum of their orders.
func (a *account) shares() (shares float64) {
	if !a.Market.InReturns {
		return 1
	}
	for _, h := range a.holdings {
		switch {
		case !a.listed(h):
		case a.Market.Trade == Allocate:
			shares += h.sized
		default:
			shares++
		}
	}
	return shares
}

// fill trades each holding to the order that is due.
func (a *account) fill(sellOut bool) {
	affordable := a.affordable()
	for at, h := range a.trading {
		due := a.due(h)
		due.Weight *= affordable
		if sellOut {
			due = Target{reason: Ended}
		}
		a.tradeTo(h, due, &a.close.Entries[at])
		a.close.Gross += h.Gross(h.bar, h.RatioAt(h.bar))
		h.bar++
	}
	for _, h := range a.holdings {
		if sellOut && h.held.Position != 0 { // it has no price at this bar, so its last one serves
			h.bar--
			a.close.Entries = append(a.close.Entries, Entry{Instrument: h.Instrument, Place: h.place, Bar: h.bar})
			a.tradeTo(h, Target{reason: Ended}, &a.close.Entries[len(a.close.Entries)-1])
		}
		a.close.Exposure += math.Abs(h.held.Weight)
	}
}

// due is the order to fill at a holding's present bar. One whose prices end before the panel's is sold at its last.
func (a *account) due(h *holding) Target {
	if h.bar == len(h.Bars)-1 && a.Market.EndsEarly(h.Instrument) {
		return Target{reason: Ended}
	}
	return h.waiting[h.bar%len(h.waiting)]
}

// affordable is the share of the due orders that an allocation can pay for. It is less
// than all where a holiday has kept capital in an asset that the orders would have sold.
func (a *account) affordable() float64 {
	if a.Market.Trade != Allocate {
		return 1
	}
	free, needed := 1.0, 0.0
	for _, h := range a.holdings {
		if a.hasBar(h) {
			needed += a.due(h).Weight
		} else {
			free -= h.held.Weight
		}
	}
	switch {
	case needed <= free+rounding:
		return 1
	case free < rounding:
		return 0
	}
	return free / needed
}

// rounding is the share of an amount that is too small to trade.
const rounding = 1e-12

func (a *account) tradeTo(h *holding, due Target, e *Entry) {
	m := a.Market
	units := h.Holdings(h.bar, due.Weight, due.Ratio, m.InReturns)
	bought := units.Less(h.units)
	if h.value(h.bar, bought) < rounding*h.value(h.bar, units) {
		bought = Legs{}
	}
	fee := a.growth * m.fee(h.Instrument, h.bar, bought)
	e.Traded = math.Abs(bought.Asset)
	if m.InReturns {
		e.Traded = h.value(h.bar, bought)
	}
	e.Closed = h.trade.follow(h, due, units, fee)
	h.held, h.units = due, units

	e.Position, e.Weight = due.Position, due.Weight
	e.Ratio, e.Units = due.Ratio, units
	e.Cost += fee
	e.PnL -= fee
	a.close.PnL += e.PnL
	a.close.Cost += e.Cost
	a.close.Traded += e.Traded
}

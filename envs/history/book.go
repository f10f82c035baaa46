package history

import (
	"iter"
	"math"
	"time"
)

// Legs returns the two prices at a bar, the second being 0 with no hedge.
func (m *Market) Legs(bar int) (price, hedge float64) {
	if m.Hedge != nil {
		hedge = m.Hedge.Values[bar]
	}
	return m.Price.Values[bar], hedge
}

// Spread is what the agent sees at a bar.
func (m *Market) Spread(bar int) float64 {
	price, hedge := m.Legs(bar)
	return price - m.Calibration.Ratio*hedge - m.Calibration.Centre
}

// Move is what the two legs of a long position gain from a bar to the next.
func (m *Market) Move(bar int) float64 {
	price, hedge := m.Legs(bar)
	nextPrice, nextHedge := m.Legs(bar + 1)
	return nextPrice - price - m.Calibration.Ratio*(nextHedge-hedge)
}

// Gross is the sum of the absolute values of a position's legs.
func (m *Market) Gross(bar int) float64 {
	price, hedge := m.Legs(bar)
	return math.Abs(price) + math.Abs(m.Calibration.Ratio*hedge)
}

// fee is the cost of changing the position by one.
func (m *Market) fee(bar int) float64 { return m.Cost / 10_000 * m.Gross(bar) }

// borrowCost is the cost of borrowing a position's short legs from a bar to the next.
func (m *Market) borrowCost(bar int, position float64) float64 {
	const year = float64(365 * 24 * time.Hour)
	price, hedge := m.Legs(bar)
	borrowed := max(0, -position)*math.Abs(price) + max(0, position*m.Calibration.Ratio)*math.Abs(hedge)
	return m.Borrow * borrowed * float64(m.Price.Times[bar+1]-m.Price.Times[bar]) / year
}

// An Entry is what is booked at one bar's close.
type Entry struct {
	Order    int8    // the position that is ordered at this bar
	Position int8    // held from this bar on
	Traded   float64 // size of the change of position
	Cost     float64 // of that trade, and of borrowing since the bar before
	PnL      float64 // since the bar before, net of Cost
}

// A Strategy returns the position to order at a bar, given the last one that it ordered.
type Strategy func(bar int, last int8) int8

// Book trades the bars of a fold, each of which it yields with its entry. It starts flat,
// and with no order waiting. If closed, it sells out at the last bar.
func (m *Market) Book(f Fold, strategy Strategy, closed bool) iter.Seq2[int, Entry] {
	return func(yield func(int, Entry) bool) {
		var last Entry
		waiting := make([]int8, m.Delay+1)
		for bar := f.Start; bar < f.End; bar++ {
			e := Entry{Order: strategy(bar, last.Order)}
			waiting[(bar+m.Delay)%len(waiting)] = e.Order
			if !closed || bar < f.End-1 {
				e.Position = waiting[bar%len(waiting)]
			}
			e.Traded = math.Abs(float64(e.Position - last.Position))
			e.Cost = e.Traded * m.fee(bar)
			if held := float64(last.Position); held != 0 {
				e.PnL = held * m.Move(bar-1)
				e.Cost += m.borrowCost(bar-1, held)
			}
			e.PnL -= e.Cost
			if !yield(bar, e) {
				return
			}
			last = e
		}
	}
}

package history

import (
	"iter"
)

// A Strategy returns the position that a policy wants in one of a market's instruments at one of
// its bars, given the last that it wanted. The market's controls may then overrule it.
type Strategy func(instrument, bar int, last float64) float64

// A Stage is some of a panel's bars, which one strategy trades.
type Stage struct {
	Fold
	Market   *Market
	Strategy Strategy
	// Held, unless nil, has the positions that the last bar finds in the place of the strategy's own, by
	// the name of their instrument. One that differs from the strategy's counts as a new trade.
	Held map[string]float64
}

// A Close is what is booked at one of a panel's bars. In returns, amounts are shares of
// the capital at the bar before, and units are those for each unit of capital now.
type Close struct {
	Stage, Bar int
	// Tradable is false while no order can have been filled before this bar.
	Tradable bool
	Entries  []Entry // of the instruments that have this bar; the next Close overwrites them

	PnL, Cost, Traded float64 // the sums of the entries'
	Exposure          float64 // the sum of the sizes of all the weights
	Gross             float64 // the value of one unit of each instrument
}

// An Entry is what is booked of one instrument at a close.
type Entry struct {
	*Instrument
	Place int // among the instruments of the stage's market, or −1 for one that is only being closed
	Bar   int // the instrument's own

	Seen     float64 // the last position that the strategy wanted, which it is shown
	Order    float64 // what the controls made of the one that it wants now
	Position float64 // the order that is held from this bar on
	Ordered  Target  // what the order is to hold
	Previous Target  // what the order before it was to hold
	Weight   float64 // the position times its scale and its share of the capital
	Ratio    float64 // of its hedge
	Units    Legs    // held from this bar on

	Traded float64 // value of the trade; in price units, its units of the asset
	Cost   float64 // of that trade, and of borrowing since the bar before
	PnL    float64 // since the bar before, net of Cost
	Closed *Trade  // the trade that ended here, if one did
}

// A Target is an order that has been sized.
type Target struct {
	Position, Weight, Ratio float64
	reason                  string // for which it ends a trade
}

// Book trades some stages in turn, and yields each close. It starts flat, and with no order waiting. So does each stage
// that does not carry on from the one before. If closed, it sells out at the last bar, as it does before any fresh start.
func Book(stages []Stage, closed bool) iter.Seq[*Close] {
	return func(yield func(*Close) bool) {
		var a account
		for number, stage := range stages {
			if number == 0 || !stages[number-1].carriesTo(stage) {
				a = account{}
			}
			a.begin(stage)
			sellsOut := closed
			if number < len(stages)-1 {
				sellsOut = !stage.carriesTo(stages[number+1])
			}
			for bar := stage.Start; bar < stage.End; bar++ {
				a.close = Close{Stage: number, Bar: bar, Tradable: a.age > stage.Market.Delay, Entries: a.close.Entries[:0]}
				a.mark()
				if stage.Held != nil && bar == stage.End-1 {
					a.adopt()
				}
				a.decide()
				a.fill(sellsOut && bar == stage.End-1)
				if !yield(&a.close) {
					return
				}
				a.age++
			}
		}
	}
}

func (s Stage) carriesTo(next Stage) bool { return s.Market.Carry && s.End == next.Start }

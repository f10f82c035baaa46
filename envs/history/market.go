package history

import (
	"math"
	"sync"
)

// A Market is some instruments over a part of a panel's bars, with all that an agent's training fitted to them.
// As an [envs.Env] it replays those bars, and [Book] trades them.
type Market struct {
	*Panel
	Terms
	Instruments []*Instrument
	Part        Fold
	Calibration Calibration
	// InReturns says that P&L is booked as a return on capital, and not in price units.
	InReturns   bool
	BarsPerYear float64

	indicators []Indicator
	weighting  weighting
	episode    int // 0 for one path from the first bar, which stays at the last
	rows       *rows
	scales     func() [][]float64 // see [Market.Scale]
}

// A weighting says how an allocation weighs the assets that it picks.
type weighting int

const (
	equally weighting = iota
	byInverseVolatility
)

// Over returns the market over other bars. It leaves out the instruments that have fewer of them than the least.
func (m *Market) Over(part Fold, least int) *Market {
	over := *m
	over.Part, over.Instruments = part, nil
	for _, i := range m.Instruments {
		if i.Within(part).Len() >= least {
			over.Instruments = append(over.Instruments, i)
		}
	}
	over.rows = newRows(&over)
	over.scales = sync.OnceValue(over.measureScales)
	return &over
}

// Scale is what an order at a bar is multiplied by: the leverage that meets the volatility
// target, or the weight of an allocation by inverse volatility, or else 1.
func (m *Market) Scale(instrument, bar int) float64 {
	if m.VolatilityTarget == 0 && m.weighting == equally {
		return 1
	}
	return m.scales()[instrument][bar]
}

// WeighsByVolatility reports whether an allocation gives each asset a weight of one over its volatility.
func (m *Market) WeighsByVolatility() bool { return m.weighting == byInverseVolatility }

// fewestForVolatility is the number of moves before which nothing is sized by their volatility.
const fewestForVolatility = 10

func (m *Market) measureScales() (scales [][]float64) {
	for _, i := range m.Instruments {
		sizes := trailingSizes(i.moves(i.Within(m.Part).End, m.Calibration.Returns), m.shortened(m.VolatilityBars))
		for bar, size := range sizes {
			switch {
			case bar < fewestForVolatility:
				sizes[bar] = 0
			case m.weighting == byInverseVolatility:
				sizes[bar] = over(1, size)
			default:
				sizes[bar] = min(over(m.VolatilityTarget, size*math.Sqrt(m.BarsPerYear)), m.MaxLeverage)
			}
		}
		scales = append(scales, sizes)
	}
	return scales
}

// Frozen is the plainest market of a history: in price units and with no costs, showing the
// spread about the calibration's centre, its last change, and the features.
func Frozen(h *History, c Calibration, delay int) *Market {
	terms := Terms{Delay: delay, Sizing: Sizing{Sizes: 1}, Inputs: Inputs{Centre: FixedCentre, Window: 1}}
	p := Prices{Terms: terms, BarsPerYear: 1, panel: panelOfOne(h)}
	return p.Market(c, Fold{End: h.Len()})
}

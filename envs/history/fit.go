package history

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A FittedPair is two tickers that a training part picked, with their hedge ratio there.
type FittedPair struct {
	Price string  `json:"asset"`
	Hedge string  `json:"hedge"`
	Ratio float64 `json:"hedge_ratio"`
}

// calibrate fits all that a market needs to the bars of a training part. Longest is as in [Calibration].
func (p *Prices) calibrate(part Fold, longest int) Calibration {
	c := Calibration{Pairs: p.pickPairs(part)}
	if !p.Many() {
		c = p.Fit(p.panel.Assets[0].Slice(part.Start, part.End), p.HedgeRatio)
	}
	c.Returns = part.End <= p.returnsUntil
	c.Longest = longest
	if !p.Many() && !c.Returns && p.HedgeLookback == 0 && p.VolatilityTarget == 0 {
		return c
	}

	sample := p.Market(c, part).Over(part, 2).thinned()
	var rewards []float64
	features := make([][]float64, len(p.panel.Assets[0].Features))
	for at, i := range sample.Instruments {
		bars := i.Within(part)
		for bar := bars.Start; bar < bars.End-1; bar++ {
			rewards = append(rewards, sample.Scale(at, bar)*i.Move(bar, c.Returns))
		}
		for place, f := range i.Features {
			features[place] = append(features[place], f.Values[bars.Start:bars.End]...)
		}
	}
	rewards = p.usable(rewards)
	c.Sizes.Reward = cmp.Or(floats.Norm(rewards, 2)/math.Sqrt(float64(len(rewards))), 1)
	c.Features = nil
	for place, f := range p.panel.Assets[0].Features {
		c.Features = append(c.Features, p.fitFeature(Feature{f.Name, features[place]}))
	}
	return c
}

// thinned keeps enough instruments, evenly spread, to fit scales to.
func (m *Market) thinned() *Market {
	const enough = 50
	few := *m
	few.Instruments = nil
	for group := range slices.Chunk(m.Instruments, (len(m.Instruments)-1)/enough+1) {
		few.Instruments = append(few.Instruments, group[0])
	}
	return few.Over(m.Part, 0)
}

// pickPairs chooses the pairs to trade by the bars of a training part alone. Every agent asks, so the panel keeps the answer.
func (p *Prices) pickPairs(part Fold) []FittedPair {
	if p.Trade != Pairs {
		return nil
	}
	key := [3]int{part.Start, part.End, p.Pairs}
	best, known := p.panel.picks.Load(key)
	if !known {
		best = p.panel.BestPairs(part.Start, part.End, p.Pairs)
		p.panel.picks.Store(key, best)
	}
	var pairs []FittedPair
	for _, pair := range best.([]Pair) {
		h, bars := p.panel.Paired(pair)
		if h == nil {
			continue
		}
		own := (&Instrument{Bars: bars}).Within(part)
		names := [2]string{p.panel.Assets[pair.Price].Price.Name, p.panel.Assets[pair.Hedge].Price.Name}
		pairs = append(pairs, FittedPair{names[0], names[1], p.hedgeRatio(h.Slice(own.Start, own.End))})
	}
	return pairs
}

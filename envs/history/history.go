package history

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/prices"
	"github.com/shoal-rl/shoal/internal/reversion"
)

// A History is prices and features on the same bars.
type History struct {
	Price    *prices.Series
	Hedge    *prices.Series // nil unless it is a pair
	Features []Feature
	Account  []string // says how the files were read
	Notes    []string // has a sentence for each feature that is held back, or ends early
}

// A Feature is one of the user's signals, as it was known at each bar.
type Feature struct {
	Name   string
	Values []float64
}

// Len is the number of bars.
func (h *History) Len() int { return h.Price.Len() }

// Date is a bar's date in ISO form.
func (h *History) Date(bar int) string { return h.Price.Date(bar) }

// Slice keeps the bars from one up to, but not including, another.
func (h *History) Slice(from, to int) *History {
	part := &History{Price: h.Price.Slice(from, to), Account: h.Account, Notes: h.Notes}
	if h.Hedge != nil {
		part.Hedge = h.Hedge.Slice(from, to)
	}
	for _, f := range h.Features {
		part.Features = append(part.Features, Feature{f.Name, f.Values[from:to:to]})
	}
	return part
}

// A Calibration is all that is fitted to prices, apart from an agent. The agent sees the
// spread, price − Ratio·hedge − Centre, and each feature less its centre.
type Calibration struct {
	Ratio    float64 // units of the hedge that are sold for each unit bought; 0 with no hedge
	Centre   float64
	Sizes    envs.Sizes
	Features []envs.Feature
}

// Calibrate fits the whole of a history. For a pair, a ratio of 0 is fitted too.
func (h *History) Calibrate(ratio float64) Calibration {
	var c Calibration
	if h.Hedge != nil {
		c.Ratio = cmp.Or(ratio, reversion.Hedge(h.Price.Values, h.Hedge.Values))
	}
	spread := h.spread(c.Ratio)
	changes := floats.SubTo(make([]float64, len(spread)-1), spread[1:], spread[:len(spread)-1])
	// What moves less than this is rounding, and a price that stands still needs a scale too.
	least := cmp.Or(1e-9*floats.Norm(h.Price.Values, math.Inf(1)), 1)
	change := max(floats.Norm(changes, 2)/math.Sqrt(float64(len(changes))), least)
	c.Centre, c.Sizes = stat.Mean(spread, nil), envs.Sizes{Spread: max(stat.PopStdDev(spread, nil), least), Change: change, Reward: change}
	for _, f := range h.Features {
		centre, scale := stat.PopMeanStdDev(f.Values, nil)
		if floats.Min(f.Values) == floats.Max(f.Values) {
			centre, scale = f.Values[0], cmp.Or(math.Abs(f.Values[0]), 1)
		}
		c.Features = append(c.Features, envs.Feature{Name: f.Name, Centre: centre, Scale: scale})
	}
	return c
}

// spread is not yet centred.
func (h *History) spread(ratio float64) []float64 {
	if h.Hedge == nil {
		return h.Price.Values
	}
	return reversion.Spread(h.Price.Values, h.Hedge.Values, ratio)
}

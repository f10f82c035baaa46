package history

import (
	"github.com/shoal-rl/shoal/internal/prices"
	"github.com/shoal-rl/shoal/internal/reversion"
	"github.com/shoal-rl/shoal/internal/stats"
)

// A History is prices and features on the same bars.
type History struct {
	Price    *prices.Series
	Hedge    *prices.Series // nil unless it is a pair
	Features []Feature
	Account  []string // says how the files were read
	Notes    []string // has a sentence for each feature that is held back, or ends early

	// HalfSpread is half the distance from bid to ask at each bar, in price units. It is nil without quotes.
	HalfSpread, HedgeHalfSpread []float64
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
	if h.HalfSpread != nil {
		part.HalfSpread = h.HalfSpread[from:to:to]
	}
	if h.HedgeHalfSpread != nil {
		part.HedgeHalfSpread = h.HedgeHalfSpread[from:to:to]
	}
	for _, f := range h.Features {
		part.Features = append(part.Features, Feature{f.Name, f.Values[from:to:to]})
	}
	return part
}

// spread is not yet centred.
func (h *History) spread(ratio float64) []float64 {
	if h.Hedge == nil {
		return h.Price.Values
	}
	return reversion.Spread(h.Price.Values, h.Hedge.Values, ratio)
}

// changes has each value less the one before it, and 0 for the first.
func changes(values []float64) []float64 { return append([]float64{0}, stats.Moves(values)...) }

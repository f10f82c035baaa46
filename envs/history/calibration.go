package history

import (
	"cmp"
	"math"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/reversion"
	"github.com/shoal-rl/shoal/internal/stats"
)

// A Calibration is all that is fitted to prices, apart from an agent. About a fixed centre, the agent sees the
// spread, price − Ratio·hedge − Centre. It sees each feature less its centre.
type Calibration struct {
	Ratio    float64 // units of the hedge that are sold for each unit bought; 0 with no hedge
	Centre   float64
	Sizes    envs.Sizes
	Features []envs.Feature

	Pairs   []FittedPair // under trade: pairs
	Returns bool         // whether the moves that the agent sees and is paid are returns
	Longest int          // unless 0, the most bars in any trailing window
}

// A Calibrator holds the key that says which values a [Calibration] is fitted to.
type Calibrator struct {
	Scaling string `key:"scaling" default:"robust" oneof:"robust plain" help:"Whether centres, scales, the hedge ratio and a fitted market leave out values that lie far from all others, or are fitted to every value."`
}

// PlainScaling is the value of scaling that leaves out no value.
const PlainScaling = "plain"

// Fit calibrates the whole of a history. For a pair, a ratio of 0 is fitted too.
func (k Calibrator) Fit(h *History, ratio float64) Calibration {
	var c Calibration
	if h.Hedge != nil {
		c.Ratio = cmp.Or(ratio, k.hedgeRatio(h))
	}
	spread := h.spread(c.Ratio)
	levels := k.usable(spread)
	moves := k.usable(stats.Moves(spread))

	// What moves less than this is rounding, and a price that stands still needs a scale too.
	least := cmp.Or(1e-9*floats.Norm(k.usable(h.Price.Values), math.Inf(1)), 1)
	change := max(floats.Norm(moves, 2)/math.Sqrt(float64(len(moves))), least)
	c.Centre = stat.Mean(levels, nil)
	c.Sizes = envs.Sizes{Spread: max(stat.PopStdDev(levels, nil), least), Change: change, Reward: change}

	for _, f := range h.Features {
		c.Features = append(c.Features, k.fitFeature(f))
	}
	return c
}

// fitFeature gives a feature that is not yet known a centre of NaN, so that the agent never sees it move.
func (k Calibrator) fitFeature(f Feature) envs.Feature {
	known := slices.DeleteFunc(slices.Clone(f.Values), math.IsNaN)
	if len(known) == 0 {
		return envs.Feature{Name: f.Name, Centre: math.NaN(), Scale: 1}
	}
	values := k.usable(known)
	centre, scale := stat.PopMeanStdDev(values, nil)
	if floats.Min(values) == floats.Max(values) {
		centre, scale = values[0], cmp.Or(math.Abs(values[0]), 1)
	}
	return envs.Feature{Name: f.Name, Centre: centre, Scale: scale}
}

// HasOutliers reports whether robust and plain scaling fit the history differently.
func (h *History) HasOutliers(ratio float64) bool {
	return !reflect.DeepEqual(Calibrator{}.Fit(h, ratio), Calibrator{Scaling: PlainScaling}.Fit(h, ratio))
}

// usable returns the values to fit to.
func (k Calibrator) usable(values []float64) []float64 {
	if k.Scaling == PlainScaling {
		return values
	}
	return stats.Inliers(values)
}

// hedgeRatio is fitted by least squares, to the bars at which both legs are usable.
func (k Calibrator) hedgeRatio(h *History) float64 {
	usableIn := func(values []float64) func(bar int) bool {
		usable := k.usable(values)
		low, high := slices.Min(usable), slices.Max(usable)
		return func(bar int) bool { return low <= values[bar] && values[bar] <= high }
	}
	priceUsable, hedgeUsable := usableIn(h.Price.Values), usableIn(h.Hedge.Values)
	var price, hedge []float64
	for bar := range h.Len() {
		if priceUsable(bar) && hedgeUsable(bar) {
			price = append(price, h.Price.Values[bar])
			hedge = append(hedge, h.Hedge.Values[bar])
		}
	}
	return reversion.Hedge(price, hedge)
}

// HasOutliers reports whether the key scaling makes a difference to any training part.
func (p *Prices) HasOutliers() bool {
	if p.Many() { // which no folder without the key has
		return false
	}
	h := p.panel.Assets[0]
	parts := append(p.Walk(), Fold{Start: h.Len()})
	return slices.ContainsFunc(parts, func(f Fold) bool {
		inner := p.Validated(Fold{End: f.Start})
		return h.Slice(0, f.Start).HasOutliers(p.HedgeRatio) || h.Slice(0, inner.Start).HasOutliers(p.HedgeRatio)
	})
}

package history

import (
	"math"
	"slices"

	"github.com/shoal-rl/shoal/internal/prices"
	"github.com/shoal-rl/shoal/internal/reversion"
)

// A Pair is two of a panel's assets, by their indices.
type Pair struct {
	Price, Hedge int
	Statistic    float64 // Engle and Granger's: the lower, the stronger the evidence that the spread reverts
}

// enoughSharedBars is what a pair needs, unless that is over half of the range.
const enoughSharedBars = 250

// BestPairs returns up to count pairs with no asset in common, the most reverting first. It sees only the bars
// at the times from one index of Times up to another, and takes only assets that still trade at their end.
func (p *Panel) BestPairs(from, until, count int) []Pair {
	series := p.Aligned(from, until)
	for asset, values := range series {
		recent := values[max(0, len(values)-recentBars):]
		if !slices.ContainsFunc(recent, func(price float64) bool { return !math.IsNaN(price) }) {
			series[asset] = nil
		}
	}
	var pairs []Pair
	for _, found := range reversion.BestPairs(series, min(enoughSharedBars, (until-from)/2), count) {
		pairs = append(pairs, Pair{found.Y, found.X, found.Statistic})
	}
	return pairs
}

// Aligned has each asset's prices at the times from one index of Times up to another, and NaN where it has no bar.
func (p *Panel) Aligned(from, until int) [][]float64 {
	series := make([][]float64, len(p.Assets))
	for asset, h := range p.Assets {
		series[asset] = slices.Repeat([]float64{math.NaN()}, until-from)
		for bar, at := range p.Bars[asset] {
			if from <= int(at) && int(at) < until {
				series[asset][int(at)-from] = h.Price.Values[bar]
			}
		}
	}
	return series
}

// Paired returns a pair's history on all the bars that its assets share, and the index in Times of each bar.
// The features are those of the pair's Price. The history is nil if they share too few bars for one.
func (p *Panel) Paired(pair Pair) (*History, []int32) {
	price := p.Assets[pair.Price]
	x, y, err := prices.Join(price.Price, p.Assets[pair.Hedge].Price)
	if err != nil {
		return nil, nil
	}
	h := historyOfPair(x, y)
	for _, f := range price.Features {
		h.Features = append(h.Features, Feature{Name: f.Name})
	}
	var shared []int32
	for bar, at := range p.Bars[pair.Price] {
		if _, both := slices.BinarySearch(p.Bars[pair.Hedge], at); !both {
			continue
		}
		shared = append(shared, at)
		for i, f := range price.Features {
			h.Features[i].Values = append(h.Features[i].Values, f.Values[bar])
		}
	}
	return h, shared
}

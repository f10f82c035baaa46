package backtest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/prices"
	"github.com/shoal-rl/shoal/study/internal/walkforward"
)

// recognise finds the training data in the target's history, by its prices and by its dates.
func (b *Backtest) recognise(panel, trained *history.Panel) error {
	b.known = map[*history.History][]bool{}
	known := make([]bool, panel.Len()) // in any asset
	for asset, h := range panel.Assets {
		// A lone file's column seldom has its ticker for a name.
		for place, own := range trained.Assets {
			if len(panel.Assets) > 1 && len(trained.Assets) > 1 && place != trained.IndexOf(h.Price.Name) {
				continue
			}
			if err := b.recogniseAsset(h, own); err != nil {
				return err
			}
		}
		for bar, is := range b.known[h] {
			at := panel.Bars[asset][bar]
			known[at] = known[at] || is
		}
	}

	// Other prices of the training's dates may be the same asset adjusted, or one that
	// moves with it. So they are no more out of sample than the training's own.
	dated := within(panel, trained)
	b.inSample = including(dated, known)
	if others := dated.Len() - countTrue(known[dated.Start:dated.End]); others > 0 {
		b.Notes = append(b.Notes, fmt.Sprintf("On %s within the training dates, the prices are not those that the policies "+
			"were trained on. If this is meant to be the same data, check its columns and adjustments.", english.Plural(others, "bar", "")))
	}
	if b.inSample != dated {
		b.Notes = append(b.Notes, "Some of the training's prices are here under other dates, and count as in sample.")
	}
	return nil
}

// recogniseAsset marks the bars that an asset or a pair shares with one of the training's.
func (b *Backtest) recogniseAsset(h, trained *history.History) error {
	known := history.Shared(h.Price, trained.Price)
	if h.Hedge != nil {
		knownHedge := history.Shared(h.Hedge, trained.Hedge)
		if isSwapped(h.Price, trained.Hedge, known) || isSwapped(h.Hedge, trained.Price, knownHedge) {
			return errors.New("the legs are swapped: one file has the prices that the other leg had in training; " +
				"give the asset first, and then its hedge")
		}
		for bar, is := range knownHedge {
			known[bar] = known[bar] && is
		}
	}
	if countTrue(known) >= countTrue(b.known[h]) {
		b.known[h] = known
	}
	return h.CheckShares(trained)
}

// isSwapped reports whether a leg shares more prices with the training's other leg than with its own, which are those known.
// Two close prices often agree on a day, so the matches must come in a row.
func isSwapped(leg, otherLeg *prices.Series, known []bool) bool {
	const inARow = 5
	crossed := history.Shared(leg, otherLeg)
	streak, longest := 0, 0
	for _, match := range crossed {
		streak++
		if !match {
			streak = 0
		}
		longest = max(longest, streak)
	}
	return longest >= inARow && countTrue(crossed) > countTrue(known)
}

func countTrue(marks []bool) (n int) {
	for _, mark := range marks {
		if mark {
			n++
		}
	}
	return n
}

// including widens a stretch of bars until it has all that are marked.
func including(bars history.Fold, marks []bool) history.Fold {
	first := slices.Index(marks, true)
	if first < 0 {
		return bars
	}
	if bars.Len() == 0 {
		bars = history.Fold{Start: first, End: first}
	}
	bars.Start = min(bars.Start, first)
	for bar := bars.End; bar < len(marks); bar++ {
		if marks[bar] {
			bars.End = bar + 1
		}
	}
	return bars
}

// within finds the bars of a history that lie in another's dates. A plain date stands for its whole day.
func within(h, trained *history.Panel) history.Fold {
	const day = len(time.DateOnly)
	compare := func(bar, trainedBar int) int {
		here, there := h.Date(bar), trained.Date(trainedBar)
		if len(here) == day || len(there) == day {
			return strings.Compare(here[:day], there[:day])
		}
		return cmp.Compare(h.Times[bar], trained.Times[trainedBar])
	}
	return history.Fold{
		Start: sort.Search(h.Len(), func(bar int) bool { return compare(bar, 0) >= 0 }),
		End:   sort.Search(h.Len(), func(bar int) bool { return compare(bar, trained.Len()-1) > 0 }),
	}
}

// outOfRange notes a spread that lies, about a fixed centre, where the policies have hardly been.
func (b *Backtest) outOfRange(v walkforward.Venue) []string {
	const far = 5
	if v.Market.Centre != history.FixedCentre {
		return nil
	}
	scale := v.TrainedOn.Spec().Features[envs.Spread].Scale
	c, i := v.Market.Calibration, v.Market.Instruments[0]
	outside, mendedBySwap := 0, 0
	for bar := range i.Len() {
		if b.trainedOn(i, bar) || math.Abs(i.Spread(bar, c.Ratio)-c.Centre) <= far*scale {
			continue
		}
		outside++
		at := i.Prices(bar)
		if i.Hedge != nil && math.Abs(at.Hedge-c.Ratio*at.Asset-c.Centre) <= far*scale {
			mendedBySwap++
		}
	}
	if outside == 0 {
		return nil
	}
	notes := []string{fmt.Sprintf("On %s the spread is over %d of its training scales (%.4g) from its training centre (%.6g), "+
		"where the policies have little experience.", english.Plural(outside, "new bar", ""), far, scale, c.Centre)}
	if 2*mendedBySwap > i.Len() {
		notes = append(notes, "The legs look swapped: the other way round, the spread lies where it did in training.")
	}
	return notes
}

// trainedOn reports whether the policies trained on an instrument's very prices at a bar.
func (b *Backtest) trainedOn(i *history.Instrument, bar int) bool {
	panel := b.prices.Panel()
	asset := max(0, panel.IndexOf(i.Price.Name))
	known := b.known[panel.Assets[asset]]
	own, _ := slices.BinarySearch(panel.Bars[asset], i.Bars[bar])
	return known != nil && known[own]
}

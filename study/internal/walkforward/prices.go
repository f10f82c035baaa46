package walkforward

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// recentBars is the length of the stretch that is drawn bar by bar.
const recentBars = 120

// recent is the first of the last fold's instruments that trade longest, with its last bars out of sample.
func (r *trackRecord) recent() (*history.Instrument, history.Fold) {
	last := r.folds[len(r.folds)-1]
	shown := slices.MaxFunc(last.market.Instruments, func(a, b *history.Instrument) int {
		return a.Within(last.Fold).Len() - b.Within(last.Fold).Len()
	})
	bars := shown.Within(last.Fold)
	for at := len(r.folds) - 2; at >= 0 && r.folds[at].End == r.folds[at+1].Start && last.market.Trade != history.Pairs; at-- {
		bars.Start = shown.Within(r.folds[at].Fold).Start
	}
	bars.Start = max(bars.Start, bars.End-recentBars)
	return shown, bars
}

// prices outlines what was traded.
func (r *trackRecord) prices() *results.Prices {
	shown, recent := r.recent()
	last := max(0, recent.End-1)
	p := &results.Prices{Asset: shown.Name, Until: shown.Date(last), Label: "price"}
	if shown.Hedge != nil {
		p.Label = "spread"
	}
	for bar := recent.Start; bar < recent.End; bar++ {
		p.Recent = append(p.Recent, float32(shown.Spread(bar, shown.RatioAt(last))))
	}
	var held tally
	index := 0
	for _, f := range r.folds {
		first, ratio := f.market.Instruments[0], f.ratio()
		for at, move := range f.meanMoves() {
			held.add(&history.Close{PnL: move}, r.inReturns)
			if r.endsPeriod(index) && first.Name == "" {
				p.Whole = append(p.Whole, float32(first.Spread(f.Start+at, ratio)))
			} else if r.endsPeriod(index) {
				p.Whole = append(p.Whole, float32(r.equity(held)))
			}
			index++
		}
	}
	return p
}

// ratio is the hedge ratio of the first instrument as the fold starts.
func (f fold) ratio() float64 {
	first := f.market.Instruments[0]
	return first.RatioAt(max(0, first.Within(f.Fold).Start-1))
}

// meanMoves has what equal long positions in all the instruments gain into each bar, with no costs.
func (f fold) meanMoves() []float64 {
	moves, listed := make([]float64, f.Len()), f.listed()
	for _, i := range f.market.Instruments {
		own := i.Within(f.Fold)
		for bar := max(1, own.Start); bar < own.End; bar++ {
			at := int(i.Bars[bar]) - f.Start
			moves[at] += i.Move(bar-1, f.market.InReturns) / listed[i.Bars[bar]]
		}
	}
	return moves
}

// basis identifies the bars out of sample and the terms of trade. The assets' names and order have no part in it.
func (r *trackRecord) basis() *results.Basis {
	m := r.folds[0].market
	tested := history.Fold{Start: r.folds[0].Start, End: r.folds[len(r.folds)-1].End}
	var prices, quotes []string
	for asset, h := range m.Assets {
		own := (&history.Instrument{Bars: m.Bars[asset]}).Within(tested)
		if own.Len() == 0 {
			continue
		}
		h = h.Slice(own.Start, own.End)
		sum := checksum(h.Price.Times, h.Price.Values)
		if h.Hedge != nil {
			sum += checksum(h.Hedge.Values)
		}
		prices = append(prices, sum)
		if h.HalfSpread != nil || h.HedgeHalfSpread != nil {
			quotes = append(quotes, sum+checksum(h.HalfSpread, h.HedgeHalfSpread))
		}
	}
	return &results.Basis{
		Dates: checksum(m.Times[tested.Start:tested.End]), Prices: checksumOfSet(prices), Quotes: checksumOfSet(quotes),
		Cost: m.Cost, Borrow: m.Borrow, Delay: m.Delay,
	}
}

// checksum is that of some slices of numbers.
func checksum(lists ...any) string {
	hash := sha256.New()
	for _, list := range lists {
		_ = binary.Write(hash, binary.LittleEndian, list) // a hash takes every write
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

func checksumOfSet(sums []string) string {
	if sums == nil {
		return ""
	}
	var lists []any
	for _, sum := range slices.Sorted(slices.Values(sums)) {
		lists = append(lists, []byte(sum))
	}
	return checksum(lists...)
}

// storedBlocks has what another run needs of an agent's panels to be paired with it.
func storedBlocks(panels map[string]stats.Panel, learns bool) map[string][]results.Series {
	rows := 1
	if learns {
		rows = 8
	}
	stored := map[string][]results.Series{}
	for name, panel := range panels {
		for _, row := range panel.Pooled(rows) {
			series := make(results.Series, len(row))
			for i, x := range row {
				series[i] = float32(x)
			}
			stored[name] = append(stored[name], series)
		}
	}
	return stored
}

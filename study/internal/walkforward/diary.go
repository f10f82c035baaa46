package walkforward

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// diary follows the vote through the record, in one pass. It also scores each of many assets.
// It returns nil if there are no bars, or every seed failed.
func (r *trackRecord) diary() (*results.Diary, []results.AssetScore) {
	trader, distinct := vote, 0
	for seed := range r.distinctSeeds() {
		trader, distinct = seed, distinct+1
	}
	if r.bars == 0 || distinct == 0 {
		return nil, nil
	}
	if distinct > 1 {
		trader = vote
	}

	shown, recent := r.recent()
	d := &results.Diary{Recent: make(results.Series, recent.Len())}
	assets := assetTallies{trackRecord: r, byName: map[string]*assetTally{}}
	var whole tally
	var years []yearTally
	var now period
	for index, c := range r.closes(trader) {
		m := r.folds[c.Stage].market
		whole.add(c, r.inReturns)
		assets.add(c)

		year := time.Unix(0, m.Times[c.Bar]).UTC().Year()
		if years == nil || years[len(years)-1].year != year {
			years = append(years, yearTally{year: year})
		}
		years[len(years)-1].add(c, r.inReturns)

		now.add(c, whole.drawdown)
		if r.endsPeriod(index) {
			d.Long = append(d.Long, rough(now.long/now.bars))
			d.Short = append(d.Short, rough(now.short/now.bars))
			d.Drawdown = append(d.Drawdown, rough(r.fall(now.deepest)))
			now = period{}
		}
		for at := range c.Entries {
			if e := &c.Entries[at]; e.Bar >= recent.Start && e.Bar < recent.End && e.Name == shown.Name {
				d.Recent[e.Bar-recent.Start] = rough(shownPosition(m, e))
			}
		}
	}
	for _, y := range years {
		d.ByYear = append(d.ByYear, results.YearScore{Year: y.year, Figures: r.figures(y.tally)})
	}
	scores := assets.scores(whole.bars)
	d.Assets = summariseAssets(scores)
	return d, scores
}

// shownPosition leaves out the share of the capital where that is the same for all assets.
func shownPosition(m *history.Market, e *history.Entry) float64 {
	if e.Name == "" || m.Trade == history.Allocate {
		return e.Weight
	}
	return e.Position
}

// rough keeps the three digits that a chart can show.
func rough(x float64) float32 {
	if x == 0 {
		return 0
	}
	scale := math.Pow(10, 2-math.Floor(math.Log10(math.Abs(x))))
	return float32(math.Round(x*scale) / scale)
}

type yearTally struct {
	year int
	tally
}

// A period sums the closes between two points of a chart.
type period struct{ bars, long, short, deepest float64 }

func (p *period) add(c *history.Close, drawdown float64) {
	p.bars++
	p.deepest = max(p.deepest, drawdown)
	for at := range c.Entries {
		p.long += max(c.Entries[at].Weight, 0)
		p.short += min(c.Entries[at].Weight, 0)
	}
}

// fall is a tally's drawdown in percent, or in price units.
func (s scorer) fall(drawdown float64) float64 {
	if s.inReturns {
		return -100 * math.Expm1(-drawdown)
	}
	return drawdown
}

func (s scorer) figures(t tally) results.Figures {
	values := s.values(t)
	profit := t.pnl
	if s.inReturns {
		profit = values[totalReturn]
	}
	return results.Figures{
		Bars: int(t.bars), Profit: number(profit), Sharpe: number(values[envs.SharpeRatio]), Drawdown: number(values[maxDrawdown]),
		Trades: int(t.trades), HitRate: number(values[hitRate]), HoldingBars: number(values[holdingBars]),
	}
}

// assetTallies sum the entries of each of many assets or pairs.
type assetTallies struct {
	*trackRecord
	byName map[string]*assetTally
	listed []float64 // the number of instruments at each bar of the present fold
}

type assetTally struct {
	alone tally   // as if it had all the capital
	pnl   float64 // as it was booked
}

func (a *assetTallies) add(c *history.Close) {
	f := a.folds[c.Stage]
	if c.Bar == f.Start {
		a.listed = f.listed()
	}
	sharers := 1.0
	if a.inReturns {
		sharers = max(1, a.listed[c.Bar-f.Start])
	}
	for at := range c.Entries {
		e := &c.Entries[at]
		if e.Name == "" || e.Place < 0 && e.PnL == 0 && e.Closed == nil { // the only asset, or a pair that has been dropped
			continue
		}
		t := a.byName[e.Name]
		if t == nil {
			t = &assetTally{}
			a.byName[e.Name] = t
		}
		t.pnl += e.PnL
		t.alone.add(&history.Close{Tradable: c.Tradable, PnL: e.PnL * sharers, Entries: c.Entries[at : at+1]}, a.inReturns)
	}
}

// listed counts, at each bar, the instruments whose prices have begun and not yet ended.
func (f fold) listed() []float64 {
	counts := make([]float64, f.Len())
	for _, i := range f.market.Instruments {
		for bar := max(f.Start, int(i.Bars[0])); bar < min(f.End, int(i.Bars[i.Len()-1])+1); bar++ {
			counts[bar-f.Start]++
		}
	}
	return counts
}

// scores lists the assets by falling contribution to a record of so many bars.
func (a *assetTallies) scores(bars float64) (scores []results.AssetScore) {
	unit := 1.0
	if a.inReturns {
		unit = 100 * a.barsPerYear / bars
	}
	for name, t := range a.byName {
		scores = append(scores, results.AssetScore{Asset: name, Contribution: number(t.pnl * unit), Figures: a.figures(t.alone)})
	}
	slices.SortFunc(scores, func(x, y results.AssetScore) int {
		return cmp.Or(cmp.Compare(y.Contribution, x.Contribution), cmp.Compare(x.Asset, y.Asset))
	})
	return scores
}

func summariseAssets(scores []results.AssetScore) *results.AssetSummary {
	const few = 5
	if scores == nil {
		return nil
	}
	s := &results.AssetSummary{Count: len(scores), Ends: scores}
	if len(scores) > 2*few {
		s.Ends = slices.Concat(scores[:few], scores[len(scores)-few:])
	}
	var ratios []float64
	for _, score := range scores {
		ratios = append(ratios, float64(score.Sharpe))
		if score.Contribution > 0 {
			s.Profitable++
		}
	}
	sample := stats.NewSample(ratios).Survivors()
	s.MeanSharpe, s.MedianSharpe = number(sample.Mean().Value), number(sample.Quantile(0.5))
	return s
}

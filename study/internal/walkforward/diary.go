package walkforward

import (
	"math"
	"time"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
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

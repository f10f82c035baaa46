package walkforward

import (
	"time"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// scoreVote scores the vote of the seeds. Each of its panels has one row.
func (r *trackRecord) scoreVote() (*results.Vote, map[string]stats.Panel) {
	p := r.performance(vote)
	v := &results.Vote{Values: map[string]results.Number{}}
	for name, value := range p.values {
		v.Values[name] = number(value)
	}
	for _, pnl := range p.equity {
		v.Equity = append(v.Equity, number(pnl))
	}
	panels := map[string]stats.Panel{}
	for name, row := range p.blocks {
		panels[name] = stats.Panel{row}
	}
	return v, panels
}

// foldScores has each fold's mean Sharpe ratios, over the seeds that did not fail.
func (r *trackRecord) foldScores(seeds []*performance) (scores []results.FoldScore) {
	for at, f := range r.folds {
		var seen, unseen weightedMean
		for seed, p := range seeds {
			if p == nil {
				continue
			}
			unseen.add(r.values(p.folds[at])[envs.SharpeRatio], 1)
			if f.inSample[seed].bars > 0 {
				seen.add(r.values(f.inSample[seed])[envs.SharpeRatio], 1)
			}
		}
		// The mean of no seeds is NaN.
		scores = append(scores, results.FoldScore{
			InSample: number(seen.sum / seen.weight), OutOfSample: number(unseen.sum / unseen.weight),
		})
	}
	return scores
}

// describe returns a market's folds, its terms, and the date at which each period ends.
func (r *trackRecord) describe(market int, p *history.Prices) results.Walk {
	w := results.Walk{
		Market: market, BarsPerYear: r.barsPerYear, Terms: terms(p),
		Pair: p.Hedge != "", InReturns: r.inReturns, Trailing: p.Centre != history.FixedCentre,
	}
	index := 0
	for _, f := range r.folds {
		m, c := f.market, f.market.Calibration
		described := results.Fold{
			TrainBars: f.trainBars, Bars: f.Len(), From: m.Date(f.Start), To: m.Date(f.End - 1),
			Ratio: f.ratio(), Centre: c.Centre, Scale: c.Sizes.Spread,
		}
		for _, pair := range c.Pairs {
			described.Pairs = append(described.Pairs, results.Pair(pair))
		}
		w.Folds = append(w.Folds, described)
		for _, stamp := range m.Times[f.Start:f.End] {
			if r.endsPeriod(index) {
				w.Years = append(w.Years, fractionalYear(time.Unix(0, stamp).UTC()))
			}
			index++
		}
	}
	if r.bars > 0 {
		w.Prices, w.Basis = r.prices(), r.basis()
	}
	return w
}

// fractionalYear gives the middle of 2019 as 2019.5.
func fractionalYear(t time.Time) float64 {
	start := time.Date(t.Year(), 1, 1, 0, 0, 0, 0, time.UTC)
	return float64(t.Year()) + t.Sub(start).Seconds()/start.AddDate(1, 0, 0).Sub(start).Seconds()
}

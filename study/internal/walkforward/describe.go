package walkforward

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// rows lists the bars for bars.csv, as the vote traded them and with the means over the seeds.
func (r *trackRecord) rows(yield func(results.Bar) bool) {
	positions := make([]float64, r.bars)
	profits := make([]float64, r.bars)
	seeds := 0.0
	for seed := range r.seeds {
		if r.failed(seed) {
			continue
		}
		for at, entry := range r.entries(seed) {
			positions[at.index] += float64(entry.Position)
			profits[at.index] += entry.PnL
		}
		seeds++
	}
	for at, entry := range r.entries(vote) {
		m := at.fold.market
		row := results.Bar{
			Date: m.Date(at.bar), Fold: at.fold.number, Ratio: m.Calibration.Ratio,
			Order: entry.Order, Position: entry.Position, Cost: entry.Cost, PnL: entry.PnL,
			MeanPosition: positions[at.index] / seeds, MeanPnL: profits[at.index] / seeds,
		}
		row.Price, row.Hedge = m.Legs(at.bar)
		if !yield(row) {
			return
		}
	}
}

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

// foldScores has each fold's mean Sharpe ratios, over the seeds that did not fail in it.
func (r *trackRecord) foldScores() (scores []results.FoldScore) {
	for _, f := range r.folds {
		var seen, unseen weightedMean
		for seed, responses := range f.responses {
			if responses == nil {
				continue
			}
			unseen.add(r.values(f.tally(f.strategy(seed), f.Fold))[envs.SharpeRatio], 1)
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
	w := results.Walk{Market: market, BarsPerYear: r.barsPerYear, Terms: terms(p), Pair: p.Hedge != ""}
	index := 0
	for _, f := range r.folds {
		m := f.market
		w.Folds = append(w.Folds, results.Fold{
			TrainBars: f.trainBars, Bars: f.Len(), From: m.Date(f.Start), To: m.Date(f.End - 1),
			Ratio: m.Calibration.Ratio, Centre: m.Calibration.Centre, Scale: m.Calibration.Sizes.Spread,
		})
		for _, stamp := range m.Price.Times[f.Start:f.End] {
			if r.endsPeriod(index) {
				w.Years = append(w.Years, fractionalYear(time.Unix(0, stamp).UTC()))
			}
			index++
		}
	}
	return w
}

// fractionalYear gives the middle of 2019 as 2019.5.
func fractionalYear(t time.Time) float64 {
	start := time.Date(t.Year(), 1, 1, 0, 0, 0, 0, time.UTC)
	return float64(t.Year()) + t.Sub(start).Seconds()/start.AddDate(1, 0, 0).Sub(start).Seconds()
}

// terms says how a history is traded.
func terms(p *history.Prices) []string {
	h := p.History()
	_, year := p.Year()
	fill := fmt.Sprintf("Orders are filled %d bars after their signal.", p.Delay)
	switch p.Delay {
	case 0:
		fill = "Orders are filled at the very close that they were decided on, which flatters any result."
	case 1:
		fill = "Orders are filled one bar after their signal."
	}
	costs := fmt.Sprintf("A trade costs %g basis points of the value traded", p.Cost)
	if p.Borrow > 0 {
		costs += fmt.Sprintf(", and a short leg %.4g%% a year", 100*p.Borrow)
	}
	unit := "P&L is in price units, for one unit of the asset."
	if h.Hedge != nil {
		unit = "P&L is in price units, for one unit of the asset against its hedge."
	}
	lines := []string{
		fmt.Sprintf("The history has %s bars, from %s to %s. Figures are annualised at %s.",
			humanize.Comma(int64(h.Len())), h.Date(0), h.Date(h.Len()-1), year),
		fill + " " + costs + ". " + unit,
	}
	if p.TrainOn == history.Fitted {
		lines = append(lines, "Agents train on an ou market that is fitted to the training bars, and are scored on the history itself.")
	}
	return append(lines, h.Notes...)
}

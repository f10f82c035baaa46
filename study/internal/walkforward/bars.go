package walkforward

import (
	"iter"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// Dated lists the bars of the record, as the vote of its seeds traded them.
func (r Record) Dated() iter.Seq[results.Bar] {
	return func(yield func(results.Bar) bool) {
		positions, profits, seeds := make([]float64, r.Bars()), make([]float64, r.Bars()), 0.0
		for seed := range r.seeds() {
			if r.Failed(seed) {
				continue
			}
			i := 0
			for _, e := range r.Entries(Seed(seed)) {
				positions[i], profits[i], i = positions[i]+float64(e.Position), profits[i]+e.PnL, i+1
			}
			seeds++
		}
		i := 0
		for at, e := range r.Entries(Majority) {
			bar := results.Bar{
				Date: at.Market.Date(at.Bar), Fold: at.Fold + 1, Ratio: at.Market.Calibration.Ratio,
				Order: e.Order, Position: e.Position, Cost: e.Cost, PnL: e.PnL, MeanPosition: positions[i] / seeds, MeanPnL: profits[i] / seeds,
			}
			if bar.Price, bar.Hedge = at.Market.Legs(at.Bar); !yield(bar) {
				return
			}
			i++
		}
	}
}

// Vote scores the majority of the seeds. Each of its panels has one row.
func (r Record) Vote() (*results.Vote, map[string]stats.Panel) {
	result := r.Trade(Majority)
	vote, panels := &results.Vote{Values: map[string]results.Number{}}, map[string]stats.Panel{}
	for name, value := range result.Figures {
		vote.Values[name] = results.Number(results.Round(value))
	}
	for name, row := range result.Blocks {
		panels[name] = stats.Panel{row}
	}
	for _, pnl := range result.Equity {
		vote.Equity = append(vote.Equity, results.Number(results.Round(pnl)))
	}
	return vote, panels
}

// Folds describes the record's stretches of bars.
func (r Record) Folds() (folds []results.Fold) {
	for _, part := range r.Parts {
		m := part.Market
		for _, f := range part.Unseen {
			folds = append(folds, results.Fold{
				TrainBars: part.TrainBars, Bars: f.End - f.Start, From: m.Date(f.Start), To: m.Date(f.End - 1),
				Ratio: m.Calibration.Ratio, Centre: m.Calibration.Centre, Scale: m.Calibration.Sizes.Spread,
			})
		}
	}
	return folds
}

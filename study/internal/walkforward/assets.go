package walkforward

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// assetTallies sum the entries of each of many assets or pairs.
type assetTallies struct {
	*trackRecord
	byName map[string]*assetTally
	listed []float64 // the number of instruments of the present fold, at each of the panel's bars
}

type assetTally struct {
	alone  tally   // as if it had all the capital
	pnl    float64 // as it was booked
	weight float64 // since its last bar
}

// unweighted is the return of an entry in an allocation as if the asset, while it is held, had all the capital.
func (t *assetTally) unweighted(e *history.Entry) (pnl float64) {
	if t.weight > 0 {
		pnl = (e.PnL + e.Cost) / t.weight
	}
	if e.Cost > 0 {
		pnl -= e.Cost / max(t.weight, e.Weight)
	}
	return pnl
}

func (a *assetTallies) add(c *history.Close) {
	f := a.folds[c.Stage]
	if f.market.Instruments[0].Name == "" { // there is only one
		return
	}
	if c.Bar == f.Start {
		a.listed = f.listed()
	}
	for at := range c.Entries {
		e := &c.Entries[at]
		if e.Place < 0 && e.PnL == 0 && e.Closed == nil { // a pair that has been dropped
			continue
		}
		t := a.byName[e.Name]
		if t == nil {
			t = &assetTally{}
			a.byName[e.Name] = t
		}
		alone := e.PnL
		if f.market.Trade == history.Allocate {
			alone = t.unweighted(e)
		} else if a.inReturns {
			ordered := e.Bars[max(0, e.Bar-1-f.market.Delay)] // when what was held got its share of the capital
			alone *= max(1, a.listed[ordered])
		}
		t.pnl += e.PnL
		t.weight = e.Weight
		t.alone.add(&history.Close{Tradable: c.Tradable, PnL: alone, Entries: c.Entries[at : at+1]}, a.inReturns)
	}
}

// listed counts, at each of the panel's bars, the instruments whose prices have begun and not yet ended.
func (f fold) listed() []float64 {
	changes := make([]float64, f.market.Len()+1)
	for _, i := range f.market.Instruments {
		changes[i.Bars[0]]++
		changes[i.Bars[i.Len()-1]+1]--
	}
	return floats.CumSum(changes, changes)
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

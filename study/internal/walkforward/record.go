package walkforward

import (
	"iter"
	"math"
	"slices"
	"time"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// A Record is the unseen bars of some parts, one after the other.
type Record struct {
	Scale
	Parts []*Part
}

// A Trading picks who trades a part. It returns nil if nobody can.
type Trading func(*Part) history.Trader

// Seed trades as one seed does.
func Seed(seed int) Trading { return func(p *Part) history.Trader { return p.seed(seed) } }

// Majority trades as the seeds vote.
func Majority(p *Part) history.Trader { return p.vote() }

// flat never trades.
func flat(*Part) history.Trader { return func(int, int8) int8 { return 0 } }

// A Place is one bar of a record.
type Place struct {
	*Part
	Fold, Bar int // the fold counts from 0 through all parts, and the bar through the history
}

// Entries books every bar.
func (r Record) Entries(who Trading) iter.Seq2[Place, history.Entry] {
	return func(yield func(Place, history.Entry) bool) {
		fold := 0
		for _, part := range r.Parts {
			for _, unseen := range part.Unseen {
				for bar, e := range part.Market.Book(unseen, who(part), true) {
					if !yield(Place{part, fold, bar}, e) {
						return
					}
				}
				fold++
			}
		}
	}
}

// Bars is the record's length.
func (r Record) Bars() (bars int) {
	for _, part := range r.Parts {
		for _, fold := range part.Unseen {
			bars += fold.End - fold.Start
		}
	}
	return bars
}

func (r Record) seeds() int { return len(r.Parts[0].responses) }

// Failed reports whether a seed failed in any part.
func (r Record) Failed(seed int) bool {
	return slices.ContainsFunc(r.Parts, func(p *Part) bool { return p.responses[seed] == nil })
}

// A Result is what one trader made of a record.
type Result struct {
	Figures map[string]float64
	Blocks  map[string][]float64 // each score, by block of time
	Equity  []float64            // at the end of each slice
}

// slicesInBlock makes a curve of P&L finer than the blocks.
const slicesInBlock = 3

// sliceOf says which slice the record's i-th bar is in.
func sliceOf(i, bars int) int { return i * slicesInBlock * stats.Blocks(bars) / bars }

// Trade scores one trader.
func (r Record) Trade(who Trading) Result {
	var whole tally
	bars := r.Bars()
	blocks, result := make([]tally, stats.Blocks(bars)), Result{Blocks: map[string][]float64{}}
	for at, e := range r.Entries(who) {
		i, gross := int(whole.bars), at.Market.Gross(at.Bar)
		whole.add(e, gross)
		blocks[sliceOf(i, bars)/slicesInBlock].add(e, gross)
		if sliceOf(i+1, bars) > sliceOf(i, bars) {
			result.Equity = append(result.Equity, whole.pnl)
		}
	}
	result.Figures = r.figures(whole)
	for _, m := range r.Metrics {
		if m.Role == results.Score {
			result.Blocks[m.Name] = r.byBlock(m, whole, blocks)
		}
	}
	return result
}

// Years says when the points of a result's Equity are.
func (r Record) Years() (years []float64) {
	i, bars := 0, r.Bars()
	for at := range r.Entries(flat) {
		if i++; sliceOf(i, bars) > sliceOf(i-1, bars) {
			t := time.Unix(0, at.Market.Price.Times[at.Bar]).UTC()
			start := time.Date(t.Year(), 1, 1, 0, 0, 0, 0, time.UTC)
			years = append(years, float64(t.Year())+t.Sub(start).Seconds()/start.AddDate(1, 0, 0).Sub(start).Seconds())
		}
	}
	return years
}

// Seeds is what all of an agent's seeds made of a record.
type Seeds struct {
	Scores, InSample results.Scores
	Panels           map[string]stats.Panel // by score
	Equity           results.Equity
}

// Score scores every seed. Figures are missing where there are no such bars.
func (r Record) Score() Seeds {
	s := Seeds{Scores: results.NewScores(r.Metrics, r.seeds()), InSample: results.NewScores(r.Metrics, r.seeds()), Panels: map[string]stats.Panel{}}
	for _, m := range r.Metrics {
		s.Panels[m.Name] = make(stats.Panel, r.seeds())
	}
	var equities [][]float64
	for seed := range r.seeds() {
		if r.Failed(seed) {
			s.Scores.Status[seed], s.InSample.Status[seed] = results.Diverged, results.Diverged
			continue
		}
		var seen tally
		for _, part := range r.Parts {
			seen.pool(part.inSample[seed])
		}
		if seen.bars > 0 {
			fill(s.InSample, seed, r.figures(seen))
		}
		if r.Bars() > 0 {
			result := r.Trade(Seed(seed))
			fill(s.Scores, seed, result.Figures)
			for name, row := range result.Blocks {
				s.Panels[name][seed] = row
			}
			equities = append(equities, result.Equity)
		}
	}
	s.Scores.Derive(r.Metrics)
	s.InSample.Derive(r.Metrics)
	s.Equity = band(equities)
	return s
}

func fill(s results.Scores, seed int, figures map[string]float64) {
	for name, value := range figures {
		s.Values[name][seed] = results.Round(value)
	}
}

func band(equities [][]float64) (e results.Equity) {
	if len(equities) == 0 {
		return e
	}
	values := make([]float64, len(equities))
	for at := range equities[0] {
		for seed, equity := range equities {
			values[seed] = equity[at]
		}
		sample := stats.NewSample(values)
		quantile := func(p float64) results.Number { return results.Number(results.Round(sample.Quantile(p))) }
		e.Low, e.Median, e.High = append(e.Low, quantile(0.1)), append(e.Median, quantile(0.5)), append(e.High, quantile(0.9))
	}
	return e
}

// FoldScores has the means over the seeds that did not fail in each fold.
func (r Record) FoldScores() (scores []results.FoldScore) {
	for _, part := range r.Parts {
		for i := range part.Unseen {
			seen, unseen := results.Missing(r.seeds()), results.Missing(r.seeds())
			for seed := range r.seeds() {
				if trader := part.seed(seed); trader != nil {
					unseen[seed] = r.figures(part.tally(part.Unseen[i:i+1], trader))[envs.SharpeRatio]
					if part.inSample[seed].bars > 0 {
						seen[seed] = r.figures(part.inSample[seed])[envs.SharpeRatio]
					}
				}
			}
			scores = append(scores, results.FoldScore{InSample: mean(seen), OutOfSample: mean(unseen)})
		}
	}
	return scores
}

func mean(values []float64) results.Number {
	sum, count := 0.0, 0.0
	for _, x := range values {
		if !math.IsNaN(x) {
			sum, count = sum+x, count+1
		}
	}
	return results.Number(results.Round(sum / count))
}

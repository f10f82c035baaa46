package walkforward

import (
	"iter"
	"slices"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// A trackRecord is the unseen folds of some ensembles, one after the other.
type trackRecord struct {
	scorer
	metrics   []results.Metric // the columns, and the utilities that agents train for
	ensembles []*ensemble
	folds     []fold
	bars      int
	blocks    int // of time, on which intervals rest
	seeds     int
}

// A fold is a stretch of bars, with the ensemble that trades it.
type fold struct {
	history.Fold
	*ensemble
	number int // from 1
}

func newTrackRecord(barsPerYear float64, metrics []results.Metric, ensembles ...*ensemble) *trackRecord {
	r := &trackRecord{scorer: newScorer(barsPerYear), metrics: metrics, ensembles: ensembles, seeds: len(ensembles[0].responses)}
	for _, e := range ensembles {
		for _, unseen := range e.unseen {
			r.folds = append(r.folds, fold{unseen, e, len(r.folds) + 1})
			r.bars += unseen.Len()
		}
	}
	r.blocks = stats.Blocks(r.bars)
	return r
}

// A place is one bar of a track record.
type place struct {
	fold  *fold
	bar   int // in the history
	index int // in the track record
}

// entries books every bar, as a seed or the vote trades it.
func (r *trackRecord) entries(seed int) iter.Seq2[place, history.Entry] {
	return func(yield func(place, history.Entry) bool) {
		index := 0
		for i, f := range r.folds {
			for bar, entry := range f.market.Book(f.Fold, f.strategy(seed), true) {
				if !yield(place{&r.folds[i], bar, index}, entry) {
					return
				}
				index++
			}
		}
	}
}

// failed reports whether a seed failed in any training.
func (r *trackRecord) failed(seed int) bool {
	return slices.ContainsFunc(r.ensembles, func(e *ensemble) bool { return e.responses[seed] == nil })
}

// periodsInBlock makes a curve of equity finer than the blocks of time.
const periodsInBlock = 3

// endsPeriod reports whether the bar at an index is the last of its period.
func (r *trackRecord) endsPeriod(index int) bool {
	periods := periodsInBlock * r.blocks
	return (index+1)*periods/r.bars > index*periods/r.bars
}

// A performance is what one seed, or the vote, made of a track record.
type performance struct {
	values map[string]float64   // by metric
	blocks map[string][]float64 // each score, by block of time
	equity []float64            // at the end of each period
}

func (r *trackRecord) performance(seed int) (p performance) {
	var whole tally
	blocks := make([]tally, r.blocks)
	for at, entry := range r.entries(seed) {
		gross := at.fold.market.Gross(at.bar)
		whole.add(entry, gross)
		blocks[at.index*r.blocks/r.bars].add(entry, gross)
		if r.endsPeriod(at.index) {
			p.equity = append(p.equity, whole.pnl)
		}
	}
	p.values = r.values(whole)
	p.blocks = map[string][]float64{}
	for _, m := range r.metrics {
		if m.Role == results.Score {
			p.blocks[m.Name] = r.byBlock(m, whole, blocks)
		}
	}
	return p
}

// seedScores is what all of an agent's seeds made of a track record.
type seedScores struct {
	unseen, inSample results.Scores
	panels           map[string]stats.Panel // by score
	equity           results.Equity
}

// score scores every seed. Values are missing where there are no such bars.
func (r *trackRecord) score() seedScores {
	s := seedScores{
		unseen: results.NewScores(r.metrics, r.seeds), inSample: results.NewScores(r.metrics, r.seeds),
		panels: map[string]stats.Panel{},
	}
	for _, m := range r.metrics {
		s.panels[m.Name] = make(stats.Panel, r.seeds)
	}
	var equities [][]float64
	for seed := range r.seeds {
		if r.failed(seed) {
			s.unseen.Status[seed] = results.Diverged
			s.inSample.Status[seed] = results.Diverged
			continue
		}
		var seen tally
		for _, e := range r.ensembles {
			seen.pool(e.inSample[seed])
		}
		if seen.bars > 0 {
			fill(s.inSample, seed, r.values(seen))
		}
		if r.bars > 0 {
			p := r.performance(seed)
			fill(s.unseen, seed, p.values)
			for name, row := range p.blocks {
				s.panels[name][seed] = row
			}
			equities = append(equities, p.equity)
		}
	}
	s.unseen.Derive(r.metrics)
	s.inSample.Derive(r.metrics)
	s.equity = equityBand(equities)
	return s
}

func fill(s results.Scores, seed int, values map[string]float64) {
	for name, value := range values {
		s.Values[name][seed] = results.Round(value)
	}
}

func number(x float64) results.Number { return results.Number(results.Round(x)) }

// equityBand has the median and the middle 80% of the seeds' curves.
func equityBand(equities [][]float64) (e results.Equity) {
	if len(equities) == 0 {
		return e
	}
	values := make([]float64, len(equities))
	for period := range equities[0] {
		for seed, equity := range equities {
			values[seed] = equity[period]
		}
		sample := stats.NewSample(values)
		e.Low = append(e.Low, number(sample.Quantile(0.1)))
		e.Median = append(e.Median, number(sample.Quantile(0.5)))
		e.High = append(e.High, number(sample.Quantile(0.9)))
	}
	return e
}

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
}

func newTrackRecord(metrics []results.Metric, ensembles ...*ensemble) *trackRecord {
	first := ensembles[0]
	r := &trackRecord{
		scorer:  newScorer(first.market.BarsPerYear, first.market.InReturns),
		metrics: metrics, ensembles: ensembles, seeds: len(first.responses),
	}
	for _, e := range ensembles {
		for _, unseen := range e.unseen {
			r.folds = append(r.folds, fold{unseen, e})
			r.bars += unseen.Len()
		}
	}
	r.blocks = stats.Blocks(r.bars)
	return r
}

func (r *trackRecord) stages(strategy func(*ensemble) history.Strategy) (stages []history.Stage) {
	for _, f := range r.folds {
		stages = append(stages, history.Stage{Fold: f.Fold, Market: f.market, Strategy: strategy(f.ensemble)})
	}
	return stages
}

// closes books every bar, as a seed or the vote trades it. Each comes with its index in the track record.
func (r *trackRecord) closes(seed int) iter.Seq2[int, *history.Close] {
	return func(yield func(int, *history.Close) bool) {
		index := 0
		for c := range history.Book(r.stages(func(e *ensemble) history.Strategy { return e.strategy(seed) }), true) {
			if !yield(index, c) {
				return
			}
			index++
		}
	}
}

// likeFirst reports whether a later seed trades just as the first does, as all those of a baseline do.
func (r *trackRecord) likeFirst(seed int) bool {
	return seed > 0 && !slices.ContainsFunc(r.ensembles, func(e *ensemble) bool { return !e.alike(seed, 0) })
}

// bySeed has something of each seed that did not fail, and nil for the others.
func bySeed[T any](r *trackRecord, of func(seed int) *T) []*T {
	all := make([]*T, r.seeds)
	for seed := range all {
		if r.likeFirst(seed) {
			all[seed] = all[0]
		} else if !r.failed(seed) {
			all[seed] = of(seed)
		}
	}
	return all
}

// distinctSeeds yields the seeds that did not fail, each with the number that it stands for.
func (r *trackRecord) distinctSeeds() iter.Seq2[int, float64] {
	copies := make([]float64, r.seeds)
	for _, seed := range bySeed(r, func(seed int) *int { return &seed }) {
		if seed != nil {
			copies[*seed]++
		}
	}
	return func(yield func(int, float64) bool) {
		for seed, count := range copies {
			if count > 0 && !yield(seed, count) {
				return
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
	folds  []tally
}

func (r *trackRecord) performance(seed int) *performance {
	p := &performance{folds: make([]tally, len(r.folds))}
	var whole tally
	blocks := make([]tally, r.blocks)
	for index, c := range r.closes(seed) {
		whole.add(c, r.inReturns)
		blocks[index*r.blocks/r.bars].add(c, r.inReturns)
		p.folds[c.Stage].add(c, r.inReturns)
		if r.endsPeriod(index) {
			p.equity = append(p.equity, r.equity(whole))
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
	folds            []results.FoldScore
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
	performances := bySeed(r, r.performance)
	for seed, p := range performances {
		if p == nil {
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
	s.folds = r.foldScores(performances)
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

package evaluation

import (
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A series is the samples that one or more metrics are computed from.
type series struct {
	of   string
	over envs.Samples

	sum     compensated
	running *graph.Buffer // the episode's sum so far, or its drawdown

	// These are nil unless a statistic needs them.
	squares *compensated
	largest *graph.Buffer
	samples *graph.Buffer // by turn, then path; the last entry takes what is no sample
}

func newSeries(m *graph.Module, metric envs.Metric, paths int) *series {
	s := &series{of: metric.Of, over: metric.Over}
	s.sum = newCompensated(m, s.name("sum"), paths)
	s.running = m.Float(s.name("running"), paths)
	return s
}

func (s *series) name(part string) string { return fmt.Sprintf("tally.%s.%d.%s", part, s.over, s.of) }

// provide declares the buffers that a statistic needs.
func (s *series) provide(m *graph.Module, statistic envs.Statistic, l layout) {
	switch {
	case statistic == envs.Largest && s.largest == nil:
		s.largest = m.Float(s.name("largest"), l.paths)
	case (statistic == envs.Deviation || statistic == envs.Ratio) && s.squares == nil:
		s.squares = new(newCompensated(m, s.name("squares"), l.paths))
	case statistic.NeedsSamples() && s.samples == nil:
		s.samples = m.Float(s.name("samples"), l.samples(s.over)*l.paths+1)
	}
}

// add takes a value, which is 0 on a path that has had its episodes. Taken is 1 where
// this step gives a sample, and count is the number of each path's samples before it.
func (s *series) add(x, ended, taken, count graph.Expr) {
	b := x.Block()
	sample, term := x, x
	switch s.over {
	case envs.Drawdown:
		// The distance below the peak keeps its digits, however large the sum grows.
		sample = b.Get(s.running).Sub(x).Max(0)
		term = sample
		b.Set(s.running, ended.Select(0, sample))
	case envs.EpisodeSum, envs.EpisodeLength:
		// The sum still goes step by step, which keeps its digits in a long episode.
		total := b.Get(s.running).Add(x)
		sample = ended.Select(total, 0)
		b.Set(s.running, ended.Select(0, total))
	case envs.EpisodeEnd:
		sample = ended.Select(x, 0)
		term = sample
	}
	s.sum.add(term)
	if s.squares != nil {
		s.squares.add(sample.Square())
	}
	if s.largest != nil {
		largest := sample.Max(b.Get(s.largest))
		if s.over != envs.Drawdown { // which is never below the 0 that a buffer starts with
			largest = taken.Select(count.Eq(0).Select(sample, largest), b.Get(s.largest))
		}
		b.Set(s.largest, largest)
	}
	if s.samples != nil {
		place := count.Mul(x.Size()).Add(b.Iota(x.Size()))
		b.SetAt(s.samples, taken.Select(place, s.samples.Size()-1), sample)
	}
}

// read returns each seed's tally, given the number of samples on each of its paths.
func (s *series) read(from *session, counts []int32, paths int) []envs.Tally {
	sums := s.sum.read(from, paths)
	totals := make([]envs.Tally, len(sums))
	for seed, count := range sumPaths(counts, paths)[:len(sums)] {
		totals[seed] = envs.Tally{Count: count, Sum: sums[seed], Rounding: 1e-6}
	}
	if s.over.ByEpisode() {
		for seed, unfinished := range sumPaths(from.Floats(s.running), paths) {
			totals[seed].Sum -= unfinished
		}
	}
	if s.squares != nil {
		for seed, squares := range s.squares.read(from, paths) {
			totals[seed].Squares = squares
		}
	}
	if s.largest != nil {
		for seed, largest := range slices.Collect(slices.Chunk(from.Floats(s.largest), paths)) {
			totals[seed].Largest = float64(slices.Max(largest))
		}
	}
	if s.samples != nil {
		for seed, samples := range slices.Collect(slices.Chunk(from.Floats(s.samples), s.samples.Size())) {
			totals[seed].Sorted = sortSamples(samples, counts[seed*paths:][:paths])
		}
	}
	return totals
}

// sortSamples takes from one seed's buffer as many samples of each path as that has.
func sortSamples(samples []float32, counts []int32) (sorted []float64) {
	for path, count := range counts {
		for turn := range int(count) {
			sorted = append(sorted, float64(samples[turn*len(counts)+path]))
		}
	}
	slices.Sort(sorted)
	return sorted
}

// sumPaths returns each seed's total over its paths.
func sumPaths[T int32 | float32 | float64](values []T, paths int) []float64 {
	totals := make([]float64, len(values)/paths)
	for i, x := range values {
		totals[i/paths] += float64(x)
	}
	return totals
}

// compensated is Kahan's sum. A plain float32 sum would lose whole steps on a long path.
type compensated struct{ sum, excess *graph.Buffer }

func newCompensated(m *graph.Module, name string, paths int) compensated {
	return compensated{m.Float(name, paths), m.Float(name+".excess", paths)}
}

func (c compensated) add(x graph.Expr) {
	b := x.Block()
	before := b.Get(c.sum)
	term := x.Sub(b.Get(c.excess))
	after := before.Add(term)
	b.Set(c.sum, after)
	b.Set(c.excess, after.Sub(before).Sub(term))
}

// read returns each seed's total over its paths.
func (c compensated) read(s *session, paths int) []float64 {
	sums, excess := s.Floats(c.sum), s.Floats(c.excess)
	exact := make([]float64, len(excess))
	for i := range excess {
		exact[i] = float64(sums[i]) - float64(excess[i])
	}
	return sumPaths(exact, paths)
}

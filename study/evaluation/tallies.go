package evaluation

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// tallies sum up the samples of a test's metrics on the device, for each path.
//
// Each path counts its share of the episodes and then no more, however early
// they end. Counting all that fit in the time would favour the short ones.
type tallies struct {
	spec            envs.Spec
	metrics         []envs.Metric
	paths, episodes int // episodes is 0 for one path of a fixed length

	steps, finished *graph.Buffer
	series          []*series // the first is that of each step's reward
}

// A series is the samples that one or more metrics are computed from.
type series struct {
	of   string
	over envs.Samples

	sum     compensated
	squares *compensated // nil if no metric needs them, as is largest
	largest *graph.Buffer
	running *graph.Buffer // the episode's sum so far, or its drawdown
}

func (s *series) byEpisode() bool { return s.over == envs.EpisodeSum || s.over == envs.EpisodeLength }

func newTallies(m *graph.Module, spec envs.Spec, metrics []envs.Metric, paths, episodes int) *tallies {
	t := &tallies{spec: spec, metrics: metrics, paths: paths, episodes: episodes}
	t.steps, t.finished = m.Int("steps", paths), m.Int("finished", paths)
	for _, metric := range append([]envs.Metric{{Statistic: envs.Deviation}}, metrics...) {
		name := fmt.Sprintf("tally.%d.%s.", metric.Over, metric.Of)
		s := t.find(metric)
		if s == nil {
			s = &series{of: metric.Of, over: metric.Over, sum: newCompensated(m, name+"sum", paths), running: m.Float(name+"running", paths)}
			t.series = append(t.series, s)
		}
		if metric.Statistic == envs.Largest && s.largest == nil {
			s.largest = m.Float(name+"largest", paths)
		}
		if (metric.Statistic == envs.Deviation || metric.Statistic == envs.Ratio) && s.squares == nil {
			s.squares = new(newCompensated(m, name+"squares", paths))
		}
	}
	return t
}

func (t *tallies) find(m envs.Metric) *series {
	for _, s := range t.series {
		if s.of == m.Of && s.over == m.Over {
			return s
		}
	}
	return nil
}

// add takes one step of every path. Last is 1 at the paths' last step.
func (t *tallies) add(step envs.Step, last graph.Expr) {
	b := last.Block()
	finished := b.Get(t.finished)
	counted := func(x graph.Expr) graph.Expr { return x.Broadcast(t.paths) }
	ended := step.Ended()
	if t.episodes > 0 {
		open := finished.Mul(t.paths).Add(b.Iota(t.paths)).Lt(t.episodes)
		counted = func(x graph.Expr) graph.Expr { return open.Select(x, 0) }
	}
	if t.episodes > 0 || slices.ContainsFunc(t.series, (*series).byEpisode) {
		if t.episodes == 0 {
			ended = ended.Max(last.Mul(finished.Eq(0))) // a path on which no episode ends counts as one
		}
		b.Set(t.finished, finished.Add(counted(ended).Int()))
	}
	b.Set(t.steps, b.Get(t.steps).Add(counted(b.Float(1)).Int()))

	info := step.Info()
	info[""] = step.Reward
	for _, s := range t.series {
		x, ok := info[s.of]
		if !ok {
			b.Failf("a metric is Of %q, which Step does not put in its Info", s.of)
			return
		}
		if s.over == envs.EpisodeLength {
			x = b.Float(1)
		}
		s.add(counted(x), counted(ended))
	}
}

// add takes a value, which is 0 on a path that has had its episodes.
func (s *series) add(x, ended graph.Expr) {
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
	}
	s.sum.add(term)
	if s.squares != nil {
		s.squares.add(sample.Square())
	}
	if s.largest != nil {
		b.Set(s.largest, sample.Max(b.Get(s.largest)))
	}
}

// read returns each seed's value of each metric, or nil for a seed whose rewards were not finite.
func (t *tallies) read(from *session) [][]float64 {
	steps := sumPaths(graph.Ints(from.Read(t.steps)), t.paths)
	finished := sumPaths(graph.Ints(from.Read(t.finished)), t.paths)
	totals := map[*series][]envs.Tally{}
	for _, s := range t.series {
		counts := steps
		if s.byEpisode() {
			counts = finished
		}
		totals[s] = s.read(from, counts, t.paths)
	}
	if from.Err != nil {
		return nil
	}
	values := make([][]float64, len(steps))
	for seed, rewards := range totals[t.series[0]] {
		if !isFinite(rewards.Sum + rewards.Squares) {
			continue
		}
		values[seed] = make([]float64, len(t.metrics))
		for i, m := range t.metrics {
			values[seed][i] = m.Statistic.Of(totals[t.find(m)][seed]) * cmp.Or(m.Scale, 1)
		}
	}
	return values
}

func (s *series) read(from *session, counts []float64, paths int) []envs.Tally {
	totals := make([]envs.Tally, len(counts))
	for seed, sum := range s.sum.read(from, paths) {
		totals[seed] = envs.Tally{Count: counts[seed], Sum: sum, Largest: math.NaN(), Rounding: 1e-6}
	}
	if s.byEpisode() {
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
	return totals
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

package evaluation

import (
	"cmp"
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
	layout
	metrics []envs.Metric
	series  []*series // the first is that of each step's reward

	played, finished *graph.Buffer // each path's count of steps, and of episodes
}

func newTallies(m *graph.Module, metrics []envs.Metric, l layout) *tallies {
	t := &tallies{layout: l, metrics: metrics, played: m.Int("steps", l.paths), finished: m.Int("finished", l.paths)}
	for _, metric := range append([]envs.Metric{{Statistic: envs.Deviation}}, metrics...) {
		if t.find(metric) == nil {
			t.series = append(t.series, newSeries(m, metric, l.paths))
		}
		t.find(metric).provide(m, metric.Statistic, l)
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
	played, finished := b.Get(t.played), b.Get(t.finished)
	counted := func(x graph.Expr) graph.Expr { return x.Broadcast(t.paths) }
	if t.episodes > 0 {
		open := finished.Mul(t.paths).Add(b.Iota(t.paths)).Lt(t.episodes)
		counted = func(x graph.Expr) graph.Expr { return open.Select(x, 0) }
	}
	ended, going := counted(step.Ended()), counted(b.Float(1))
	if t.episodes > 0 || slices.ContainsFunc(t.series, func(s *series) bool { return s.over.ByEpisode() }) {
		if t.episodes == 0 {
			ended = ended.Max(last.Mul(finished.Eq(0))) // a path on which no episode ends counts as one
		}
		b.Set(t.finished, finished.Add(ended.Int()))
	}
	b.Set(t.played, played.Add(going.Int()))

	info := step.Info()
	info[""] = step.Reward
	for _, s := range t.series {
		x, ok := info[s.of]
		if !ok || len(x.Shape()) > 1 {
			b.Failf("a metric is Of %q; allowed: an entry of Step's Info that has one number for each episode", s.of)
			return
		}
		if s.over == envs.EpisodeLength {
			x = going
		}
		if s.over.ByEpisode() {
			s.add(counted(x), ended, ended, finished)
		} else {
			s.add(counted(x), ended, going, played)
		}
	}
}

// read returns each seed's value of each metric, or nil for a seed whose rewards were not finite.
func (t *tallies) read(from *session) [][]float64 {
	played, finished := graph.Ints(from.Read(t.played)), graph.Ints(from.Read(t.finished))
	totals := map[*series][]envs.Tally{}
	for _, s := range t.series {
		counts := played
		if s.over.ByEpisode() {
			counts = finished
		}
		totals[s] = s.read(from, counts, t.paths)
	}
	if from.Err != nil {
		return nil
	}
	values := make([][]float64, len(played)/t.paths)
	for seed, rewards := range totals[t.series[0]] {
		if total := rewards.Sum + rewards.Squares; math.IsNaN(total) || math.IsInf(total, 0) {
			continue
		}
		values[seed] = make([]float64, len(t.metrics))
		for i, m := range t.metrics {
			values[seed][i] = m.Statistic.Of(totals[t.find(m)][seed]) * cmp.Or(m.Scale, 1)
		}
	}
	return values
}

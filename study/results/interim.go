package results

import (
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/internal/stats"
)

// An Interim is what the seeds of one training have shown so far. It supports no verdict.
type Interim struct {
	Agent string
	Label string // tells apart the agent's trainings, as in "env.cost 0.2, rate 0.001"; may be empty
	Curve Bands
	Score string // the metric of the curve that comes nearest to the agent's objective
	Tests []InterimTest
}

// An InterimTest is one score of the seeds that have been through a test.
type InterimTest struct {
	Test          string
	Metric        Metric
	Seeds, Failed int // the seeds include those that failed
	Quantiles
}

// Quantiles describe one figure over seeds. Failed seeds rank worst, and a quantile that touches one is NaN.
type Quantiles struct{ Q10, Q25, Median, Q75, Q90 float64 }

// Bands are a learning curve as quantiles over seeds.
type Bands struct {
	Steps   []int
	Seeds   []int // how many have reached each step
	Metrics []Band
}

// A Band is one metric of [Bands].
type Band struct {
	Metric Metric
	ByStep []Quantiles
}

// An Unfinished is what the folder of a run holds before its last seed is done.
type Unfinished struct {
	Name, Config string
	Seeds        int
	Agents       []AgentCount
	Found        []Interim // by agent
}

// An AgentCount says where an agent's seeds stand. A seed counts once for each time that it is trained.
type AgentCount struct {
	Agent                     string
	Done, Failed, Begun, Left int
}

func quantiles(s stats.Sample) Quantiles {
	return Quantiles{s.Quantile(0.1), s.Quantile(0.25), s.Quantile(0.5), s.Quantile(0.75), s.Quantile(0.9)}
}

// Bands sums up some metrics of a curve, as far as any seed has come. Reached has the number
// of steps that each seed has values for, or is nil if all have all.
func (c *Curve) Bands(metrics []Metric, reached []int) (b Bands) {
	for _, m := range metrics {
		b.Metrics = append(b.Metrics, Band{Metric: m})
	}
	for stop, step := range c.Steps {
		var values []float64
		for i, m := range metrics {
			values = values[:0]
			for seed, value := range c.Values[m.Name][stop] {
				if reached == nil || reached[seed] > stop {
					values = append(values, value)
				}
			}
			if len(values) == 0 {
				return b
			}
			sample := stats.NewSample(values)
			if m.Role == Diagnosis { // which has no worst end
				sample = sample.Survivors()
			}
			b.Metrics[i].ByStep = append(b.Metrics[i].ByStep, quantiles(sample))
		}
		b.Steps = append(b.Steps, step)
		b.Seeds = append(b.Seeds, len(values))
	}
	return b
}

// SoFar sums up a metric over the seeds that have it or have failed. It reports false if there are none.
func (s *Scores) SoFar(test string, m Metric) (InterimTest, bool) {
	var values []float64
	for seed, value := range s.Values[m.Name] {
		if Number(value).Known() || s.Status[seed] != OK {
			values = append(values, value)
		}
	}
	return InterimTest{test, m, len(values), s.Failed(), quantiles(stats.NewSample(values))}, values != nil
}

// Latest returns the score at the furthest step of the curve, or nil if there is none yet.
func (i *Interim) Latest() (m Metric, latest *Quantiles) {
	band := find(i.Curve.Metrics, func(b Band) bool { return b.Metric.Name == i.Score })
	if band == nil || len(band.ByStep) == 0 {
		return m, nil
	}
	return band.Metric, &band.ByStep[len(band.ByStep)-1]
}

// TrainingLabel describes a point by all that matters to an agent's training there.
func (r *Record) TrainingLabel(point int, agent string) string {
	return JoinLabels(r.Label(point, ""), r.Label(point, agent))
}

// JoinLabels strings together the labels that are not empty.
func JoinLabels(labels ...string) string {
	return strings.Join(slices.DeleteFunc(labels, func(label string) bool { return label == "" }), ", ")
}

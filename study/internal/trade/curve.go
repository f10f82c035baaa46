package trade

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

func (j *Job) planCurve() {
	if j.CurvePoints == 0 {
		return
	}
	j.CurveMetrics = slices.Concat(namesOf(j.Scoring.scores), j.plan.Training.Metrics)
	j.Curve = new(results.NewCurve(j.CurveMetrics, j.plan.Training.Stops(j.CurvePoints), j.Seeds))
}

// curveWords is the size of one seed's curve.
func (j *Job) curveWords() int {
	if j.Curve == nil {
		return 0
	}
	return len(j.CurveMetrics) * len(j.Curve.Steps)
}

func (j *Job) loadCurve(l *work.Loader) {
	if j.Curve != nil {
		// By default all stops together take a quarter of the training's steps.
		steps := cmp.Or(j.CurveSteps, min(max(j.Steps/(4*j.CurvePoints), 1000), 10000))
		j.curveTester = newTester(l, j.plan.Policy, j.Env, curvePath, steps)
	}
}

// A curve scores one wave as it trains. A seed meets the same path at every stop,
// so that what changes along its curve is its policy.
type curve struct {
	*Job
	wave  *work.Wave
	words []uint32 // by place in the wave, then metric, then stop

	waiting []algos.Trained // whole waves, to be scored together
	stops   []int           // at which each of those was seen
}

// of returns a field for each metric.
func (c *curve) of(place int) [][]uint32 {
	if c.Curve == nil {
		return nil
	}
	return slices.Collect(slices.Chunk(c.words[place*c.curveWords():][:c.curveWords()], len(c.Curve.Steps)))
}

func (c *curve) set(place, metric, stop int, value float64) {
	c.words[place*c.curveWords()+metric*len(c.Curve.Steps)+stop] = store.Word(results.Round(value))
}

func (c *curve) see(ctx context.Context, stop int, wave []algos.Trained) error {
	scores := len(c.Scoring.scores)
	for place, t := range wave {
		for i := range scores {
			c.set(place, i, stop, math.NaN())
		}
		for i, value := range t.Metrics {
			c.set(place, scores+i, stop, float64(value))
		}
	}
	c.waiting, c.stops = append(c.waiting, wave...), append(c.stops, stop)
	if n := len(c.waiting); n < work.BatchPolicies && n*c.Parameters < work.BatchWords {
		return nil
	}
	return c.settle(ctx)
}

// settle scores the policies that are waiting.
func (c *curve) settle(ctx context.Context) error {
	waiting, stops, seeds := c.waiting, c.stops, len(c.wave.Seeds)
	if c.waiting, c.stops = nil, nil; waiting == nil {
		return nil
	}
	return c.wave.Testing(func() error {
		return c.curveTester.score(ctx, c.wave.Worker, waiting, func(float64) {}, func(at int, r algos.Rewards) {
			for i, f := range c.Scoring.scores {
				c.set(at%seeds, i, stops[at/seeds], f.of(r))
			}
		})
	})
}

package training

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

func (j *Job) planCurve() {
	if j.CurvePoints == 0 {
		return
	}
	j.CurveMetrics = slices.Concat(j.curveScores(), j.plan.Training.Metrics)
	j.Curve = new(results.NewCurve(j.CurveMetrics, j.plan.Training.Stops(j.CurvePoints), j.Seeds))
	j.reached = make([]int, j.Seeds)
}

// curveWords is the size of one seed's curve.
func (j *Job) curveWords() int {
	if j.Curve == nil {
		return 0
	}
	return len(j.CurveMetrics) * len(j.Curve.Steps)
}

// noteWords is the size of all that a checkpoint holds of one seed beside its buffers.
func (j *Job) noteWords() int { return j.curveWords() + j.keptWords() }

func (j *Job) loadCurve(l *work.Loader) {
	if j.Stopping != nil {
		j.loadStopping(l)
	} else if j.Curve != nil {
		// By default all stops together take a quarter of the training's steps.
		steps := cmp.Or(j.CurveSteps, min(max(j.Steps/(4*j.CurvePoints), 1000), 10000))
		j.curveTester = newTester(l, j.plan.Policy, j.Env, j.Scoring.OnCurves(), curvePath, steps)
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
	scoreAt time.Time       // from when on a stop does not wait for others
}

// So that a long training can be watched, policies wait for their scores no longer than this,
// unless scoring them would then take more than a small part of the time.
const (
	longestWait      = 2 * time.Second
	trainingPerScore = 50
)

// of returns a field for each metric.
func (c *curve) of(place int) [][]uint32 {
	if c.Curve == nil {
		return nil
	}
	return slices.Collect(slices.Chunk(c.words[place*c.noteWords():][:c.curveWords()], len(c.Curve.Steps)))
}

func (c *curve) set(place, metric, stop int, value float64) {
	c.words[place*c.noteWords()+metric*len(c.Curve.Steps)+stop] = store.Word(results.Round(value))
}

func (c *curve) see(ctx context.Context, stop int, wave []algos.Trained) error {
	scores := len(c.curveScores())
	for place, t := range wave {
		for i := range scores {
			c.set(place, i, stop, math.NaN())
		}
		for i, value := range t.Metrics {
			c.set(place, scores+i, stop, float64(value))
		}
	}
	c.waiting, c.stops = append(c.waiting, wave...), append(c.stops, stop)
	hasRoom := len(c.waiting) < work.BatchPolicies && len(c.waiting)*c.Parameters < work.BatchWords
	if hasRoom && stop < len(c.Curve.Steps)-1 && time.Now().Before(c.scoreAt) {
		return nil
	}
	return c.settle(ctx)
}

// settle scores the policies that are waiting. After an error they still are.
func (c *curve) settle(ctx context.Context) error {
	if c.waiting == nil {
		return nil
	}
	seeds, began := len(c.wave.Seeds), time.Now()
	err := c.wave.Testing(func() error {
		if c.Stopping != nil {
			if err := c.keepBest(ctx); err != nil {
				return err
			}
		}
		return c.curveTester.measure(ctx, c.wave.Worker, c.waiting, nil, func(at int, values []float64) {
			for i, value := range values {
				c.set(at%seeds, i, c.stops[at/seeds], value)
			}
		})
	})
	if err != nil {
		return err
	}
	c.wave.Show(func() { c.showCurves(c.wave.Seeds, c.words, c.stops[len(c.stops)-1]+1) })
	c.waiting, c.stops = nil, nil
	c.scoreAt = time.Now().Add(max(longestWait, trainingPerScore*time.Since(began)))
	return nil
}

// backlog spares a checkpoint from waiting for scores. For each seed it holds the
// waiting policies, each as its stop, its status and its weights.
func (c *curve) backlog() (words []uint32) {
	for place := range c.wave.Seeds {
		for i, stop := range c.stops {
			t := c.waiting[i*len(c.wave.Seeds)+place]
			words = append(append(words, uint32(stop), statusOf(t)), slices.Concat(t.Weights...)...)
		}
	}
	return words
}

// waitingIn counts the stops in the backlog of some seeds.
func (j *Job) waitingIn(backlog []uint32, seeds int) int {
	return len(backlog) / seeds / (2 + j.Parameters)
}

func (c *curve) resume(words []uint32) {
	seeds := len(c.wave.Seeds)
	c.stops = make([]int, c.waitingIn(words, seeds))
	c.waiting = make([]algos.Trained, len(c.stops)*seeds)
	for place, seed := range c.wave.Seeds {
		for i := range c.stops {
			row := store.Row{Seed: seed}
			c.stops[i], row.Status, words = int(words[0]), words[1], words[2:]
			for _, buffer := range c.plan.Training.Weights {
				row.Words, words = append(row.Words, words[:buffer.Size()]), words[buffer.Size():]
			}
			c.waiting[i*seeds+place] = Policy(row, c.plan.Training)
		}
	}
}

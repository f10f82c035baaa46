package training

import (
	"context"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// EarlyStopping makes a job keep each seed's policy from the stop of its curve at which it scored
// best on data that it does not train on. Every seed still takes all its steps, so that
// what one seed finds has no say in what is run.
type EarlyStopping struct {
	Train, HeldOut Path
	Score          string // one of the curve's
	// Patience is the number of stops in a row with no new best, after which no later one is kept.
	Patience int
	// Shown returns one of the curve's scores as people are shown it while the job runs.
	Shown func(results.Metric) results.Metric
}

// A Path is so many steps of a test on an environment.
type Path struct {
	Env   envs.Env
	Steps int
}

// curveScores names the columns of a curve that follow from its tests.
func (j *Job) curveScores() []string {
	scores := j.Scoring.OnCurves().names()
	if j.Stopping == nil {
		return scores
	}
	var names []string
	for _, prefix := range []string{results.TrainPrefix, results.HeldOutPrefix} {
		for _, score := range scores {
			names = append(names, prefix+score)
		}
	}
	return append(names, results.KeptMetric)
}

// keptWords is the size of the policy that early stopping holds for one seed.
func (j *Job) keptWords() int {
	if j.Stopping == nil {
		return 0
	}
	return j.Parameters
}

func (j *Job) loadStopping(l *work.Loader) {
	scores := j.Scoring.OnCurves()
	j.curveTester = newTester(l, j.plan.Policy, j.Stopping.Train.Env, scores, curvePath, j.Stopping.Train.Steps)
	j.heldOutTester = newTester(l, j.plan.Policy, j.Stopping.HeldOut.Env, scores, ValidationPath, j.Stopping.HeldOut.Steps)
}

// keepBest scores the waiting policies on the held-out data, and keeps those that are their seed's best so far.
func (c *curve) keepBest(ctx context.Context) error {
	seeds := len(c.wave.Seeds)
	err := c.heldOutTester.measure(ctx, c.wave.Worker, c.waiting, nil, func(at int, values []float64) {
		for i, value := range values {
			c.set(at%seeds, len(values)+i, c.stops[at/seeds], value)
		}
	})
	if err != nil {
		return err
	}
	marks := slices.Index(c.CurveMetrics, results.KeptMetric)
	for at, t := range c.waiting {
		place, stop := at%seeds, c.stops[at/seeds]
		c.set(place, marks, stop, 0)
		if c.bestStop(place, stop) != stop {
			continue
		}
		for earlier := range stop {
			c.set(place, marks, earlier, 0)
		}
		c.set(place, marks, stop, 1)
		copy(c.kept(place), slices.Concat(t.Weights...))
	}
	return nil
}

// bestStop is the stop that a seed keeps of those up to the last, or −1 if none has a score.
func (c *curve) bestStop(place, last int) int {
	column := c.of(place)[slices.Index(c.CurveMetrics, results.HeldOutPrefix+c.Stopping.Score)]
	best, highest := -1, math.Inf(-1)
	for stop := 0; stop <= last && stop-best <= c.Stopping.Patience; stop++ {
		if score := store.Figure(column[stop]); score > highest {
			best, highest = stop, score
		}
	}
	return best
}

// kept has the weights of a seed's best policy so far. They follow its curve.
func (c *curve) kept(place int) []uint32 {
	return c.words[place*c.noteWords()+c.curveWords():][:c.keptWords()]
}

// final is the policy that a seed's training gives: the kept one, or with no early stopping the last.
func (c *curve) final(place int, last algos.Trained) algos.Trained {
	if c.Stopping == nil {
		return last
	}
	t := algos.Trained{Seed: last.Seed, Finite: last.Finite && c.bestStop(place, len(c.Curve.Steps)-1) >= 0}
	words := c.kept(place)
	for _, buffer := range c.plan.Training.Weights {
		t.Weights = append(t.Weights, words[:buffer.Size()])
		words = words[buffer.Size():]
	}
	return t
}

package trade

import (
	"cmp"
	"context"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// A curve scores a learner as it trains. A seed meets the same path at every
// stop, so that what changes along its curve is its policy.
type curve struct {
	*results.Curve
	scores    []figure
	diagnoses []string
	tester    tester
	waiting   queue
}

func (j *Job) loadCurve(l *work.Loader) {
	if j.CurvePoints == 0 {
		return
	}
	training := j.plan.Training
	for _, f := range j.Scoring.scores {
		j.CurveMetrics = append(j.CurveMetrics, f.Name)
	}
	j.CurveMetrics = append(j.CurveMetrics, training.Metrics...)
	j.Curve = new(results.NewCurve(j.CurveMetrics, training.Stops(j.CurvePoints), j.Seeds))
	// By default all stops together take a quarter of the training's steps.
	steps := cmp.Or(j.CurveSteps, min(max(training.Steps/(4*j.CurvePoints), 1000), 10000))
	j.curve = &curve{Curve: j.Curve, scores: j.Scoring.scores, diagnoses: training.Metrics, tester: newTester(l, j.plan.Policy, j.Env, curvePath, steps)}
	j.curve.waiting.expect(j.Seeds*len(j.Curve.Steps), j.Parameters)
}

func (c *curve) record(ctx context.Context, worker, stop int, wave []algos.Trained) error {
	for _, t := range wave {
		for i, name := range c.diagnoses {
			c.Values[name][stop][t.Seed] = results.Round(float64(t.Metrics[i]))
		}
	}
	return c.tester.run(ctx, worker, c.waiting.add(wave, stop), func(float64) {}, func(s snapshot, r algos.Rewards) {
		for _, f := range c.scores {
			c.Values[f.Name][s.stop][s.Seed] = results.Round(f.of(r))
		}
	})
}

package study

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/graph"
)

// A test runs the same few operations for every seed, so testing seeds one by
// one would waste vector lanes. Trained seeds wait until there are this many,
// or until their weights take this many words.
const (
	testBatchSeeds = 32
	testBatchWords = 4 << 20
)

// A job is one agent's part of a run: its compiled modules, and how far its
// seeds have come.
type job struct {
	agent   int
	plan    algos.Plan
	trainer graph.Machine // nil for a baseline
	tests   []*algos.Evaluation
	testers []graph.Machine

	seeds, waves int
	firstWave    int     // in the queue of all agents' waves
	testShare    float64 // of the work, for progress only

	waiting  []algos.Trained // for their tests
	trained  int
	finished int
	done     float64 // work, in seeds

	compiling         time.Duration
	training, testing []time.Duration // for each worker
}

// compile returns a job that needs closing even beside an error.
func compile(c *Config, agent int, executor graph.Executor) (*job, error) {
	began, workers := time.Now(), executor.Workers()
	plan := c.Agents[agent].Algorithm.Plan(c.Env)
	j := &job{
		agent: agent, plan: plan, seeds: c.Seeds, testShare: 1,
		training: make([]time.Duration, workers), testing: make([]time.Duration, workers),
	}
	testSteps := 0
	for _, t := range c.Tests {
		test := algos.NewEvaluation(plan.Policy, t.Env, t.Name, t.Steps)
		tester, err := executor.Load(test.Module)
		if err != nil {
			return j, err
		}
		j.tests, j.testers = append(j.tests, test), append(j.testers, tester)
		testSteps += t.Steps
	}
	widest := j.testers[0].Wave()
	if plan.Training != nil {
		trainer, err := executor.Load(plan.Training.Module)
		if err != nil {
			return j, err
		}
		j.trainer, widest = trainer, trainer.Wave()
		j.testShare = float64(testSteps) / float64(testSteps+plan.Training.Steps)
	}
	j.waves = countWaves(c.Seeds, widest, workers)
	j.compiling = time.Since(began)
	return j, nil
}

// countWaves returns the fewest waves that fit, and that workers share equally.
func countWaves(seeds, widest, workers int) int {
	rounds := (seeds-1)/min(widest, seeds)/workers + 1
	return min(seeds, rounds*workers)
}

// seedsOf lists the seeds of a wave. Waves differ in size by one at most.
func (j *job) seedsOf(wave int) []int {
	var seeds []int
	for seed := wave * j.seeds / j.waves; seed < (wave+1)*j.seeds/j.waves; seed++ {
		seeds = append(seeds, seed)
	}
	return seeds
}

// enqueue adds trained seeds to those waiting, and returns them all if it is
// time to test them.
func (j *job) enqueue(trained []algos.Trained) (batch []algos.Trained) {
	j.waiting = append(j.waiting, trained...)
	j.trained += len(trained)
	full := len(j.waiting) >= min(testBatchSeeds, j.testers[0].Wave()) || len(j.waiting)*j.parameters() >= testBatchWords
	if full || j.trained == j.seeds || j.trainer == nil {
		batch, j.waiting = j.waiting, nil
	}
	return batch
}

func (j *job) parameters() int { return j.tests[0].Parameters() }

func (j *job) work() Work {
	w := Work{Parameters: j.parameters(), Compiling: j.compiling, Testing: slices.Max(j.testing)}
	if j.trainer != nil {
		w.Steps, w.Training = j.plan.Training.Steps, slices.Max(j.training)
	}
	return w
}

func (j *job) close() (err error) {
	if j == nil {
		return nil
	}
	for _, m := range j.testers {
		err = errors.Join(err, m.Close())
	}
	if j.trainer != nil {
		err = errors.Join(err, j.trainer.Close())
	}
	return err
}

func score(r algos.Rewards) Score {
	const tradingDays = 252
	if sum := r.Mean + r.Deviation; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return Score{Status: TestNotFinite}
	}
	s := Score{MeanPnL: r.Mean}
	if r.Deviation > 0 {
		s.Sharpe = r.Mean / r.Deviation * math.Sqrt(tradingDays)
	}
	return s
}

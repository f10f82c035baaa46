package algos

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func TestStepsRoundToWholeIterations(t *testing.T) {
	for steps, want := range map[int]int{1: 8192, 250000: 31 * 8192, 20480: 2 * 8192} {
		if got := testutil.With(func(p *PPO) { p.Steps, p.Horizon = steps, 128 }).Plan(spread.NewOU(0, 0)).Training.Steps; got != want {
			t.Errorf("%d steps became %d; want %d", steps, got, want)
		}
	}
}

func TestNaNOutsideThePolicyFailsTheSeed(t *testing.T) {
	training := testutil.With(func(p *PPO) { p.Steps = 1 }).Plan(spread.NewOU(0, 0)).Training
	r := train(t, training)
	testutil.Near(t, "the count of broken values", r.Run(training.inspect, 1).Get("broken"), 0, 0)
	r.Set("critic.2.bias", float32(math.NaN())).Set("critic.2.bias.v", float32(math.Inf(1)))
	testutil.Near(t, "the count of broken values", r.Run(training.inspect, 1).Get("broken"), 0, 2)
}

// Run cuts the iterations into chunks by the clock, and Watch pauses to measure.
func TestWatchingDoesNotChangeTraining(t *testing.T) {
	for name, a := range everyOption() {
		training := a.Plan(limited(50)).Training
		var seen [][]Trained
		wave, err := training.Watch(t.Context(), testutil.Load(t, cpu.New(1), training.Module), 0, []int{0}, Watcher{Points: 3, See: func(_ int, wave []Trained) error {
			seen = append(seen, wave)
			return nil
		}})
		if err != nil || len(seen) != 3 || !reflect.DeepEqual(seen[2], wave) || reflect.DeepEqual(seen[1][0].Weights, wave[0].Weights) {
			t.Fatalf("%s: %d stops, and the error %v", name, len(seen), err)
		}
		whole := train(t, training)
		for i, words := range wave[0].Weights {
			if !slices.Equal(graph.Floats(words), whole.Get(training.Weights[i].Name)) {
				t.Errorf("%s: %s differs", name, training.Weights[i].Name)
			}
		}
		for i, metric := range training.Metrics {
			if v := float64(seen[0][0].Metrics[i]); math.IsNaN(v) || metric == "loss" && v == 0 {
				t.Errorf("%s: %s is %v", name, metric, v)
			}
		}
	}
}

func TestStopsAreWholeIterations(t *testing.T) {
	training := &Training{Iterations: 10, Steps: 80}
	for points, want := range map[int][]int{0: {80}, 3: {8, 32, 80}, 50: {8, 16, 24, 32, 40, 48, 56, 64, 72, 80}} {
		if got := training.Stops(points); !slices.Equal(got, want) {
			t.Errorf("%d points are at %v; want %v", points, got, want)
		}
	}
}

func TestMetricsOfAPolicyThatHasNotMoved(t *testing.T) {
	plan := testutil.With(func(p *PPO) { p.Steps, p.Rate, p.Hidden, p.Gamma = 1, 1e-12, nil, 0 }).Plan(&envs.ConstantProbe{})
	if want := []string{"loss", "entropy", "kl", "value_loss"}; !slices.Equal(plan.Training.Metrics, want) {
		t.Fatalf("the metrics are %v", plan.Training.Metrics)
	}
	// The critic says 0, and every return is 1.
	testutil.Near(t, "the metrics", learn(t, plan).Metrics, 1e-5, 0.5-0.01*math.Ln2, math.Ln2, 0, 1)
}

// everyOption has short runs that between them build every graph. They use plain
// descent, since Adam's first step is the gradient's sign, which rounding can flip.
func everyOption() map[string]Algorithm {
	short := Rollouts{Steps: 600, Envs: 6, Horizon: 10, Gamma: 0.9, Lambda: 0.7, Entropy: 0.01}
	return map[string]Algorithm{
		"tabular":    testutil.With(func(a *Tabular) { a.Steps = 300 }),
		"traces":     testutil.With(func(a *Tabular) { a.Steps, a.Lambda, a.Reward = 300, 0.5, envs.Sharpe }),
		"sarsa":      testutil.With(func(a *Tabular) { a.Steps, a.Update, a.NStep, a.EpsilonEnd = 300, "sarsa", 2, 0 }),
		"double dqn": testutil.With(func(d *DQN) { d.Steps, d.Double, d.Method, d.Rate = 160, true, "sgd", 0.1 }),
		"n-step dqn": testutil.With(func(d *DQN) { d.Steps, d.Dueling, d.NStep, d.Method, d.Reward = 160, true, 3, "sgd", envs.MeanVariance }),
		"ppo":        testutil.With(func(p *PPO) { p.Rollouts, p.Bands, p.Method, p.Rate, p.Reward = short, 5, "sgd", 0.1, envs.Sharpe }),
		"a2c":        testutil.With(func(a *A2C) { a.Rollouts, a.Method, a.Rate = short, "sgd", 0.1 }),
		"reinforce":  testutil.With(func(p *Reinforce) { p.Steps, p.Method, p.Rate = 1000, "sgd", 0.1 }),
		"trpo":       testutil.With(func(p *TRPO) { p.Rollouts, p.Method, p.CGIterations = short, "sgd", 3 }),
	}
}

func TestCPUAgreesWithTheReferenceOverTwoIterations(t *testing.T) {
	for name, a := range everyOption() {
		training := a.Plan(limited(4)).Training
		agreesWithTheReference(t, name, training, 2, training.Weights)
	}
}

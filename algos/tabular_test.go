package algos

import (
	"fmt"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// losing is the latch with a reward of −0.1.
type losing struct{ envs.LatchProbe }

func (l *losing) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	step := l.LatchProbe.Step(s, action, noise)
	step.Reward = action.Block().Float(-0.1)
	return step
}

func TestTabularUpdateByHand(t *testing.T) {
	training := (&Tabular{Steps: 1, Alpha: 0.2, Gamma: 0.9}).Plan(&losing{}).Training
	r := testutil.Start(t, graph.Reference(1), training.Module, 0).Run(training.Start, 1)
	// The two actions tie at 0.2, so the first is taken: 0.2 + 0.2·(−0.1 + 0.9·0.3 − 0.2).
	r.Set("q", 0.2, 0.2, 0.1, 0.3).Run(training.Iterate, 1)
	testutil.Near(t, "the table", r.Get("q"), 1e-7, 0.194, 0.2, 0.1, 0.3)
}

func TestEpsilonGreedyExploresUniformly(t *testing.T) {
	for epsilon, want := range map[float64][]float64{0: {0, 1, 0}, 0.3: {0.1, 0.8, 0.1}, 1: {1.0 / 3, 1.0 / 3, 1.0 / 3}} {
		shares := testutil.Eval(t, func(b *graph.Block) graph.Expr {
			values := vector(b, 0, 1, 1).Broadcast(20000, 3)
			return epsilonGreedy(envs.Spec{}, values, b.Float(epsilon), b.Random("explore", 0)).OneHot(3).Mean(0)
		})
		testutil.Near(t, "each action's share", shares, 0.012, want...)
	}
}

func TestSharedPathIsTheSameForEverySeed(t *testing.T) {
	for path, same := range map[string]bool{"fresh": false, "shared": true} {
		training := testutil.With(func(a *Tabular) { a.Path = path }).Plan(spread.NewOU(0.9, 0)).Training
		end := func(seed int) float32 {
			r := testutil.Start(t, graph.Reference(1), training.Module, seed)
			return r.Run(training.Start, 1).Run(training.Iterate, 10).Get("train.state.spread")[0]
		}
		if a, b := end(0), end(1); (a == b) != same {
			t.Errorf("%s paths end at %v and %v", path, a, b)
		}
	}
}

// countdown trains a table from some values through steps of the episode 3, 2, 1.
func countdown(t *testing.T, steps int, change func(*Tabular)) []float32 {
	training := testutil.With(func(a *Tabular) { a.Epsilon, a.Alpha, a.Gamma = 0, 0.5, 0.5; change(a) }).Plan(&envs.CountdownProbe{Length: 3}).Training
	r := testutil.Start(t, graph.Reference(1), training.Module, 0).Run(training.Start, 1)
	q := r.Set("q", 9, 9, 2, -1, 4, -1, 8, -1).Run(training.Iterate, steps).Get("q")
	return []float32{q[2], q[4], q[6]}
}

func TestLambdaAndNStepsReachFromOneStepToMonteCarlo(t *testing.T) {
	// The values 2, 4 and 8 move half way to their targets.
	oneStep := []float64{(2 + 1) / 2.0, (4 + 1 + 1) / 2.0, (8 + 1 + 4/2) / 2.0}
	monteCarlo := []float64{(2 + 1) / 2.0, (4 + 1.5) / 2, (8 + 1.75) / 2}
	for _, update := range []string{"q-learning", "sarsa"} {
		// A λ that is nearly 0 goes through the traces.
		for lambda, want := range map[float64][]float64{0: oneStep, 1e-20: oneStep, 1: monteCarlo} {
			testutil.Near(t, fmt.Sprint(update, " with λ ", lambda), countdown(t, 3, func(a *Tabular) { a.Update, a.Lambda = update, lambda }), 1e-6, want...)
		}
		testutil.Near(t, update+" with two steps", countdown(t, 4, func(a *Tabular) { a.Update, a.NStep = update, 2 }), 1e-6, 1.5, 2.75, (8+1.5+2.0/4)/2)
		testutil.Near(t, update+" with five steps", countdown(t, 7, func(a *Tabular) { a.Update, a.NStep = update, 5 }), 1e-6, monteCarlo...)
	}
}

// paid pays the number of the action, for ever.
type paid struct{ envs.ConstantProbe }

func (*paid) Step(s envs.State, action graph.Expr, _ envs.Noise) envs.Transition {
	return envs.Transition{Next: s, Reward: action.Float()}
}

// With γ = 1/2, always taking action 1 is worth 2, and acting at random 1.
func TestSARSAValuesItsExplorationAndQLearningDoesNot(t *testing.T) {
	for update, future := range map[string]float64{"q-learning": 2, "sarsa": 1} {
		for name, change := range map[string]func(*Tabular){
			"one step": func(*Tabular) {}, "n steps": func(a *Tabular) { a.NStep = 4 }, "traces": func(a *Tabular) { a.Lambda = 0.9 },
		} {
			a := testutil.With(func(a *Tabular) { a.Update, a.Epsilon, a.Alpha, a.Gamma = update, 1, 0.002, 0.5; change(a) })
			testutil.Near(t, update+" with "+name, train(t, a.Plan(&paid{}).Training).Get("q"), 0.05, future/2, 1+future/2)
		}
	}
}

func TestSARSATakesTheActionThatItValued(t *testing.T) {
	training := testutil.With(func(a *Tabular) { a.Update, a.Epsilon, a.Alpha, a.Gamma = "sarsa", 1, 1, 1 }).Plan(&envs.ConstantProbe{}).Training
	r := testutil.Start(t, graph.Reference(1), training.Module, 0).Run(training.Start, 1)
	valued := -1
	for step := range 20 {
		// The entry of the action taken becomes 1 plus that of the action valued.
		q, taken := r.Set("q", 10, 20).Run(training.Iterate, 1).Get("q"), 0
		if q[0] == 10 {
			taken = 1
		}
		if step > 0 && taken != valued {
			t.Fatalf("step %d took action %d after valuing %d", step, taken, valued)
		}
		valued = int(q[taken])/10 - 1
	}
}

func TestTabularEpsilonFallsOnlyWhenAskedTo(t *testing.T) {
	for end, want := range map[float64]float64{1: 0.2, 0.1: 0.15} {
		training := testutil.With(func(a *Tabular) { a.Steps, a.EpsilonEnd, a.EpsilonDecay = 40, end, 0.5 }).Plan(&paid{}).Training
		r := testutil.Start(t, graph.Reference(1), training.Module, 0).Run(training.Iterate, 10).Run(training.inspect, 1)
		testutil.Near(t, "epsilon", r.Get("metrics")[1:], 1e-7, want)
	}
}

package algos

import (
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/rig"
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
	r := rig.Start(t, graph.Reference(1), training.Module, 0).Run(training.Start, 1)
	// The two actions tie at 0.2, so the first is taken: 0.2 + 0.2·(−0.1 + 0.9·0.3 − 0.2).
	r.Set("q", 0.2, 0.2, 0.1, 0.3).Run(training.Iterate, 1)
	rig.Near(t, "the table", r.Get("q"), 1e-7, 0.194, 0.2, 0.1, 0.3)
}

func TestEpsilonGreedyExploresUniformly(t *testing.T) {
	for epsilon, want := range map[float64][]float64{0: {0, 1, 0}, 0.3: {0.1, 0.8, 0.1}, 1: {1.0 / 3, 1.0 / 3, 1.0 / 3}} {
		shares := rig.Eval(t, func(b *graph.Block) graph.Expr {
			values := vector(b, 0, 1, 1).Broadcast(20000, 3)
			return epsilonGreedy(values, b.Float(epsilon), b.Random("explore", 0)).OneHot(3).Mean(0)
		})
		rig.Near(t, "each action's share", shares, 0.012, want...)
	}
}

func TestSharedPathIsTheSameForEverySeed(t *testing.T) {
	for path, same := range map[string]bool{"fresh": false, "shared": true} {
		training := with(func(a *Tabular) { a.Path = path }).Plan(envs.NewOU(0.9, 0)).Training
		end := func(seed int) float32 {
			r := rig.Start(t, graph.Reference(1), training.Module, seed)
			return r.Run(training.Start, 1).Run(training.Iterate, 10).Get("train.state.spread")[0]
		}
		if a, b := end(0), end(1); (a == b) != same {
			t.Errorf("%s paths end at %v and %v", path, a, b)
		}
	}
}

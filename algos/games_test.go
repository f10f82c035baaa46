package algos

import (
	"math"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/games"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// nim has a heap of 2 to 4, from which each side in turn takes one or two. Whoever takes the last
// wins, so the side to move should leave three, or none. Its third action would win at once, and so
// would taking two of one, but those are illegal: they pay NaN.
type nim struct{}

func (nim) Spec() envs.Spec {
	return envs.Spec{
		State: []string{"heap"}, Features: []envs.Feature{{Name: "heap", Centre: 3, Scale: 1}}, Actions: 3, Terminates: true, Alternates: true,
		Legal: func(obs envs.Observation) graph.Expr {
			return obs[0].Unsqueeze().Ge(obs[0].Block().Const([]float32{1, 2, 100}, 3))
		},
	}
}

func (nim) Reset(_ *graph.Block, noise envs.Noise, _ envs.Use) envs.State {
	return envs.State{noise.Uniform("heap").Mul(3).Floor().Add(2)}
}

func (n nim) Step(s envs.State, action graph.Expr, _ envs.Noise) envs.Transition {
	left, legal := s[0].Sub(action.Float().Add(1)), n.Spec().Legal(n.Observe(s)).Pick(action)
	return envs.Transition{Next: envs.State{left}, Reward: legal.Select(left.Le(0), math.NaN()), Terminated: left.Le(0)}
}

func (nim) Observe(s envs.State) envs.Observation { return envs.Observation(s) }

func TestEveryLearnerKeepsToLegalMovesAndSolvesAGameBySelfPlay(t *testing.T) {
	learners := probeLearners()
	learners["reinforce"] = testutil.With(func(p *Reinforce) { p.Steps, p.Horizon, p.Rate = 60000, 16, 0.01 })
	for name, a := range learners {
		plan := a.Plan(nim{})
		trained, m := learn(t, plan), graph.NewModule()
		actor := plan.Policy(m)
		moves := testutil.Output(m, "moves", func(b *graph.Block) graph.Expr { return actor.Act(envs.Observation{vector(b, 1, 2, 4)}) })
		r := testutil.Start(t, cpu.New(1), m, 0)
		for i, buffer := range actor.Weights {
			r.Set(buffer.Name, graph.Floats(trained.Weights[i])...)
		}
		if got := r.Run(moves, 1).Get("moves"); !trained.Finite || !slices.Equal(got, []float32{0, 1, 0}) {
			t.Errorf("%s makes the moves %v, and kept to the rules in training: %v", name, got, trained.Finite)
		}
	}
}

func ticTacToe(opponent string, alone bool) *games.TicTacToe {
	return testutil.With(func(g *games.TicTacToe) { g.Opponent, g.SelfPlay = opponent, alone })
}

func TestAWindowKeepsTheMaskOfTheLatestBoard(t *testing.T) {
	game := ticTacToe("random", false)
	d := testutil.With(func(d *DQN) { d.Window = 3 })
	legal := testutil.Eval(t, func(b *graph.Block) graph.Expr {
		obs := envs.Observation(slices.Repeat([]graph.Expr{b.Zeros(1)}, 3*games.Squares))
		obs[0], obs[2*games.Squares+4] = vector(b, 1), vector(b, -1)
		return d.Windowed(game).Spec().Legal(obs)
	})
	testutil.Near(t, "the mask", legal, 0, 1, 1, 1, 1, 0, 1, 1, 1, 1)
}

func TestABoardsTargetReachesFromOneStepToTheOutcome(t *testing.T) {
	// Every board is worth 0.25, so moves are random but none explores.
	const stretch, gamma = 40, 0.5
	for _, lambda := range []float64{0, 1} {
		m := graph.NewModule()
		value := func(boards graph.Expr) graph.Expr { return boards.Sum(-1).Mul(0).Add(0.25) }
		game := Afterstates{Steps: stretch, Gamma: gamma, Lambda: lambda}.newMatch(m, ticTacToe("perfect", true), value, 1, stretch)
		targets := m.Float("targets", stretch, 1)
		p := m.Program("p", func(s *graph.Steps) {
			s.Block(game.vector.Reset)
			game.play(s)
			game.review(s, func(at, _, target graph.Expr) { at.Block().SetAt(targets, at, target) })
		})
		r := testutil.Start(t, cpu.New(1), m, 0).Run(p, 1)
		moves, want := r.Get("moves"), make([]float64, stretch)
		for at, later := stretch-1, 0.25; at >= 0; at-- {
			made := moves[at*len(moves)/stretch:]
			if want[at] = -gamma * later; made[1] == 1 {
				want[at] = float64(made[0])
			}
			if lambda == 1 {
				later = want[at]
			}
		}
		if testutil.Near(t, "the targets", r.Get("targets"), 1e-7, want...); !slices.Contains(want, 1) {
			t.Error("no game was won, which shows nothing")
		}
	}
}

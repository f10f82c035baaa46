package algos

import (
	"fmt"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Afterstates holds the keys of a learner that values the board after
// its move, and moves to the board that it values most.
type Afterstates struct {
	Steps      int     `key:"steps" default:"800000" range:"[1, 2e9]" unit:"moves" help:"The agent's moves for each seed, over all its games."`
	Gamma      float64 `key:"gamma" default:"0.95" range:"[0, 1]" help:"Discount for each of the agent's moves."`
	Lambda     float64 `key:"lambda" default:"1" range:"[0, 1]" help:"What a board's value moves towards: with 1 the game's outcome, and with 0 the value of the best board that could follow. An exploring move passes no outcome back."`
	Epsilon    float64 `key:"epsilon" default:"0.25" range:"[0, 1]" help:"Probability of a random move at the start of training."`
	EpsilonEnd float64 `key:"epsilon_end" default:"0.25" range:"[0, 1]" help:"That probability at the end. It moves in a line."`
}

func needsBoard(kind string, env envs.Env) error {
	if spec := env.Spec(); spec.Afterstates == nil || spec.Legal == nil || spec.Limit == 0 {
		return unsuited(fmt.Errorf("kind: %s plays board games that declare their afterstates", kind), env)
	}
	return nil
}

// A boardValue gives a value for each of some boards.
type boardValue func(boards graph.Expr) graph.Expr

// moves values the board that each legal move leads to.
func (v boardValue) moves(spec envs.Spec, obs envs.Observation) graph.Expr {
	boards := graph.Stack(obs...).Reshape(-1, 1, len(obs))
	after := spec.Afterstates.After(boards, boards.Block().Iota(spec.Actions).OneHot(spec.Actions))
	return masked(spec, obs, v(after.Reshape(-1, len(obs))).Reshape(-1, spec.Actions))
}

func (v boardValue) actor(spec envs.Spec, weights []*graph.Buffer) Actor {
	return Actor{Weights: weights, Act: func(obs envs.Observation) graph.Expr { return v.moves(spec, obs).Argmax() }}
}

// A match is some games side by side. It plays them for a stretch of moves, and
// then goes back through those to find what each board was worth.
type match struct {
	Afterstates
	spec           envs.Spec
	value          boardValue
	vector         *envs.Vector
	games, stretch int

	moves memory
	later *graph.Buffer // what the following move's state was worth, on the way back
}

// A move is one step of a match.
type move struct {
	board envs.Observation // after it
	best  graph.Expr       // the highest value on offer before it
	link
}

func (v *move) record(spec envs.Spec) record {
	return v.link.record().with(&v.best).observation(&v.board, spec)
}

func (a Afterstates) newMatch(m *graph.Module, env envs.Env, value boardValue, games, stretch int) *match {
	spec := env.Spec()
	return &match{
		Afterstates: a, spec: spec, value: value, games: games, stretch: stretch,
		vector: envs.NewVector(m, "train", env, games, envs.Training),
		moves:  newMemory(m, "moves", stretch, games, new(move).record(spec)), later: m.Float("later", games),
	}
}

func (g *match) iterations() int { return iterations(g.Steps, g.games*g.stretch) }

func (g *match) epsilon(b *graph.Block) graph.Expr {
	return ramp("epsilon", g.vector.Clock(b), g.Epsilon, g.EpsilonEnd, g.iterations()*g.stretch)
}

// play makes ε-greedy moves, and picks at random among equal ones.
func (g *match) play(s *graph.Steps) {
	s.Loop(g.stretch, func(t *graph.Buffer) {
		s.Block(func(b *graph.Block) {
			clock, obs := g.vector.Clock(b), g.vector.Observe(b)
			values := g.value.moves(g.spec, obs)
			best := values.MaxLast()
			exploring := b.Random("explore", clock).Uniform(g.games).Lt(g.epsilon(b))
			choices := exploring.Unsqueeze().Select(g.spec.Legal(obs), values.Eq(best.Unsqueeze()))
			action := b.Random("move", clock).Categorical(choices)
			step := g.vector.Step(b, action)

			made := move{best: best, link: link{step.Reward, step.Ended(), explored(values, action)}}
			after := g.spec.Afterstates.After(graph.Stack(obs...), action.OneHot(g.spec.Actions))
			for i := range obs {
				made.board = append(made.board, after.Column(i))
			}
			g.moves.write(b.Get(t), made.record(g.spec))
		})
	})
}

// review hands learn each move's board with its λ-return, from the last move back.
func (g *match) review(s *graph.Steps, learn func(t, board, target graph.Expr)) {
	s.Block(func(b *graph.Block) { b.Set(g.later, g.value.moves(g.spec, g.vector.Observe(b)).MaxLast()) })
	s.Reverse(g.stretch, func(t *graph.Buffer) {
		s.Block(func(b *graph.Block) {
			var made move
			g.moves.read(b.Get(t), made.record(g.spec))
			gamma := b.Input("gamma", g.spec.Discount(g.Gamma))
			target := made.reward.Add(made.ended.Select(0, b.Get(g.later).Mul(gamma)))
			learn(b.Get(t), graph.Stack(made.board...), target)
			mixed := made.best.Mul(b.Input("1 − lambda", 1-g.Lambda)).Add(target.Mul(b.Input("lambda", g.Lambda)))
			b.Set(g.later, made.explored.Select(made.best, mixed))
		})
	})
}

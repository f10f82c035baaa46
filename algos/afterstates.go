package algos

import (
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Afterstates holds the keys of a Tic-Tac-Toe learner that values the board after
// its move, and moves to the board that it values most.
type Afterstates struct {
	Steps      int     `key:"steps" default:"800000" range:"[1, 2e9]" unit:"moves" help:"The agent's moves for each seed, over all its games. A game of self-play has about 8."`
	Gamma      float64 `key:"gamma" default:"0.95" range:"[0, 1]" help:"Discount for each of the agent's moves."`
	Lambda     float64 `key:"lambda" default:"1" range:"[0, 1]" help:"What a board's value moves towards: with 1 the game's outcome, and with 0 the value of the best board that could follow. An exploring move passes no outcome back."`
	Epsilon    float64 `key:"epsilon" default:"0.25" range:"[0, 1]" help:"Probability of a random move at the start of training."`
	EpsilonEnd float64 `key:"epsilon_end" default:"0.25" range:"[0, 1]" help:"That probability at the end. It moves in a line."`
}

func needsBoard(kind string, env envs.Env) error {
	if _, ok := env.(*envs.TicTacToe); !ok {
		return unsuited(kind+" plays tictactoe", env)
	}
	return nil
}

// A valuer gives a value for each row of nine marks.
type valuer func(boards graph.Expr) graph.Expr

// moves values the board that each legal move leads to.
func (v valuer) moves(spec envs.Spec, seen envs.Observation) graph.Expr {
	marks := graph.Stack(seen...)
	after := marks.Reshape(-1, 1, envs.Squares).Add(marks.Block().Iota(envs.Squares).OneHot(envs.Squares))
	return masked(spec, seen, v(after.Reshape(-1, envs.Squares)).Reshape(-1, envs.Squares))
}

func (v valuer) actor(spec envs.Spec, weights []*graph.Buffer) Actor {
	return Actor{Weights: weights, Act: func(seen envs.Observation) graph.Expr { return v.moves(spec, seen).Argmax() }}
}

// A match is some games side by side. It plays them for a stretch of moves, and
// then goes back through those to find what each board was worth.
type match struct {
	Afterstates
	spec           envs.Spec
	value          valuer
	world          *envs.Vector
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
	return append(v.link.record(), &v.best).observation(&v.board, spec)
}

func (a Afterstates) newMatch(m *graph.Module, env envs.Env, value valuer, games, stretch int) *match {
	spec := env.Spec()
	return &match{
		Afterstates: a, spec: spec, value: value, world: envs.NewVector(m, "train", env, games, envs.Training), games: games, stretch: stretch,
		moves: newMemory(m, "moves", stretch, games, new(move).record(spec)), later: m.Float("later", games),
	}
}

func (g *match) iterations() int { return iterations(g.Steps, g.games*g.stretch) }

func (g *match) epsilon(b *graph.Block) graph.Expr {
	return ramp("epsilon", g.world.Clock(b), g.Epsilon, g.EpsilonEnd, g.iterations()*g.stretch)
}

// play makes ε-greedy moves, and picks at random among equal ones.
func (g *match) play(s *graph.Steps) {
	s.Loop(g.stretch, func(t *graph.Buffer) {
		s.Block(func(b *graph.Block) {
			clock, seen := g.world.Clock(b), g.world.Observe(b)
			values := g.value.moves(g.spec, seen)
			best, exploring := values.MaxLast(), b.Random("explore", clock).Uniform(g.games).Lt(g.epsilon(b))
			choices := exploring.Unsqueeze().Select(g.spec.Legal(seen), values.Eq(best.Unsqueeze()))
			action := b.Random("move", clock).Categorical(choices)
			step := g.world.Step(b, action)

			made := move{best: best, link: link{step.Reward, step.Ended(), explored(values, action)}}
			for square, mark := range seen {
				made.board = append(made.board, mark.Add(action.Eq(square)))
			}
			g.moves.write(b.Get(t), made.record(g.spec))
		})
	})
}

// review hands learn each move's board with its λ-return, from the last move back.
func (g *match) review(s *graph.Steps, learn func(t, board, target graph.Expr)) {
	s.Block(func(b *graph.Block) { b.Set(g.later, g.value.moves(g.spec, g.world.Observe(b)).MaxLast()) })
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

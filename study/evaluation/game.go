package evaluation

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A Game is the module in which a policy takes turns with moves that come from outside, such as a person's.
type Game struct {
	runner
	start, choose, move *graph.Program

	action, outcome *graph.Buffer
	begun           *graph.Buffer // 1 once the policy has moved in this game
}

// NewGame is for an environment whose sides alternate in training.
func NewGame(policy algos.Policy, env envs.Env) *Game {
	g := &Game{runner: newRunner(policy)}
	vector := envs.NewVector(g.Module, "game", env, 1, envs.Training)
	g.action = g.Module.Float("game.action", 1)
	g.begun = g.Module.Float("game.begun", 1)
	g.outcome = g.Module.Float("game.outcome", 1, 3)
	g.start = g.program("start", vector.Reset)
	g.choose = g.program("choose", func(b *graph.Block) {
		b.Set(g.action, g.actor.Act(g.remember(b, vector.Observe(b))).Float())
		b.Set(g.begun, 1)
	})
	g.move = g.program("move", func(b *graph.Block) {
		step := vector.Step(b, b.Get(g.action).Int())
		b.Set(g.outcome, graph.Stack(b.Get(g.action), step.Reward, step.Ended()))
		b.Set(g.begun, step.Ended().Select(0, b.Get(g.begun)))
	})
	return g
}

// remember adds the policy's own memory, if it has one, of what it saw on its turns.
func (g *Game) remember(b *graph.Block, obs envs.Observation) envs.Observation {
	f := g.actor.Filter
	if f == nil {
		return obs
	}
	buffers, memory := make([]*graph.Buffer, f.Size), make(envs.State, f.Size)
	for i := range buffers {
		buffers[i] = g.Module.Float(fmt.Sprint("game.memory", i), 1)
		memory[i] = b.Get(buffers[i])
	}
	fresh := f.Start(obs)
	for i, updated := range f.Update(memory, obs) {
		memory[i] = b.Get(g.begun).Select(updated, fresh[i])
		b.Set(buffers[i], memory[i])
	}
	return slices.Concat(obs, envs.Observation(memory))
}

// A Turn is one move of a game. After one that ends a game, the next game has begun.
type Turn struct {
	Action int
	Reward float32 // of the side that moved
	Ended  bool
}

// OwnMove asks for the policy's move in the place of an action.
const OwnMove = -1

// Run hands play a function that makes one move, for as long as it likes. The wave has one seed.
func (g *Game) Run(ctx context.Context, wave Wave, play func(move func(action int) (Turn, error)) error) error {
	return g.with(ctx, wave, func(s *session) {
		s.Run(g.start)
		err := play(func(action int) (Turn, error) {
			if action == OwnMove {
				s.Run(g.choose)
			} else {
				s.Write(g.action, graph.Words([]float32{float32(action)}))
			}
			s.Run(g.move)
			outcome := s.Floats(g.outcome)
			if s.Err != nil {
				return Turn{}, s.Err
			}
			return Turn{int(outcome[0]), outcome[1], outcome[2] == 1}, nil
		})
		s.Err = cmp.Or(s.Err, err)
	})
}

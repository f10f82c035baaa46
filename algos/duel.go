package algos

import (
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A Duel is the module in which a policy takes turns with moves that come from
// outside, such as a person's. Load its Module, and call Run.
type Duel struct {
	host
	start, choose, move *graph.Program

	action, outcome *graph.Buffer
	begun           *graph.Buffer // 1 once the policy has moved in this game
}

// NewDuel is for an environment whose sides alternate in training.
func NewDuel(policy Policy, env envs.Env) *Duel {
	d := &Duel{host: newHost(policy)}
	m, world := d.Module, envs.NewVector(d.Module, "duel", env, 1, envs.Training)
	d.action, d.begun, d.outcome = m.Float("duel.action", 1), m.Float("duel.begun", 1), m.Float("duel.outcome", 1, 2)
	program := func(name string, build func(*graph.Block)) *graph.Program {
		return m.Program(name, func(s *graph.Steps) { s.Block(build) })
	}
	d.start = program("start", world.Reset)
	d.choose = program("choose", func(b *graph.Block) {
		b.Set(d.action, d.actor.Act(d.remember(b, world.Observe(b))).Float())
		b.Set(d.begun, 1)
	})
	d.move = program("move", func(b *graph.Block) {
		step := world.Step(b, b.Get(d.action).Int())
		b.Set(d.outcome, graph.Stack(step.Reward, step.Ended()))
		b.Set(d.begun, step.Ended().Select(0, b.Get(d.begun)))
	})
	return d
}

// remember adds the policy's own memory, if it has one, of what it saw on its turns.
func (d *Duel) remember(b *graph.Block, seen envs.Observation) envs.Observation {
	f := d.actor.Filter
	if f == nil {
		return seen
	}
	buffers, memory := make([]*graph.Buffer, f.Size), make(envs.State, f.Size)
	for i := range buffers {
		buffers[i] = d.Module.Float(fmt.Sprint("duel.memory", i), 1)
		memory[i] = b.Get(buffers[i])
	}
	fresh := f.Start(seen)
	for i, updated := range f.Update(memory, seen) {
		memory[i] = b.Get(d.begun).Select(updated, fresh[i])
		b.Set(buffers[i], memory[i])
	}
	return slices.Concat(seen, envs.Observation(memory))
}

// A Turn is one move of a duel. After one that ends a game, the next game has begun.
type Turn struct {
	Action int
	Reward float32 // of the side that moved
	Ended  bool
}

// OwnMove asks for the policy's move in the place of an action.
const OwnMove = -1

// Run hands play a function that makes one move, for as long as it likes.
func (d *Duel) Run(machine graph.Machine, seed Trained, play func(move func(action int) (Turn, error)) error) error {
	return d.with(machine, 0, []Trained{seed}, func(session graph.Session) error {
		if err := session.Run(d.start, 1); err != nil {
			return err
		}
		return play(func(action int) (Turn, error) {
			r := reader{session: session}
			if action == OwnMove {
				r.err = session.Run(d.choose, 1)
			} else {
				r.err = session.Write(d.action, graph.Words([]float32{float32(action)}))
			}
			if r.err == nil {
				r.err = session.Run(d.move, 1)
			}
			taken, outcome := r.floats(d.action), r.floats(d.outcome)
			if r.err != nil {
				return Turn{}, r.err
			}
			return Turn{int(taken[0]), outcome[0], outcome[1] == 1}, nil
		})
	})
}

package algos

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A seating trains the learners of a lineup together. Each has built a module of its own, in which
// stepping the environment yields an action. The seating adopts those modules and interleaves their programs,
// with the game's one step in between. So every learner keeps its own loop, and all share every episode.
type seating struct {
	game     envs.Game
	spec     envs.Spec
	players  []*envs.Player
	policies []Policy // by seat
	learners []seatedLearner
}

type seatedLearner struct {
	*Training
	seat  int // from 0
	port  *envs.Port
	turns int // steps of all its episodes in one iteration
}

func (l seatedLearner) stride() int { return l.turns * l.port.Episodes }

func (l *Lineup) plan(game envs.Game) (Plan, error) {
	g := &seating{game: game, spec: game.Spec(), players: envs.Players(game)}
	for seat, player := range g.players {
		agent := l.inSeat(seat)
		plan := agent.Algorithm.Plan(player)
		g.policies = append(g.policies, plan.Policy)
		if plan.Training == nil {
			continue
		}
		if err := g.admit(seat, plan.Training); err != nil {
			return Plan{}, agent.own(fmt.Errorf("kind: %s cannot learn in a game: %w", KindOf(agent.Algorithm), err))
		}
	}
	if len(g.learners) == 0 {
		return Plan{Policy: g.policy}, nil
	}
	if err := g.checkBudgets(); err != nil {
		return Plan{}, err
	}
	training := g.training()
	if err := training.Module.Err(); errors.Is(err, graph.ErrOutOfStep) {
		return Plan{}, fmt.Errorf("horizon: the learners cannot keep in step, since %w; allowed: horizons that divide each other", err)
	}
	return Plan{g.policy, training}, nil
}

// admit holds a learner to what it takes to share its episodes.
func (g *seating) admit(seat int, t *Training) error {
	if err := t.Module.Err(); err != nil {
		return err
	}
	ports := g.players[seat].Ports
	if len(ports) != 1 || ports[0].Module != t.Module {
		return fmt.Errorf("it makes %d of envs.Vector; allowed: one, in the module that it trains", len(ports))
	}
	early, _ := t.Module.Turns(t.Start) // any yield there is refused
	turns, err := t.Module.Turns(t.Iterate)
	if err != nil || early > 0 || turns == 0 {
		return errors.New("the other players cannot follow its steps; allowed: a learner that calls Vector.Step in one block of Iterate")
	}
	g.learners = append(g.learners, seatedLearner{t, seat, ports[0], turns})
	return nil
}

// stride is the steps in one iteration of the seating, which is the longest of any learner.
func (g *seating) stride() int {
	return slices.MaxFunc(g.learners, func(a, b seatedLearner) int { return a.stride() - b.stride() }).stride()
}

// checkBudgets allows learners' steps to differ by no more than their rounding to whole iterations does.
func (g *seating) checkBudgets() error {
	first := g.learners[0]
	for _, l := range g.learners {
		if l.port.Episodes != first.port.Episodes {
			return fmt.Errorf("envs: seat %d steps %d episodes side by side, and seat %d steps %d; "+
				"allowed: the same number for all learners, since they share their episodes (a table steps 1)",
				first.seat+1, first.port.Episodes, l.seat+1, l.port.Episodes)
		}
		if max(l.Steps-first.Steps, first.Steps-l.Steps) >= g.stride() || min(l.Steps, first.Steps) < g.stride()/2 {
			return fmt.Errorf("steps: seat %d trains for %d, and seat %d for %d; allowed: the same for all learners, "+
				"and enough for one iteration of each", first.seat+1, first.Steps, l.seat+1, l.Steps)
		}
	}
	return nil
}

// continues reports whether tests go on from the state in which training ended. What several
// learners agree on holds along the path that they have reached, and need not from any other start.
func (g *seating) continues() bool { return len(g.learners) > 1 && !g.spec.Ends() && g.spec.IsGraph() }

// declareLast declares the buffers of the state in which training ended, if tests go on from it.
func (g *seating) declareLast(m *graph.Module) (state []*graph.Buffer) {
	if !g.continues() {
		return nil
	}
	for _, name := range g.spec.State {
		shape := []int{1}
		if width := g.spec.Widths[name]; width > 0 {
			shape = append(shape, width)
		}
		state = append(state, m.Float("last."+name, shape...))
	}
	return state
}

// policy is the [Policy] of all seats.
func (g *seating) policy(m *graph.Module) Actor {
	actor := jointActor(m, g.spec, g.players, g.policies)
	actor.Start = g.declareLast(m)
	actor.Weights = append(actor.Weights, actor.Start...)
	return actor
}

// training has the first learner's metrics.
func (g *seating) training() *Training {
	m, first := graph.NewModule(), g.learners[0]
	joint := Learner{Iterations: iterations(first.Steps, g.stride()), Stride: g.stride(), Measure: first.measure, byRows: true}
	policies, use := slices.Clone(g.policies), envs.Training
	var iterates []*graph.Program
	for _, l := range g.learners {
		m.Adopt(g.players[l.seat].Name()+".", l.Module)
		iterates = append(iterates, l.Iterate)
		joint.Weights = append(joint.Weights, l.Weights...)
		joint.Targets = slices.Concat(joint.Targets, l.targets, make([]*graph.Buffer, len(l.Weights)-len(l.targets)))
		joint.Critics = append(joint.Critics, l.Critics...)
		joint.Learnt = append(joint.Learnt, l.Learnt...)
		// To the game, a learner is a policy that takes whatever action was yielded.
		policies[l.seat] = func(*graph.Module) Actor {
			return Actor{Act: func(obs envs.Observation) graph.Expr { return l.port.Action(obs[0].Block()) }}
		}
		if l.port.Use == envs.SharedTraining {
			use = envs.SharedTraining
		}
	}
	actor := jointActor(m, g.spec, g.players, policies)
	vector := envs.NewVector(m, "train", actor.Filter.Wrap(g.game), first.port.Episodes, use)
	last := g.declareLast(m)
	joint.Weights = append(joint.Weights, last...)

	show := func(b *graph.Block) {
		for _, l := range g.learners {
			l.port.Show(vector.Observe(b))
		}
	}
	joint.Start = func(s *graph.Steps) {
		s.Block(vector.Reset)
		s.Block(show)
		for _, l := range g.learners {
			s.Include(l.Start)
		}
	}
	play := func(s *graph.Steps) {
		s.Block(func(b *graph.Block) {
			step := vector.Step(b, actor.Act(vector.Observe(b)))
			for _, l := range g.learners {
				l.port.Tell(step)
			}
		})
		if g.spec.Ends() {
			s.Block(show)
		}
	}
	joint.Iterate = func(s *graph.Steps) {
		s.Interleave(iterates, play)
		s.Block(func(b *graph.Block) {
			for i, buffer := range last {
				b.Set(buffer, b.Get(vector.State()[i]).Slice(0, 0, 1))
			}
		})
	}
	return NewTraining(m, joint)
}

package check

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A stepper is an environment, compiled so that Go chooses its actions and sees every step.
type stepper struct {
	spec        envs.Spec
	paths       int
	module      *graph.Module
	machine     graph.Machine
	start, step *graph.Program
	actions     *graph.Buffer // a row for each path
	steps       *graph.Buffer // for each path, a step's values, the observation before it, and the one that it led to
	names       []string      // of those values
}

// A step is what one action did on one path.
type step struct {
	values        []float32 // the reward, the two endings, a market's trade, and the Info
	names         []string  // of the values
	before, after []float32
}

// The first of a step's values.
const (
	reward = iota
	terminated
	truncated
	otherValues
)

func (s step) ended() bool { return s.values[terminated] != 0 || s.values[truncated] != 0 }

// A path is episode after episode.
type path []step

// same compares bits, so that NaN is reported as itself and not as a difference.
func same(a, b []path) bool {
	equal := func(a, b []float32) bool {
		return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Float32bits(x) == math.Float32bits(y) })
	}
	return slices.EqualFunc(slices.Concat(a...), slices.Concat(b...), func(s, t step) bool {
		return equal(s.values, t.values) && equal(s.before, t.before) && equal(s.after, t.after)
	})
}

func newStepper(env envs.Env, paths int, use envs.Use) (s *stepper, err error) {
	m := graph.NewModule()
	s = &stepper{spec: env.Spec(), paths: paths, module: m}
	s.actions = m.Float("actions", paths, s.spec.ActionWidth())
	vector := envs.NewVector(m, "check", env, paths, use)
	s.start = m.Program("start", func(steps *graph.Steps) { steps.Block(vector.Reset) })
	s.step = m.Program("step", func(steps *graph.Steps) {
		steps.Block(func(b *graph.Block) {
			obs := vector.Observe(b)
			outcome := vector.Step(b, legalAction(s.spec, obs, b.Get(s.actions)))
			checkMetrics(b, s.spec, outcome.Info())
			checkSeats(env, outcome)
			columns := slices.Concat(s.values(outcome), envs.Flatten(s.spec.Features, obs), envs.Flatten(s.spec.Features, outcome.Next))
			for i := range columns {
				columns[i] = columns[i].Broadcast(paths)
			}
			s.steps = m.Float("steps", paths, len(columns))
			b.Set(s.steps, graph.Stack(columns...))
		})
	})
	s.machine, err = cpu.New(1).Load(m)
	return s, err
}

// values returns those of a step, and keeps their names.
func (s *stepper) values(outcome envs.Step) []graph.Expr {
	tradeNames, trade := tradeValues(s.spec, outcome)
	s.names = append([]string{"Reward", "Terminated", "Truncated"}, tradeNames...)
	values := append([]graph.Expr{outcome.Reward, outcome.Terminated, outcome.Truncated}, trade...)
	info := outcome.Info()
	for _, name := range slices.Sorted(maps.Keys(info)) {
		columns := []graph.Expr{info[name]}
		if x := info[name]; len(x.Shape()) == 2 {
			columns = envs.Flatten([]envs.Feature{{Width: x.Dim(1)}}, columns)
		}
		values = append(values, columns...)
		s.names = append(s.names, slices.Repeat([]string{fmt.Sprintf("Info[%q]", name)}, len(columns))...)
	}
	return values
}

// legalAction makes actions of rows, and puts a legal one in the place of each that no agent would take.
func legalAction(spec envs.Spec, obs envs.Observation, rows graph.Expr) graph.Expr {
	action := spec.ActionOf(rows)
	if spec.Legal == nil {
		return action
	}
	legal := spec.Legal(obs)
	return legal.Pick(action).Select(action, envs.Among(legal, action.Float().Div(spec.Actions)))
}

// A game is some steps of play from the start.
type game struct {
	steps int
	// act chooses one number of a path's action, given its bounds and a random one. If it is nil that one is taken.
	act func(path int, low, high, random float32) float32
}

// play plays games one after another in one session, and so with the same
// simulators. It returns the paths of each game.
func play(ctx context.Context, env envs.Env, paths int, use envs.Use, seed int, games ...game) (played [][]path, err error) {
	s, err := newStepper(env, paths, use)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.machine.Close()) }()
	session, err := s.machine.Start(0, []int{seed})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	played = make([][]path, len(games))
	for i, g := range games {
		if played[i], err = s.play(ctx, session, g); err != nil {
			return nil, err
		}
	}
	return played, nil
}

func (s *stepper) play(ctx context.Context, session graph.Session, g game) ([]path, error) {
	for _, b := range s.module.Buffers() {
		if err := session.Write(b, make([]uint32, b.Size())); err != nil {
			return nil, err
		}
	}
	if err := session.Run(s.start, 1); err != nil {
		return nil, err
	}
	paths := make([]path, s.paths)
	random := rand.New(rand.NewPCG(0, 0))
	for range g.steps {
		actions := graph.Words(s.choose(g, random))
		if err := errors.Join(ctx.Err(), session.Write(s.actions, actions), session.Run(s.step, 1)); err != nil {
			return nil, err
		}
		words, err := session.Read(s.steps)
		if err != nil {
			return nil, err
		}
		for i, row := range slices.Collect(slices.Chunk(graph.Floats(words), s.steps.Shape[1])) {
			values, obs := row[:len(s.names)], row[len(s.names):]
			paths[i] = append(paths[i], step{values: values, names: s.names, before: obs[:len(obs)/2], after: obs[len(obs)/2:]})
		}
	}
	return paths, nil
}

// choose returns the next action of each path.
func (s *stepper) choose(g game, random *rand.Rand) (actions []float32) {
	low, high := s.spec.ActionBounds()
	for path := range s.paths {
		for i, x := range s.spec.RandomRow(random) {
			if g.act != nil {
				x = g.act(path, low[i], high[i], x)
			}
			actions = append(actions, x)
		}
	}
	return actions
}

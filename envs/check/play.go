package check

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A table is an environment, compiled so that Go chooses its actions and sees every step.
type table struct {
	spec        envs.Spec
	paths       int
	module      *graph.Module
	machine     graph.Machine
	start, step *graph.Program
	actions     *graph.Buffer
	steps       *graph.Buffer // a [step] for each path
}

// A step has these columns, then the observation before it, then the one that it led to.
type step []float32

const (
	reward = iota
	terminated
	truncated
	price
	position
	traded
	cost
	closing
	observations
)

var columnNames = [observations]string{
	"Reward", "Terminated", "Truncated", "Trade.Price", "Trade.Position", "Trade.Traded", "Trade.Cost", "Trade.Closing",
}

func (s step) before() []float32 { return s[observations : (observations+len(s))/2] }
func (s step) after() []float32  { return s[(observations+len(s))/2:] }
func (s step) ended() bool       { return s[terminated] != 0 || s[truncated] != 0 }

// A path is episode after episode.
type path []step

// same compares bits, so that NaN is reported as itself and not as a difference.
func same(a, b []path) bool {
	return slices.EqualFunc(a, b, func(a, b path) bool {
		return slices.EqualFunc(slices.Concat(a...), slices.Concat(b...), func(x, y float32) bool { return math.Float32bits(x) == math.Float32bits(y) })
	})
}

func newTable(env envs.Env, paths int, use envs.Use) (t *table, err error) {
	m := graph.NewModule()
	t = &table{spec: env.Spec(), paths: paths, module: m, actions: m.Float("actions", paths)}
	t.steps = m.Float("steps", paths, observations+2*len(t.spec.Features))
	world := envs.NewVector(m, "check", env, paths, use)
	t.start = m.Program("start", func(s *graph.Steps) { s.Block(world.Reset) })
	t.step = m.Program("step", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) {
			seen, outcome, zero := world.Observe(b), world.Step(b, lawful(t.spec, world.Observe(b), b.Get(t.actions))), b.Float(0)
			trade := []graph.Expr{zero, zero, zero, zero, zero}
			if t.spec.Market {
				t := outcome.Trade
				trade = []graph.Expr{t.Price, t.Position, t.Traded, t.Cost, cmp.Or(t.Closing, zero)}
			}
			columns := slices.Concat([]graph.Expr{outcome.Reward, outcome.Terminated, outcome.Truncated}, trade, seen, outcome.Next)
			for i := range columns {
				columns[i] = columns[i].Broadcast(paths)
			}
			b.Set(t.steps, graph.Stack(columns...))
		})
	})
	t.machine, err = cpu.New(1).Load(m)
	return t, err
}

// A game is some steps of play from the start.
type game struct {
	steps int
	// act chooses a path's action, given a random one. If it is nil that one is taken.
	act func(path, random int) int
}

// play plays games one after another in one session, and so with the same
// simulators. It returns the paths of each game.
func play(ctx context.Context, env envs.Env, paths int, use envs.Use, seed int, games ...game) (played [][]path, err error) {
	t, err := newTable(env, paths, use)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, t.machine.Close()) }()
	session, err := t.machine.Start(0, []int{seed})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	played = make([][]path, len(games))
	for i, g := range games {
		if played[i], err = t.play(ctx, session, g); err != nil {
			return nil, err
		}
	}
	return played, nil
}

func (t *table) play(ctx context.Context, session graph.Session, g game) ([]path, error) {
	for _, b := range t.module.Buffers() {
		if err := session.Write(b, make([]uint32, b.Size())); err != nil {
			return nil, err
		}
	}
	if err := session.Run(t.start, 1); err != nil {
		return nil, err
	}
	paths, actions, random := make([]path, t.paths), make([]float32, t.paths), rand.New(rand.NewPCG(0, 0))
	for range g.steps {
		for i := range actions {
			action := random.IntN(t.spec.Actions)
			if g.act != nil {
				action = g.act(i, action)
			}
			actions[i] = float32(action)
		}
		if err := errors.Join(ctx.Err(), session.Write(t.actions, graph.Words(actions)), session.Run(t.step, 1)); err != nil {
			return nil, err
		}
		words, err := session.Read(t.steps)
		if err != nil {
			return nil, err
		}
		for i, row := range slices.Collect(slices.Chunk(graph.Floats(words), t.steps.Shape[1])) {
			paths[i] = append(paths[i], row)
		}
	}
	return paths, nil
}

// lawful puts a legal action in the place of each illegal one, which no agent would take.
func lawful(spec envs.Spec, seen envs.Observation, actions graph.Expr) graph.Expr {
	if spec.Legal == nil {
		return actions.Int()
	}
	legal := spec.Legal(seen)
	return legal.Pick(actions.Int()).Select(actions.Int(), envs.Among(legal, actions.Div(spec.Actions)))
}

package evaluation

import (
	"cmp"
	"context"
	"errors"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/pacing"
)

// A runner is a module that holds a policy, and is given its trained weights.
type runner struct {
	Module *graph.Module
	actor  algos.Actor
}

// newRunner declares a policy in a new module.
func newRunner(policy algos.Policy) runner {
	m := graph.NewModule()
	return runner{m, policy(m)}
}

// program declares a program of one block.
func (r runner) program(name string, build func(*graph.Block)) *graph.Program {
	return r.Module.Program(name, func(s *graph.Steps) { s.Block(build) })
}

// A Wave is some seeds' policies, with the machine that a module was loaded as.
type Wave struct {
	Machine graph.Machine
	Worker  int
	Seeds   []algos.Trained
	// Report, unless nil, is told each further share of the work as it is done.
	Report func(share float64)
}

// with calls work on a session that holds a wave's policies, and returns the session's error.
func (r runner) with(ctx context.Context, wave Wave, work func(*session)) error {
	seeds := make([]int, len(wave.Seeds))
	for i, t := range wave.Seeds {
		seeds[i] = t.Seed
	}
	opened, err := wave.Machine.Start(wave.Worker, seeds)
	if err != nil {
		return err
	}
	s := &session{ctx: ctx, inner: opened, loop: pacing.Loop{Report: wave.Report}}
	for i, buffer := range r.actor.Weights {
		words := make([]uint32, 0, len(seeds)*buffer.Size())
		for _, t := range wave.Seeds {
			words = append(words, t.Weights[i]...)
		}
		s.Write(buffer, words)
	}
	work(s)
	return errors.Join(s.Err, opened.Close())
}

// A session keeps its first error, and does nothing after it.
type session struct {
	Err   error
	ctx   context.Context
	inner graph.Session
	loop  pacing.Loop
}

// Run runs a program once.
func (s *session) Run(p *graph.Program) {
	s.Err = cmp.Or(s.Err, s.ctx.Err())
	if s.Err == nil {
		s.Err = s.inner.Run(p, 1)
	}
}

// Repeat runs a program several times, out of a total by which progress is reported.
func (s *session) Repeat(p *graph.Program, times, total int) {
	s.loop.Total = total
	if s.Err == nil {
		s.Err = s.loop.Repeat(s.ctx, s.inner, p, times)
	}
}

// Write replaces a buffer of every seed.
func (s *session) Write(b *graph.Buffer, words []uint32) {
	if s.Err == nil {
		s.Err = s.inner.Write(b, words)
	}
}

// Read returns a buffer of every seed, or nil after an error.
func (s *session) Read(b *graph.Buffer) (words []uint32) {
	if s.Err == nil {
		words, s.Err = s.inner.Read(b)
	}
	return words
}

// Floats is Read for a buffer of floats.
func (s *session) Floats(b *graph.Buffer) []float32 { return graph.Floats(s.Read(b)) }

// A rollout follows a policy along some paths of a test.
type rollout struct {
	runner
	vector      *envs.Vector
	steps       int
	start, step *graph.Program
}

// newRollout's random numbers depend on the seed and the name alone, so every
// policy meets the same ones, and no training does.
func newRollout(policy algos.Policy, env envs.Env, name string, paths, steps int) rollout {
	r := rollout{runner: newRunner(policy), steps: steps}
	env = r.actor.Filter.Wrap(envs.StartingFrom(env, r.actor.Start))
	r.vector = envs.NewVector(r.Module, "test/"+name, env, paths, envs.Testing)
	r.start = r.program("start", r.vector.Reset)
	return r
}

// onStep declares what is kept of each step. Last is 1 at the path's last step. That step,
// like one that ends an episode, also pays whatever the environment charges for stopping.
func (r *rollout) onStep(keep func(obs envs.Observation, action graph.Expr, step envs.Step, last graph.Expr)) {
	r.step = r.program("step", func(b *graph.Block) {
		obs := r.vector.Observe(b)
		action := r.actor.Act(obs)
		step := r.vector.Step(b, action)
		last := r.vector.Clock(b).Eq(r.steps - 1)
		keep(obs, action, step.Close(step.Ended().Max(last)), last)
	})
}

func (r *rollout) play(s *session) {
	s.Run(r.start)
	s.Repeat(r.step, r.steps, r.steps)
}

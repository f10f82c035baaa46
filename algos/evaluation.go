package algos

import (
	"context"
	"errors"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// A host is a module that is given trained policies.
type host struct {
	Module *graph.Module
	actor  Actor
}

func newHost(policy Policy) host {
	m := graph.NewModule()
	return host{m, policy(m)}
}

// Parameters is the number of values in one seed's policy.
func (h host) Parameters() int { return models.Count(h.actor.Weights) }

// with calls work on a session that holds a wave's policies.
func (h host) with(machine graph.Machine, worker int, wave []Trained, work func(graph.Session) error) (err error) {
	seeds := make([]int, len(wave))
	for i, t := range wave {
		seeds[i] = t.Seed
	}
	session, err := machine.Start(worker, seeds)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	for i, buffer := range h.actor.Weights {
		words := make([]uint32, 0, len(wave)*buffer.Size())
		for _, t := range wave {
			words = append(words, t.Weights[i]...)
		}
		if err := session.Write(buffer, words); err != nil {
			return err
		}
	}
	return work(session)
}

// A walk follows a policy greedily along a test's path.
type walk struct {
	host
	path        *envs.Vector
	steps       int
	start, step *graph.Program
}

func newWalk(policy Policy, env envs.Env, name string, steps int) walk {
	w := walk{host: newHost(policy), steps: steps}
	w.path = envs.NewVector(w.Module, "test/"+name, env, 1, envs.Testing)
	w.start = w.Module.Program("start", func(s *graph.Steps) { s.Block(w.path.Reset) })
	return w
}

// onStep declares what is kept of each step.
func (w *walk) onStep(keep func(envs.Step)) {
	w.step = w.Module.Program("step", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) { keep(w.path.Step(b, w.actor.Act(w.path.Observe(b)))) })
	})
}

func (w *walk) follow(ctx context.Context, session graph.Session, report func(share float64)) error {
	if err := session.Run(w.start, 1); err != nil {
		return err
	}
	return (&pacer{total: w.steps, report: report}).repeat(ctx, session, w.step, w.steps)
}

// An Evaluation is the module that follows a policy greedily along one path for
// each seed. Load its Module, and call Run.
type Evaluation struct {
	walk
	ledger *ledger
}

// NewEvaluation builds a test of the given length. The path's random numbers
// depend on the seed and the name alone, so every policy meets the same ones,
// and no training does.
func NewEvaluation(policy Policy, env envs.Env, name string, steps int) *Evaluation {
	e := &Evaluation{walk: newWalk(policy, env, name, steps)}
	e.ledger = newLedger(e.Module, env.Spec())
	e.onStep(e.ledger.book)
	return e
}

// Run tests one wave of seeds on the machine that the module was loaded as.
// Report, unless nil, is told each further share of the work as it is done.
func (e *Evaluation) Run(ctx context.Context, machine graph.Machine, worker int, wave []Trained, report func(share float64)) (rewards []Rewards, err error) {
	err = e.with(machine, worker, wave, func(session graph.Session) (err error) {
		if err = e.follow(ctx, session, report); err == nil {
			rewards, err = e.ledger.read(session, e.steps)
		}
		return err
	})
	return rewards, err
}

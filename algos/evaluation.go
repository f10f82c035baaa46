package algos

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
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

// A walk follows a policy greedily along a test's paths.
type walk struct {
	host
	path        *envs.Vector
	steps       int
	start, step *graph.Program
}

func newWalk(policy Policy, env envs.Env, name string, paths, steps int) walk {
	w := walk{host: newHost(policy), steps: steps}
	if w.actor.Filter != nil {
		env = filtered{env, w.actor.Filter}
	}
	w.path = envs.NewVector(w.Module, "test/"+name, env, paths, envs.Testing)
	w.start = w.Module.Program("start", func(s *graph.Steps) { s.Block(w.path.Reset) })
	return w
}

// onStep declares what is kept of each step. In a market, a step that ends an
// episode or the path also pays to close its position.
func (w *walk) onStep(keep func(action graph.Expr, step envs.Step)) {
	w.step = w.Module.Program("step", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) {
			action := w.actor.Act(w.path.Observe(b))
			step := w.path.Step(b, action)
			last := w.path.Clock(b).Eq(w.steps - 1)
			keep(action, step.Close(step.Ended().Max(last)))
		})
	})
}

func (w *walk) follow(ctx context.Context, session graph.Session, report func(share float64)) error {
	if err := session.Run(w.start, 1); err != nil {
		return err
	}
	return (&pacer{total: w.steps, report: report}).repeat(ctx, session, w.step, w.steps)
}

// An Evaluation is the module that tests a policy greedily. Load its Module, and
// call Run.
type Evaluation struct {
	walk
	ledger *ledger
	wrong  *graph.Buffer // for each path, the latest action that the environment lacks, or 0
}

// maxPaths is the most episodes that one seed's test runs side by side.
const maxPaths = 256

// Episodes is the number of whole episodes that a test of some steps plays: the
// nearest number of time limits. It is 0, for one path of just those steps, if
// the environment has no limit or is a market whose limit the test does not reach.
func Episodes(spec envs.Spec, steps int) int {
	if spec.Limit == 0 || spec.Market && steps < spec.Limit {
		return 0
	}
	return iterations(steps, spec.Limit)
}

// NewEvaluation builds a test of the given length; see [Episodes]. Its random
// numbers depend on the seed and the name alone, so every policy meets the same
// ones, and no training does.
func NewEvaluation(policy Policy, env envs.Env, name string, steps int) *Evaluation {
	spec, paths := env.Spec(), 1
	episodes := Episodes(spec, steps)
	if episodes > 0 {
		paths = min(episodes, maxPaths)
		steps = ((episodes-1)/paths + 1) * spec.Limit
	}
	e := &Evaluation{walk: newWalk(policy, env, name, paths, steps)}
	e.ledger, e.wrong = newLedger(e.Module, spec, paths, episodes), e.Module.Float("wrong", paths)
	e.onStep(func(action graph.Expr, step envs.Step) {
		b := action.Block()
		b.Set(e.wrong, orWrong(b.Get(e.wrong), action, spec.Actions))
		e.ledger.book(step)
	})
	return e
}

// Run tests one wave of seeds on the machine that the module was loaded as.
// Report, unless nil, is told each further share of the work as it is done.
func (e *Evaluation) Run(ctx context.Context, machine graph.Machine, worker int, wave []Trained, report func(share float64)) (rewards []Rewards, err error) {
	err = e.with(machine, worker, wave, func(session graph.Session) (err error) {
		if err = e.follow(ctx, session, report); err == nil {
			rewards, err = e.ledger.read(session)
		}
		if err == nil {
			err = e.checkActions(session, rewards)
		}
		return err
	})
	return rewards, err
}

// orWrong is the action where it is none of the environment's, and otherwise before.
func orWrong(before, action graph.Expr, actions int) graph.Expr {
	taken := action.Float()
	return taken.Eq(taken.Floor().Max(0).Min(actions-1)).Select(before, taken)
}

func wrongAction(action float32, actions int) error {
	return fmt.Errorf("the policy took the action %g; allowed: a whole number from 0 to %d (in a market envs.Short, Flat or Long)", action, actions-1)
}

// checkActions finds a policy that returns, say, a position for an action, which
// a market would trade without complaint. A seed that has failed may return anything.
func (e *Evaluation) checkActions(session graph.Session, rewards []Rewards) error {
	r := reader{session: session}
	for i, action := range r.floats(e.wrong) {
		if mean := rewards[i/e.wrong.Size()].Mean; action != 0 && !math.IsNaN(mean-mean) {
			return wrongAction(action, e.ledger.spec.Actions)
		}
	}
	return r.err
}

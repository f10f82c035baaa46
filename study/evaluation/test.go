package evaluation

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A Test is the module that measures a policy.
type Test struct {
	rollout
	tallies *tallies
	actions *actionCheck
}

// maxPaths is the most episodes that one seed's test runs side by side.
const maxPaths = 256

// NewTest builds a test of about so many steps; see [envs.Spec.Episodes]. Its name chooses its paths.
func NewTest(policy algos.Policy, env envs.Env, metrics []envs.Metric, name string, steps int) *Test {
	spec, paths := env.Spec(), 1
	episodes := spec.Episodes(steps)
	if episodes > 0 {
		paths = min(episodes, maxPaths)
		steps = ((episodes-1)/paths + 1) * spec.Limit
	}
	t := &Test{rollout: newRollout(policy, env, name, paths, steps)}
	t.tallies = newTallies(t.Module, spec, metrics, paths, episodes)
	t.actions = newActionCheck(t.Module, spec, paths)
	t.onStep(func(action graph.Expr, step envs.Step, last graph.Expr) {
		t.actions.note(action)
		t.tallies.add(step, last)
	})
	return t
}

// Run returns each seed's value of each metric, or nil for a seed whose rewards were not finite.
func (t *Test) Run(ctx context.Context, wave Wave) (values [][]float64, err error) {
	err = t.with(ctx, wave, func(s *session) {
		t.play(s)
		values = t.tallies.read(s)
		t.actions.verify(s, func(seed int) bool { return values[seed] != nil })
	})
	return values, err
}

// An actionCheck finds a policy that takes an action which the environment lacks.
// The environment itself would carry such an action out without complaint.
type actionCheck struct {
	actions int
	wrong   *graph.Buffer // for each path, the latest such action, or 0
}

func newActionCheck(m *graph.Module, spec envs.Spec, paths int) *actionCheck {
	return &actionCheck{spec.Actions, m.Float("wrong", paths)}
}

// note takes all the actions of one block.
func (c *actionCheck) note(actions ...graph.Expr) {
	b := actions[0].Block()
	wrong := b.Get(c.wrong)
	for _, action := range actions {
		taken := action.Float()
		wrong = taken.Eq(taken.Floor().Max(0).Min(c.actions-1)).Select(wrong, taken)
	}
	b.Set(c.wrong, wrong)
}

// verify fails the session if one of the seeds that count took a wrong action.
func (c *actionCheck) verify(s *session, counts func(seed int) bool) {
	for i, action := range s.Floats(c.wrong) {
		if action != 0 && counts(i/c.wrong.Size()) {
			s.Err = cmp.Or(s.Err, fmt.Errorf("the policy took the action %g; allowed: a whole number from 0 to %d", action, c.actions-1))
		}
	}
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

package evaluation

import (
	"cmp"
	"fmt"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// An actionCheck finds a policy that takes a discrete action which the environment lacks. The
// environment itself would carry such an action out without complaint. Real actions are clipped.
type actionCheck struct {
	spec  envs.Spec
	wrong *graph.Buffer // for each path and each number of an action, the latest such value, or 0
}

func newActionCheck(m *graph.Module, spec envs.Spec, paths int) *actionCheck {
	return &actionCheck{spec, m.Float("wrong", paths, spec.ActionWidth())}
}

// note takes all the actions of one block.
func (c *actionCheck) note(actions ...graph.Expr) {
	if c.spec.Controls != nil {
		return
	}
	b := actions[0].Block()
	_, high := c.spec.ActionBounds()
	wrong := b.Get(c.wrong)
	for _, action := range actions {
		taken := c.spec.ActionRows(action)
		wrong = taken.Eq(taken.Floor().Max(0).Min(b.Const(high, len(high)))).Select(wrong, taken)
	}
	b.Set(c.wrong, wrong)
}

// verify fails the session if one of the seeds that count took a wrong action.
func (c *actionCheck) verify(s *session, counts func(seed int) bool) {
	_, high := c.spec.ActionBounds()
	for i, action := range s.Floats(c.wrong) {
		if action != 0 && counts(i/c.wrong.Size()) {
			s.Err = cmp.Or(s.Err, fmt.Errorf("the policy took the action %g; allowed: a whole number from 0 to %g", action, high[i%len(high)]))
		}
	}
}

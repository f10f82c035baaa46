// Package simulated is the protocol for an environment that can make new paths without end.
// Agents train on some paths, are tuned on others, and are tested on others again.
package simulated

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/study/evaluation"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/training"
)

// Protocol implements [protocol.Protocol].
type Protocol struct{}

// Suits reports true: any environment will do.
func (Protocol) Suits(any) bool { return true }

// Rules implements [protocol.Protocol].
func (Protocol) Rules() protocol.Rules { return protocol.Rules{} }

// Size implements [protocol.Protocol].
func (Protocol) Size(p protocol.Point) protocol.Size { return protocol.Size{Tests: len(p.Tests)} }

// Validate implements [protocol.Protocol].
func (Protocol) Validate(s *protocol.Study, point int) error {
	if err := training.Validate(s, point); err != nil {
		return err
	}
	p := s.Points[point]
	if len(p.Tests) == 0 {
		return errors.New("tests: the list is empty; allowed: at least one test")
	}
	for _, t := range p.Tests {
		if err := checkTest("tests."+t.Name+".env", t.Env, p.Env); err != nil {
			return err
		}
		if err := training.CheckUtilities(p.Agents, t.Env); err != nil {
			return fmt.Errorf("tests.%s.env: %w", t.Name, err)
		}
	}
	if s.ReadOnly {
		return nil
	}
	errs := []error{
		CheckLength("env", p.Env, "validation.steps", s.Validation.Steps),
		CheckLength("env", p.Env, "curves.steps", s.Curves.Steps),
	}
	for _, t := range p.Tests {
		errs = append(errs, CheckLength("tests."+t.Name+".env", t.Env, "tests."+t.Name+".steps", t.Steps))
	}
	return cmp.Or(errs...)
}

// An unfitTest is an environment that must not stand among a study's tests, and says why.
type unfitTest interface{ RefuseAsTest() error }

func checkTest(path string, env, trainedOn envs.Env) error {
	if unfit, ok := env.(unfitTest); ok {
		return fmt.Errorf("%s: %w", path, unfit.RefuseAsTest())
	}
	if err := envs.Validate(path, env); err != nil {
		return err
	}
	if !envs.Adapt(env, trainedOn) {
		return fmt.Errorf("%s: its observations or actions differ from env's; allowed: an environment that shows the same things", path)
	}
	return nil
}

// CheckLength refuses episodes that end before their first action takes effect, and likewise a path
// of some steps, unless those are 0. It also refuses a path that is too long for the metrics.
func CheckLength(path string, env envs.Env, stepsKey string, steps int) error {
	spec := env.Spec()
	if spec.Limit > 0 && spec.Delay >= spec.Limit {
		return fmt.Errorf("%s.delay: with %d, no order is filled within an episode of %d steps; allowed: a delay below the episode",
			path, spec.Delay, spec.Limit)
	}
	if steps > 0 && spec.Delay >= steps {
		return fmt.Errorf("%s: with a delay of %d, no order is filled within %d steps; allowed: more steps than the delay",
			stepsKey, spec.Delay, steps)
	}
	if err := evaluation.CheckSteps(spec, steps); err != nil {
		return fmt.Errorf("%s: %w", stepsKey, err)
	}
	return nil
}

package envs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/graph/ir"
)

// A Checker is an environment with more to check than each key's range.
type Checker interface {
	// Check is called before any other method, and perhaps often. It may load what
	// the keys name. Its error starts with a key and a colon.
	Check() error
}

// Validate reports keys that a [Checker] refuses, and a Spec that no agent could
// use. Errors name keys under path.
func Validate(path string, env Env) error {
	if c, ok := env.(Checker); ok {
		if err := c.Check(); err != nil {
			return fmt.Errorf("%s.%w", path, err)
		}
	}
	spec := env.Spec()
	if _, ok := env.(interface{ isPlain() }); ok && spec.plain == nil {
		return fmt.Errorf("%s: %T embeds envs.Plain, so its Spec must return the result of Simulate, SimulateRows or SimulateBatch", path, env)
	}
	if err := spec.check(); err != nil {
		return fmt.Errorf("%s: the Spec of %T: %w", path, env, err)
	}
	if err := checkGame(env); err != nil {
		return fmt.Errorf("%s: the game %T: %w", path, env, err)
	}
	return checkBaselines(path, env)
}

func (s Spec) check() error {
	if err := cmp.Or(s.checkActions(), s.checkMetrics(), s.checkPictures(), s.checkPlain(), s.checkBenchmarks()); err != nil {
		return err
	}
	for name, width := range s.Widths {
		if width < 1 || !slices.Contains(s.State, name) {
			return fmt.Errorf("the Widths give %s a width of %d; allowed: 1 or more, for an entry of State", name, width)
		}
	}
	switch {
	case len(s.Features) == 0:
		return errors.New("there are no Features; allowed: one for each number that the agent sees")
	case hasRepeats(s.State):
		return errors.New("two entries of State have one name; give each its own")
	case s.Limit < 0 || s.Limit > math.MaxInt32:
		return fmt.Errorf("the Limit is %d; allowed: from 0, for none, to %d", s.Limit, math.MaxInt32)
	case s.RewardScale != 0 && !positive(s.RewardScale):
		return fmt.Errorf("the RewardScale is %g; allowed: the typical size of a reward, or 0", s.RewardScale)
	case s.MeanRewards != nil && len(s.MeanRewards) != s.Actions:
		return fmt.Errorf("there are %d MeanRewards; allowed: none, or one for each of the Actions", len(s.MeanRewards))
	case s.Market && !s.tradesSpread():
		return errors.New("a Market's first Features are the spread and a position, which has one of its Levels for each of the Actions; " +
			"embed envs.Trading, or leave Market false")
	}
	for i, f := range s.Features {
		if f.Width < 0 || f.Unordered && f.Levels == 0 {
			return fmt.Errorf("feature %d (%s) has a negative Width, or is Unordered and has no Levels", i, f.Name)
		}
		if f.Levels < 0 || f.Levels == 0 && (!positive(f.Scale) || math.IsNaN(f.Centre) || math.IsInf(f.Centre, 0)) {
			return fmt.Errorf("feature %d (%s) has Centre %g, Scale %g and Levels %d; "+
				"give it a finite Centre and its typical size as Scale, or Levels if it is discrete",
				i, f.Name, f.Centre, f.Scale, f.Levels)
		}
	}
	return nil
}

func hasRepeats(names []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) != len(names)
}

func positive(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

func (s Spec) tradesSpread() bool {
	if len(s.Features) <= Position {
		return false
	}
	position := s.Features[Position]
	sized := position.Levels == s.Actions || position.Levels > 0 && len(s.Controls) == 1
	return s.Features[Spread].Levels == 0 && sized && (position.Lowest == 0 || position.Levels == 1-2*position.Lowest)
}

func isSet(x graph.Expr) bool { return x != graph.Expr{} }

// checkTransition holds all but the next state to the Spec.
func (v *Vector) checkTransition(b *graph.Block, t Transition) {
	for _, part := range []struct {
		name            string
		value           graph.Expr
		needed, allowed bool
		condition       string
	}{
		{"Reward", t.Reward, true, true, ""},
		{"Terminated", t.Terminated, v.spec.Terminates, v.spec.Terminates, "Spec.Terminates"},
		{"Truncated", t.Truncated, false, v.spec.Limit > 0, "Spec.Limit, the length of the longest episode"},
		{"Trade.Price", t.Trade.Price, v.spec.Market, true, ""},
		{"Trade.Position", t.Trade.Position, v.spec.Market, true, ""},
		{"Trade.Traded", t.Trade.Traded, v.spec.Market, true, ""},
		{"Trade.Cost", t.Trade.Cost, v.spec.Market, true, ""},
		{"Trade.Closing", t.Trade.Closing, false, true, ""},
	} {
		if isSet(part.value) && !part.allowed {
			b.Failf("Step sets %s, which nothing would heed; set %s", part.name, part.condition)
		}
		if isSet(part.value) || part.needed {
			v.checkValue(b, part.name+" from Step", part.value, 0)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.Info)) {
		width := 0
		if x := t.Info[name]; isSet(x) && len(x.Shape()) == 2 {
			width = x.Dim(1)
		}
		v.checkValue(b, fmt.Sprintf("Info[%q] from Step", name), t.Info[name], width)
	}
}

func (v *Vector) checkValue(b *graph.Block, what string, x graph.Expr, width int) {
	switch {
	case !isSet(x):
		b.Failf("%s is not set; give it an expression, such as b.Float(0)", what)
	case x.Type() != ir.Float:
		b.Failf("%s is an integer; convert it with Float", what)
	case len(x.Shape()) == 0:
	case width > 0 && (len(x.Shape()) != 2 || x.Dim(1) != width || x.Dim(0) != 1 && x.Dim(0) != v.size):
		b.Failf("%s has the shape %v; allowed: a row for each episode, [%d %d], one row for all, or a scalar", what, x.Shape(), v.size, width)
	case width == 0 && (len(x.Shape()) > 1 || x.Size() != 1 && x.Size() != v.size):
		b.Failf("%s has the shape %v; allowed: one number for each episode, [%d], or a scalar, unless the Spec gives it a width",
			what, x.Shape(), v.size)
	}
}

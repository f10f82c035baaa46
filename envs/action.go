package envs

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/shoal-rl/shoal/graph"
)

// A Control is one real number that the agent chooses, from Low to High.
type Control struct {
	Name      string
	Low, High float64
	// An open end only bounds the search of learners. The environment takes any finite value beyond it, as from a formula.
	OpenBelow, OpenAbove bool
}

// ActionNames names each number of an action.
func (s Spec) ActionNames() (names []string) {
	for i := range s.Choices {
		names = append(names, entryName("action", i))
	}
	for _, c := range s.Controls {
		names = append(names, c.Name)
	}
	if s.Actions > 0 {
		names = append(names, "action")
	}
	return names
}

// ActionWidth is the count of numbers in an action.
func (s Spec) ActionWidth() int { return max(1, len(s.Choices), len(s.Controls)) }

// ActionBounds returns the lowest and the highest value of each number of an action.
func (s Spec) ActionBounds() (low, high []float32) {
	choices := s.Choices
	if s.Actions > 0 {
		choices = []int{s.Actions}
	}
	for _, n := range choices {
		low = append(low, 0)
		high = append(high, float32(n-1))
	}
	for _, c := range s.Controls {
		low = append(low, float32(c.Low))
		high = append(high, float32(c.High))
	}
	return low, high
}

// ActionRows writes actions of any kind as floats, of the shape [episodes, ActionWidth].
func (s Spec) ActionRows(action graph.Expr) graph.Expr {
	return action.Float().Reshape(-1, s.ActionWidth())
}

// ActionOf undoes [Spec.ActionRows].
func (s Spec) ActionOf(rows graph.Expr) graph.Expr {
	switch {
	case s.Controls != nil:
		return rows
	case s.Choices != nil:
		return rows.Int()
	}
	return rows.Reshape(-1).Int()
}

// FromUnit maps numbers from −1 to 1 onto the ranges of the Controls.
func (s Spec) FromUnit(unit graph.Expr) graph.Expr {
	middle, half := s.controlRanges(unit.Block())
	return unit.Mul(half).Add(middle)
}

// ToUnit undoes [Spec.FromUnit].
func (s Spec) ToUnit(action graph.Expr) graph.Expr {
	middle, half := s.controlRanges(action.Block())
	return action.Sub(middle).Div(half)
}

// RoundedActions is the number of values that [Spec.Rounded] gives.
const RoundedActions = 201

// Rounded cuts the range of each real action into even steps, and counts those from the lowest, as floats.
func (s Spec) Rounded(action graph.Expr) graph.Expr {
	unit := s.ToUnit(s.Bounded(action))
	return unit.Finite().Select(unit, 0).Add(1).Mul((RoundedActions - 1) / 2).Add(0.5).Floor()
}

func (s Spec) controlRanges(b *graph.Block) (middle, half graph.Expr) {
	var middles, halves []float32
	for _, c := range s.Controls {
		middles = append(middles, float32((c.High+c.Low)/2))
		halves = append(halves, float32((c.High-c.Low)/2))
	}
	return b.Const(middles, len(middles)), b.Const(halves, len(halves))
}

// Bounded clips real actions at the closed ends of their ranges, and leaves discrete ones as they are.
// An environment is only ever given bounded actions.
func (s Spec) Bounded(action graph.Expr) graph.Expr {
	if s.Controls == nil {
		return action
	}
	b := action.Block()
	low, high := s.ActionLimits()
	return action.Clip(b.Const(low, len(low)), b.Const(high, len(high)))
}

// ActionLimits is [Spec.ActionBounds] with the largest floats at the open ends of ranges.
func (s Spec) ActionLimits() (low, high []float32) {
	low, high = s.ActionBounds()
	for i, c := range s.Controls {
		if c.OpenBelow {
			low[i] = -math.MaxFloat32
		}
		if c.OpenAbove {
			high[i] = math.MaxFloat32
		}
	}
	return low, high
}

// randomAction draws any legal action with equal probability.
func (s Spec) randomAction(obs Observation, draw graph.Draw) graph.Expr {
	episodes := obs[0].Dim(0)
	switch {
	case s.Legal != nil:
		return draw.Categorical(s.Legal(obs))
	case s.Actions > 0:
		return draw.Below(s.Actions, episodes)
	}
	u := draw.Uniform(episodes, s.ActionWidth())
	if s.Controls != nil {
		return s.FromUnit(u.Mul(2).Sub(1))
	}
	_, high := s.ActionBounds()
	last := u.Block().Const(high, len(high))
	return u.Mul(last.Add(1)).Min(last).Int()
}

// RandomRow draws an action in Go, as a row of numbers, with equal probability and with no regard to what is legal.
func (s Spec) RandomRow(random *rand.Rand) []float32 {
	row, high := s.ActionBounds()
	for i, low := range row {
		if s.Controls == nil {
			row[i] = float32(random.IntN(int(high[i]) + 1))
		} else {
			u := random.Float32()
			row[i] = (1-u)*low + u*high[i]
		}
	}
	return row
}

// maxActionWidth is the most numbers in an action.
const maxActionWidth = 1024

func (s Spec) checkActions() error {
	kinds := 0
	for _, given := range []bool{s.Actions != 0, len(s.Choices) > 0, len(s.Controls) > 0} {
		if given {
			kinds++
		}
	}
	switch {
	case kinds > 1:
		return errors.New("it has more than one of Actions, Choices and Controls; allowed: just one of them")
	case kinds == 0 || s.Actions < 0 || s.Actions == 1:
		return fmt.Errorf("there are %d Actions; allowed: at least 2, or else Choices or Controls", s.Actions)
	case s.Actions == 0 && (s.Legal != nil || s.Afterstates != nil):
		return errors.New("only Actions can have a Legal mask or Afterstates; leave them out")
	case s.ActionWidth() > maxActionWidth:
		return fmt.Errorf("an action has %d numbers; allowed: up to %d", s.ActionWidth(), maxActionWidth)
	}
	for i, n := range s.Choices {
		if n < 2 {
			return fmt.Errorf("choice %d is among %d actions; allowed: at least 2", i, n)
		}
	}
	for i, c := range s.Controls {
		if c.Name == "" || !(float32(c.Low) < float32(c.High)) || max(-c.Low, c.High) > math.MaxFloat32 {
			return fmt.Errorf("control %d (%s) runs from %g to %g; allowed: a name, and a finite Low below a finite High", i, c.Name, c.Low, c.High)
		}
	}
	return nil
}

// checkAction holds a policy's action to the shape and the type that Step expects.
func (v *Vector) checkAction(action graph.Expr) {
	if v.spec.Actions > 0 {
		return // a scalar or a vector, which the environment's own expressions check
	}
	if shape := action.Shape(); len(shape) != 2 || shape[0] != v.size || shape[1] != v.spec.ActionWidth() {
		action.Block().Failf("the action has the shape %v; allowed here: a row for each episode, [%d %d], with %v",
			shape, v.size, v.spec.ActionWidth(), v.spec.ActionNames())
	}
}

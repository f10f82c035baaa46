package models

import (
	"slices"

	"github.com/shoal-rl/shoal/graph"
)

// TwinCritics are two networks that each value a state and a real action. They start
// from different weights, so that they err differently (Fujimoto et al., 2018).
type TwinCritics [2]Network

// CriticInputs describes the rows of a critic: a state's inputs, and then an action of so many numbers.
func CriticInputs(state Inputs, action int) Inputs {
	state.Width += action
	return state
}

// NewTwinCritics declares the networks NAME-1 and NAME-2, for the inputs that [CriticInputs] gives.
func NewTwinCritics(m *graph.Module, name string, a Architecture, inputs Inputs) TwinCritics {
	return TwinCritics{a.New(m, name+"-1", inputs, 1), a.New(m, name+"-2", inputs, 1)}
}

// Initialise draws the weights.
func (c TwinCritics) Initialise(s *graph.Steps) {
	c[0].Initialise(s, 1)
	c[1].Initialise(s, 1)
}

// Params lists the first critic's parameters and then the second's.
func (c TwinCritics) Params() []*graph.Buffer { return slices.Concat(c[0].Params(), c[1].Params()) }

// Values returns each critic's number for each row.
func (c TwinCritics) Values(state, action graph.Expr, dropout Dropout) (first, second graph.Expr) {
	x := graph.Concat(-1, state, action)
	return c[0].Train(x, dropout).Reshape(-1), c[1].Train(x, dropout).Reshape(-1)
}

// Lower is the lower of the two values. An actor seeks out the actions that a critic overrates, and this offsets that.
func (c TwinCritics) Lower(state, action graph.Expr) graph.Expr {
	first, second := c.Values(state, action, Dropout{})
	return first.Min(second)
}

// Follow moves a target network's parameters the share tau of the way to the given ones (Polyak averaging).
func Follow(target []*graph.Buffer, params []graph.Expr, tau graph.Operand) {
	for i, buffer := range target {
		old := params[i].Block().Get(buffer)
		params[i].Block().Set(buffer, params[i].Sub(old).Mul(tau).Add(old))
	}
}

package testutil

import (
	"github.com/shoal-rl/shoal/graph"
)

// Scripted is an environment's noise whose every draw is one number.
type Scripted struct{ Value graph.Expr }

// Normal returns the value.
func (s Scripted) Normal(string) graph.Expr { return s.Value }

// Uniform returns the value.
func (s Scripted) Uniform(string) graph.Expr { return s.Value }

// Steps is 0.
func (s Scripted) Steps() graph.Expr { return s.Value.Block().Float(0) }

package agenttest

import (
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Scripted is an environment's noise whose every draw is one value.
type Scripted struct{ Value graph.Expr }

// Normal returns the value.
func (s Scripted) Normal(string) graph.Expr { return s.Value }

// Uniform returns the value.
func (s Scripted) Uniform(string) graph.Expr { return s.Value }

// Exponential returns the value.
func (s Scripted) Exponential(string) graph.Expr { return s.Value }

// StudentT returns the value.
func (s Scripted) StudentT(string, graph.Operand) graph.Expr { return s.Value }

// Poisson returns the value.
func (s Scripted) Poisson(string, graph.Operand, float64) graph.Expr { return s.Value }

// Wide repeats each episode's value along a row.
func (s Scripted) Wide(width int) envs.Noise {
	rows := s.Value.Reshape(-1, 1)
	return Scripted{rows.Broadcast(rows.Dim(0), width)}
}

// Steps is 0.
func (s Scripted) Steps() graph.Expr { return s.Value.Block().Float(0) }

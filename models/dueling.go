package models

import "github.com/shoal-rl/shoal/graph"

// Dueling reads a network's last output as a state's value, and the others as the
// actions' advantages (Wang et al., 2016). It has one output fewer:
//
//	Q(s, a) = V(s) + A(s, a) − mean A(s, ·)
type Dueling struct{ Network }

// Forward implements [Network].
func (d Dueling) Forward(x graph.Expr) graph.Expr { return d.Train(x, Dropout{}) }

// Train implements [Network].
func (d Dueling) Train(x graph.Expr, dropout Dropout) graph.Expr {
	outputs := d.Network.Train(x, dropout)
	actions := outputs.Dim(-1) - 1
	advantages := outputs.Slice(-1, 0, actions)
	return advantages.Add(outputs.Column(actions).Sub(advantages.Mean(-1)).Unsqueeze())
}

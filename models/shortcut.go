package models

import "github.com/shoal-rl/shoal/graph"

// WithShortcut adds a linear map of the inputs to a network's outputs. Its weights,
// NAME.shortcut.weight, start at zero. The hidden layers then learn only what is not linear.
func WithShortcut(m *graph.Module, name string, network Network, inputs, outputs int) Network {
	return shortcut{network, m.Float(name+".shortcut.weight", inputs, outputs)}
}

type shortcut struct {
	Network
	weight *graph.Buffer
}

func (s shortcut) Forward(x graph.Expr) graph.Expr { return s.Train(x, Dropout{}) }

func (s shortcut) Train(x graph.Expr, dropout Dropout) graph.Expr {
	return s.Network.Train(x, dropout).Add(x.MatMul(x.Block().Get(s.weight)))
}

func (s shortcut) Params() []*graph.Buffer { return append(s.Network.Params(), s.weight) }

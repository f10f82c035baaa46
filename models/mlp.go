package models

import (
	"fmt"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/graph"
)

// A Network maps rows of inputs to rows of outputs.
type Network interface {
	Forward(x graph.Expr) graph.Expr
	// Train is Forward with dropout.
	Train(x graph.Expr, dropout Dropout) graph.Expr
	Params() []*graph.Buffer
	// Initialise adds the steps that draw the first weights. The gain scales
	// those of the last layer.
	Initialise(s *graph.Steps, gain float64)
}

// Count is the number of values in the buffers.
func Count(params []*graph.Buffer) int {
	count := 0
	for _, p := range params {
		count += p.Size()
	}
	return count
}

// An Architecture is the settings of a network.
type Architecture struct {
	Hidden     []int  `key:"hidden" default:"[16, 16]" range:"[1, 4096]" length:"[1, 32]" unit:"units" help:"Width of each hidden layer."`
	Activation string `key:"activation" default:"relu" oneof:"relu tanh" help:"Function after each hidden layer."`
	Init       string `key:"init" default:"orthogonal" oneof:"orthogonal he" help:"Law of the first weights; biases start at zero."`
}

var activations = map[string]func(graph.Expr) graph.Expr{"relu": graph.Expr.ReLU, "tanh": graph.Expr.Tanh}

// Count is the number of parameters in one network, without building it.
func (a Architecture) Count(inputs, outputs int) int {
	count := 0
	for _, width := range append(slices.Clone(a.Hidden), outputs) {
		count, inputs = count+(inputs+1)*width, width
	}
	return count
}

// Limits on one seed's memory, in float32 values.
const (
	MaxParameters  = 1 << 25 // in one network
	MaxActivations = 1 << 27 // of one network, over the rows of one pass
)

// CheckSize holds a network to the limits, given its most rows in one pass. Its
// error starts with a key and a colon.
func (a Architecture) CheckSize(inputs, outputs, rows int) error {
	if count := a.Count(inputs, outputs); count > MaxParameters {
		return fmt.Errorf("hidden: the network has %d parameters; allowed: up to %d", count, MaxParameters)
	}
	units := inputs
	for _, width := range a.Hidden {
		units += width
	}
	if rows*units > MaxActivations {
		return fmt.Errorf("hidden: %d units on %d rows at once make %d values; allowed: up to %d", units, rows, rows*units, MaxActivations)
	}
	return nil
}

// New declares a multilayer perceptron, whose buffers are named NAME.0.weight,
// NAME.0.bias and so on. With no hidden layers it is linear. New panics on an
// unknown Activation or Init.
func (a Architecture) New(m *graph.Module, name string, inputs, outputs int) Network {
	n := &mlp{activation: activations[a.Activation], initialiser: initialisers[a.Init]}
	if n.activation == nil || n.initialiser == nil {
		panic(fmt.Sprintf("models: activation %q or init %q is unknown", a.Activation, a.Init))
	}
	for i, width := range append(slices.Clone(a.Hidden), outputs) {
		prefix := fmt.Sprintf("%s.%d.", name, i)
		n.layers = append(n.layers, dense{m.Float(prefix+"weight", inputs, width), m.Float(prefix+"bias", width)})
		inputs = width
	}
	return n
}

type mlp struct {
	layers      []dense
	activation  func(graph.Expr) graph.Expr
	initialiser initialiser
}

type dense struct{ weight, bias *graph.Buffer }

func (n *mlp) Forward(x graph.Expr) graph.Expr { return n.Train(x, Dropout{}) }

func (n *mlp) Train(x graph.Expr, dropout Dropout) graph.Expr {
	b := x.Block()
	for i, layer := range n.layers {
		if i > 0 {
			x = dropout.apply(n.activation(x), i)
		}
		x = x.MatMul(b.Get(layer.weight)).Add(b.Get(layer.bias))
	}
	return x
}

func (n *mlp) Params() []*graph.Buffer {
	var params []*graph.Buffer
	for _, layer := range n.layers {
		params = append(params, layer.weight, layer.bias)
	}
	return params
}

func (n *mlp) Initialise(s *graph.Steps, gain float64) {
	last := len(n.layers) - 1
	for _, layer := range n.layers[:last] {
		n.initialiser(s, layer.weight, math.Sqrt2)
	}
	n.initialiser(s, n.layers[last].weight, gain)
}

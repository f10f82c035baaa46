package models

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
)

// An Architecture is the settings of a network.
type Architecture struct {
	Network    string  `key:"network" default:"mlp" help:"Kind of network: mlp; over a window, conv, gru, lstm or transformer; or one registered from Go."`
	Hidden     []int   `key:"hidden" default:"[16, 16]" range:"[1, 4096]" length:"[1, 32]" unit:"units" help:"Width of each hidden layer, or of each block of a transformer."`
	Activation string  `key:"activation" default:"relu" oneof:"relu tanh gelu" help:"Function after each hidden layer; recurrent cells keep their own."`
	Init       string  `key:"init" default:"orthogonal" oneof:"orthogonal he" help:"Law of the first weights; biases start at zero."`
	Residual   bool    `key:"residual" default:"false" help:"Add each hidden layer's input to its output, where it is as wide as the layer before. A transformer always does."`
	LayerNorm  bool    `key:"layer_norm" default:"false" help:"Normalise each hidden layer's units, within each example. A transformer always does."`
	Dropout    float64 `key:"dropout" default:"0" range:"[0, 1)" help:"Probability that a hidden unit is left out for one example, in training only."`
	Kernel     int     `key:"kernel" default:"3" range:"[1, 256]" unit:"steps" help:"Reach of each layer of conv."`
	Heads      int     `key:"heads" default:"2" range:"[1, 64]" help:"Attention heads of a transformer; it must divide the width."`
}

// Inputs describes the rows that a network is given.
type Inputs struct {
	Width int
	// Window lists the columns that belong to each step of history, the oldest step
	// first. Every step has as many. It is empty if the inputs hold no history.
	Window [][]int
}

// Limits on one seed's memory, in float32 values.
const (
	MaxParameters  = 1 << 25 // in one network
	MaxActivations = 1 << 27 // of one network, over the rows of one pass
)

// New declares a network, whose buffers are named NAME.LAYER.weight, NAME.LAYER.bias
// and so on. Hidden layers count from 0, and the outputs follow the last. What
// [Architecture.Check] would refuse comes out when an executor loads the module.
func (a Architecture) New(m *graph.Module, name string, inputs Inputs, outputs int) Network {
	return a.declare(m, name, inputs, outputs)
}

// ErrTooManyValues ends the error for a network whose pass over its rows takes more than [MaxActivations].
var ErrTooManyValues = fmt.Errorf("allowed: up to %d", MaxActivations)

// Count is the number of parameters in one network.
func (a Architecture) Count(inputs Inputs, outputs int) int {
	return Count(a.New(graph.NewModule(), "", inputs, outputs).Params())
}

// Check reports keys that do not suit each other or the inputs, a network that
// is too large for its most rows in one pass, and mistakes in its [Body]. The
// error starts with a key and a colon.
func (a Architecture) Check(inputs Inputs, outputs, rows int) error {
	m := graph.NewModule()
	n := a.declare(m, a.kind(), inputs, outputs)
	if n.err != nil {
		return n.err
	}
	if m.Err() != nil {
		return fmt.Errorf("network: %w; layer %d is that of the outputs", m.Err(), len(a.Hidden))
	}
	if count := Count(n.Params()); count > MaxParameters {
		return fmt.Errorf("hidden: the network has %d parameters; allowed: up to %d, "+
			"so make hidden smaller, or give it fewer inputs with window or bands", count, MaxParameters)
	}
	if rows*n.units > MaxActivations {
		return fmt.Errorf("hidden: %d units on %d rows at once make %d values; %w",
			n.units, rows, rows*n.units, ErrTooManyValues)
	}
	if n.mixesRows() {
		return fmt.Errorf("network: %s lets a row's features depend on other rows, which differ between training and a test; "+
			"allowed: no sum, mean or slice along the first axis (Normalise works within a row)", a.kind())
	}
	for _, k := range settings.Keys(&a) {
		if where := optional[k.Name]; where != "" && k.Value() != k.Default && !slices.Contains(n.usedKeys, k.Name) {
			return fmt.Errorf("%s: it would change nothing in this %s; allowed: leaving it out, or %s", k.Name, a.kind(), where)
		}
	}
	return nil
}

// optional has the keys that a body may have no use for, and what would have one.
var optional = map[string]string{
	"residual":   "two hidden layers in a row of one width, as in hidden: [64, 64]",
	"layer_norm": "a network that normalises, such as mlp",
	"dropout":    "a network that leaves units out, such as mlp",
	"kernel":     "network: conv",
	"heads":      "network: transformer",
}

func (a Architecture) kind() string { return cmp.Or(a.Network, "mlp") }

package models

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/graph"
)

// A Net is one pass through a [Body]. It hands out parameters, and applies the
// config's keys. Layers work on the last axis, whatever comes before it.
type Net struct {
	// Hidden is the config's list of widths.
	Hidden []int

	trunk   *trunk
	block   *graph.Block
	dropout Dropout
	drops   int // calls to Drop so far
	tracing bool
	asked   []parameter
	trace
}

func (t *trunk) newNet(dropout Dropout) *Net {
	return &Net{Hidden: slices.Clone(t.architecture.Hidden), trunk: t, dropout: dropout}
}

func (n *Net) run(x graph.Expr) graph.Expr {
	n.block = x.Block()
	features := n.trunk.body(n, x)
	if shape := features.Shape(); len(shape) != 2 || shape[0] != x.Dim(0) {
		n.Refuse("network", "%s turns inputs of shape %v into %v; allowed: a row of features for each row",
			n.trunk.architecture.kind(), x.Shape(), shape)
	}
	return features
}

// Refuse ends the pass, because the config's key does not suit this network. Say
// what is allowed: users see it before any work starts.
func (n *Net) Refuse(key, format string, args ...any) {
	n.err = fmt.Errorf("%s: %w", key, fmt.Errorf(format, args...))
	n.block.Failf("%w", n.err)
}

// use notes that this body reads some optional keys, and returns the settings.
func (n *Net) use(keys ...string) Architecture {
	n.usedKeys = append(n.usedKeys, keys...)
	return n.trunk.architecture
}

// Param is a learnt array, named LAYER.PART. It starts as init leaves it, or as
// zeros if that is nil. Ask for it once in a pass, and use the result as often as you like.
func (n *Net) Param(name string, init Init, shape ...int) graph.Expr {
	name = n.trunk.name + "." + name
	known := n.trunk.params
	var p parameter
	switch i := len(n.asked); {
	case n.tracing:
		p = parameter{n.block.Module().Float(name, shape...), init}
	// A module that has adopted the network has put a prefix before its names.
	case i < len(known) && strings.HasSuffix(known[i].Name, name) && slices.Equal(known[i].Shape, shape):
		p = known[i]
	default:
		n.Refuse("network", "%s asks for %s%v, which it did not for one row; "+
			"allowed: the same parameters, in the same order, in every pass", n.trunk.architecture.kind(), name, shape)
	}
	n.asked = append(n.asked, p)
	return n.block.Get(p.Buffer)
}

// Weight is a learnt matrix, drawn by the config's init. A gain of √2 suits an
// activation after it, and 1 keeps the scale of its inputs.
func (n *Net) Weight(name string, inputs, outputs int, gain float64) graph.Expr {
	return n.Param(name, n.trunk.architecture.random(gain), inputs, outputs)
}

// Linear declares NAME.weight and NAME.bias, and returns the map x·weight + bias.
func (n *Net) Linear(name string, inputs, outputs int, gain float64) func(x graph.Expr) graph.Expr {
	weight := n.Weight(name+".weight", inputs, outputs, gain)
	bias := n.Param(name+".bias", nil, outputs)
	return func(x graph.Expr) graph.Expr {
		y := x.MatMul(weight).Add(bias)
		n.units += y.Size()
		return y
	}
}

// Dense is a [Net.Linear] that is used once.
func (n *Net) Dense(name string, x graph.Expr, outputs int, gain float64) graph.Expr {
	return n.Linear(name, x.Dim(-1), outputs, gain)(x)
}

var activations = map[string]func(graph.Expr) graph.Expr{"relu": graph.Expr.ReLU, "tanh": graph.Expr.Tanh, "gelu": GELU}

// GELU is x·Φ(x), in the approximation by tanh of Hendrycks and Gimpel (2016).
func GELU(x graph.Expr) graph.Expr {
	const cubic = 0.044715
	slope := math.Sqrt(2 / math.Pi)
	return x.Mul(x.Mul(x).Mul(cubic * slope).Add(slope).Mul(x).Tanh().Mul(0.5).Add(0.5))
}

// Activate applies the config's activation.
func (n *Net) Activate(x graph.Expr) graph.Expr {
	activation := activations[n.trunk.architecture.Activation]
	if activation == nil {
		n.Refuse("activation", "%q is unknown", n.trunk.architecture.Activation)
	}
	return activation(x)
}

// Drop leaves units out at the config's rate in a training pass, and otherwise is x.
// The first axis of x is the rows.
func (n *Net) Drop(x graph.Expr) graph.Expr {
	n.drops++
	return n.dropout.apply(x, n.use("dropout").Dropout, fmt.Sprintf("%s/dropout/%d", n.trunk.name, n.drops))
}

// Sequence rearranges a body's inputs as [rows, steps, channels], the oldest step
// first. Inputs that have no history, such as a position, are repeated at every
// step. It refuses inputs that have no window.
func (n *Net) Sequence(x graph.Expr) graph.Expr {
	window := n.trunk.inputs.Window
	if len(window) < 2 {
		n.Refuse("network", "%s reads a window of history, and there is none; "+
			"allowed: a window of at least 2 steps, as in window: 16, or network: mlp", n.trunk.architecture.kind())
	}
	if slices.ContainsFunc(window, func(step []int) bool { return len(step) != len(window[0]) }) {
		n.Refuse("network", "the steps of the environment's window differ in size; "+
			"allowed: the same features at every lag, or network: mlp")
	}
	var present []int
	timed := slices.Concat(window...)
	for column := range x.Dim(1) {
		if !slices.Contains(timed, column) {
			present = append(present, column)
		}
	}
	var order []int
	for _, step := range window {
		order = append(append(order, step...), present...)
	}
	return columns(x, order).Reshape(x.Dim(0), len(window), -1)
}

// columns takes those of x in the given order, a run of neighbours at a time.
func columns(x graph.Expr, order []int) graph.Expr {
	var runs []graph.Expr
	start := 0
	for i, column := range order {
		if i+1 == len(order) || order[i+1] != column+1 {
			runs = append(runs, x.Slice(1, order[start], column+1))
			start = i + 1
		}
	}
	return graph.Concat(1, runs...)
}

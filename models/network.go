package models

import (
	"fmt"

	"github.com/shoal-rl/shoal/graph"
)

// A Network maps rows of inputs to rows of outputs.
type Network interface {
	// Forward leaves no unit out.
	Forward(x graph.Expr) graph.Expr
	// Train is Forward with dropout, if the architecture has any.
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

// A trunk is a body with its parameters in one module.
type trunk struct {
	architecture Architecture
	name         string
	inputs       Inputs
	body         Body
	params       []parameter
	trace
}

type parameter struct {
	*graph.Buffer
	init Init
}

// A trace is what one pass through a body shows.
type trace struct {
	width    int      // of the features
	units    int      // inputs and hidden values, for each row
	usedKeys []string // the optional keys that made a difference
	err      error
}

// newTrunk runs the body on one row, and declares the parameters that it asks for.
func (a Architecture) newTrunk(m *graph.Module, name string, inputs Inputs) *trunk {
	t := &trunk{architecture: a, name: name, inputs: inputs}
	var err error
	if t.body, err = findBody(a.kind()); err != nil {
		t.width = 1
		t.err = fmt.Errorf("network: %w", err)
		return t
	}
	n, err := t.dryRun(1, func(n *Net, features graph.Expr) {
		n.width = features.Dim(1)
		n.block.Set(n.block.Module().Float("features", 1, n.width), features)
	})
	t.trace = n.trace
	if t.err == nil && err != nil {
		t.err = fmt.Errorf("network: %w", err)
	}
	for _, p := range n.asked {
		t.params = append(t.params, parameter{m.Float(p.Name, p.Shape...), p.init})
	}
	return t
}

// mixesRows reports a body such as batch normalisation, which would show an example
// the others of its batch, later ones included.
func (t *trunk) mixesRows() (mixes bool) {
	// Any error has been found on one row already.
	_, _ = t.dryRun(graph.ProbeRows, func(n *Net, _ graph.Expr) { mixes = n.block.MixesRows() })
	return mixes
}

// dryRun builds the body for some rows in a module of its own, and calls inspect within that block.
func (t *trunk) dryRun(rows int, inspect func(n *Net, features graph.Expr)) (*Net, error) {
	scratch := graph.NewModule()
	n := t.newNet(Dropout{})
	n.tracing = true
	n.trace = trace{width: 1, units: t.inputs.Width}
	scratch.Program(t.architecture.kind(), func(s *graph.Steps) {
		s.Block(func(b *graph.Block) { inspect(n, n.run(b.Get(scratch.Float("inputs", rows, t.inputs.Width)))) })
	})
	return n, scratch.Err()
}

func (t *trunk) features(x graph.Expr, dropout Dropout) graph.Expr {
	if t.err != nil {
		x.Block().Failf("%w", t.err)
	}
	return t.newNet(dropout).run(x)
}

// A network is a linear layer on a trunk's features.
type network struct {
	*trunk
	// own has the parameters of the trunk, unless they are another network's.
	own          []parameter
	weight, bias *graph.Buffer
}

func (a Architecture) declare(m *graph.Module, name string, inputs Inputs, outputs int) *network {
	t := a.newTrunk(m, name, inputs)
	n := t.head(m, name, outputs)
	n.own = t.params
	return n
}

func (t *trunk) head(m *graph.Module, name string, outputs int) *network {
	prefix := fmt.Sprintf("%s.%d.", name, len(t.architecture.Hidden))
	return &network{trunk: t, weight: m.Float(prefix+"weight", t.width, outputs), bias: m.Float(prefix+"bias", outputs)}
}

func (n *network) Forward(x graph.Expr) graph.Expr { return n.Train(x, Dropout{}) }

func (n *network) Train(x graph.Expr, dropout Dropout) graph.Expr {
	b := x.Block()
	return n.features(x, dropout).MatMul(b.Get(n.weight)).Add(b.Get(n.bias))
}

func (n *network) Params() []*graph.Buffer {
	var params []*graph.Buffer
	for _, p := range n.own {
		params = append(params, p.Buffer)
	}
	return append(params, n.weight, n.bias)
}

func (n *network) Initialise(s *graph.Steps, gain float64) {
	for _, p := range n.own {
		if p.init != nil {
			p.init(s, p.Buffer)
		}
	}
	n.architecture.random(gain)(s, n.weight)
}

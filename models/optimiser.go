package models

import (
	"fmt"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/graph"
)

// An Optimiser is the settings of gradient descent.
type Optimiser struct {
	Method      string  `key:"optimiser" default:"adam" oneof:"adam sgd" help:"Rule for a step: Adam with betas 0.9 and 0.999, or plain gradient descent."`
	Rate        float64 `key:"rate" default:"0.001" range:"(0, 1000]" help:"Learning rate at the start."`
	Schedule    string  `key:"schedule" default:"linear" oneof:"linear cosine constant" help:"Course of the rate: linear and cosine reach zero at the end of training."`
	WeightDecay float64 `key:"weight_decay" default:"0" range:"[0, 10]" help:"Each step also shrinks weights, but not biases, by the rate times this."`
	MaxGradNorm float64 `key:"max_grad_norm" default:"0" range:"[0, 1e6]" help:"A longer gradient, over all parameters, is scaled down to this length; 0 means never."`
	AdamEpsilon float64 `key:"adam_epsilon" default:"1e-8" range:"[1e-12, 1]" help:"Added to the root of Adam's second moment."`
}

// A schedule maps the share of training that is done to a share of the first rate.
var schedules = map[string]func(done graph.Expr) graph.Expr{
	"constant": func(done graph.Expr) graph.Expr { return done.Block().Float(1) },
	"linear":   func(done graph.Expr) graph.Expr { return done.Neg().Add(1) },
	"cosine":   func(done graph.Expr) graph.Expr { return done.Mul(math.Pi).Cos().Add(1).Div(2) },
}

// A method turns gradients into steps. For each parameter, the step is scale
// times its direction.
type method interface {
	directions(gradients []graph.Expr, updates graph.Expr) (directions []graph.Expr, scale graph.Expr)
	state() []*graph.Buffer
}

var methods = map[string]func(o Optimiser, m *graph.Module, params []*graph.Buffer) method{
	"adam": newAdam,
	"sgd":  func(Optimiser, *graph.Module, []*graph.Buffer) method { return sgd{} },
}

// A Descent is an optimiser at work on some parameters.
type Descent struct {
	settings Optimiser
	method   method
	params   []*graph.Buffer
	updates  *graph.Buffer
	total    int
}

// New declares the optimiser's state for the parameters. The schedule spans the
// given number of updates. New panics on an unknown Method or Schedule.
func (o Optimiser) New(m *graph.Module, name string, params []*graph.Buffer, updates int) *Descent {
	if methods[o.Method] == nil || schedules[o.Schedule] == nil {
		panic(fmt.Sprintf("models: optimiser %q or schedule %q is unknown", o.Method, o.Schedule))
	}
	return &Descent{settings: o, method: methods[o.Method](o, m, params), params: params, updates: m.Int(name + ".updates"), total: updates}
}

// Updates is the number of steps taken before this block, an integer scalar.
func (d *Descent) Updates(b *graph.Block) graph.Expr { return b.Get(d.updates) }

// Decay is the share of the first rate that the schedule has come to.
func (d *Descent) Decay(b *graph.Block) graph.Expr {
	return schedules[d.settings.Schedule](d.Updates(b).Float().Div(d.total).Min(1))
}

// Buffers lists the parameters and the float state that goes with them.
func (d *Descent) Buffers() []*graph.Buffer { return slices.Concat(d.params, d.method.state()) }

// Minimise takes one step down a scalar loss, and returns the new parameters.
func (d *Descent) Minimise(loss graph.Expr) []graph.Expr {
	b := loss.Block()
	return d.Descend(b.Grad(loss, Read(b, d.params)...))
}

// Descend is [Descent.Minimise] given the loss's gradient by each parameter.
func (d *Descent) Descend(gradients []graph.Expr) []graph.Expr {
	b := gradients[0].Block()
	params, updates := Read(b, d.params), d.Updates(b)
	if d.settings.MaxGradNorm > 0 {
		clip(gradients, d.settings.MaxGradNorm)
	}
	directions, scale := d.method.directions(gradients, updates)
	rate := d.Decay(b).Mul(graph.Input("rate", d.settings.Rate))

	for i, p := range params {
		if d.settings.WeightDecay > 0 && len(p.Shape()) > 1 {
			p = p.Sub(p.Mul(rate.Mul(graph.Input("weight decay", d.settings.WeightDecay))))
		}
		params[i] = p.Sub(directions[i].Mul(rate.Mul(scale)))
		b.Set(d.params[i], params[i])
	}
	b.Set(d.updates, updates.Add(1))
	return params
}

// clip scales the gradients down together, to a length of at most limit.
func clip(gradients []graph.Expr, limit float64) {
	squares := gradients[0].Square().Sum()
	for _, g := range gradients[1:] {
		squares = squares.Add(g.Square().Sum())
	}
	// A length that overflows would give a factor of 0, and hide a diverged seed.
	factor := squares.Block().Input("max grad norm", limit).Div(squares.Sqrt()).Min(1)
	factor = squares.Finite().Select(factor, math.NaN())
	for i, g := range gradients {
		gradients[i] = g.Mul(factor)
	}
}

type sgd struct{}

func (sgd) state() []*graph.Buffer { return nil }

func (sgd) directions(gradients []graph.Expr, updates graph.Expr) ([]graph.Expr, graph.Expr) {
	return gradients, updates.Block().Float(1)
}

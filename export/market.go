package export

import (
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/onnx"
)

// adapterFor chooses the adapter for an environment.
func (e exporter) adapterFor(env envs.Env) adapter {
	base := generic{e, env.Spec()}
	if !base.spec.Market {
		return base
	}
	e.guard.fallback = e.Ints(envs.Flat)
	if p, ok := env.(*history.Prices); ok {
		bars := p.History().Len()
		return prices{market{base}, p.Market(p.Calibrate(bars), bars)}
	}
	return market{base}
}

// market is the adapter for an environment whose actions are short, flat and long.
type market struct{ generic }

func (m market) inputs(steps int) view {
	latest := m.generic.inputs(steps)
	features := envs.Columns(m.spec.Features)
	width := len(features)
	if place := slices.IndexFunc(features, func(f envs.Feature) bool { return f.Name == "position" }); place >= 0 {
		m.guard.keepPosition(observationInput, steps*width, (steps-1)*width+place)
	}
	return latest
}

func (m market) outputs(shares string) { m.order(shares) }

// order declares the action and the order, and returns the order. It is flat unless more than half of the seeds agree.
func (m market) order(shares string) string {
	majority := func(action int) string {
		share := m.OpWith("Gather", "axis", 2, shares, m.Ints(action))
		return m.Cast(m.Op("Greater", share, m.Float(0.5)), onnx.Int64)
	}
	order := m.Op("Sub", majority(envs.Long), majority(envs.Short))
	m.Output("action", "0 for short, 1 for flat, 2 for long", m.Op("Add", order, m.Ints(envs.Flat)), onnx.Int64)
	m.Output("order", "the position to take: -1, 0 or 1", order, onnx.Int64)
	return order
}

func (market) whenInvalid() string { return "the order then keeps the position" }

// keepPosition makes the fallback the position that an example has at a place in a tensor.
// One that is not −1, 0 or 1 cannot be kept: the example is not valid, and goes flat.
func (g *guard) keepPosition(tensor string, size, place int) {
	values := g.Reshape(g.Cast(tensor, onnx.Float64), 1, -1, size)
	position := g.OpWith("Gather", "axis", 2, values, g.Ints(place))
	known := g.Op("LessOrEqual", g.Op("Abs", position), g.Doubles(1))
	g.require(known)
	kept := g.Cast(g.Op("Where", known, position, g.Doubles(0)), onnx.Int64)
	g.fallback = g.Op("Add", kept, g.Ints(envs.Flat))
}

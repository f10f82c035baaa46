package export

import (
	"fmt"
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
		return &prices{market: market{base}, trained: p.Final()}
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
		m.guard.keepPosition(observationInput, steps*width, (steps-1)*width+place, threeWays)
	}
	return latest
}

// A scale is the positions that a market's actions stand for: so many, evenly spread from the lowest to 1.
type scale struct{ lowest, actions int }

var threeWays = scale{lowest: -1, actions: 3}

func (s scale) flat() int { return -s.lowest * (s.actions - 1) / 2 }

// steps is the number of actions from flat to a position of 1.
func (s scale) steps() int { return s.actions - 1 - s.flat() }

func (m market) outputs(shares string, seeds int) { m.order(shares, seeds, threeWays, "") }

// order declares the action and the order, and returns the order as float64. It is the largest
// position that more than half of the seeds would at least take. The remark adds to its description.
func (m market) order(shares string, seeds int, s scale, remark string) string {
	counts := m.Op("Round", m.Op("Mul", shares, m.Float(float32(seeds))))
	atOrBelow := m.Op("CumSum", counts, m.Reshape(m.Ints(2)))
	atOrAbove := m.OpWith("CumSum", "reverse", 1, counts, m.Reshape(m.Ints(2)))
	majorities := func(counts string, from, to int) string {
		won := m.Op("Greater", m.Op("Slice", counts, m.Ints(from), m.Ints(to), m.Ints(2)), m.Float(float32(seeds)/2))
		return m.Op("ReduceSum", m.Cast(won, onnx.Int64), m.Ints(2))
	}
	sizes := majorities(atOrAbove, s.flat()+1, s.actions)
	if s.flat() > 0 {
		sizes = m.Op("Sub", sizes, majorities(atOrBelow, 0, s.flat()))
	}
	doc := fmt.Sprintf("from 0 to %d, for positions from %d to 1", s.actions-1, s.lowest)
	m.Output("action", doc, m.Op("Add", sizes, m.Ints(s.flat())), onnx.Int64)

	order := m.Op("Div", m.Cast(sizes, onnx.Float64), m.Doubles(float64(s.steps())))
	doc = fmt.Sprintf("the position to take, from %d to 1%s", s.lowest, remark)
	m.Output("order", doc, m.Cast(order, s.positionType()), s.positionType())
	return order
}

// positionType is whole unless there are several sizes.
func (s scale) positionType() onnx.Type {
	if s.steps() == 1 {
		return onnx.Int64
	}
	return onnx.Float64
}

func (market) whenInvalid() string { return "the order then keeps the position" }

// keepPosition makes the fallback the position that an example has at a place in a tensor.
// One that is out of range cannot be kept: the example is not valid, and goes flat.
func (g *guard) keepPosition(tensor string, size, place int, s scale) {
	values := g.Reshape(g.Cast(tensor, onnx.Float64), 1, -1, size)
	position := g.OpWith("Gather", "axis", 2, values, g.Ints(place))
	known := g.Op("And", g.Op("LessOrEqual", position, g.Doubles(1)), g.Op("GreaterOrEqual", position, g.Doubles(float64(s.lowest))))
	g.require(known)
	sizes := g.Op("Mul", g.Op("Where", known, position, g.Doubles(0)), g.Doubles(float64(s.steps())))
	g.fallback = g.Cast(g.Op("Add", sizes, g.Doubles(float64(s.flat())+0.5)), onnx.Int64)
}

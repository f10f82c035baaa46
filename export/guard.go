package export

import (
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/onnx"
)

// largest is the size beyond which an input counts as not finite, since its square is not in float32.
const largest = 1e19

// A guard keeps a model from acting on inputs that are not finite. Every comparison with NaN
// is false, so a policy left to itself would take its first action, which in a market is short.
// Its tensors are booleans and int64 of the shape [1, examples, 1], like one seed's action.
type guard struct {
	*onnx.Model
	valid    string
	fallback string // the action for an example that is not valid
}

func newGuard(m *onnx.Model, spec envs.Spec) *guard {
	g := &guard{Model: m, fallback: m.Ints(0)}
	if spec.Market {
		g.fallback = m.Ints(envs.Flat)
	}
	return g
}

// finite tells for each example whether all of its values in a tensor are finite.
func (g *guard) finite(tensor string, size int) string {
	values := g.Reshape(g.Cast(tensor, onnx.Float64), 1, -1, size)
	finite := g.Op("Less", g.Op("Abs", values), g.Doubles(largest))
	count := g.Op("ReduceSum", g.Cast(finite, onnx.Int64), g.Ints(2))
	return g.Op("Equal", count, g.Ints(size))
}

// require adds a condition that a valid example meets.
func (g *guard) require(condition string) {
	if g.valid != "" {
		condition = g.Op("And", g.valid, condition)
	}
	g.valid = condition
}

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

// actions replaces the seeds' actions by the fallback where an example is not valid.
func (g *guard) actions(chosen onnx.Value) onnx.Value {
	chosen.Name = g.Op("Where", g.valid, g.Cast(chosen.Name, onnx.Int64), g.fallback)
	return chosen
}

// positionIn returns the place of the position in an observation, or −1 if it has none.
func positionIn(spec envs.Spec) int {
	if !spec.Market {
		return -1
	}
	return slices.IndexFunc(spec.Features, func(f envs.Feature) bool { return f.Name == "position" })
}

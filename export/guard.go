package export

import (
	"github.com/shoal-rl/shoal/internal/onnx"
)

// largest is the size beyond which an input counts as not finite, since its square is not in float32.
const largest = 1e19

// A guard keeps a model from acting on inputs that are not finite. Every comparison with NaN
// is false, so a policy left to itself would take its first action.
// Its tensors are booleans and int64 of the shape [1, examples, 1], like one seed's action.
type guard struct {
	*onnx.Model
	valid    string
	fallback string // the action for an example that is not valid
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

// actions replaces the seeds' actions by the fallback where an example is not valid.
func (g *guard) actions(chosen onnx.Value) onnx.Value {
	chosen.Name = g.Op("Where", g.valid, g.Cast(chosen.Name, onnx.Int64), g.fallback)
	return chosen
}

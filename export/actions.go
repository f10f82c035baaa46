package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/onnx"
)

// vote declares the outputs of discrete actions. Each of several choices has a vote of its own.
func (e exporter) vote(spec envs.Spec, actions onnx.Value, a adapter) {
	shape := []int{spec.Actions}
	if spec.Choices != nil {
		shape = []int{len(spec.Choices), slices.Max(spec.Choices)}
	}
	values := make([]int, shape[len(shape)-1])
	for i := range values {
		values[i] = i
	}
	// The shares have the shape [1, examples × choices, values].
	taken := e.Reshape(e.guard.actions(actions).Name, actions.Seeds, -1, 1)
	chosen := e.Cast(e.Op("Equal", taken, e.Ints(values...)), onnx.Float32)
	shares := e.meanOverSeeds(chosen, actions.Seeds)
	a.outputs(shares, actions.Seeds)
	e.Output("votes", "the share of the seeds that chose each action", shares, onnx.Float32, shape...)
}

// meanAction declares the outputs of real actions. As in an environment, each seed's is clipped at the closed ends of its range.
func (e exporter) meanAction(spec envs.Spec, actions onnx.Value) {
	low, high := spec.ActionLimits()
	clip := func(x string) string { return e.Op("Min", e.Op("Max", x, e.Floats(low...)), e.Floats(high...)) }

	// A finite input may still overflow within a policy.
	nans := e.Op("ReduceSum", e.Cast(e.Op("IsNaN", actions.Name), onnx.Int64), e.Ints(0, 2))
	e.guard.require(e.Op("Equal", nans, e.Ints(0)))
	each := clip(e.Op("Where", e.guard.valid, actions.Name, e.Float(0)))
	mean := clip(e.meanOverSeeds(each, actions.Seeds)) // which rounding could take out of the range
	gaps := e.Op("Sub", each, mean)
	deviation := e.Op("Sqrt", e.meanOverSeeds(e.Op("Mul", gaps, gaps), actions.Seeds))

	var ranges []string
	for _, c := range spec.Controls {
		text := c.Name
		if !c.OpenBelow {
			text += fmt.Sprint(" from ", float32(c.Low))
		}
		if !c.OpenAbove {
			text += fmt.Sprint(" up to ", float32(c.High))
		}
		ranges = append(ranges, text)
	}
	e.keepNames("actions", spec.ActionNames())
	e.Output("action", strings.Join(ranges, ", "), mean, onnx.Float32, len(low))
	e.Output("deviation", "of the seeds' actions about that mean", deviation, onnx.Float32, len(low))
}

func (e exporter) meanOverSeeds(x string, seeds int) string {
	return e.Op("Div", e.Op("ReduceSum", x, e.Ints(0)), e.Float(float32(seeds)))
}

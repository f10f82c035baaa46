package export

import (
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/onnx"
)

const memoryInput = "memory"

// memory returns a function that appends an agent's memory to its latest observation. A window is
// rebuilt from its steps. A recurrent state is an input, and its next value is in the buffer returned.
func (e exporter) memory(f *envs.Filter) (func(*graph.Block, []envs.Observation) envs.Observation, *graph.Buffer) {
	if f == nil || f.Steps > 0 {
		return func(_ *graph.Block, obs []envs.Observation) envs.Observation {
			if f == nil {
				return obs[0]
			}
			memory := f.Start(obs[0])
			for _, next := range obs[1:] {
				memory = f.Update(memory, next)
			}
			return slices.Concat(obs[len(obs)-1], envs.Observation(memory))
		}, nil
	}
	e.Input(memoryInput, "next_memory of the step before; anything at a start", onnx.Float32, f.Size)
	last := e.feedUnchecked(memoryInput, f.Size)
	startInput := e.Input("start", "1 at an episode's first step, and otherwise 0", onnx.Int64)
	start := e.feed(startInput, 1)
	starting := e.Reshape(e.Cast(startInput, onnx.Bool), 1, -1, 1)
	e.guard.require(e.Op("Or", starting, e.guard.finite(memoryInput, f.Size)))
	next := e.module.Float("export.next_memory", 1, f.Size)
	return func(b *graph.Block, obs []envs.Observation) envs.Observation {
		fresh := f.Start(obs[0])
		memory := slices.Clone(f.Update(columns(b.Get(last)), obs[0]))
		for i := range memory {
			memory[i] = b.Get(start).Column(0).Select(fresh[i], memory[i])
		}
		b.Set(next, graph.Stack(memory...))
		return slices.Concat(obs[0], envs.Observation(memory))
	}, next
}

package algos

import (
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A Filter is an agent's own memory: some numbers for each episode, which it
// carries from step to step and forgets when the episode ends. The agent sees
// them after the environment's features.
type Filter struct {
	Size int
	// Steps is how many of the latest observations the memory depends on, or 0 if on all.
	Steps int
	// Start and Update return the memory, given the latest observation.
	Start  func(seen envs.Observation) envs.State
	Update func(memory envs.State, seen envs.Observation) envs.State
}

// remembering is the plan of an agent that learns nothing, and acts on a memory.
func remembering(f Filter, act func(memory envs.State, held graph.Expr) graph.Expr) Plan {
	return Plan{Policy: func(*graph.Module) Actor {
		return Actor{Filter: &f, Act: func(seen envs.Observation) graph.Expr {
			return act(envs.State(seen[len(seen)-f.Size:]), seen[envs.Position])
		}}
	}}
}

// filtered is an environment with a filter's memory at the end of its state.
type filtered struct {
	inner envs.Env
	*Filter
}

func (f filtered) Spec() envs.Spec {
	spec := f.inner.Spec()
	for i := range f.Size {
		name := fmt.Sprint("memory", i)
		spec.State, spec.Features = append(slices.Clip(spec.State), name), append(slices.Clip(spec.Features), envs.Feature{Name: name, Scale: 1})
	}
	return spec
}

func (f filtered) Reset(b *graph.Block, noise envs.Noise, use envs.Use) envs.State {
	s := f.inner.Reset(b, noise, use)
	return slices.Concat(s, f.Start(f.inner.Observe(s)))
}

func (f filtered) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	own := len(s) - f.Size
	t := f.inner.Step(s[:own], action, noise)
	t.Next = slices.Concat(t.Next, f.Update(s[own:], f.inner.Observe(t.Next)))
	return t
}

func (f filtered) Observe(s envs.State) envs.Observation {
	own := len(s) - f.Size
	return slices.Concat(f.inner.Observe(s[:own]), envs.Observation(s[own:]))
}

// lastChange remembers the spread and its latest change.
var lastChange = Filter{
	Size: 2,
	Start: func(seen envs.Observation) envs.State {
		return envs.State{seen[envs.Spread], seen[envs.Spread].Block().Float(0)}
	},
	Update: func(memory envs.State, seen envs.Observation) envs.State {
		return envs.State{seen[envs.Spread], seen[envs.Spread].Sub(memory[0])}
	},
}

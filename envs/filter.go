package envs

import (
	"fmt"
	"slices"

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
	Start  func(obs Observation) State
	Update func(memory State, obs Observation) State
}

// Wrap returns an environment with the memory at the end of its state and of its
// observation. A nil Filter returns env itself.
func (f *Filter) Wrap(env Env) Env {
	if f == nil {
		return env
	}
	return filtered{env, f}
}

type filtered struct {
	inner Env
	*Filter
}

func (f filtered) Spec() Spec {
	spec := f.inner.Spec()
	for i := range f.Size {
		name := fmt.Sprint("memory", i)
		spec.State = append(slices.Clip(spec.State), name)
		spec.Features = append(slices.Clip(spec.Features), Feature{Name: name, Scale: 1})
	}
	return spec
}

func (f filtered) Reset(b *graph.Block, noise Noise, use Use) State {
	s := f.inner.Reset(b, noise, use)
	return slices.Concat(s, f.Start(f.inner.Observe(s)))
}

func (f filtered) Step(s State, action graph.Expr, noise Noise) Transition {
	own := len(s) - f.Size
	t := f.inner.Step(s[:own], action, noise)
	t.Next = slices.Concat(t.Next, f.Update(s[own:], f.inner.Observe(t.Next)))
	return t
}

func (f filtered) Observe(s State) Observation {
	own := len(s) - f.Size
	return slices.Concat(f.inner.Observe(s[:own]), Observation(s[own:]))
}

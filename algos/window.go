package algos

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// maxWindow is the most numbers in an agent's window.
const maxWindow = 4096

func (d *Deep) checkWindow(spec envs.Spec) error {
	switch features := len(spec.Features); {
	case d.Window == 0:
	case slices.ContainsFunc(spec.Features, func(f envs.Feature) bool { return f.Windowed }):
		return errors.New("window: the environment shows a window already; allowed: window under env, for all agents, or under each agent, but not both")
	case spec.Alternates:
		return errors.New("window: in self-play it would hold both sides' views, and in a test only one's; allowed: window 0, or training against an opponent")
	case spec.Market && spec.Legal != nil:
		return errors.New("window: an agent's window would hide which orders this market allows; allowed: window under env")
	case d.Window*features > maxWindow:
		return fmt.Errorf("window: %d steps of %d features are too many; allowed: up to %d steps", d.Window, features, maxWindow/features)
	}
	return nil
}

// divide parts an observation's entries into those that a window keeps, and a market's
// position. A policy that saw its earlier positions would learn to copy them.
func divide[T any](spec envs.Spec, entries []T) (kept, position []T) {
	if !spec.Market || len(entries) <= envs.Position || spec.Features[envs.Position].Levels == 0 {
		return entries, nil
	}
	return slices.Concat(entries[:envs.Position], entries[envs.Position+1:]), entries[envs.Position : envs.Position+1]
}

// recall is the memory of an agent's window, or nil if it has none: the oldest
// observation first, and any position last. An episode starts as if its first
// observation had always held.
func (d *Deep) recall(spec envs.Spec) *Filter {
	if d.Window == 0 {
		return nil
	}
	steps := d.Window
	kept, position := divide(spec, spec.Features)
	return &Filter{
		Size: steps*len(kept) + len(position), Steps: steps,
		Start: func(seen envs.Observation) envs.State {
			latest, held := divide(spec, seen)
			return slices.Concat(slices.Repeat(latest, steps), held)
		},
		Update: func(memory envs.State, seen envs.Observation) envs.State {
			latest, held := divide(spec, seen)
			return slices.Concat(memory[len(kept):steps*len(kept)], latest, held)
		},
	}
}

// Windowed is the environment as the network sees it, and so the one to train in.
// The other methods that take an environment take the plain one.
func (d *Deep) Windowed(env envs.Env) envs.Env {
	if d.Window == 0 {
		return env
	}
	return windowed{filtered{env, d.recall(env.Spec())}, d.Window}
}

// windowed is an environment that shows its latest observations.
type windowed struct {
	filtered
	steps int
}

func (w windowed) Spec() envs.Spec {
	spec, inner := w.filtered.Spec(), w.inner.Spec()
	kept, position := divide(inner, inner.Features)
	spec.Features = nil
	for lag := w.steps - 1; lag >= 0; lag-- {
		for _, f := range kept {
			f.Name, f.Windowed, f.Lag = fmt.Sprint(f.Name, "-", lag), true, lag
			spec.Features = append(spec.Features, f)
		}
	}
	spec.Features = append(spec.Features, position...)
	if inner.Legal != nil {
		spec.Legal = func(seen envs.Observation) graph.Expr { return inner.Legal(seen[len(seen)-len(inner.Features):]) }
	}
	return spec
}

func (w windowed) Observe(s envs.State) envs.Observation { return envs.Observation(s[len(s)-w.Size:]) }

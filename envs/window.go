package envs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/graph"
)

// A Window is how many of its latest observations an agent keeps. With 0 it keeps none.
type Window int

// maxWindow is the most numbers in an agent's window.
const maxWindow = 4096

// Check refuses a window that does not suit an environment.
func (w Window) Check(spec Spec) error {
	switch features := len(Columns(spec.Features)); {
	case w == 0:
	case slices.ContainsFunc(spec.Features, func(f Feature) bool { return f.Windowed }):
		return errors.New("window: the environment shows a window already; " +
			"allowed: window under env, for all agents, or under each agent, but not both")
	case spec.Alternates:
		return errors.New("window: in self-play it would hold both sides' views, and in a test only one's; " +
			"allowed: window 0, or training against an opponent")
	case spec.Market && spec.Legal != nil:
		return errors.New("window: an agent's window would hide which orders this market allows; allowed: window under env")
	case int(w)*features > maxWindow:
		return fmt.Errorf("window: %d steps of %d features are too many; allowed: up to %d steps", w, features, maxWindow/features)
	}
	return nil
}

// splitPosition parts an observation's entries into those that a window keeps, and a market's
// position. A policy that saw its earlier positions would learn to copy them.
func splitPosition[T any](spec Spec, entries []T) (kept, position []T) {
	if !spec.Market || len(entries) <= Position || spec.Features[Position].Levels == 0 {
		return entries, nil
	}
	return slices.Concat(entries[:Position], entries[Position+1:]), entries[Position : Position+1]
}

// Filter is the window's memory, or nil for no window: the oldest observation first, and
// any position last. An episode starts as if its first observation had always held.
func (w Window) Filter(spec Spec) *Filter {
	if w == 0 {
		return nil
	}
	steps := int(w)
	kept, position := splitPosition(spec, Columns(spec.Features))
	return &Filter{
		Size:  steps*len(kept) + len(position),
		Steps: steps,
		Start: func(obs Observation) State {
			latest, held := splitPosition(spec, Flatten(spec.Features, obs))
			return slices.Concat(slices.Repeat(latest, steps), held)
		},
		Update: func(memory State, obs Observation) State {
			latest, held := splitPosition(spec, Flatten(spec.Features, obs))
			return slices.Concat(memory[len(kept):steps*len(kept)], latest, held)
		},
	}
}

// Wrap returns an environment that shows just the window.
func (w Window) Wrap(env Env) Env {
	if w == 0 {
		return env
	}
	return windowed{filtered{env, w.Filter(env.Spec())}}
}

type windowed struct{ filtered }

func (w windowed) Spec() Spec {
	spec, inner := w.filtered.Spec(), w.inner.Spec()
	kept, position := splitPosition(inner, Columns(inner.Features))
	spec.Features = nil
	for lag := w.Steps - 1; lag >= 0; lag-- {
		for _, f := range kept {
			f.Name = fmt.Sprint(f.Name, "-", lag)
			f.Windowed, f.Lag = true, lag
			spec.Features = append(spec.Features, f)
		}
	}
	spec.Features = append(spec.Features, position...)
	if inner.Legal != nil {
		spec.Legal = func(obs Observation) graph.Expr {
			return inner.Legal(Unflatten(inner.Features, obs[len(obs)-len(kept):]))
		}
	}
	return spec
}

func (w windowed) Observe(s State) Observation { return Observation(s[len(s)-w.Size:]) }

package algos

import (
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A memory holds experience as [slots, episodes, fields]. A vector step fills one
// slot, and the fields of one transition lie together, so that sampling it reads
// one short run of memory.
type memory struct{ buffer *graph.Buffer }

// A record names the fields of a transition, in the order in which they are
// stored. The same record serves to write them and to read them back.
type record []field

// A field is one float for each episode, or with a width a row of them.
type field struct {
	value *graph.Expr
	width int
}

// with adds fields of one float.
func (r record) with(values ...*graph.Expr) record {
	for _, value := range values {
		r = append(r, field{value: value})
	}
	return r
}

// action adds an action of the environment's kind, as floats.
func (r record) action(value *graph.Expr, spec envs.Spec) record {
	return append(r, field{value, max(len(spec.Choices), len(spec.Controls))})
}

// observation adds the features of an observation, making room for them if need be.
func (r record) observation(obs *envs.Observation, spec envs.Spec) record {
	if *obs == nil {
		*obs = make(envs.Observation, len(spec.Features))
	}
	for i, f := range spec.Features {
		r = append(r, field{&(*obs)[i], f.Width})
	}
	return r
}

// size is the number of floats in a transition.
func (r record) size() (floats int) {
	for _, f := range r {
		floats += max(1, f.width)
	}
	return floats
}

func newMemory(m *graph.Module, name string, slots, episodes int, r record) memory {
	return memory{m.Float(name, slots, episodes, r.size())}
}

// rows joins the fields.
func (r record) rows() graph.Expr {
	parts := make([]graph.Expr, len(r))
	for i, f := range r {
		parts[i] = f.value.Reshape(-1, max(1, f.width))
	}
	return graph.Concat(1, parts...)
}

// write stores the fields in a slot.
func (m memory) write(slot graph.Expr, r record) { slot.Block().SetAt(m.buffer, slot, r.rows()) }

// rewrite stores some of a record's fields, of one float each, in transitions that count as those of gather do.
func (m memory) rewrite(transitions graph.Expr, r, changed record) {
	places := make([]graph.Expr, len(changed))
	for i, f := range changed {
		places[i] = transitions.Mul(r.size()).Add(r[:slices.Index(r, f)].size())
	}
	transitions.Block().SetElements(m.buffer, graph.Stack(places...), changed.rows())
}

// read fills the fields from a slot.
func (m memory) read(slot graph.Expr, r record) { r.fill(slot.Block().Get(m.buffer).At(slot)) }

// gather fills the fields from transitions, which count through the slots in order.
func (m memory) gather(transitions graph.Expr, r record) {
	r.fill(transitions.Block().Get(m.buffer).Reshape(-1, r.size()).At(transitions))
}

func (r record) fill(rows graph.Expr) {
	at := 0
	for _, f := range r {
		if f.width == 0 {
			*f.value = rows.Column(at)
		} else {
			*f.value = rows.Slice(-1, at, at+f.width)
		}
		at += max(1, f.width)
	}
}

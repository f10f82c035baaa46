package algos

import (
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A memory holds experience as [slots, episodes, fields]. A vector step fills one
// slot, and the fields of one transition lie together, so that sampling it reads
// one short run of memory.
type memory struct{ buffer *graph.Buffer }

// A record names the fields of a transition, in the order in which they are
// stored. The same record serves to write them and to read them back.
type record []*graph.Expr

// observation adds the features of an observation, making room for them if need be.
func (r record) observation(obs *envs.Observation, spec envs.Spec) record {
	if *obs == nil {
		*obs = make(envs.Observation, len(spec.Features))
	}
	for i := range *obs {
		r = append(r, &(*obs)[i])
	}
	return r
}

func newMemory(m *graph.Module, name string, slots, episodes int, r record) memory {
	return memory{m.Float(name, slots, episodes, len(r))}
}

// write stores a float vector for each field in a slot.
func (m memory) write(slot graph.Expr, r record) {
	columns := make([]graph.Expr, len(r))
	for i, field := range r {
		columns[i] = *field
	}
	slot.Block().SetAt(m.buffer, slot, graph.Stack(columns...))
}

// read fills the fields from a slot.
func (m memory) read(slot graph.Expr, r record) { r.fill(slot.Block().Get(m.buffer).At(slot)) }

// gather fills the fields from transitions, which count through the slots in order.
func (m memory) gather(transitions graph.Expr, r record) {
	r.fill(transitions.Block().Get(m.buffer).Reshape(-1, len(r)).At(transitions))
}

func (r record) fill(rows graph.Expr) {
	for i, field := range r {
		*field = rows.Column(i)
	}
}

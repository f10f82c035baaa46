package graph

import (
	"slices"

	"github.com/shoal-rl/shoal/graph/ir"
)

// merge returns one block that does what some steps do in turn, so that what they have in common is
// computed once. It returns the steps themselves if one is a loop or calls a host, or if their writes forbid it.
func (m *Module) merge(steps []ir.Step) []ir.Step {
	if m.err != nil || m.callsHosts(steps) {
		return steps
	}
	merged := new(walk)
	for _, s := range steps {
		if s.Loop != nil || !merged.extend(m.walks[s.Block]) {
			return steps
		}
	}
	block := merged.lower()
	m.walks[block] = merged
	return []ir.Step{{Block: block}}
}

// extend appends a walk that sees this one's writes. It reports false, and leaves this one
// unusable, if the other writes a buffer again, or reads one of which only entries were written.
func (w *walk) extend(next *walk) bool {
	earlier := slices.Clone(w.writes)
	writeOf := func(buffer *Buffer) int {
		return slices.IndexFunc(earlier, func(c commit) bool { return c.buffer == buffer })
	}
	places := make([]int, len(next.visits)) // of its visits in this walk
	for i, v := range next.visits {
		if v.leaf != nil && writeOf(v.leaf.buffer) >= 0 {
			written := earlier[writeOf(v.leaf.buffer)]
			if written.index >= 0 {
				return false
			}
			places[i] = written.value
			continue
		}
		v.args = slices.Clone(v.args)
		for j, arg := range v.args {
			v.args[j] = places[arg]
		}
		places[i] = len(w.visits)
		w.visits = append(w.visits, v)
	}
	for _, c := range next.writes {
		if writeOf(c.buffer) >= 0 {
			return false
		}
		c.value = places[c.value]
		if c.index >= 0 {
			c.index = places[c.index]
		}
		w.writes = append(w.writes, c)
	}
	return true
}

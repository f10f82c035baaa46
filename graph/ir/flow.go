package ir

import "slices"

// A Flow says which values feed which, through some blocks that may run in any order and any number of times.
type Flow struct {
	// A key is a *Node or a *Buffer.
	users, sources map[any][]any
}

// NewFlow follows the values through the blocks, and through the buffers between them.
func NewFlow(blocks []*Block) Flow {
	f := Flow{map[any][]any{}, map[any][]any{}}
	link := func(source, user any) {
		f.users[source] = append(f.users[source], user)
		f.sources[user] = append(f.sources[user], source)
	}
	for _, block := range blocks {
		for _, n := range block.Nodes {
			for _, arg := range n.Args {
				link(arg, n)
			}
			if n.Op == Load {
				link(n.Buffer, n)
			}
			if n.IsWrite() {
				link(n, n.Buffer)
			}
		}
	}
	return f
}

// reach returns all that can be reached from some buffers along the edges.
func reach(edges map[any][]any, from []*Buffer) map[any]bool {
	reached := map[any]bool{}
	var visit func(x any)
	visit = func(x any) {
		if reached[x] {
			return
		}
		reached[x] = true
		for _, next := range edges[x] {
			visit(next)
		}
	}
	for _, buffer := range from {
		visit(buffer)
	}
	return reached
}

// Between reports, for each candidate, whether it both depends on a source and feeds the target.
func (f Flow) Between(sources []*Buffer, target *Buffer, candidates []*Buffer) []bool {
	moved, needed := reach(f.users, sources), reach(f.sources, []*Buffer{target})
	between := make([]bool, len(candidates))
	for i, buffer := range candidates {
		between[i] = moved[buffer] && needed[buffer]
	}
	return between
}

// switches are the functions whose result can jump as an argument moves, or which hide
// its slope. Min, Max, ReLU and Abs are continuous, and are not among them.
var switches = []Fn{Less, LessEq, Equal, NotEqual, Sign, Floor, ToInt, Flush, Select, ReLUGrad}

// ReachesSwitch reports whether a buffer's content can reach a comparison or a rounding.
// If not, all that the blocks compute is continuous in it.
func (f Flow) ReachesSwitch(source *Buffer) bool {
	reached := reach(f.users, []*Buffer{source})
	for x := range reached {
		n, ok := x.(*Node)
		if !ok || n.Op != Map || !slices.Contains(switches, n.Fn) {
			continue
		}
		// A choice jumps only with its condition.
		if choice := n.Fn == Select || n.Fn == ReLUGrad; !choice || reached[n.Args[0]] {
			return true
		}
	}
	return false
}

package ir

import "slices"

// switches are the functions whose result can jump as an argument moves, or which hide
// its slope. Min, Max, ReLU and Abs are continuous, and are not among them.
var switches = []Fn{Less, LessEq, Equal, NotEqual, Sign, Floor, ToInt, Flush}

// ReachesSwitch reports whether a buffer's content can reach a comparison or a rounding,
// however often the steps run. If not, all that they compute is continuous in it.
func ReachesSwitch(source *Buffer, steps []Step) bool {
	buffers := map[*Buffer]bool{source: true}
	nodes := map[*Node]bool{}
	for known := -1; known < len(nodes); {
		known = len(nodes)
		for _, block := range Blocks(steps) {
			for _, n := range block.Nodes {
				loads := n.Op == Load && buffers[n.Buffer]
				if !loads && !slices.ContainsFunc(n.Args, func(arg *Node) bool { return nodes[arg] }) {
					continue
				}
				if n.Op == Map && slices.Contains(switches, n.Fn) {
					return true
				}
				nodes[n] = true
				if n.IsWrite() {
					buffers[n.Buffer] = true
				}
			}
		}
	}
	return false
}

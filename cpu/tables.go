package cpu

import "github.com/shoal-rl/shoal/graph/ir"

// findTables returns the large buffers of a one-row module that are only gathered from and scattered
// to. Each seed has its copy of those in one piece, so that an entry lies in one or two cache lines.
func findTables(m *ir.Module) map[*ir.Buffer]bool {
	tables := map[*ir.Buffer]bool{}
	for _, b := range m.Buffers {
		tables[b] = m.OneRow && b.Size() > ir.OneRowValue
	}
	for _, block := range m.Blocks() {
		for _, n := range block.Nodes {
			if n.Op == ir.Store {
				tables[n.Buffer] = false
			}
			for i, arg := range n.Args {
				if arg.Op == ir.Load && (n.Op != ir.Gather || i > 0) {
					tables[arg.Buffer] = false
				}
			}
		}
	}
	return tables
}

// strides says where a buffer's words lie: element i of seed s is word i·element + s·seed.
func (s *session) strides(b *ir.Buffer) (element, seed int) {
	if s.machine.tables[b] {
		return 1, b.Size()
	}
	return s.width, min(s.width-1, 1)
}

// busyWords is how much of a seed's state is in use at a time. A table counts in part.
func (m *machine) busyWords() int {
	const tableShare = 8
	words := 0
	for _, b := range m.module.Buffers {
		if m.tables[b] {
			words += b.Size() / tableShare
		} else {
			words += b.Size()
		}
	}
	return max(words, 1)
}

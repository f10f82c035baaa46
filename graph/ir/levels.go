package ir

import (
	"cmp"
	"math"
	"slices"
)

// An edge says that a node's level is at least gap above that of the node from.
type edge struct{ from, gap int }

// A schedule gives each node of a block, by ID, a level.
type schedule struct {
	edges  [][]edge
	levels []int
}

// findLevels puts each node as early as it can go, and then moves each family's
// nodes as late as its last one. Otherwise a forward pass would run in one stage
// and its loss, which waits for normalised advantages, in another, with every
// activation stored in between.
func findLevels(b *Block, families []*family, rows []int) []int {
	s := schedule{edges: findEdges(b, rows), levels: make([]int, len(b.Nodes))}
	s.settle()
	families = slices.Clone(families)
	slices.SortStableFunc(families, func(x, y *family) int { return cmp.Compare(s.last(x), s.last(y)) })
	for _, f := range families {
		if len(f.nodes) > 1 {
			s.delay(f)
			s.settle()
		}
	}
	return s.levels
}

func findEdges(b *Block, rows []int) [][]edge {
	writes := map[*Buffer]*Node{}
	for _, n := range b.Nodes {
		if n.IsWrite() {
			writes[n.Buffer] = n
		}
	}
	edges := make([][]edge, len(b.Nodes))
	link := func(from, to *Node, sameTile bool) {
		gap := choose(sameTile && rows[from.ID] == rows[to.ID], 0, 1)
		edges[to.ID] = append(edges[to.ID], edge{from.ID, gap})
	}
	for _, n := range b.Nodes {
		for i, arg := range n.Args {
			if !arg.IsLeaf() {
				link(arg, n, n.RowWise(i) && !arg.SumsRows())
			} else if w := writes[arg.Buffer]; w != nil {
				link(n, w, n.RowWise(i) && w.Op == Store)
			}
		}
	}
	return edges
}

// settle raises each node as far as its edges demand.
func (s *schedule) settle() {
	for id, edges := range s.edges {
		for _, e := range edges {
			s.levels[id] = max(s.levels[id], s.levels[e.from]+e.gap)
		}
	}
}

func (s *schedule) last(f *family) int {
	last := 0
	for _, n := range f.nodes {
		last = max(last, s.levels[n.ID])
	}
	return last
}

// delay raises a family's nodes as far as is possible without raising its last.
func (s *schedule) delay(f *family) {
	latest := slices.Repeat([]int{math.MaxInt}, len(s.levels))
	last := s.last(f)
	for _, n := range f.nodes {
		latest[n.ID] = last
	}
	for id, edges := range slices.Backward(s.edges) {
		for _, e := range edges {
			latest[e.from] = min(latest[e.from], latest[id]-e.gap)
		}
	}
	for _, n := range f.nodes {
		s.levels[n.ID] = latest[n.ID]
	}
}

package ir

import (
	"cmp"
	"slices"
)

// The limits of a one-row module, in words: on a value, on the weights that one
// block multiplies by, and on the state. Larger ones, side by side for many seeds,
// would leave the caches.
const (
	OneRowValue   = 1 << 10
	oneRowWeights = 1 << 14
	oneRowState   = 1 << 17
)

// Plan divides every block into stages. It looks at shapes alone, so a module
// has one plan whatever the seeds, the workers and the device.
func (m *Module) Plan() {
	blocks := m.Blocks()
	m.OneRow = m.Words() <= oneRowState && !slices.ContainsFunc(blocks, func(b *Block) bool {
		return slices.ContainsFunc(b.Nodes, needsRows) || ProductFLOPs([]Step{{Block: b}}) > 2*oneRowWeights
	})
	for _, b := range blocks {
		if m.OneRow {
			planOneRow(b)
		} else {
			planRows(b)
		}
	}
}

func needsRows(n *Node) bool {
	switch {
	case n.IsLeaf():
		return false
	case n.Size > OneRowValue:
		return true
	case n.Op == Gather || n.Op == Scatter:
		return n.Args[1].Size > 1
	default:
		return (n.Op == Dense || n.Op == Outer) && n.maxRows() > 1
	}
}

func planOneRow(b *Block) {
	stage := &Stage{Rows: 1}
	for _, n := range b.Nodes {
		if !n.IsLeaf() {
			n.withinRow()
			n.Stage = stage
			stage.Nodes = append(stage.Nodes, n)
		}
	}
	b.Stages = []*Stage{stage}
}

// withinRow rewrites a sum over rows for a stage that has only one.
func (n *Node) withinRow() {
	switch n.Op {
	case Total:
		n.Op = Reduce
	case Outer:
		n.Op = Batched
	}
}

func planRows(b *Block) {
	families := findFamilies(b)
	rows := make([]int, len(b.Nodes))
	for _, f := range families {
		for _, n := range f.nodes {
			rows[n.ID] = f.rows
			if f.rows == 1 {
				n.withinRow()
			}
		}
	}
	levels := findLevels(b, families, rows)

	stages := map[[2]int]*Stage{}
	for _, n := range b.Nodes {
		if n.IsLeaf() {
			continue
		}
		key := [2]int{levels[n.ID], rows[n.ID]}
		if stages[key] == nil {
			stages[key] = &Stage{Level: key[0], Rows: key[1]}
			b.Stages = append(b.Stages, stages[key])
		}
		n.Stage = stages[key]
		n.Stage.Nodes = append(n.Stage.Nodes, n)
		for _, arg := range n.Args {
			arg.Kept = arg.Kept || !arg.IsLeaf() && arg.Stage != n.Stage
		}
	}
	slices.SortStableFunc(b.Stages, func(x, y *Stage) int { return cmp.Compare(x.Level, y.Level) })
	for _, stage := range b.Stages {
		slices.SortStableFunc(stage.Nodes, func(x, y *Node) int { return cmp.Compare(position(x), position(y)) })
	}
}

// position orders a stage. A sum over rows runs as soon as its arguments exist,
// so that a layer's activations are free before the next layer needs room.
func position(n *Node) int {
	if !n.SumsRows() {
		return n.ID
	}
	return slices.MaxFunc(n.Args, func(x, y *Node) int { return cmp.Compare(x.ID, y.ID) }).ID
}

// A family is a connected set of nodes that pass rows to each other, and so share a row count.
type family struct {
	rows  int
	nodes []*Node
}

// findFamilies follows the row axis through a block. Each node allows the
// divisors of some number as its row count. Neighbours settle on the smaller of
// their numbers when it divides the larger, which carries [B,T,D] through a
// reshape to [B·T,D]. Otherwise the value passes between them through memory.
func findFamilies(b *Block) []*family {
	of := make([]*family, len(b.Nodes))
	for _, n := range b.Nodes {
		if n.IsLeaf() {
			continue
		}
		of[n.ID] = &family{rows: n.maxRows(), nodes: []*Node{n}}
		for i, arg := range n.Args {
			small, large := of[n.ID], of[arg.ID]
			if large == nil || large == small || arg.SumsRows() || !n.RowWise(i) {
				continue
			}
			fewer, more := min(small.rows, large.rows), max(small.rows, large.rows)
			if fewer == 1 || more%fewer != 0 {
				continue
			}
			if len(small.nodes) > len(large.nodes) {
				small, large = large, small
			}
			large.rows = fewer
			large.nodes = append(large.nodes, small.nodes...)
			for _, member := range small.nodes {
				of[member.ID] = large
			}
		}
	}
	var families []*family
	for id, f := range of {
		if f != nil && f.nodes[0].ID == id {
			families = append(families, f)
		}
	}
	return families
}

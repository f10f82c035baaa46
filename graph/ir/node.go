package ir

import (
	"fmt"
	"strings"
)

// Op is what a node does.
type Op uint8

// The operations. Capitals in the comments are fields of [Node], and a, b, c are
// its arguments.
const (
	// Const is Data: one word for each element.
	Const Op = iota
	// Load is the content of Buffer at the start of the block.
	Load
	// Iota is the integers 0 to Size-1.
	Iota
	// Seed is the seed's number.
	Seed

	// Map applies Fn to each element. An argument has Size elements, or one.
	Map
	// View picks elements of a: see [Node.Source].
	View
	// Concat joins its arguments, each read as [Outer, n], along the second axis.
	Concat
	// Reduce folds a, read as [Outer, Len, Inner], along Len with Fn: Add or Max.
	Reduce
	// Dense is a[M,K] × b[K,N], or with TransB a[M,K] × b[N,K]ᵀ, plus the bias
	// c[N] if there is a third argument.
	Dense
	// Batched is Outer products a[M,K] × b[K,N]. With TransA each a is stored as
	// [K,M], and with TransB each b as [N,K].
	Batched
	// Gather reads a as [Len, Inner] and takes the entries that b names, clamped
	// to 0 … Len-1.
	Gather

	// Total sums a, read as [Len, Inner], along Len. It is a sum over rows.
	Total
	// Outer is a[K,M]ᵀ × b[K,N]: a weight gradient. It is a sum over rows.
	Outer

	// Store replaces Buffer with a.
	Store
	// Scatter reads Buffer as [Len, Inner] and replaces the entries that b names,
	// clamped to 0 … Len-1, with those of a. Of equal indices the last wins.
	Scatter
)

func (op Op) String() string {
	return [...]string{"const", "load", "iota", "seed", "map", "view", "concat", "reduce", "dense", "batched",
		"gather", "total", "outer", "store", "scatter"}[op]
}

// An Axis is one dimension of a [View].
type Axis struct{ Len, Stride int }

// A Node is one value, or one write, in a block.
type Node struct {
	ID   int
	Op   Op
	Type Type
	Size int // elements; for a write, those of its first argument
	Args []*Node

	Fn                Fn
	Data              []uint32
	Buffer            *Buffer
	Offset            int
	Axes              []Axis // outermost first; at least one
	Outer, Len, Inner int
	M, K, N           int
	TransA, TransB    bool

	// Input names a scalar Const whose value may differ between modules that are
	// otherwise the same, and is empty for any other node. No rewrite depends on
	// that value, so an executor may read it at run time and serve all those modules
	// with one kernel.
	Input string

	// Stage is where the node is computed; nil for a leaf.
	Stage *Stage
	// Kept says that a later stage reads the value, so it must be stored whole.
	Kept bool
}

// IsLeaf reports whether the value exists before the block runs.
func (n *Node) IsLeaf() bool { return n.Op <= Seed }

// SumsRows reports whether the value is complete only when its stage has ended.
func (n *Node) SumsRows() bool { return n.Op == Total || n.Op == Outer }

// IsWrite reports whether the node changes a buffer.
func (n *Node) IsWrite() bool { return n.Op == Store || n.Op == Scatter }

// Source is the element of a view's argument that becomes its element i.
func (n *Node) Source(i int) int {
	at := n.Offset
	for d := len(n.Axes) - 1; d >= 0; d-- {
		at += i % n.Axes[d].Len * n.Axes[d].Stride
		i /= n.Axes[d].Len
	}
	return at
}

// RowStride is the distance in a view's argument from one of its rows to the
// next: feature f of row r is element r*RowStride(rows) + Source(f).
func (n *Node) RowStride(rows int) int { return n.Axes[0].Len / rows * n.Axes[0].Stride }

// RowWise reports whether row r of the node needs only row r of argument i.
// A [Gather] or [Scatter] with a single index has the rows of the entry that it
// moves, and needs that index whole.
func (n *Node) RowWise(i int) bool {
	arg := n.Args[i]
	switch n.Op {
	case Map:
		return arg.Size == n.Size
	case View:
		lead := n.Axes[0]
		return lead.Len*lead.Stride == arg.Size && n.Source(n.Size/lead.Len-1) < lead.Stride
	case Dense:
		return i == 0
	case Gather:
		return i == 1 && arg.Size > 1
	case Scatter:
		return i == 0 || arg.Size > 1
	default:
		return true
	}
}

// maxRows is the number that the node's row count must divide.
func (n *Node) maxRows() int {
	switch n.Op {
	case View:
		return n.Axes[0].Len
	case Concat, Reduce, Batched:
		return n.Outer
	case Dense:
		return n.M
	case Total:
		return n.Len
	case Outer:
		return n.K
	case Gather, Scatter:
		if indices := n.Args[1].Size; indices > 1 {
			return indices
		}
	}
	return n.Size
}

func (n *Node) String() string {
	var s strings.Builder
	fmt.Fprintf(&s, "v%d %v[%d] = %v", n.ID, n.Type, n.Size, n.Op)
	if n.Op == Map || n.Op == Reduce {
		fmt.Fprintf(&s, " %v", n.Fn)
	}
	if n.Buffer != nil {
		fmt.Fprintf(&s, " %q", n.Buffer.Name)
	}
	for _, arg := range n.Args {
		fmt.Fprintf(&s, " v%d", arg.ID)
	}
	if n.Kept {
		s.WriteString(" (kept)")
	}
	return s.String()
}

// String lists the block's leaves and stages, for reading.
func (b *Block) String() string {
	var s strings.Builder
	for _, n := range b.Nodes {
		if n.IsLeaf() {
			fmt.Fprintln(&s, n)
		}
	}
	for _, stage := range b.Stages {
		fmt.Fprintf(&s, "level %d, %d rows:\n", stage.Level, stage.Rows)
		for _, n := range stage.Nodes {
			fmt.Fprintln(&s, " ", n)
		}
	}
	return s.String()
}

package ir

import (
	"crypto/sha256"
	bytewise "encoding/binary"
	"fmt"
	"slices"
)

// A Builder makes the nodes of one block. It merges equal nodes and applies the
// rewrites that need no knowledge of a value's other uses. Its caller has
// checked sizes and types.
type Builder struct {
	known  map[string]*Node
	writes []*Node
}

// NewBuilder returns the builder of an empty block.
func NewBuilder() *Builder { return &Builder{known: map[string]*Node{}} }

func identity(n *Node) string {
	args := make([]int, len(n.Args))
	for i, arg := range n.Args {
		args[i] = arg.ID
	}
	return fmt.Sprintf("%d %d %d %v %d %s %p %d %v %v %t %t %s", n.Op, n.Type, n.Size, args, n.Fn, Digest(n.Data), n.Buffer,
		n.Offset, n.Axes, [...]int{n.Outer, n.Len, n.Inner, n.M, n.K, n.N}, n.TransA, n.TransB, n.Input)
}

// Digest names a constant by its content, which may be a table of millions of words.
func Digest(data []uint32) string {
	content, _ := bytewise.Append(nil, bytewise.LittleEndian, data) // words always have a size
	return fmt.Sprintf("%x", sha256.Sum256(content))
}

func (b *Builder) add(n *Node) *Node {
	key := identity(n)
	if known, ok := b.known[key]; ok {
		return known
	}
	n.ID = len(b.known)
	b.known[key] = n
	return n
}

// Const is a constant array.
func (b *Builder) Const(t Type, data ...uint32) *Node {
	if len(data) > 1 && slices.Min(data) == slices.Max(data) {
		return b.Repeat(b.Const(t, data[0]), len(data))
	}
	return b.add(&Node{Op: Const, Type: t, Size: len(data), Data: data})
}

// Scalar is a float constant.
func (b *Builder) Scalar(v float64) *Node { return b.Const(Float, Word(v)) }

// Input is a scalar constant on whose value no rewrite depends: see [Node.Input].
func (b *Builder) Input(name string, t Type, word uint32) *Node {
	return b.add(&Node{Op: Const, Type: t, Size: 1, Data: []uint32{word}, Input: name})
}

// Load is a buffer's content.
func (b *Builder) Load(buffer *Buffer) *Node {
	return b.add(&Node{Op: Load, Type: buffer.Type, Size: buffer.Size(), Buffer: buffer})
}

// Iota counts from 0 to n-1.
func (b *Builder) Iota(n int) *Node {
	if n == 1 {
		return b.Const(Int, 0)
	}
	return b.add(&Node{Op: Iota, Type: Int, Size: n})
}

// Seed is the seed's number.
func (b *Builder) Seed() *Node { return b.add(&Node{Op: Seed, Type: Int, Size: 1}) }

// Map applies a function to arguments that have one size, or one element.
func (b *Builder) Map(fn Fn, args ...*Node) *Node {
	size, computed := 1, 1
	args = slices.Clone(args)
	for i, arg := range args {
		size = max(size, arg.Size)
		if arg.Op == View && arg.Args[0].Size == 1 {
			args[i] = arg.Args[0]
		}
		computed = max(computed, args[i].Size)
	}
	n := b.simplify(fn, args)
	if n == nil {
		n = b.add(&Node{Op: Map, Type: fn.Result(args[len(args)-1].Type), Size: computed, Args: args, Fn: fn})
	}
	return b.Repeat(n, size/n.Size)
}

// Repeat lays x out that many times.
func (b *Builder) Repeat(x *Node, times int) *Node {
	return b.View(x, 0, Axis{times, 0}, Axis{x.Size, 1})
}

// View picks elements of x, with strides that are not negative.
func (b *Builder) View(x *Node, offset int, axes ...Axis) *Node {
	n := &Node{Op: View, Type: x.Type, Size: 1, Args: []*Node{x}, Offset: offset}
	for _, axis := range axes {
		n.Size *= axis.Len
		switch last := len(n.Axes) - 1; {
		case axis.Len == 1:
		case last >= 0 && n.Axes[last].Stride == axis.Len*axis.Stride:
			n.Axes[last] = Axis{n.Axes[last].Len * axis.Len, axis.Stride}
		default:
			n.Axes = append(n.Axes, axis)
		}
	}
	if n.Size == 1 {
		n.Axes = []Axis{{1, x.Size}}
	}
	switch {
	case n.Size == x.Size && len(n.Axes) == 1 && n.Axes[0].Stride == 1:
		return x
	case x.Op == View && x.Args[0].Size == 1:
		return b.Repeat(x.Args[0], n.Size)
	}
	return b.add(n)
}

// Concat joins arrays, each read as [outer, n], along the second axis.
func (b *Builder) Concat(outer int, parts ...*Node) *Node {
	if len(parts) == 1 {
		return parts[0]
	}
	n := &Node{Op: Concat, Type: parts[0].Type, Args: parts, Outer: outer}
	for _, part := range parts {
		n.Size += part.Size
	}
	return b.add(n)
}

// Reduce folds x, read as [outer, length, inner], along its middle axis with
// Add or Max.
func (b *Builder) Reduce(fn Fn, x *Node, outer, length, inner int) *Node {
	if length == 1 {
		return x
	}
	op := choose(fn == Add && outer == 1, Total, Reduce)
	return b.add(&Node{Op: op, Size: outer * inner, Args: []*Node{x}, Fn: fn, Outer: outer, Len: length, Inner: inner})
}

// Product is a batch of matrix products x[m,k] × y[k,n]. An operand whose flag
// is set is stored transposed.
func (b *Builder) Product(x, y *Node, batch, m, k, n int, transX, transY bool) *Node {
	p := &Node{Size: batch * m * n, Args: []*Node{x, y}, Outer: batch, M: m, K: k, N: n, TransA: transX, TransB: transY}
	switch {
	case batch > 1:
		p.Op = Batched
	case !transX:
		p.Op = Dense
	case transY:
		return b.Product(x, b.View(y, 0, Axis{k, 1}, Axis{n, k}), 1, m, k, n, true, false)
	default:
		p.Op = Outer
	}
	return b.add(p)
}

// Gather takes entries of a table that has the given number of them.
func (b *Builder) Gather(table, indices *Node, entries int) *Node {
	inner := table.Size / entries
	return b.add(&Node{
		Op: Gather, Type: table.Type, Size: indices.Size * inner, Args: []*Node{table, indices}, Len: entries, Inner: inner,
	})
}

// Store replaces a buffer. A block writes each buffer at most once.
func (b *Builder) Store(buffer *Buffer, x *Node) {
	b.writes = append(b.writes, &Node{Op: Store, Type: x.Type, Size: x.Size, Args: []*Node{x}, Buffer: buffer})
}

// Scatter replaces entries of a buffer, each as large as x has elements for each index.
func (b *Builder) Scatter(buffer *Buffer, indices, x *Node) {
	inner := x.Size / indices.Size
	b.writes = append(b.writes, &Node{
		Op: Scatter, Type: x.Type, Size: x.Size, Args: []*Node{x, indices}, Buffer: buffer,
		Len: buffer.Size() / inner, Inner: inner,
	})
}

// Block ends the building, and returns what the writes need.
func (b *Builder) Block() *Block {
	written := map[*Buffer]bool{}
	for _, w := range b.writes {
		written[w.Buffer] = true
	}
	// A write never reads a written buffer itself, so that writes can run in any order.
	for _, w := range b.writes {
		for i, arg := range w.Args {
			if arg.Op == Load && written[arg.Buffer] {
				w.Args[i] = b.Map(Copy, arg)
			}
		}
	}
	fuse(order(b.writes))
	return &Block{Nodes: order(b.writes)}
}

// order lists and numbers the nodes that roots need, arguments first and the
// roots last.
func order(roots []*Node) []*Node {
	var nodes []*Node
	seen := map[*Node]bool{}
	var visit func(args []*Node)
	visit = func(args []*Node) {
		for _, n := range args {
			if !seen[n] {
				seen[n] = true
				visit(n.Args)
				nodes = append(nodes, n)
			}
		}
	}
	for _, root := range roots {
		visit(root.Args)
	}
	nodes = append(nodes, roots...)
	for i, n := range nodes {
		n.ID = i
	}
	return nodes
}

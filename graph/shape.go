package graph

import (
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/shoal-rl/shoal/graph/ir"
)

// axis resolves an axis of x that may count from the end.
func (x Expr) axis(axis int) int {
	rank := len(x.Shape())
	if axis < -rank || axis >= rank {
		failf("the shape %v has no axis %d", x.Shape(), axis)
	}
	return (axis + rank) % rank
}

// Dim is the length of an axis.
func (x Expr) Dim(axis int) int { return x.Shape()[x.axis(axis)] }

// split reads a shape as [outer, length, inner] around an axis.
func split(shape []int, axis int) (outer, length, inner int) {
	return ir.Size(shape[:axis]), shape[axis], ir.Size(shape[axis+1:])
}

// withDim copies a shape, with the lengths in place of one axis.
func withDim(shape []int, axis int, lengths ...int) []int {
	return slices.Concat(shape[:axis], lengths, shape[axis+1:])
}

// rowMajor lists a shape's axes with their strides.
func rowMajor(shape []int) []ir.Axis {
	axes := make([]ir.Axis, len(shape))
	for i, n := range shape {
		axes[i] = ir.Axis{Len: n, Stride: ir.Size(shape[i+1:])}
	}
	return axes
}

func commonShape(a, b []int) []int {
	if len(a) < len(b) {
		a, b = b, a
	}
	shape := slices.Clone(a)
	for i, n := range b {
		at := len(a) - len(b) + i
		if n != a[at] && n != 1 && a[at] != 1 {
			failf("the shapes %v and %v do not broadcast", a, b)
		}
		shape[at] = max(a[at], n)
	}
	return shape
}

// Reshape gives the same elements another shape. One length may be −1, for
// whatever fits.
func (x Expr) Reshape(shape ...int) Expr {
	shape = append([]int{}, shape...)
	if i := slices.Index(shape, -1); i >= 0 && ir.Size(shape) < 0 {
		shape[i] = x.Size() / -ir.Size(shape)
	}
	if checkShape(shape) != nil || ir.Size(shape) != x.Size() {
		failf("the shape %v cannot become %v", x.Shape(), shape)
	}
	if slices.Equal(shape, x.Shape()) {
		return x
	}
	return x.block.Wrap(gorgonia.Reshape(x.node, shape))
}

// view picks elements of x by strides.
func (x Expr) view(offset int, axes []ir.Axis, diff func(grad Expr) Expr) Expr {
	shape := make([]int, len(axes))
	for i, axis := range axes {
		shape[i] = axis.Len
	}
	layout := ir.Node{Offset: offset, Axes: axes}
	return x.block.apply(op{
		name: fmt.Sprint("view ", offset, axes), result: x.Type(), shape: shape,
		do: func(out []uint32, args [][]uint32) {
			for i := range out {
				out[i] = args[0][layout.Source(i)]
			}
		},
		lower: func(b *ir.Builder, args []*ir.Node) *ir.Node { return b.View(args[0], offset, axes...) },
		diff:  map[int]func(Expr) Expr{0: diff},
	}, x)
}

// Broadcast repeats x along new leading axes and along its axes of length one.
func (x Expr) Broadcast(shape ...int) Expr {
	from := x.Shape()
	if !slices.Equal(commonShape(from, shape), shape) {
		failf("the shape %v does not broadcast to %v", from, shape)
	}
	if ir.Size(shape) == x.Size() {
		return x.Reshape(shape...)
	}
	axes := slices.Concat(make([]ir.Axis, len(shape)-len(from)), rowMajor(from))
	for i, n := range shape {
		if axes[i].Len != n {
			axes[i] = ir.Axis{Len: n}
		}
	}
	return x.view(0, axes, func(grad Expr) Expr { return grad.sumTo(from) })
}

// sumTo undoes a broadcast from shape, by summing over the repeats.
func (x Expr) sumTo(shape []int) Expr {
	var axes []int
	extra := len(x.Shape()) - len(shape)
	for i, n := range x.Shape() {
		if i < extra || shape[i-extra] != n {
			axes = append(axes, i)
		}
	}
	if len(axes) == 0 {
		return x
	}
	return x.Sum(axes...).Reshape(shape...)
}

// Transpose permutes the axes: axis i of the result is axes[i] of x. With none,
// it swaps the last two.
func (x Expr) Transpose(axes ...int) Expr {
	from := rowMajor(x.Shape())
	if len(axes) == 0 {
		for i := range x.axis(-2) {
			axes = append(axes, i)
		}
		axes = append(axes, -1, -2)
	}
	to := make([]ir.Axis, len(from))
	back := slices.Repeat([]int{-1}, len(from))
	for i, axis := range axes[:min(len(axes), len(from))] {
		to[i] = from[x.axis(axis)]
		back[x.axis(axis)] = i
	}
	if len(axes) != len(from) || slices.Contains(back, -1) {
		failf("%v is not an order of the axes of %v", axes, x.Shape())
	}
	return x.view(0, to, func(grad Expr) Expr { return grad.Transpose(back...) })
}

// Slice keeps the positions from start up to, but not including, end along an axis.
func (x Expr) Slice(axis, start, end int) Expr {
	axis = x.axis(axis)
	shape := x.Shape()
	axes := rowMajor(x.Shape())
	if start < 0 || end <= start || end > shape[axis] {
		failf("%d:%d is not a range of axis %d of %v", start, end, axis, shape)
	}
	axes[axis].Len = end - start
	return x.view(start*axes[axis].Stride, axes, func(grad Expr) Expr {
		parts := []Expr{grad}
		if start > 0 {
			parts = slices.Insert(parts, 0, x.block.Zeros(withDim(shape, axis, start)...))
		}
		if end < shape[axis] {
			parts = append(parts, x.block.Zeros(withDim(shape, axis, shape[axis]-end)...))
		}
		return Concat(axis, parts...)
	})
}

// Column is position i of the last axis, which it drops.
func (x Expr) Column(i int) Expr {
	return x.Slice(-1, i, i+1).Reshape(x.Shape()[:x.axis(-1)]...)
}

// Unsqueeze adds a last axis of length one, to broadcast a value of each row
// against that row's features.
func (x Expr) Unsqueeze() Expr { return x.Reshape(append(x.Shape(), 1)...) }

// Concat joins arrays along an axis. Their other axes agree.
func Concat(axis int, parts ...Expr) Expr {
	if len(parts) == 0 {
		failf("there is nothing to join")
	}
	first := parts[0]
	axis = first.axis(axis)
	if len(parts) == 1 {
		return first
	}
	length := 0
	diff := map[int]func(Expr) Expr{}
	for i, part := range parts {
		start := length
		end := length + part.as(first.Type()).Dim(axis)
		if !slices.Equal(withDim(part.Shape(), axis, 1), withDim(first.Shape(), axis, 1)) {
			failf("the shapes %v and %v do not join along axis %d", first.Shape(), part.Shape(), axis)
		}
		diff[i] = func(grad Expr) Expr { return grad.Slice(axis, start, end) }
		length = end
	}
	outer := ir.Size(first.Shape()[:axis])
	return first.block.apply(op{
		name: fmt.Sprint("concat ", axis), result: first.Type(), shape: withDim(first.Shape(), axis, length),
		do: func(out []uint32, args [][]uint32) {
			for o := range outer {
				for _, arg := range args {
					n := len(arg) / outer
					out = out[copy(out, arg[o*n:(o+1)*n]):]
				}
			}
		},
		lower: func(b *ir.Builder, args []*ir.Node) *ir.Node { return b.Concat(outer, args...) },
		diff:  diff,
	}, parts...)
}

// Stack makes arrays of one shape the columns of a new last axis.
func Stack(columns ...Expr) Expr {
	parts := make([]Expr, len(columns))
	for i, column := range columns {
		parts[i] = column.Unsqueeze()
	}
	return Concat(-1, parts...)
}

// At takes entries along the first axis. The index is an integer scalar or array,
// clamped to the axis, and its shape replaces that axis.
func (x Expr) At(index Operand) Expr {
	at := x.block.operand(index, ir.Int)
	_, entries, inner := split(x.Shape(), x.axis(0))
	return x.block.apply(op{
		name: "gather", result: x.Type(), shape: slices.Concat(at.Shape(), x.Shape()[1:]),
		do: func(out []uint32, args [][]uint32) {
			for i, word := range args[1] {
				copy(out[i*inner:], entry(args[0], word, inner))
			}
		},
		lower: func(b *ir.Builder, args []*ir.Node) *ir.Node { return b.Gather(args[0], args[1], entries) },
		diff: map[int]func(Expr) Expr{0: func(grad Expr) Expr {
			// A product adds up the gradients of equal indices in a fixed order.
			chosen := at.Reshape(-1).Clip(0, entries-1).OneHot(entries)
			return chosen.Transpose().MatMul(grad.Reshape(-1, inner))
		}},
	}, x, at)
}

// entry is the part of a table that a clamped index names.
func entry(table []uint32, index uint32, inner int) []uint32 {
	i := min(max(int(int32(index)), 0), len(table)/inner-1)
	return table[i*inner : (i+1)*inner]
}

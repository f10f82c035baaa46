package onnx

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/shoal-rl/shoal/graph/ir"
)

// A Value is a tensor of the shape [Seeds, examples, elements].
type Value struct {
	Name    string
	Seeds   int  // 1 if all seeds have the same
	Batched bool // whether it differs between examples; if not, that axis has length 1
}

// shape is the value's, with its elements laid out as given.
func (v Value) shape(elements ...int) []int {
	if v.Batched {
		return append([]int{v.Seeds, -1}, elements...)
	}
	return append([]int{v.Seeds, 1}, elements...)
}

// joint is an unnamed value that depends on whatever any of some values does.
func joint(values ...Value) Value {
	j := Value{Seeds: 1}
	for _, v := range values {
		j.Seeds = max(j.Seeds, v.Seeds)
		j.Batched = j.Batched || v.Batched
	}
	return j
}

func typeOf(t ir.Type) Type { return [...]Type{ir.Float: Float32, ir.Int: Int32}[t] }

// A Translation turns one block into operations of a model.
type Translation struct {
	*Model
	buffers map[*ir.Buffer]func() Value
	batch   string // any tensor whose first axis counts the examples
}

// Translation begins one. Bind each buffer that the block reads, and then call Block.
func (m *Model) Translation() *Translation {
	return &Translation{Model: m, buffers: map[*ir.Buffer]func() Value{}}
}

// BindInput fills a buffer from a tensor that has its content for each example.
func (t *Translation) BindInput(b *ir.Buffer, x string) {
	t.batch = x
	t.buffers[b] = func() Value { return Value{t.Reshape(t.Cast(x, typeOf(b.Type)), 1, -1, b.Size()), 1, true} }
}

// BindWeights fills a buffer with its content for each seed, one after another.
func (t *Translation) BindWeights(b *ir.Buffer, words []uint32) {
	t.buffers[b] = func() Value {
		raw, _ := binary.Append(nil, binary.LittleEndian, words) // words always have a size
		v := Value{Seeds: len(words) / b.Size()}
		v.Name = t.Reshape(t.initializer("weights/"+b.Name, typeOf(b.Type), raw, append([]int{v.Seeds}, b.Shape...)), v.shape(b.Size())...)
		return v
	}
}

// Block adds a block's operations, and returns what it stores in each buffer, for each example.
func (t *Translation) Block(block *ir.Block) (map[*ir.Buffer]Value, error) {
	values, stored := map[*ir.Node]Value{}, map[*ir.Buffer]Value{}
	for _, n := range block.Nodes {
		args := make([]Value, len(n.Args))
		for i, arg := range n.Args {
			args[i] = values[arg]
		}
		v := joint(args...)
		switch {
		case n.Op == ir.Load && t.buffers[n.Buffer] != nil:
			v = t.buffers[n.Buffer]()
		case n.Op == ir.Store:
			v.Batched = true
			stored[n.Buffer] = t.expand(args[0], v)
		default:
			v.Name = t.node(n, args)
			if v.Name == "" {
				return nil, errors.New("it draws random numbers or keeps state in a buffer, and an ONNX model can do neither")
			}
		}
		values[n] = v
	}
	return stored, nil
}

// node returns the name of a node's value, or nothing if it cannot be had.
func (t *Translation) node(n *ir.Node, args []Value) string {
	result := joint(args...)
	var x string
	switch n.Op {
	case ir.Const:
		return t.constant(typeOf(n.Type), n.Data, 1, 1, n.Size)
	case ir.Iota:
		return t.constant(Int32, tabulate(n.Size, func(i int) int { return i }), 1, 1, n.Size)
	case ir.Map:
		names := make([]string, len(args))
		for i, arg := range args {
			names[i] = arg.Name
		}
		return t.apply(n.Fn, names)
	case ir.View:
		return t.OpWith("Gather", "axis", 2, args[0].Name, t.constant(Int32, tabulate(n.Size, n.Source), n.Size))
	case ir.Concat:
		var parts []string
		for i, arg := range args {
			parts = append(parts, t.shaped(t.expand(arg, result), n.Outer, n.Args[i].Size/n.Outer))
		}
		x = t.OpWith("Concat", "axis", 3, parts...)
	case ir.Reduce, ir.Total:
		x = t.shaped(args[0], n.Size/n.Inner, n.Len, n.Inner)
		if n.Fn == ir.Max {
			x = t.opWithList("ReduceMax", x, "axes", 3)
		} else {
			x = t.Op("ReduceSum", x, t.Ints(3))
		}
	case ir.Dense, ir.Batched, ir.Outer:
		x = t.product(n, args[0], args[1])
		if len(args) == 3 {
			product := joint(args[:2]...)
			product.Name = x
			x = t.Op("Add", t.shaped(product, n.M, n.N), t.shaped(args[2], 1, n.N))
		}
	case ir.Gather:
		x = t.gather(n, args[0], args[1])
	default:
		return ""
	}
	return t.Reshape(x, result.shape(n.Size)...)
}

func tabulate(n int, f func(int) int) []int32 {
	table := make([]int32, n)
	for i := range table {
		table[i] = int32(f(i))
	}
	return table
}

func (t *Translation) shaped(v Value, elements ...int) string {
	return t.Reshape(v.Name, v.shape(elements...)...)
}

// expand repeats a value for the seeds and the examples that another depends on.
func (t *Translation) expand(v, like Value) Value {
	if like.Seeds > v.Seeds {
		v.Name = t.Op("Expand", v.Name, t.Ints(like.Seeds, 1, 1))
		v.Seeds = like.Seeds
	}
	if like.Batched && !v.Batched {
		examples := t.OpWith("Shape", "end", 1, t.batch)
		v.Name = t.Op("Expand", v.Name, t.OpWith("Concat", "axis", 0, examples, t.Ints(1)))
		v.Batched = true
	}
	return v
}

func (t *Translation) product(n *ir.Node, a, b Value) string {
	matrices := func(v Value, rows, columns int, transposed bool) string {
		if transposed {
			return t.opWithList("Transpose", t.shaped(v, n.Outer, columns, rows), "perm", 0, 1, 2, 4, 3)
		}
		return t.shaped(v, n.Outer, rows, columns)
	}
	left, right := matrices(a, n.M, n.K, n.TransA), matrices(b, n.K, n.N, n.TransB)
	if n.Outer == 1 && !b.Batched { // a layer: one product for all the examples
		left = t.Reshape(left, a.Seeds, -1, n.K)
		right = t.Reshape(right, b.Seeds, n.K, n.N)
	}
	return t.Op("MatMul", left, right)
}

func (t *Translation) gather(n *ir.Node, table, indices Value) string {
	both := joint(table, indices)
	indices = t.expand(indices, both)
	table = t.expand(table, Value{Seeds: both.Seeds})
	at := t.Cast(t.Op("Max", t.Op("Min", indices.Name, t.integer(n.Len-1)), t.integer(0)), Int64)
	// A table that all examples share is not copied for each.
	leading := slices.Clip(table.shape())
	if !table.Batched {
		leading = leading[:1:1]
	}
	return t.OpWith("GatherND", "batch_dims", len(leading),
		t.Reshape(table.Name, append(leading, n.Len, n.Inner)...), t.Op("Unsqueeze", at, t.Ints(3)))
}

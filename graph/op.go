package graph

import (
	"fmt"
	"hash"
	"hash/fnv"
	"runtime"
	"slices"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/shoal-rl/shoal/graph/ir"
)

// A lowering turns an operation into nodes of the lowered form.
type lowering func(b *ir.Builder, args []*ir.Node) *ir.Node

// An op is a Gorgonia operation that Gorgonia lacks or gets wrong.
type op struct {
	// name spells out every attribute, since nodes whose names and arguments agree merge.
	name   string
	result ir.Type
	shape  []int
	// do is the definition, which the reference executor runs. It fills out.
	do    func(out []uint32, args [][]uint32)
	lower lowering
	// diff has, for each argument that passes a gradient, the function that gives it.
	diff map[int]func(grad Expr) Expr

	block *Block
	arity int
}

// apply adds a node for o to the graph.
func (b *Block) apply(o op, args ...Expr) Expr {
	if err := checkShape(o.shape); err != nil {
		failf("%s: %w", o.name, err)
	}
	o.block = b
	o.arity = len(args)
	nodes := make([]*gorgonia.Node, len(args))
	for i, arg := range args {
		nodes[i] = b.operand(arg, arg.Type()).node
	}
	return b.Wrap(gorgonia.ApplyOp(&o, nodes...))
}

func (o *op) String() string        { return fmt.Sprintf("%s → %v%v", o.name, o.result, o.shape) }
func (o *op) Arity() int            { return o.arity }
func (o *op) ReturnsPtr() bool      { return false }
func (o *op) CallsExtern() bool     { return false }
func (o *op) OverwritesInput() int  { return -1 }
func (o *op) WriteHash(h hash.Hash) { fmt.Fprint(h, o) }

func (o *op) Hashcode() uint32 {
	h := fnv.New32a()
	o.WriteHash(h)
	return h.Sum32()
}

// Type accepts any arguments: the methods of Expr have checked them.
func (o *op) Type() hm.Type {
	types := make([]hm.Type, o.arity, o.arity+1)
	for i := range types {
		types[i] = hm.TypeVariable('c' + i) // Gorgonia's inference uses a and b
	}
	return hm.NewFnType(append(types, nodeType(o.result, o.shape))...)
}

func (o *op) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) {
	return append(tensor.Shape{}, o.shape...), nil
}

func (o *op) Do(values ...gorgonia.Value) (gorgonia.Value, error) {
	args := make([][]uint32, len(values))
	for i, v := range values {
		args[i] = wordsOf(v)
	}
	return valueOf(o.run(args), o.result, o.shape), nil
}

func (o *op) run(args [][]uint32) []uint32 {
	out := make([]uint32, ir.Size(o.shape))
	o.do(out, args)
	return out
}

// DiffWRT answers for every argument, because Grad fails on an empty answer.
func (o *op) DiffWRT(inputs int) []bool {
	differentiable := make([]bool, inputs)
	for i := range differentiable {
		differentiable[i] = o.result == ir.Float && o.diff[i] != nil
	}
	return differentiable
}

func (o *op) SymDiff(inputs gorgonia.Nodes, _, grad *gorgonia.Node) (gorgonia.Nodes, error) {
	gradients := make(gorgonia.Nodes, len(inputs))
	for i, input := range inputs {
		if diff := o.diff[i]; diff != nil {
			// Gorgonia's own gradients drop and add axes of length one.
			gradients[i] = diff(Expr{o.block, grad}.Reshape(o.shape...)).Reshape(input.Shape()...).node
		}
	}
	return gradients, nil
}

func dtypeOf(t ir.Type) tensor.Dtype {
	if t == ir.Int {
		return tensor.Int32
	}
	return tensor.Float32
}

func nodeType(t ir.Type, shape []int) hm.Type {
	if len(shape) == 0 {
		return dtypeOf(t)
	}
	return gorgonia.TensorType{Dims: len(shape), Of: dtypeOf(t)}
}

// valueOf copies words into a Gorgonia value.
func valueOf(words []uint32, t ir.Type, shape []int) gorgonia.Value {
	if t == ir.Float {
		values := Floats(words)
		if len(shape) == 0 {
			return gorgonia.NewF32(values[0])
		}
		return tensorOf(values, shape)
	}
	values := Ints(words)
	if len(shape) == 0 {
		return gorgonia.NewI32(values[0])
	}
	return tensorOf(values, shape)
}

// tensorOf wraps a slice. Package tensor holds memory as a bare address while it takes or
// gives a slice, so its caller has to keep that memory from the garbage collector.
func tensorOf(values any, shape []int) gorgonia.Value {
	defer runtime.KeepAlive(values)
	return tensor.New(tensor.WithShape(slices.Clone(shape)...), tensor.WithBacking(values))
}

// wordsOf copies a Gorgonia value's elements, in row-major order.
func wordsOf(v gorgonia.Value) []uint32 {
	defer runtime.KeepAlive(v) // see tensorOf
	switch data := v.Data().(type) {
	case float32:
		return Words([]float32{data})
	case []float32:
		return Words(data)
	case int32:
		return []uint32{uint32(data)}
	case []int32:
		words := make([]uint32, len(data))
		for i, n := range data {
			words[i] = uint32(n)
		}
		return words
	default:
		panic(fmt.Sprintf("graph: a value of type %T passed the lowering", data))
	}
}

package graph

import (
	"errors"
	"fmt"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/shoal-rl/shoal/graph/ir"
)

// A walk is the part of a block's graph that its writes need, arguments first.
// It holds no Gorgonia node, so goroutines may share it.
type walk struct {
	visits []visit
	writes []commit
}

// A visit is one node: a leaf, or an operation on earlier visits.
type visit struct {
	leaf   *leaf
	op     gorgonia.Op
	lower  lowering
	args   []int
	result ir.Type
	shape  []int
}

// A commit is a write of visits. Its index is -1 when the whole buffer is replaced.
type commit struct {
	buffer       *Buffer
	value, index int
}

// A walker makes a walk. It ends the building of the block if it meets a node that it cannot use.
type walker struct {
	walk
	block  *Block
	seen   map[*gorgonia.Node]int
	target *Buffer // of the write being followed
}

func newWalk(b *Block, writes []write) *walk {
	for _, node := range b.graph.AllNodes() {
		if node.Deriv() != nil && !b.differentiated[node] {
			panic(mistake{errors.New("gorgonia.Grad was called directly; use Block.Grad, which checks that its answer is right")})
		}
	}
	w := walker{block: b, seen: map[*gorgonia.Node]int{}}
	for _, write := range writes {
		w.target = write.buffer
		c := commit{buffer: write.buffer, value: w.visit(write.value), index: -1}
		if write.index != nil {
			c.index = w.visit(write.index)
		}
		w.writes = append(w.writes, c)
	}
	return &walk{w.visits, w.writes}
}

// visit adds a node after its arguments, and returns its position.
func (w *walker) visit(node *gorgonia.Node) int {
	if i, ok := w.seen[node]; ok {
		return i
	}
	v, args, err := w.read(node)
	if err != nil {
		panic(mistake{fmt.Errorf("computing %q: %w", w.target.Name, err)})
	}
	for _, arg := range args {
		v.args = append(v.args, w.visit(arg))
	}
	w.seen[node] = len(w.visits)
	w.visits = append(w.visits, v)
	return w.seen[node]
}

// read describes a node, and lists the arguments that it needs.
func (w *walker) read(node *gorgonia.Node) (v visit, args []*gorgonia.Node, err error) {
	v = visit{leaf: w.block.leaves[node], op: node.Op(), result: Expr{w.block, node}.Type(), shape: node.Shape()}
	if v.leaf != nil {
		return v, nil, nil
	}
	if v.op == nil {
		return v, nil, fmt.Errorf("the input %q was not made by the block; read a buffer with Block.Get", node.Name())
	}
	if t := node.Dtype(); t != tensor.Float32 && t != tensor.Int32 {
		return v, nil, fmt.Errorf("%v gives %v values; only float32 and int32 are supported", v.op, t)
	}
	args = w.block.children(node)
	if o, ok := v.op.(*op); ok {
		v.lower = o.lower
		return v, args, nil
	}
	if v.leaf, err = readConstant(node); v.leaf != nil || err != nil {
		return v, nil, err
	}
	v.lower, err = readOp(node, args)
	return v, args, err
}

func (w *walk) lower() *ir.Block {
	b := ir.NewBuilder()
	nodes := make([]*ir.Node, len(w.visits))
	for i, v := range w.visits {
		if v.leaf != nil {
			nodes[i] = v.lowerLeaf(b)
			continue
		}
		args := make([]*ir.Node, len(v.args))
		for j, arg := range v.args {
			args[j] = nodes[arg]
		}
		nodes[i] = v.lower(b, args)
		if nodes[i].Size != ir.Size(v.shape) {
			failf("Gorgonia gives %v the shape %v, but it has %d elements", v.op, v.shape, nodes[i].Size)
		}
	}
	for _, c := range w.writes {
		if c.index < 0 {
			b.Store(c.buffer, nodes[c.value])
		} else {
			b.Scatter(c.buffer, nodes[c.index], nodes[c.value])
		}
	}
	return b.Block()
}

func (v *visit) lowerLeaf(b *ir.Builder) *ir.Node {
	switch v.leaf.op {
	case ir.Load:
		return b.Load(v.leaf.buffer)
	case ir.Iota:
		return b.Iota(ir.Size(v.shape))
	case ir.Seed:
		return b.Seed()
	}
	if v.leaf.input != "" {
		return b.Input(v.leaf.input, v.result, v.leaf.data[0])
	}
	return b.Const(v.result, v.leaf.data...)
}

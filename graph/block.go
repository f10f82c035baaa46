package graph

import (
	"fmt"
	"math"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"gorgonia.org/gorgonia"

	"github.com/shoal-rl/shoal/graph/ir"
)

// building guards Gorgonia, whose Grad and shared constants race on globals.
var building sync.Mutex

func init() {
	// Gorgonia's stabilising rewrites change nodes that other expressions still use.
	gorgonia.UseNonStable()
}

// A Block is one Gorgonia graph under construction. Its reads see the buffers as
// they were when the block began, and its writes take effect at its end.
type Block struct {
	module *Module
	graph  *gorgonia.ExprGraph
	leaves map[*gorgonia.Node]*leaf
	// differentiated holds the nodes that Grad has been through.
	differentiated map[*gorgonia.Node]bool
	writes         []write
	redraws        bool // see [Block.Redraw]
	// steps is what the block has become: one for each call of a host, and one for its writes.
	steps []ir.Step
}

// A leaf is an input of a block's graph.
type leaf struct {
	op     ir.Op
	buffer *Buffer  // of a Load
	data   []uint32 // of a Const
	table  *Table   // that the data belongs to, if any
	input  string   // the name of a Const that is an input
}

type write struct {
	buffer       *Buffer
	value, index *gorgonia.Node // index is nil when the whole buffer is replaced
}

// A mistake unwinds the building of a block, so that expressions need no error results.
type mistake struct{ error }

func buildBlock(m *Module, build func(b *Block)) (steps []ir.Step, err error) {
	building.Lock()
	defer building.Unlock()
	defer func() {
		switch r := recover().(type) {
		case nil:
		case mistake:
			err = r.error
		default:
			panic(r)
		}
	}()
	b := &Block{
		module: m, graph: gorgonia.NewGraph(),
		leaves: map[*gorgonia.Node]*leaf{}, differentiated: map[*gorgonia.Node]bool{},
	}
	build(b)
	if len(b.writes) > 0 {
		b.finish(b.writes)
	}
	return b.steps, nil
}

// finish lowers the part of the graph that some writes need, as the next step.
func (b *Block) finish(writes []write) *ir.Block {
	w := newWalk(b, writes)
	lowered := w.lower()
	b.module.walks[lowered] = w
	b.steps = append(b.steps, ir.Step{Block: lowered})
	return lowered
}

// failf ends the building of a block. It names the line of a user's code that led
// here, or if the block has none, the line that called this package.
func failf(format string, args ...any) {
	_, here, _, _ := runtime.Caller(0)
	site := ""
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
	for more := true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		if strings.HasSuffix(f.Function, "/graph.buildBlock") {
			break
		}
		test := strings.HasSuffix(f.File, "_test.go")
		if path.Dir(f.File) == path.Dir(here) && !test || strings.Contains(f.File, "gorgonia.org/") {
			continue
		}
		isUsers := test || !strings.HasPrefix(f.File, path.Dir(path.Dir(here))+"/")
		if isUsers || site == "" {
			site = fmt.Sprintf("%s:%d: ", path.Base(f.File), f.Line)
			more = more && !isUsers
		}
	}
	panic(mistake{fmt.Errorf("%s%w", site, fmt.Errorf(format, args...))})
}

// Failf stops the building with an error, for code that finds a mistake of its own.
func (b *Block) Failf(format string, args ...any) { failf(format, args...) }

// Module returns the module that the block belongs to.
func (b *Block) Module() *Module { return b.module }

// leaf makes an input. Gorgonia merges inputs by name, so a name says all that a leaf is.
func (b *Block) leaf(name string, t ir.Type, shape []int, l leaf) Expr {
	if err := checkShape(shape); err != nil {
		failf("%w", err)
	}
	node := gorgonia.NewUniqueNode(
		gorgonia.In(b.graph), gorgonia.WithType(nodeType(t, shape)), gorgonia.WithShape(shape...),
		gorgonia.WithName(fmt.Sprintf("%v %s %v%v", l.op, name, t, shape)),
	)
	b.leaves[node] = &l
	return Expr{b, node}
}

// Get is a buffer's content at the start of the block.
func (b *Block) Get(buffer *Buffer) Expr {
	b.mustOwn(buffer)
	return b.leaf(buffer.Name, buffer.Type, buffer.Shape, leaf{op: ir.Load, buffer: buffer})
}

func (b *Block) constant(t ir.Type, data []uint32, shape []int) Expr {
	if len(data) != ir.Size(shape) {
		failf("%d values do not fill the shape %v", len(data), shape)
	}
	return b.leaf(ir.Digest(data), t, shape, leaf{op: ir.Const, data: data})
}

// Float is a float32 scalar constant.
func (b *Block) Float(v float64) Expr { return b.constant(ir.Float, []uint32{ir.Word(v)}, nil) }

// Input is [Block.Float] for a number that a grid may sweep, such as a rate or a
// cost. Modules that differ only in their inputs share one kernel on a GPU, and
// its launches. The name says which number it is, and must not be empty.
func (b *Block) Input(name string, v float64) Expr {
	if name == "" {
		failf("an input needs a name")
	}
	word := ir.Word(v)
	return b.leaf(fmt.Sprint(name, " = ", word), ir.Float, nil, leaf{op: ir.Const, data: []uint32{word}, input: name})
}

// Int is an int32 scalar constant.
func (b *Block) Int(v int) Expr {
	if v < math.MinInt32 || v > math.MaxInt32 {
		failf("%d does not fit an int32", v)
	}
	return b.constant(ir.Int, []uint32{uint32(v)}, nil)
}

// Const is a constant array, given in row-major order. All seeds share it.
func (b *Block) Const(values []float32, shape ...int) Expr {
	return b.constant(ir.Float, Words(values), shape)
}

// Zeros is a float array of zeros.
func (b *Block) Zeros(shape ...int) Expr { return b.Float(0).Broadcast(shape...) }

// Iota is the integers from 0 to n-1.
func (b *Block) Iota(n int) Expr { return b.leaf("", ir.Int, []int{n}, leaf{op: ir.Iota}) }

// Set replaces a buffer at the end of the block. The value is broadcast to the
// buffer's shape.
func (b *Block) Set(buffer *Buffer, value Operand) {
	b.mustBeWritable(buffer)
	b.writes = append(b.writes, write{buffer: buffer, value: b.operand(value, buffer.Type).Broadcast(buffer.Shape...).node})
}

// SetAt replaces entries along a buffer's first axis, in place, at the end of the
// block. It is the inverse of [Expr.At]: index is an integer scalar or array, and
// value is broadcast to the index's shape followed by that of an entry. Indices
// are clamped to the axis, and of equal ones the last wins.
func (b *Block) SetAt(buffer *Buffer, index, value Operand) {
	b.mustBeWritable(buffer)
	if len(buffer.Shape) == 0 {
		failf("buffer %q is a scalar, and has no entries", buffer.Name)
	}
	at := b.operand(index, ir.Int)
	entries := b.operand(value, buffer.Type).Broadcast(slices.Concat(at.Shape(), buffer.Shape[1:])...)
	b.writes = append(b.writes, write{buffer: buffer, value: entries.node, index: at.node})
}

// SetElements is [Block.SetAt] for single elements, which the index counts in row-major order.
func (b *Block) SetElements(buffer *Buffer, index, value Operand) {
	b.mustBeWritable(buffer)
	at := b.operand(index, ir.Int)
	b.writes = append(b.writes, write{buffer: buffer, value: b.operand(value, buffer.Type).Broadcast(at.Shape()...).node, index: at.node})
}

func (b *Block) mustOwn(buffer *Buffer) {
	if err := b.module.lowered.CheckBuffer(buffer); err != nil {
		failf("%w", err)
	}
}

func (b *Block) mustBeWritable(buffer *Buffer) {
	b.mustOwn(buffer)
	if b.module.counters[buffer] {
		failf("%q is a loop's counter, which only the loop sets", buffer.Name)
	}
	if slices.ContainsFunc(b.writes, func(w write) bool { return w.buffer == buffer }) {
		failf("buffer %q is written twice in one block", buffer.Name)
	}
}

// Wrap makes an expression of a plain Gorgonia operation's results:
//
//	y := b.Wrap(gorgonia.Cube(x.Node()))
func (b *Block) Wrap(node *gorgonia.Node, err error) Expr {
	if err != nil {
		failf("%w", err)
	}
	if node.Graph() != b.graph {
		failf("%s is not a node of this block's graph", node.Name())
	}
	return Expr{b, node}
}

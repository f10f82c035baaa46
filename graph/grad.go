package graph

import (
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/shoal-rl/shoal/graph/ir"
)

// Grad differentiates a scalar loss by buffers that [Block.Get] has read.
//
// Gorgonia keeps one derivative for each node, so a second Grad through a node
// would reuse the first one's. That is an error: add the losses up, or use two blocks.
func (b *Block) Grad(loss Expr, params ...Expr) []Expr {
	loss = b.operand(loss, ir.Float)
	if loss.Size() != 1 {
		failf("a loss is a scalar, but this one has the shape %v", loss.Shape())
	}
	loss = loss.Reshape()

	nodes := make(gorgonia.Nodes, len(params))
	for i, p := range params {
		nodes[i] = b.operand(p, ir.Float).node
		if l := b.leaves[p.node]; l == nil || l.op != ir.Load {
			failf("parameter %d of Grad is not a buffer's content", i)
		}
	}
	path := map[*gorgonia.Node]bool{}
	b.findPath(loss.node, nodes, path)
	for _, node := range nodes {
		if !path[node] {
			failf("the loss has no gradient by %q", b.leaves[node].buffer.Name)
		}
	}
	for node, onPath := range path {
		if onPath && node.Deriv() != nil {
			failf("a second Grad goes through nodes of the first, which Gorgonia gets wrong; use one loss, or two blocks")
		}
		b.differentiated[node] = b.differentiated[node] || onPath
	}

	gradients, err := gorgonia.Grad(loss.node, nodes...)
	if err != nil {
		failf("%w", err)
	}
	result := make([]Expr, len(params))
	for i, gradient := range gradients {
		result[i] = Expr{b, gradient}.Reshape(params[i].Shape()...)
	}
	return result
}

// GradOrZero is [Block.Grad] for parameters on which the loss need not depend. Their gradients are zeros.
func (b *Block) GradOrZero(loss Expr, params ...Expr) []Expr {
	nodes := make(gorgonia.Nodes, len(params))
	for i, p := range params {
		nodes[i] = p.Node()
	}
	path := map[*gorgonia.Node]bool{}
	b.findPath(loss.Node(), nodes, path)

	var found []Expr
	if reached := slices.DeleteFunc(slices.Clone(params), func(p Expr) bool { return !path[p.node] }); len(reached) > 0 {
		found = b.Grad(loss, reached...)
	}
	gradients := make([]Expr, len(params))
	for i, p := range params {
		gradients[i] = b.Zeros(p.Shape()...)
		if path[p.node] {
			gradients[i], found = found[0], found[1:]
		}
	}
	return gradients
}

// GradTo is x, but its gradient goes to y, of the same shape, after edit has changed it.
// The name tells it from other edits between the same two expressions.
func (x Expr) GradTo(y Expr, name string, edit func(grad Expr) Expr) Expr {
	if !slices.Equal(x.Shape(), y.Shape()) {
		failf("a gradient of the shape %v cannot go to the shape %v", x.Shape(), y.Shape())
	}
	return x.block.apply(op{
		name: "gradient to " + name, result: ir.Float, shape: x.Shape(),
		do:    func(out []uint32, args [][]uint32) { copy(out, args[0]) },
		lower: lowerIdentity,
		diff:  map[int]func(Expr) Expr{1: edit},
	}, x.as(ir.Float), y.as(ir.Float))
}

// findPath records, for each node under node, whether a gradient flows through
// it to one of params.
func (b *Block) findPath(node *gorgonia.Node, params gorgonia.Nodes, path map[*gorgonia.Node]bool) bool {
	if onPath, seen := path[node]; seen {
		return onPath
	}
	onPath := slices.Contains(params, node)
	if args := b.children(node); len(args) > 0 {
		op, ok := node.Op().(gorgonia.SDOp)
		if !ok {
			failf("Gorgonia cannot differentiate %v", node.Op())
		}
		for i, differentiable := range op.DiffWRT(len(args)) {
			if differentiable && b.findPath(args[i], params, path) {
				onPath = true
			}
		}
	}
	if onPath && node.Op() != nil {
		if err := checkGradient(node.Op()); err != nil {
			failf("%w", err)
		}
	}
	path[node] = onPath
	return onPath
}

// children lists a node's arguments in order.
func (b *Block) children(node *gorgonia.Node) []*gorgonia.Node {
	var args []*gorgonia.Node
	for it := b.graph.From(node.ID()); it.Next(); {
		args = append(args, it.Node().(*gorgonia.Node))
	}
	return args
}

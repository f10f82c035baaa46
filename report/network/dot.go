package network

import (
	"fmt"
	"math"
	"strings"

	"github.com/shoal-rl/shoal/graph/ir"
)

// DOT is the graph of one decision as executors are given it, in the language of
// Graphviz. Boxes are buffers, and each operation shows how many values it gives.
func (a *Agent) DOT(name string) string {
	var dot strings.Builder
	fmt.Fprintf(&dot, "digraph %q {\n\tlabel=%[1]q; labelloc=t\n\tnode [fontname=Helvetica, fontsize=11]\n", name)
	for i, block := range ir.Blocks(a.decision) {
		for _, n := range block.Nodes {
			if isNumber(n) {
				continue
			}
			fmt.Fprintf(&dot, "\tb%dn%d [label=%q, %s]\n", i, n.ID, label(n), style(n))
			for _, arg := range n.Args {
				if !isNumber(arg) {
					fmt.Fprintf(&dot, "\tb%dn%d -> b%[1]dn%[3]d\n", i, arg.ID, n.ID)
				}
			}
		}
	}
	return dot.String() + "}\n"
}

// isNumber reports a constant that is written in its users' labels.
func isNumber(n *ir.Node) bool { return n.Op == ir.Const && n.Size == 1 }

func label(n *ir.Node) string {
	if n.Buffer != nil {
		return n.Buffer.Name + "\n" + Shape(n.Buffer)
	}
	text := n.Op.String()
	switch n.Op {
	case ir.Map:
		text = n.Fn.String()
	case ir.Reduce:
		text += " " + n.Fn.String()
	}
	var args []string
	numbers := false
	for _, arg := range n.Args {
		switch {
		case !isNumber(arg):
			args = append(args, "·")
			continue
		case arg.Type == ir.Int:
			args = append(args, fmt.Sprint(int32(arg.Data[0])))
		default:
			args = append(args, fmt.Sprintf("%.4g", math.Float32frombits(arg.Data[0])))
		}
		numbers = true
	}
	if numbers {
		text += "(" + strings.Join(args, ", ") + ")"
	}
	return fmt.Sprintf("%s\n%d", text, n.Size)
}

func style(n *ir.Node) string {
	switch {
	case n.Buffer != nil:
		return "shape=box, style=filled, fillcolor=lightgrey"
	case n.K > 0:
		return "style=filled, fillcolor=lightblue"
	}
	return "color=grey40"
}

// Network is shoal with one more network, written in plain Gorgonia operations:
// gated linear units, x·W ⊙ σ(x·V). Its gradient and its kernels are derived.
package main

import (
	"os"
	"strconv"

	"gorgonia.org/gorgonia"

	"github.com/shoal-rl/shoal/cli"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// gated maps rows of inputs to rows of features. Each learner adds its own outputs.
func gated(n *models.Net, x graph.Expr) graph.Expr {
	for i, width := range n.Hidden {
		layer := strconv.Itoa(i)
		w, v := n.Weight(layer+".w", x.Dim(1), width, 1), n.Weight(layer+".v", x.Dim(1), width, 1)

		value := gorgonia.Must(gorgonia.Mul(x.Node(), w.Node()))
		gate := gorgonia.Must(gorgonia.Sigmoid(gorgonia.Must(gorgonia.Mul(x.Node(), v.Node()))))
		x = n.Drop(x.Block().Wrap(gorgonia.HadamardProd(value, gate)))
	}
	return x
}

func main() {
	models.Register("gated", "Gated linear units.", gated)
	os.Exit(cli.Main())
}

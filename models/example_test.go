package models_test

import (
	"fmt"
	"strconv"

	"gorgonia.org/gorgonia"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// gated has gated linear units, x·W ⊙ σ(x·V), in plain Gorgonia operations.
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

func init() { models.Register("gated", "Gated linear units.", gated) }

// Once a network is registered, any deep agent in a config can say network: gated.
func ExampleRegister() {
	a := models.Architecture{Network: "gated", Hidden: []int{8}, Init: "he"}
	for _, p := range a.New(graph.NewModule(), "actor", models.Inputs{Width: 2}, 3).Params() {
		fmt.Println(p.Name, p.Shape)
	}
	// Output:
	// actor.0.w [2 8]
	// actor.0.v [2 8]
	// actor.1.weight [8 3]
	// actor.1.bias [3]
}

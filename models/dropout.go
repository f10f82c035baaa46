package models

import (
	"fmt"

	"github.com/shoal-rl/shoal/graph"
)

// Dropout leaves hidden units out at random, and scales up the rest so that their
// mean stays the same (Srivastava et al., 2014). The zero value leaves all in.
type Dropout struct {
	Rate float64
	Name string     // of the random numbers, used once in a module
	Step graph.Expr // an integer scalar that differs in every update
}

func (d Dropout) apply(x graph.Expr, layer int) graph.Expr {
	if d.Rate == 0 {
		return x
	}
	draw := x.Block().Random(fmt.Sprintf("%s/dropout/%d", d.Name, layer), d.Step)
	return draw.Uniform(x.Shape()...).Lt(d.Rate).Select(0, x.Mul(1/(1-d.Rate)))
}

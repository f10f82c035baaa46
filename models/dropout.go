package models

import "github.com/shoal-rl/shoal/graph"

// Dropout says which hidden units a training pass leaves out (Srivastava et al.,
// 2014); the rest are scaled up so that their mean stays the same. Set Step or Keys.
// The zero value leaves all in.
type Dropout struct {
	// Step is an integer scalar that differs in every update. It serves a network
	// that has one training pass in its module.
	Step graph.Expr
	// Keys has one of [DropoutKeys] for each row. A row loses the same units
	// whenever it comes with the same key, so a policy can be trained as it acted.
	Keys graph.Expr
}

// DropoutKeys draws a key for each row: a whole number, as a float.
func DropoutKeys(draw graph.Draw, rows int) graph.Expr { return draw.Below(1<<24, rows).Float() }

func (d Dropout) apply(x graph.Expr, rate float64, purpose string) graph.Expr {
	var uniform graph.Expr
	switch {
	case rate == 0 || d == Dropout{}:
		return x
	case d.Keys != graph.Expr{}:
		uniform = d.Keys.Int().Uniforms(purpose, x.Shape()[1:]...)
	default:
		uniform = x.Block().Random(purpose, d.Step).Uniform(x.Shape()...)
	}
	dropped := uniform.Lt(graph.Input("dropout", rate))
	return dropped.Select(0, x.Mul(graph.Input("dropout scale", 1/(1-rate))))
}

package models

import (
	"math"
	"slices"

	"github.com/shoal-rl/shoal/graph"
)

const (
	beta1 = 0.9
	beta2 = 0.999
)

// adam is the method of Kingma and Ba (2015).
type adam struct {
	epsilon       float64
	first, second []*graph.Buffer
}

func newAdam(o Optimiser, m *graph.Module, params []*graph.Buffer) method {
	a := &adam{epsilon: o.AdamEpsilon}
	for _, p := range params {
		a.first = append(a.first, m.Float(p.Name+".m", p.Shape...))
		a.second = append(a.second, m.Float(p.Name+".v", p.Shape...))
	}
	return a
}

func (a *adam) state() []*graph.Buffer { return slices.Concat(a.first, a.second) }

// directions rearranges m̂/(√v̂ + ε) as (√c₂/c₁)·m/(√v + ε√c₂), with cᵢ = 1 − βᵢᵗ,
// so that the bias corrections are computed once and not for every weight.
func (a *adam) directions(gradients []graph.Expr, updates graph.Expr) ([]graph.Expr, graph.Expr) {
	b := updates.Block()
	t := updates.Float().Add(1)
	correction := func(beta float64) graph.Expr { return t.Mul(math.Log(beta)).Expm1().Neg() }
	root := correction(beta2).Sqrt()

	directions := make([]graph.Expr, len(gradients))
	for i, g := range gradients {
		// A dead unit's moments would decay into denormals, which are slow.
		m := b.Get(a.first[i]).Mul(beta1).Add(g.Mul(1 - beta1)).Flush()
		v := b.Get(a.second[i]).Mul(beta2).Add(g.Square().Mul(1 - beta2)).Flush()
		b.Set(a.first[i], m)
		b.Set(a.second[i], v)
		directions[i] = m.Div(v.Sqrt().Add(root.Mul(graph.Input("adam epsilon", a.epsilon))))
	}
	return directions, root.Div(correction(beta1))
}

package algos

import (
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// conjugate solves (F + damping·I)·x = g by conjugate gradient, given only
// products with F. A vector is a list of arrays, shaped like a network's parameters.
type conjugate struct {
	x, residual, direction []*graph.Buffer
	// curvature is xᵀ(F + damping·I)·x, which the rounds build up at no cost.
	curvature *graph.Buffer
}

func newConjugate(m *graph.Module, params []*graph.Buffer) *conjugate {
	return &conjugate{like(m, params, "step"), like(m, params, "residual"), like(m, params, "direction"), m.Float("curvature")}
}

func (c *conjugate) start(g []graph.Expr) {
	b := g[0].Block()
	for _, x := range c.x {
		b.Set(x, 0)
	}
	write(c.residual, g)
	write(c.direction, g)
	b.Set(c.curvature, 0)
}

// step makes one round, given F·direction. Once a seed is solved, its rounds change nothing.
func (c *conjugate) step(product []graph.Expr, damping float64) {
	b := product[0].Block()
	r, p := models.Read(b, c.residual), models.Read(b, c.direction)
	product = addScaled(product, b.Input("damping", damping), p)
	alpha := ratio(dot(r, r), dot(p, product))
	next := addScaled(r, alpha.Neg(), product)

	write(c.x, addScaled(models.Read(b, c.x), alpha, p))
	write(c.residual, next)
	write(c.direction, addScaled(next, ratio(dot(next, next), dot(r, r)), p))
	b.Set(c.curvature, b.Get(c.curvature).Add(alpha.Mul(dot(r, r))))
}

// ratio is x/y, or 0 where y has vanished.
func ratio(x, y graph.Expr) graph.Expr { return y.Lt(1e-20).Select(0, x.Div(y)) }

func dot(x, y []graph.Expr) graph.Expr {
	sum := x[0].Mul(y[0]).Sum()
	for i := 1; i < len(x); i++ {
		sum = sum.Add(x[i].Mul(y[i]).Sum())
	}
	return sum
}

// addScaled is x + scale·y.
func addScaled(x []graph.Expr, scale graph.Expr, y []graph.Expr) []graph.Expr {
	sums := make([]graph.Expr, len(x))
	for i := range x {
		sums[i] = x[i].Add(y[i].Mul(scale))
	}
	return sums
}

// like declares a buffer in the shape of each parameter.
func like(m *graph.Module, params []*graph.Buffer, suffix string) []*graph.Buffer {
	buffers := make([]*graph.Buffer, len(params))
	for i, p := range params {
		buffers[i] = m.Float(p.Name+"."+suffix, p.Shape...)
	}
	return buffers
}

func write(buffers []*graph.Buffer, values []graph.Expr) {
	for i, buffer := range buffers {
		values[i].Block().Set(buffer, values[i])
	}
}

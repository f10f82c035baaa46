package models

import (
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/graph"
)

// An Init adds the steps that give a parameter its first values.
type Init func(s *graph.Steps, param *graph.Buffer)

// Constant starts every entry at the value.
func Constant(value float64) Init {
	return func(s *graph.Steps, param *graph.Buffer) { s.Block(func(b *graph.Block) { b.Set(param, value) }) }
}

// initialisers draw a matrix of shape [inputs, outputs].
var initialisers = map[string]func(s *graph.Steps, weight *graph.Buffer, gain float64){"he": He, "orthogonal": Orthogonal}

// random draws a matrix by the architecture's initialiser. It panics if that is unknown.
func (a Architecture) random(gain float64) Init {
	return func(s *graph.Steps, weight *graph.Buffer) {
		if initialisers[a.Init] == nil {
			panic(fmt.Sprintf("models: init %q is unknown", a.Init))
		}
		initialisers[a.Init](s, weight, gain)
	}
}

// He draws independent normal weights with deviation gain/√inputs.
func He(s *graph.Steps, weight *graph.Buffer, gain float64) {
	s.Block(func(b *graph.Block) {
		deviation := gain / math.Sqrt(float64(weight.Shape[0]))
		b.Set(weight, b.Random("init/"+weight.Name, 0).Normal(weight.Shape...).Mul(deviation))
	})
}

// Orthogonal draws gain times a matrix whose rows or columns, whichever are
// fewer, are orthonormal, uniformly among all such.
//
// It reflects the identity once for each of them (Stewart's method). That needs
// no memory beside the weights, and unlike Gram-Schmidt it stays orthogonal to
// rounding however unlucky the draw.
func Orthogonal(s *graph.Steps, weight *graph.Buffer, gain float64) {
	rows, columns := weight.Shape[0], weight.Shape[1]
	s.Block(func(b *graph.Block) { b.Set(weight, b.Iota(rows).OneHot(columns).Mul(gain)) })
	// A large matrix takes several reflections for each trip through memory.
	// Spare ones in the last group meet only zeros, and change nothing.
	count := min(rows, columns)
	group := min(max(count/32, 1), 16)
	s.Reverse((count+group-1)/group, func(pass *graph.Buffer) {
		s.Block(func(b *graph.Block) {
			w := b.Get(weight)
			axes := b.Iota(group).Add(b.Get(pass).Mul(group))
			normals := householder(b.Random("init/"+weight.Name, b.Get(pass)), axes, max(rows, columns))
			for i := group - 1; i >= 0; i-- {
				v := normals.Slice(0, i, i+1).Reshape(-1)
				if rows <= columns {
					w = w.Sub(w.MatMul(v.Unsqueeze()).Mul(v))
				} else {
					w = w.Sub(v.Unsqueeze().Mul(w.Mul(v.Unsqueeze()).Sum(0)))
				}
			}
			b.Set(weight, w)
		})
	})
}

// householder returns a row v for each axis, for which I − vvᵀ reflects that axis onto
// a random direction among it and the later ones, and leaves the earlier alone.
func householder(draw graph.Draw, axes graph.Expr, n int) graph.Expr {
	position := axes.Block().Iota(n)
	axis := axes.Unsqueeze()
	squaredLength := func(x graph.Expr) graph.Expr { return x.Square().Sum(-1).Unsqueeze() }
	x := position.Lt(axis).Select(0, draw.Normal(axes.Size(), n))
	v := x.Sub(position.Eq(axis).Mul(squaredLength(x).Sqrt()))
	// Where the direction is the axis itself, there is nothing to reflect.
	half := squaredLength(v).Div(2)
	return half.Gt(1e-12).Select(v.Div(half.Sqrt()), 0)
}

package models

import (
	"math"

	"github.com/shoal-rl/shoal/graph"
)

// An initialiser adds the steps that draw a matrix of shape [inputs, outputs].
type initialiser func(s *graph.Steps, weight *graph.Buffer, gain float64)

var initialisers = map[string]initialiser{"he": He, "orthogonal": Orthogonal}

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
	s.Reverse(min(rows, columns), func(axis *graph.Buffer) {
		s.Block(func(b *graph.Block) {
			w := b.Get(weight)
			v := mirror(b.Random("init/"+weight.Name, b.Get(axis)), b.Get(axis), max(rows, columns))
			if rows <= columns {
				b.Set(weight, w.Sub(w.MatMul(v.Unsqueeze()).Mul(v)))
			} else {
				b.Set(weight, w.Sub(v.Unsqueeze().Mul(w.Mul(v.Unsqueeze()).Sum(0))))
			}
		})
	})
}

// mirror returns the v for which I − vvᵀ reflects the given axis onto a random
// direction among that axis and the later ones, and leaves the earlier alone.
func mirror(draw graph.Draw, axis graph.Expr, n int) graph.Expr {
	position := axis.Block().Iota(n)
	x := position.Lt(axis).Select(0, draw.Normal(n))
	v := x.Sub(position.Eq(axis).Mul(x.Square().Sum().Sqrt()))
	// Where the direction is the axis itself, there is nothing to reflect.
	half := v.Square().Sum().Div(2)
	return half.Gt(1e-12).Select(v.Div(half.Sqrt()), 0)
}

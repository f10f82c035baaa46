package supervised

import "github.com/shoal-rl/shoal/graph"

// Linear is least squares with an intercept. A feature that earlier ones already
// determine, as some must when the examples are too few, gets no weight.
type Linear struct{}

// Check implements [Model].
func (*Linear) Check(spec Spec) error { return spec.needTarget() }

// Parameters implements [Model].
func (*Linear) Parameters(spec Spec) int { return spec.Features + 1 }

// redundant is the share of a feature's variance, left unexplained by the
// earlier features, that float32 cannot tell from none.
const redundant = 1e-4

// Learner solves the normal equations by Gauss-Jordan elimination. It
// standardises the features first, which keeps their units out of the rounding.
func (*Linear) Learner(m *graph.Module, train Examples) Learner {
	n := train.X.Shape[1]
	centre, scale := m.Float("centre", n), m.Float("scale", n)
	intercept := m.Float("intercept")
	equations := m.Float("equations", n, n+1)
	weights := m.Float("weights", n, 1)
	standard := func(x graph.Expr) graph.Expr { return x.Sub(x.Block().Get(centre)).Div(x.Block().Get(scale)) }

	start := func(s *graph.Steps) {
		s.Block(func(b *graph.Block) {
			b.Set(centre, b.Get(train.X).Mean(0))
			b.Set(scale, deviation(b.Get(train.X)))
			b.Set(intercept, b.Get(train.Y).Mean())
		})
		s.Block(func(b *graph.Block) {
			x, y := standard(b.Get(train.X)), b.Get(train.Y).Sub(b.Get(intercept))
			b.Set(equations, x.Transpose().MatMul(graph.Concat(1, x, y.Unsqueeze())).Div(y.Size()))
		})
	}
	solve := func(s *graph.Steps) {
		s.Loop(n, func(feature *graph.Buffer) {
			s.Block(func(b *graph.Block) {
				a, k := b.Get(equations), b.Get(feature)
				pivot := a.At(k).At(k)
				row := pivot.Lt(redundant).Select(0, a.At(k).Div(pivot))
				column := a.Pick(k.Broadcast(n)).Unsqueeze()
				b.Set(equations, k.OneHot(n).Unsqueeze().Select(row, a.Sub(column.Mul(row))))
			})
		})
		s.Block(func(b *graph.Block) { b.Set(weights, b.Get(equations).Slice(1, n, n+1)) })
	}
	predict := func(x graph.Expr) graph.Expr {
		return standard(x).MatMul(x.Block().Get(weights)).Reshape(-1).Add(x.Block().Get(intercept))
	}
	return Learner{Start: start, Epoch: solve, Epochs: 1, Predict: predict, Learnt: []*graph.Buffer{weights, intercept}}
}

package supervised

import "github.com/shoal-rl/shoal/graph"

// PCA projects each row of a panel onto the leading principal components of the training rows.
//
// It finds them by orthogonal iteration. Where values are missing it fills them with its own reconstruction
// and starts again, which lowers the error on the values that are there, as a linear autoencoder would.
type PCA struct{ Bottleneck }

const (
	pcaIterations = 600
	// pcaRounds is how often the iterations stop to fill in missing values.
	pcaRounds = 30
	// pcaRidge is added to the covariance's diagonal. It moves no component, and keeps
	// them all defined when there are fewer rows than components. Assets have a variance near 1.
	pcaRidge = 1e-3
)

// Check implements [Model].
func (p *PCA) Check(spec Spec) error { return p.checkCode(spec) }

// Parameters implements [Model].
func (p *PCA) Parameters(spec Spec) int { return (p.CodeSize(spec) + 1) * spec.Features }

// Learner implements [Model].
func (p *PCA) Learner(m *graph.Module, train Examples) Learner {
	assets, code := train.Features, p.CodeSize(train.Spec)
	centre := m.Float("centre", assets)
	components := m.Float("components", code, assets)
	covariance := m.Float("covariance", assets, assets)
	filled := m.Float("filled", train.X.Shape...)

	project := func(x graph.Expr) graph.Expr {
		return x.Sub(x.Block().Get(centre)).MatMul(x.Block().Get(components).Transpose())
	}
	expand := func(codes graph.Expr) graph.Expr {
		return codes.MatMul(codes.Block().Get(components)).Add(codes.Block().Get(centre))
	}
	rebuild := func(x graph.Expr) graph.Expr { return expand(project(x)) }
	encode := func(x graph.Expr) graph.Expr { return project(train.fill(x, refills, rebuild)) }

	rounds := 1
	if train.Gaps {
		rounds = pcaRounds
	}
	start := func(s *graph.Steps) {
		s.Block(func(b *graph.Block) {
			b.Set(filled, orElse(b.Get(train.X), 0))
			b.Set(components, b.Random("components", 0).Shared().Normal(code, assets))
		})
	}
	round := func(s *graph.Steps) {
		s.Block(func(b *graph.Block) { b.Set(centre, b.Get(filled).Mean(0)) })
		s.Block(func(b *graph.Block) {
			x := b.Get(filled).Sub(b.Get(centre))
			b.Set(covariance, x.Transpose().MatMul(x).Div(train.Examples).Add(b.Iota(assets).OneHot(assets).Mul(pcaRidge)))
		})
		s.Loop(pcaIterations/rounds, func(*graph.Buffer) {
			s.Block(func(b *graph.Block) { b.Set(components, b.Get(components).MatMul(b.Get(covariance))) })
			orthonormalise(s, components)
		})
		if train.Gaps {
			s.Block(func(b *graph.Block) {
				x, codes := b.Get(train.X), project(b.Get(filled))
				b.Set(filled, orElse(x, refitted(expand(codes), codes, x)))
			})
		}
	}
	return Learner{
		Start: start, Epoch: round, Epochs: rounds, Learnt: []*graph.Buffer{components, centre},
		Predict: func(x graph.Expr) graph.Expr { return expand(encode(x)) }, Encode: encode,
	}
}

// refitted moves each asset's reconstruction towards least squares on the codes, over the rows that have the asset.
// Without it, one that is seldom there would take as many rounds to converge as it is rare.
func refitted(rebuilt, codes, x graph.Expr) graph.Expr {
	regressors := graph.Concat(1, codes, x.Block().Zeros(x.Dim(0), 1).Add(1))
	residuals := orElse(x, rebuilt).Sub(rebuilt)
	slopes := regressors.Transpose().MatMul(residuals).Div(regressors.Square().Transpose().MatMul(x.Finite()).Add(pcaRidge))
	// Each slope is fitted as if alone. This share of them cannot overshoot, however the regressors correlate.
	share := 2 / float64(regressors.Dim(1)+1)
	return rebuilt.Add(regressors.MatMul(slopes.Mul(share)))
}

// orthonormalise is the modified Gram-Schmidt process on a matrix's rows.
func orthonormalise(s *graph.Steps, matrix *graph.Buffer) {
	rows := matrix.Shape[0]
	s.Loop(rows, func(row *graph.Buffer) {
		s.Block(func(b *graph.Block) {
			all, i := b.Get(matrix), b.Get(row)
			unit := all.At(i).Div(all.At(i).Square().Sum().Sqrt())
			overlaps := b.Iota(rows).Gt(i).Select(all.Mul(unit).Sum(1), 0)
			b.Set(matrix, i.OneHot(rows).Unsqueeze().Select(unit, all.Sub(overlaps.Unsqueeze().Mul(unit))))
		})
	})
}

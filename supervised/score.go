package supervised

import (
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/graph"
)

// A Score is how one seed's model did. R² is a fraction: 1 less the squared
// error over the targets' own variation, and negative for a model that is worse
// than their mean. In a panel, each asset varies about its own mean.
type Score struct {
	Finite  bool    // false for a seed that diverged, whose figures mean nothing
	R2      float64 // on the test examples
	TrainR2 float64 // on the training examples, held-out ones included
	// Ceiling is the R² on the same test of a model that knows how the examples were made.
	// It is NaN unless the task is [Known], and for a code with more factors than its panel, which can copy noise.
	Ceiling float64
	// AUC is the probability that a planted error is reconstructed worse than a sound value of the test. It is NaN with none.
	AUC float64
	// Blocks spreads R2 over the test's blocks of time: their mean is R2, and they vary as it would.
	Blocks []float64
	// Findings is nil unless the task is a [Panel] and the seed is finite.
	Findings *Findings
}

// ScoreOf reads the score of a seed that the fit's Training returned.
func (f *Fit) ScoreOf(t algos.Trained) Score {
	test, train := float64(t.Metrics[0]), float64(t.Metrics[1])
	s := Score{Finite: t.Finite && test+train < math.Inf(1), R2: 1 - test, TrainR2: 1 - train, Ceiling: math.NaN(), AUC: math.NaN()}
	for _, excess := range t.Metrics[2 : 2+f.Blocks] {
		s.Blocks = append(s.Blocks, s.R2-float64(excess))
	}
	if _, ok := f.task.(Known); ok && f.Code <= f.task.Spec().Factors {
		s.Ceiling = 1 - float64(t.Metrics[2+f.Blocks])
	}
	if panel, ok := f.task.(Panel); ok && s.Finite {
		r := newReconstruction(t.Weights, panel.Spec())
		s.Finite = r.finite()
		if s.Finite {
			s.AUC = auc(r.tested())
			s.Findings = r.findings(panel.Labels())
		}
	}
	return s
}

// measure returns the metrics in the order that ScoreOf reads, and the test's features.
func (f *Fit) measure(b *graph.Block, l Learner, train Examples) (metrics []algos.Metric, x graph.Expr) {
	var y, noise graph.Expr
	known, isKnown := f.task.(Known)
	if isKnown {
		x, y, noise = known.TestWithNoise(b)
	} else {
		x, y = f.task.Test(b)
	}
	predicted := l.Predict(x)
	metrics = append([]algos.Metric{
		{Name: "unexplained", Value: unexplained(predicted, y)},
		{Name: "train_unexplained", Value: unexplained(l.Predict(b.Get(train.X)), b.Get(train.Y))},
	}, byBlock(predicted, y, f.Blocks)...)
	if isKnown {
		metrics = append(metrics, algos.Metric{Name: "unexplainable", Value: unexplained(y.Sub(noise), y)})
	}
	return metrics, x
}

// squaredErrors has one number for each row. A panel's is the sum over the assets that the row has.
func squaredErrors(predicted, y graph.Expr) graph.Expr {
	if len(y.Shape()) == 1 {
		return predicted.Sub(y).Square()
	}
	return y.Finite().Select(predicted.Sub(orElse(y, 0)), 0).Square().Sum(1)
}

// variation is each row's squared error about the targets' mean.
func variation(y graph.Expr) graph.Expr {
	if len(y.Shape()) == 1 {
		return y.Sub(y.Mean()).Square()
	}
	return squaredErrors(orElse(y, 0).Sum(0).Div(y.Finite().Sum(0).Max(1)), y)
}

// unexplained is 1 − R².
func unexplained(predicted, y graph.Expr) graph.Expr {
	return squaredErrors(predicted, y).Mean().Div(variation(y).Mean())
}

// byBlock has what each block of time adds to the unexplained share, to first order.
func byBlock(predicted, y graph.Expr, blocks int) (metrics []algos.Metric) {
	excess := squaredErrors(predicted, y).Sub(variation(y).Mul(unexplained(predicted, y))).Div(variation(y).Mean())
	rows := y.Dim(0)
	for i := range blocks {
		sum := excess.Slice(0, i*rows/blocks, (i+1)*rows/blocks).Sum()
		metrics = append(metrics, algos.Metric{Name: fmt.Sprint("block", i), Value: sum.Mul(float64(blocks) / float64(rows))})
	}
	return metrics
}

// variance is that of each column, over the rows.
func variance(x graph.Expr) graph.Expr { return x.Sub(x.Mean(0)).Square().Mean(0) }

// deviation is the root of the variance, or 1 for a constant.
func deviation(x graph.Expr) graph.Expr { return variance(x).Select(variance(x).Sqrt(), 1) }

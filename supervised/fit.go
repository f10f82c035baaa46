package supervised

import (
	"context"
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/internal/stats"
)

// Models holds the models that a config can name as agents.
var Models settings.Kinds[Model]

func init() {
	Models.Register("linear", "Least squares with an intercept. It has no keys.", &Linear{})
	Models.Register("mlp", "A network fitted by gradient descent, with dropout, early stopping and ensembles as options.", &MLP{})
}

// A Model is a pointer to a struct whose tagged fields are its keys.
type Model interface {
	// Check reports keys that do not suit each other or the task. It is cheap,
	// and its error starts with a key and a colon.
	Check(spec Spec) error
	// Parameters is the number of values that are fitted, in all of an ensemble.
	Parameters(spec Spec) int
	// Learner declares the model in the module that holds its examples.
	Learner(m *graph.Module, train Examples) Learner
}

// Examples are the buffers of a training set.
type Examples struct {
	X *graph.Buffer // [examples, features]
	Y *graph.Buffer // [examples]
}

// A Learner is a model within one module.
type Learner struct {
	// Start runs once the examples are there, and then Epoch runs Epochs times.
	Start, Epoch func(s *graph.Steps)
	Epochs       int
	// Predict returns a target for each row of features.
	Predict func(x graph.Expr) graph.Expr
	// Learnt is all that fitting changes. A seed has failed if any of it is not finite.
	Learnt []*graph.Buffer
}

// A Fit is the module that trains and tests one model on one task. Load its
// Module, and call Run.
type Fit struct {
	Module *graph.Module
	// Steps is examples × epochs, for each seed.
	Steps int
	// Blocks is the number of blocks of time that the test has. It is 0 unless the task is [Historical].
	Blocks int
	// Training is the part that fits.
	Training *algos.Training
}

// A Score is how one seed's model did. R² is a fraction: 1 less the squared
// error over the targets' own variation, and negative for a model that is worse
// than their mean.
type Score struct {
	Finite  bool    // false for a seed that diverged, whose figures mean nothing
	R2      float64 // on the test examples
	TrainR2 float64 // on the training examples, held-out ones included
	// Blocks spreads R2 over the test's blocks of time: their mean is R2, and they vary as it would.
	Blocks []float64
}

// NewFit builds the module, for a model that passed Check.
func NewFit(model Model, task Task) *Fit {
	m := graph.NewModule()
	spec := task.Spec()
	train := Examples{m.Float("train.x", spec.Examples, spec.Features), m.Float("train.y", spec.Examples)}
	l := model.Learner(m, train)
	blocks := 0
	if _, ok := task.(Historical); ok {
		blocks = stats.Blocks(spec.Tests)
	}
	training := algos.NewTraining(m, algos.Learner{
		Start: func(s *graph.Steps) {
			s.Block(func(b *graph.Block) {
				x, y := task.Train(b)
				b.Set(train.X, x)
				b.Set(train.Y, y)
			})
			l.Start(s)
		},
		Iterate: l.Epoch, Iterations: l.Epochs, Stride: spec.Examples, Learnt: l.Learnt,
		Measure: func(b *graph.Block) []algos.Metric {
			x, y := task.Test(b)
			predicted := l.Predict(x)
			return append([]algos.Metric{
				{Name: "unexplained", Value: unexplained(predicted, y)},
				{Name: "train_unexplained", Value: unexplained(l.Predict(b.Get(train.X)), b.Get(train.Y))},
			}, byBlock(predicted, y, blocks)...)
		},
	})
	return &Fit{m, training.Steps, blocks, training}
}

// unexplained is 1 − R².
func unexplained(predicted, y graph.Expr) graph.Expr {
	return predicted.Sub(y).Square().Mean().Div(variance(y))
}

// byBlock has what each block of time adds to the unexplained share, to first order.
func byBlock(predicted, y graph.Expr, blocks int) (metrics []algos.Metric) {
	excess := predicted.Sub(y).Square().Sub(y.Sub(y.Mean()).Square().Mul(unexplained(predicted, y))).Div(variance(y))
	rows := y.Size()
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

// Run fits and scores one wave of seeds on the machine that the module was loaded
// as. Report, unless nil, is told each further share of the work as it is done.
func (f *Fit) Run(ctx context.Context, machine graph.Machine, worker int, seeds []int, report func(share float64)) ([]Score, error) {
	wave, err := f.Training.Run(ctx, machine, worker, seeds, report)
	scores := make([]Score, len(wave))
	for i, t := range wave {
		scores[i] = ScoreOf(t)
	}
	return scores, err
}

// ScoreOf reads the score of a seed that a fit's Training returned.
func ScoreOf(t algos.Trained) Score {
	test, train := float64(t.Metrics[0]), float64(t.Metrics[1])
	s := Score{Finite: t.Finite && test+train < math.Inf(1), R2: 1 - test, TrainR2: 1 - train}
	for _, excess := range t.Metrics[2:] {
		s.Blocks = append(s.Blocks, s.R2-float64(excess))
	}
	return s
}

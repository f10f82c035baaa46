package supervised

import (
	"context"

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
	Models.Register("ewma", "Least squares on an exponential average of a series' past.", &EWMA{})
	Models.Register("har", "The HAR regression: least squares on a series' past over a day, a week and a month.", &HAR{})
	Models.Register("pca", "Principal components of a panel.", &PCA{})
	Models.Register("autoencoder", "A network that squeezes each row of a panel through a short code.", &Autoencoder{})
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

// An Encoder is a model of a [Panel].
type Encoder interface {
	Model
	CodeSize(spec Spec) int
}

// Examples are the buffers of a training set.
type Examples struct {
	Spec
	X *graph.Buffer // [examples, features]
	Y *graph.Buffer // [examples], or X itself in a panel
}

// NewExamples declares the buffers.
func NewExamples(m *graph.Module, spec Spec) Examples {
	x := m.Float("train.x", spec.Examples, spec.Features)
	if spec.Code > 0 {
		return Examples{spec, x, x}
	}
	return Examples{spec, x, m.Float("train.y", spec.Examples)}
}

// A Learner is a model within one module.
type Learner struct {
	// Start runs once the examples are there, and then Epoch runs Epochs times.
	Start, Epoch func(s *graph.Steps)
	Epochs       int
	// Predict returns a target for each row of features.
	Predict func(x graph.Expr) graph.Expr
	// Encode returns the code of each row. Only an [Encoder] has it.
	Encode func(x graph.Expr) graph.Expr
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
	// Code is the number of factors that the model keeps. It is 0 unless the task is a [Panel].
	Code int

	task Task
}

// NewFit builds the module, for a model that passed Check.
func NewFit(model Model, task Task) *Fit {
	m := graph.NewModule()
	task = TaskFor(model, task)
	spec := task.Spec()
	train := NewExamples(m, spec)
	l := model.Learner(m, train)
	f := &Fit{Module: m, task: task}
	if _, ok := task.(Historical); ok {
		f.Blocks = blocks(spec)
	}
	panel, isPanel := task.(Panel)
	var out outputs
	var readBack []*graph.Buffer
	if isPanel {
		f.Code = model.(Encoder).CodeSize(spec)
		out = newOutputs(m, spec, f.Code)
		readBack = out.buffers()
	}
	f.Training = algos.NewTraining(m, algos.Learner{
		Start: func(s *graph.Steps) {
			s.Block(func(b *graph.Block) {
				x, y := task.Train(b)
				b.Set(train.X, x)
				if !isPanel {
					b.Set(train.Y, y)
				}
			})
			l.Start(s)
		},
		Iterate: l.Epoch, Iterations: l.Epochs, Stride: spec.Examples, Learnt: l.Learnt, Weights: readBack,
		Measure: func(b *graph.Block) []algos.Metric {
			metrics, test := f.measure(b, l, train)
			if isPanel { // training never reads the outputs, so looking changes none of it
				out.write(l, panel, b.Get(train.X), test)
			}
			return metrics
		},
	})
	f.Steps = f.Training.Steps
	return f
}

// blocks is the number of blocks of time in a test. Each is several targets long, so that few targets straddle two.
func blocks(spec Spec) int {
	return min(stats.Blocks(spec.Tests), max(1, spec.Tests/max(1, 5*spec.Overlap)))
}

// Run fits and scores one wave of seeds on the machine that the module was loaded
// as. Report, unless nil, is told each further share of the work as it is done.
func (f *Fit) Run(ctx context.Context, machine graph.Machine, worker int, seeds []int, report func(share float64)) ([]Score, error) {
	wave, err := f.Training.Run(ctx, machine, worker, seeds, report)
	scores := make([]Score, len(wave))
	for i, t := range wave {
		scores[i] = f.ScoreOf(t)
	}
	return scores, err
}

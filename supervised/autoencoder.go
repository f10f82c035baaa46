package supervised

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/models"
)

// An Autoencoder squeezes each row of a panel through a short code, and minimises half the squared error of what comes out.
// Its decoder has the encoder's hidden layers in reverse.
type Autoencoder struct {
	Bottleneck
	Linear    bool    `key:"linear" default:"false" help:"Leave out the hidden layers, so that it finds what pca finds. It then fits every row, with no early stopping."`
	Denoising float64 `key:"denoising" default:"0" range:"[0, 10]" unit:"deviations" help:"Normal noise that is added to each input in training, and not to its target."`

	Passes              `defaults:"epochs=100 batch=64 early_stopping=true holdout=0.1 patience=50"`
	models.Architecture `defaults:"hidden=[32,32] activation=gelu"`
	models.Optimiser    `defaults:"rate=0.01"`
}

// halves returns the architectures of the encoder and the decoder. A code is no sequence, so a sequence network only encodes.
func (a *Autoencoder) halves() (encoder, decoder models.Architecture) {
	encoder = a.Architecture
	if a.Linear {
		encoder.Hidden = nil
	}
	decoder = encoder
	if a.Window > 0 {
		settings.SetDefaults(&decoder)
		decoder.Activation = encoder.Activation
	}
	decoder.Hidden = slices.Clone(encoder.Hidden)
	slices.Reverse(decoder.Hidden)
	return encoder, decoder
}

// passes holds no rows out of a linear autoencoder, which can overfit no more than PCA does.
func (a *Autoencoder) passes() *Passes {
	passes := a.Passes
	passes.EarlyStopping = passes.EarlyStopping && !a.Linear
	return &passes
}

// Check implements [Model].
func (a *Autoencoder) Check(spec Spec) error {
	if err := cmp.Or(a.checkCode(spec), a.passes().check(spec), a.checkLinear()); err != nil {
		return err
	}
	encoder, decoder := a.halves()
	code := a.CodeSize(spec)
	rows := spec.Examples + spec.Tests
	return cmp.Or(encoder.Check(a.inputs(spec.Features), code, rows), decoder.Check(models.Inputs{Width: code}, spec.Features, rows))
}

func (a *Autoencoder) checkLinear() error {
	if a.Linear && a.Network != "mlp" {
		return fmt.Errorf("linear: it leaves no layer of %s; allowed: linear: false, or network: mlp", a.Network)
	}
	return nil
}

// Parameters implements [Model].
func (a *Autoencoder) Parameters(spec Spec) int {
	return models.Count(a.newCodec(graph.NewModule(), "", spec).Params())
}

// Learner implements [Model].
func (a *Autoencoder) Learner(m *graph.Module, train Examples) Learner {
	// Early stopping holds out rows from all through time. The last ones may be all that a young asset has.
	shuffled := m.Float("shuffled", train.X.Shape...)
	only := recipe{
		Passes: a.passes(), optimiser: a.Optimiser, train: Examples{train.Spec, shuffled, shuffled},
		newNetwork:    func(name string) models.Network { return a.newCodec(m, name, train.Spec) },
		squaredErrors: squaredErrors,
	}.newMember(m, "network")
	kept := only.kept.(*codec)
	start := func(s *graph.Steps) {
		s.Block(func(b *graph.Block) {
			b.Set(shuffled, b.Get(train.X).At(b.Random("holdout", 0).Permute(b.Iota(train.Examples), train.Examples)))
		})
		only.network.Initialise(s, 1)
	}
	return Learner{Start: start, Epoch: only.epoch, Epochs: a.Epochs, Predict: kept.Forward, Encode: kept.encode, Learnt: kept.Params()}
}

// A codec is an encoder and a decoder, as one [models.Network].
type codec struct {
	encoder, decoder models.Network
	denoising        float64
	spec             Spec
}

func (a *Autoencoder) newCodec(m *graph.Module, name string, spec Spec) *codec {
	encoder, decoder := a.halves()
	return &codec{
		encoder:   encoder.New(m, name+".encoder", a.inputs(spec.Features), a.CodeSize(spec)),
		decoder:   decoder.New(m, name+".decoder", models.Inputs{Width: a.CodeSize(spec)}, spec.Features),
		denoising: a.Denoising, spec: spec,
	}
}

// trainingRefills is fewer than a test's, since each costs a pass in every update.
const trainingRefills = 2

// fill gives missing values the network's own guesses.
func (c *codec) fill(x graph.Expr, rounds int) graph.Expr {
	return c.spec.fill(x, rounds, func(x graph.Expr) graph.Expr { return c.decoder.Forward(c.encoder.Forward(x)) })
}

func (c *codec) encode(x graph.Expr) graph.Expr { return c.encoder.Forward(c.fill(x, refills)) }

func (c *codec) Forward(x graph.Expr) graph.Expr { return c.decoder.Forward(c.encode(x)) }

func (c *codec) Train(x graph.Expr, dropout models.Dropout) graph.Expr {
	x = c.fill(x, trainingRefills)
	if c.denoising > 0 {
		noise := x.Block().Random("denoising", dropout.Step).Normal(x.Shape()...)
		x = x.Add(noise.Mul(graph.Input("denoising", c.denoising)))
	}
	return c.decoder.Train(c.encoder.Train(x, dropout), dropout)
}

func (c *codec) Params() []*graph.Buffer {
	return slices.Concat(c.encoder.Params(), c.decoder.Params())
}

func (c *codec) Initialise(s *graph.Steps, gain float64) {
	c.encoder.Initialise(s, gain)
	c.decoder.Initialise(s, gain)
}

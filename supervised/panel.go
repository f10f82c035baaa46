package supervised

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/shoal-rl/shoal/graph"
)

// A Panel is a task whose rows are their own targets. Each column is an asset, scaled to
// a mean near 0 and a deviation near 1, and a missing value is NaN.
type Panel interface {
	Task
	Labels() Labels
	planting() Planting
}

// Labels say what a panel's columns and rows stand for.
type Labels struct {
	Assets []string
	// Centres and Scales turn an asset's values back into its own units.
	Centres, Scales []float64
	// Dates name the rows whose factors are written out. They start at the row First,
	// counting through the training rows and then the test's.
	Dates []string
	First int
	Notes []string // a sentence for each thing that was left out
}

// maxAssets keeps a covariance matrix small.
const maxAssets = 1024

// A Bottleneck holds the key for the size of a model's code.
type Bottleneck struct {
	Code int `key:"code" default:"0" range:"[0, 256]" unit:"factors" help:"Numbers that a row is squeezed into; 0 takes data.code."`
}

// CodeSize is the number of factors that the model keeps of a panel.
func (k Bottleneck) CodeSize(spec Spec) int { return cmp.Or(k.Code, spec.Code) }

func (k Bottleneck) checkCode(spec Spec) error {
	if spec.Code == 0 {
		return errors.New("kind: it reconstructs a panel, and this data has a target to predict; allowed: data of kind factors or panel")
	}
	if k.CodeSize(spec) >= spec.Features {
		return fmt.Errorf("code: %d factors would copy the %d assets; allowed: up to %d, here or in data.code",
			k.CodeSize(spec), spec.Features, spec.Features-1)
	}
	return nil
}

// needTarget refuses a panel.
func (s Spec) needTarget() error {
	if s.Code > 0 {
		return errors.New("kind: it predicts a target, and a panel has none; allowed: pca or autoencoder")
	}
	return nil
}

// refills is how often a model improves its guesses of missing values before it encodes a row.
const refills = 8

// fill replaces missing values: by 0, and then in each round by the reconstruction of the row so far.
func (s Spec) fill(x graph.Expr, rounds int, rebuild func(graph.Expr) graph.Expr) graph.Expr {
	if !s.Gaps {
		return x
	}
	filled := orElse(x, 0)
	for range rounds {
		filled = orElse(x, rebuild(filled)).StopGrad()
	}
	return filled
}

// orElse is x, and the other where x is missing.
func orElse(x graph.Expr, other graph.Operand) graph.Expr { return x.Finite().Select(x, other) }

// Planting holds the keys of the errors that are planted in a panel, to see whether a model finds them.
type Planting struct {
	ErrorRate float64 `key:"error_rate" default:"0" range:"[0, 0.5]" help:"Share of the values that get an error, in a copy of the test rows. R² is measured without them."`
	ErrorSize float64 `key:"error_size" default:"6" range:"(0, 1000]" unit:"deviations" help:"Size of a planted error, up or down, in its asset's deviations."`
}

func (p Planting) planting() Planting { return p }

// PlantsErrors reports whether a task is a panel that has planted errors.
func PlantsErrors(task Task) bool {
	panel, ok := task.(Panel)
	return ok && panel.planting().ErrorRate > 0
}

// errors draws what is added to each value of the test. Most are 0.
func (p Planting) errors(b *graph.Block, shape ...int) graph.Expr {
	chosen := b.Random("errors/places", 0).Uniform(shape...).Lt(graph.Input("error rate", p.ErrorRate))
	signs := b.Random("errors/signs", 0).Uniform(shape...).Lt(0.5).Select(-1, 1)
	return chosen.Mul(signs).Mul(graph.Input("error size", p.ErrorSize))
}

// checkPanelSize refuses a panel that is too large for one seed's memory.
func checkPanelSize(spec Spec, remedy string) error {
	const most = mostValues / 8 // a fit keeps several copies
	if rows := spec.Examples + spec.Tests; rows*spec.Features > most {
		return fmt.Errorf("examples: %d rows of %d assets make over %d values; allowed: fewer %s", rows, spec.Features, most, remedy)
	}
	return nil
}

package models_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/models"
)

// oneRow is a batch of a single row.
func oneRow(b *graph.Block, values ...float32) graph.Expr { return b.Const(values, 1, len(values)) }

// ofOutputs evaluates, on the CPU, a function of outputs that repeat one row and can be differentiated by.
func ofOutputs(t *testing.T, rows int, outputs []float32, f func(b *graph.Block, x graph.Expr) graph.Expr) []float32 {
	t.Helper()
	m := graph.NewModule()
	x := m.Float("x", rows, len(outputs))
	p := testutil.Output(m, "y", func(b *graph.Block) graph.Expr { return f(b, b.Get(x)).Float() })
	return testutil.Start(t, cpu.New(1), m, 1).Set("x", slices.Repeat(outputs, rows)...).Run(p, 1).Get("y")
}

// sideBySide joins the values of a single row.
func sideBySide(values ...graph.Expr) graph.Expr {
	for i, v := range values {
		values[i] = v.Float().Reshape(-1)
	}
	return graph.Concat(0, values...)
}

func logitsOf(weights ...float64) (logits []float32) {
	for _, w := range weights {
		logits = append(logits, float32(math.Log(w)))
	}
	return logits
}

// normalOf is the distribution that a Gaussian makes of two outputs.
func normalOf(mean, free float64) distuv.Normal {
	limit := 5.0
	if free > 0 {
		limit = 2
	}
	return distuv.Normal{Mu: mean, Sigma: math.Exp(limit * math.Tanh(free/limit))}
}

// policies each take six outputs.
var policies = map[string]func(x graph.Expr) models.Distribution{
	"categorical": func(x graph.Expr) models.Distribution { return models.NewCategorical(x) },
	"masked": func(x graph.Expr) models.Distribution {
		return models.NewCategorical(x).Masked(oneRow(x.Block(), 1, 0, 1, 1, 0, 1))
	},
	"multi":    func(x graph.Expr) models.Distribution { return models.NewMultiCategorical(x, []int{2, 1, 3}) },
	"gaussian": func(x graph.Expr) models.Distribution { return models.NewGaussian(x) },
	"squashed": func(x graph.Expr) models.Distribution { return models.NewSquashedGaussian(x) },
}

var sixOutputs = []float32{0.3, -0.8, 1.1, -1, 0, 0.7}

func TestCategoricalByHand(t *testing.T) {
	got := ofOutputs(t, 1, logitsOf(1, 4, 2, 1), func(b *graph.Block, x graph.Expr) graph.Expr {
		all, uniform := models.NewCategorical(x), models.NewCategorical(b.Zeros(1, 4))
		some, third := all.Masked(oneRow(b, 1, 0, 1, 1)), b.Const([]float32{2}, 1)
		return sideBySide(
			all.LogProb(third), all.Entropy(), all.Mode(), all.KL(uniform),
			some.LogProb(third), some.Entropy(), some.Mode(), models.CategoricalOf(some.LogProbs()).KL(all))
	})
	const bit = math.Ln2
	testutil.Near(t, "values", got, 1e-5, -2*bit, 1.75*bit, 1, 0.25*bit, -bit, 1.5*bit, 2, bit)
}

func TestMultiCategoricalByHand(t *testing.T) {
	got := ofOutputs(t, 1, logitsOf(1, 3, 2, 1, 1), func(b *graph.Block, x graph.Expr) graph.Expr {
		d, uniform := models.NewMultiCategorical(x, []int{2, 3}), models.NewMultiCategorical(b.Zeros(1, 5), []int{2, 3})
		return sideBySide(d.LogProb(oneRow(b, 1, 2)), d.Entropy(), d.Mode(), d.KL(uniform))
	})
	entropy := distuv.Bernoulli{P: 0.75}.Entropy() + 1.5*math.Ln2
	testutil.Near(t, "values", got, 1e-5, math.Log(0.75*0.25), entropy, 1, 0, math.Log(6)-entropy)
}

func TestSeveralChoicesAreDrawnIndependently(t *testing.T) {
	shares := ofOutputs(t, 100_000, logitsOf(1, 3, 2, 1, 1), func(b *graph.Block, x graph.Expr) graph.Expr {
		sample := models.NewMultiCategorical(x, []int{2, 3}).Sample(b.Random("action", 0))
		return sample.Column(0).Mul(3).Add(sample.Column(1)).OneHot(6).Mean(0)
	})
	testutil.Near(t, "shares", shares, 0.006, 2./16, 1./16, 1./16, 6./16, 3./16, 3./16)
}

func TestGaussianAgreesWithGonum(t *testing.T) {
	got := ofOutputs(t, 1, []float32{0.5, -2, -1, 0.5}, func(b *graph.Block, x graph.Expr) graph.Expr {
		d, other := models.NewGaussian(x), models.NewGaussian(oneRow(b, 1, 0, 0.3, -0.2))
		extreme := models.NewGaussian(oneRow(b, 0, 0, 0, -1e30, 0, 1e30))
		return sideBySide(d.LogProb(oneRow(b, 0, 1)), d.Entropy(), d.Mode(), d.KL(other), extreme.Deviation().Log())
	})
	first, second := normalOf(0.5, -1), normalOf(-2, 0.5)
	kl := distuv.KullbackLeibler{}.DistNormal
	testutil.Near(t, "values", got, 1e-5, first.LogProb(0)+second.LogProb(1), first.Entropy()+second.Entropy(), 0.5, -2,
		kl(first, normalOf(1, 0.3))+kl(second, normalOf(0, -0.2)), -5, 0, 2)
}

func TestSquashedGaussianAgreesWithGonum(t *testing.T) {
	for _, outputs := range [][]float32{{0, 0}, {0.5, -1}, {0, -20}, {1, -20}, {-3, 0.5}, {2, 20}} {
		got := ofOutputs(t, 1, outputs, func(b *graph.Block, x graph.Expr) graph.Expr {
			d := models.NewSquashedGaussian(x)
			return sideBySide(d.Mode(), d.LogProb(d.Mode().Mul(0.99)), d.Entropy())
		})
		normal := normalOf(float64(outputs[0]), float64(outputs[1]))
		logProb := func(u float64) float64 { return normal.LogProb(u) + 2*math.Log(math.Cosh(u)) }
		surprise := func(u float64) float64 { return -normal.Prob(u) * logProb(u) }
		entropy := quad.Fixed(surprise, normal.Mu-8*normal.Sigma, normal.Mu+8*normal.Sigma, 1000, nil, 0)
		median := math.Tanh(normal.Mu)
		testutil.Near(t, fmt.Sprint("mode and density of ", outputs), got[:2], 1e-4, median, logProb(math.Atanh(0.99*median)))
		testutil.Near(t, fmt.Sprint("entropy of ", outputs), got[2:], 0.002, entropy)
	}
}

func TestASquashedSampleComesWithItsDensity(t *testing.T) {
	gap := ofOutputs(t, 100, []float32{0.5, -0.3, -1, -0.5}, func(b *graph.Block, x graph.Expr) graph.Expr {
		d := models.NewSquashedGaussian(x)
		sample, logProb := d.SampleWithLogProb(b.Random("action", 0))
		return logProb.Sub(d.LogProb(sample))
	})
	testutil.Near(t, "gap", gap, 1e-4, make([]float64, 100)...)

	// Far out, tanh rounds to 1 and the density grows by 2 for each unit of the mean.
	far := ofOutputs(t, 1, []float32{50, 0}, func(b *graph.Block, x graph.Expr) graph.Expr {
		d := models.NewSquashedGaussian(x)
		sample, logProb := d.SampleWithLogProb(b.Random("action", 0))
		return sideBySide(sample.Lt(1), d.LogProb(oneRow(b, 1)).Finite(), b.Grad(logProb.Sum(), x)[0].Column(0))
	})
	testutil.Near(t, "far out", far, 1e-5, 1, 1, 2)
}

func TestSamplesHaveTheEntropyOfTheirDistribution(t *testing.T) {
	for name, policy := range policies {
		got := ofOutputs(t, 100_000, sixOutputs, func(b *graph.Block, x graph.Expr) graph.Expr {
			d := policy(x)
			return d.LogProb(d.Sample(b.Random("action", 0))).Add(d.Entropy()).Mean()
		})
		testutil.Near(t, name, got, 0.025, 0)
	}
}

func TestAGaussianSamplePassesGradients(t *testing.T) {
	// E[x²] = μ² + σ², whose gradient is 2μ by the mean and 2σ² by the log deviation.
	got := ofOutputs(t, 100_000, []float32{1.5, 0}, func(b *graph.Block, x graph.Expr) graph.Expr {
		return b.Grad(models.NewGaussian(x).Sample(b.Random("action", 0)).Square().Sum(), x)[0].Mean(0)
	})
	testutil.Near(t, "gradient", got, 0.05, 3, 2)
}

func TestFisherIsTheSecondDerivativeOfKL(t *testing.T) {
	const h = 0.01
	v := []float32{1, -0.5, 0.25, 0.8, -1, 0.6}
	for name, policy := range policies {
		slope := func(step float64) []float32 {
			return ofOutputs(t, 1, sixOutputs, func(b *graph.Block, x graph.Expr) graph.Expr {
				moved := policy(x.Add(oneRow(b, v...).Mul(step)))
				return b.Grad(policy(x.StopGrad()).KL(moved).Sum(), x)[0]
			})
		}
		above, below := slope(h), slope(-h)
		want := each(func(i int) float64 { return float64(above[i]-below[i]) / (2 * h) }, len(v))
		got := ofOutputs(t, 1, sixOutputs, func(b *graph.Block, x graph.Expr) graph.Expr { return policy(x).Fisher(oneRow(b, v...)) })
		testutil.Near(t, name, got, 0.005, want...)
	}
}

func TestMisusedDistributionsAreErrors(t *testing.T) {
	for words, misuse := range map[string]func(x graph.Expr){
		"5 columns":             func(x graph.Expr) { models.NewGaussian(x.Slice(1, 0, 5)) },
		"need 5 columns, not 6": func(x graph.Expr) { models.NewMultiCategorical(x, []int{2, 3}) },
		"no value of the shape": func(x graph.Expr) { models.NewGaussian(x).LogProb(x.Column(0)) },
		"a sample of 3 choices": func(x graph.Expr) { policies["multi"](x).LogProb(x) },
		"from a models.Categ":   func(x graph.Expr) { models.NewGaussian(x).KL(models.NewCategorical(x)) },
		"of the sizes [3 3]":    func(x graph.Expr) { policies["multi"](x).KL(models.NewMultiCategorical(x, []int{3, 3})) },
	} {
		m := graph.NewModule()
		m.Program("misuse", func(s *graph.Steps) { s.Block(func(b *graph.Block) { misuse(b.Zeros(3, 6)) }) })
		if _, err := cpu.New(1).Load(m); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got the error %v, want one that mentions %q", err, words)
		}
	}
}

func TestANarrowGaussianKeepsItsDeviationInRange(t *testing.T) {
	m := graph.NewModule()
	program := testutil.Output(m, "figures", func(b *graph.Block) graph.Expr {
		outputs := b.Const([]float32{0, -100, 0, 0, 0, 100}, 3, 2)
		g := models.NewNarrowGaussian(outputs, b.Float(0.1), b.Float(0.3))
		return graph.Concat(0, g.Deviation().Column(0), g.ClippedEntropy(), g.Fisher(b.Zeros(3, 2).Add(1)).Column(1))
	})
	got := testutil.Start(t, graph.Reference(1), m, 0).Run(program, 1).Get("figures")
	entropy := func(deviation float64) float64 { return math.Log(deviation * math.Sqrt(2*math.Pi*math.E)) }
	testutil.Near(t, "the deviations", got[:3], 1e-6, 0.1, 0.3, 0.5)
	testutil.Near(t, "the clipped entropies", got[3:6], 1e-6, entropy(0.1), entropy(0.3), math.Ln2)
	testutil.Near(t, "the Fisher information", got[6:], 1e-6, 0, 2*(0.2/0.3)*(0.2/0.3), 0)
}

package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gorgonia.org/gorgonia"

	"github.com/shoal-rl/shoal/graph"
)

// functionCases try every element-wise function, in a module of one row and in
// one of many.
func functionCases() []Case {
	var cases []Case
	for _, n := range []int{200, 1100} {
		cases = append(cases,
			Case{fmt.Sprint("exact functions of ", n), 0, 0, func(k *Kit) { exactFunctions(k, n) }},
			Case{fmt.Sprint("rounded functions of ", n), 2e-6, 1e-30, func(k *Kit) { roundedFunctions(k, n) }},
			Case{fmt.Sprint("bounded functions of ", n), 2e-6, 1, func(k *Kit) { boundedFunctions(k, n) }},
			Case{fmt.Sprint("powers and erf of ", n), 2e-6, 1e-30, func(k *Kit) { powersAndErf(k, n) }},
			Case{fmt.Sprint("distributions of ", n), 2e-5, 1, func(k *Kit) { distributions(k, n) }},
		)
	}
	return cases
}

var specials = []float64{0, 1, -1, 0.5, 1e-35, -1e-29, 3e9, -3e9, math.Inf(1), math.Inf(-1), math.NaN()}

// awkward starts with every special value, repeated so that two inputs with the
// periods 1 and len(specials) meet in every pair, and goes on with normal values.
func awkward(period int) func(r *rand.Rand, i int) float64 {
	return func(r *rand.Rand, i int) float64 {
		if n := len(specials); i < n*n {
			return specials[i/period%n]
		}
		return 3 * r.NormFloat64()
	}
}

func exactFunctions(k *Kit, n int) {
	xs, ys := k.floats(awkward(1), n), k.floats(awkward(len(specials)), n)
	is, js, wide := k.ints(-40, 40, n), k.ints(-3, 9, n), k.ints(math.MinInt32, math.MaxInt32, n)
	k.block(func(b *graph.Block) {
		x, y, i, j, w := b.Get(xs), b.Get(ys), b.Get(is), b.Get(js), b.Get(wide)
		k.keep("compare", x.Lt(y), x.Le(y), x.Gt(y), x.Ge(y), x.Eq(y), x.Ne(y), x.Finite(), x.Not())
		k.keep("choose", x.Min(y), x.Max(y), x.Clip(-1, 1), x.ReLU(), x.Le(0).Select(0, y), x.Select(y, 2), x.Select(i, j))
		k.keep("round", x.Neg(), x.Abs(), x.Sign(), x.Floor(), x.Flush(), x.Int(), w.Float())
		k.keep("quotient", i.Mul(j.Max(1)).Float().Div(j.Max(1).Float()), i.Mul(i).Float().Sqrt())
		k.keep("zero and infinity", j.Max(1).Float().Div(j.Mul(0).Float()), i.Float().Div(math.Inf(1)))
		k.keep("input", x.Mul(graph.Input("one", 1)), i.Add(b.Input("one", 1).Add(2).Int()), b.Input("zero", 0).Select(x, y))
		k.keep("gorgonia", b.Wrap(gorgonia.Ne(x.Node(), y.Node(), true)))
		k.keep("integer", w.Add(i), w.Sub(i), w.Mul(w), i.Div(j), i.Mod(j), w.Mod(1000), i.Min(j), i.Max(j), i.Neg())
		k.keep("integer compare", i.Lt(j), i.Le(j), i.Gt(j), i.Ge(j), i.Eq(j), i.Ne(j))

		step := w.At(0)
		k.keep("uniform", b.Random("uniform", step).Uniform(n), b.Random("shared", 3).Shared().Uniform(n))
		k.keep("below", b.Random("below", step).Below(3, n), b.Random("below many", step).Below(j.Max(0).Mul(1<<27).Add(1), n))
		k.keep("permute", b.Random("order", step).Permute(b.Iota(n), n), b.Random("short order", step).Permute(i, j))
	})
}

// roundedFunctions are accurate relative to their result, however small it is.
func roundedFunctions(k *Kit, n int) {
	xs, ys := k.floats(awkward(1), n), k.normal(2, n)
	small := k.floats(func(r *rand.Rand, _ int) float64 { return r.NormFloat64() * math.Pow(10, -8*r.Float64()) }, n)
	positive := k.floats(func(r *rand.Rand, _ int) float64 { return math.Exp(10 * r.NormFloat64()) }, n)
	k.block(func(b *graph.Block) {
		x, y, s, p := b.Get(xs), b.Get(ys), b.Get(small), b.Get(positive)
		k.keep("arithmetic", x.Add(y), x.Sub(y), x.Mul(y), y.Div(p), x.Square(), p.Sqrt(), x.Sqrt())
		// Gorgonia's exp, the reference, loses digits beyond ±20 and gives 0 for +Inf beyond 1e9.
		power := x.Clip(-1e9, 1e9)
		k.keep("exp", power.Exp(), y.Mul(2).Exp(), s.Expm1(), y.Expm1(), power.Expm1(), power.Sigmoid())
		k.keep("log", x.Log(), p.Log(), p.Log1p(), s.Abs().Log1p())
		k.keep("tanh", x.Tanh(), s.Tanh())
	})
}

// boundedFunctions are accurate on the scale of 1.
func boundedFunctions(k *Kit, n int) {
	xs, ys, zs := k.normal(1, n), k.normal(1, n), k.normal(1, n)
	k.block(func(b *graph.Block) {
		x, y, z := b.Get(xs), b.Get(ys), b.Get(zs)
		k.keep("fused", x.Mul(y).Add(z), x.Sub(y.Mul(z)), b.Float(1).Sub(x.Tanh().Square()).Mul(y))
		k.keep("wave", x.Mul(4).Sin(), x.Mul(4).Cos())
		k.keep("softplus", x.Mul(8).Softplus())
		k.keep("power", b.Wrap(gorgonia.Pow(x.Abs().Add(0.5).Node(), y.Node())))
		k.keep("normal", b.Random("normal", 0).Normal(n))
	})
}

// powersAndErf are accurate relative to their result, and so are their gradients.
func powersAndErf(k *Kit, n int) {
	xs, ys := k.floats(awkward(1), n), k.floats(awkward(len(specials)), n)
	exponents, small := k.normal(1, n), k.normal(0.5, n)
	positive := k.floats(func(r *rand.Rand, i int) float64 { return float64(i%9) * math.Exp(5*r.NormFloat64()) }, n)
	k.block(func(b *graph.Block) {
		x, y, e, s, p := b.Get(xs), b.Get(ys), b.Get(exponents), b.Get(small), b.Get(positive)
		k.keep("power", x.Pow(y), x.Pow(y.Floor()), p.Pow(e), p.Pow(0.5), p.Pow(graph.Input("exponent", 1.6)))
		k.keep("erf", x.Erf(), s.Erf(), p.Erf())
		k.keep("gradient", b.Grad(p.Pow(e.Abs()).Add(s.Mul(1.5).Erf()).Sum(), p, e, s)...)
	})
}

// distributions are several functions deep. Student's t magnifies their rounding in its tails.
func distributions(k *Kit, n int) {
	means := k.floats(func(r *rand.Rand, i int) float64 { return float64(i%5) * math.Exp(4*r.Float64()-2) }, n)
	k.block(func(b *graph.Block) {
		mean := b.Get(means)
		k.keep("exponential", b.Random("exponential", 0).Exponential(n))
		k.keep("student", b.Random("student", 0).StudentT(graph.Input("dof", 3.5), n))
		k.keep("poisson", b.Random("few", 0).Poisson(mean.Mul(0.01), 0.3), b.Random("many", 0).Poisson(mean, 30))
	})
}

package graph_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/graph"
)

// expectRelative holds the CPU's values within 2·10⁻⁶ of the true ones, however small those are.
func expectRelative(t *testing.T, want func(i int) float64, build func(b bench) graph.Expr) {
	t.Helper()
	worst := 0.0
	for i, got := range drawn(0, build) {
		w := float64(float32(want(i)))
		if got == w || math.IsNaN(got) && math.IsNaN(w) {
			continue
		}
		off := math.Abs(got-w) / max(math.Abs(w), 1e-30)
		if !(off <= 2e-6) {
			t.Fatalf("element %d is %v, want %v", i, got, w)
		}
		worst = max(worst, off)
	}
	t.Logf("the largest relative error is %.2g", worst)
}

func TestErfIsAccurate(t *testing.T) {
	x := []float32{0, 1e-25, -1e-10, 1e30, float32(math.Inf(-1)), float32(math.NaN())}
	for v := -6.0; v < 6; v += 1e-4 {
		x = append(x, float32(v))
	}
	erf := func(b bench) graph.Expr { return b.vector(x...).Erf() }
	expectRelative(t, func(i int) float64 { return math.Erf(float64(x[i])) }, erf)
	for i, got := range drawn(0, erf) {
		if math.Abs(got) > 1 || math.Abs(float64(x[i])) > 4.5 && math.Abs(got) != 1 {
			t.Fatalf("erf(%v) is %v", x[i], got)
		}
	}
}

func TestPowIsAccurate(t *testing.T) {
	var x, y []float32
	inf := float32(math.Inf(1))
	specials := []float32{0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 1.5, 1e-20, 3e9, -3e9, inf, -inf, float32(math.NaN())}
	for _, base := range specials {
		for _, exponent := range specials {
			x, y = append(x, base), append(y, exponent)
		}
	}
	// Bases from next to 1 out to e^±80, with exponents that take the result as far.
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		log := (160*random.Float64() - 80) * math.Pow(10, -5*random.Float64())
		x, y = append(x, float32(math.Exp(log))), append(y, float32((160*random.Float64()-80)/log))
	}
	expectRelative(t,
		func(i int) float64 { return math.Pow(float64(x[i]), float64(y[i])) },
		func(b bench) graph.Expr { return b.vector(x...).Pow(b.vector(y...)) })
}

func TestErfAndPowHaveTheirGradients(t *testing.T) {
	gradient := func(f func(x graph.Expr) graph.Expr, at ...float32) func(b bench) graph.Expr {
		return func(b bench) graph.Expr {
			x := b.vector(at...)
			return b.Grad(f(x).Sum(), x)[0]
		}
	}
	power := func(y graph.Operand) func(graph.Expr) graph.Expr {
		return func(x graph.Expr) graph.Expr { return x.Pow(y) }
	}
	const peak = 2 / math.SqrtPi
	expect(t, []float64{peak, peak / math.E, peak * math.Exp(-4), 0}, gradient(graph.Expr.Erf, 0, -1, 2, 30))
	expect(t, []float64{0, 0.25}, gradient(power(0.5), 0, 4))
	expect(t, []float64{0, 0}, gradient(power(0), 0, 4))
	expect(t, []float64{1, 1}, gradient(power(graph.Input("y", 1)), 0, -4))
	expect(t, []float64{0, 12}, gradient(power(3), 0, -2))

	impact := func(n graph.Expr) graph.Expr { return n.Abs().Pow(0.5).Mul(n) }
	expect(t, []float64{3, 0, 4.5}, gradient(impact, -4, 0, 9))

	// One exponent serves three bases, so its gradient is their sum.
	exponent := func(y graph.Expr) graph.Expr { return y.Block().Const([]float32{0, 2, 3}, 3).Pow(y) }
	expect(t, []float64{4*math.Ln2 + 9*math.Log(3)}, gradient(exponent, 2))
}

func BenchmarkFunctions(b *testing.B) {
	const n = 4096
	for name, f := range map[string]func(x graph.Expr, d graph.Draw) graph.Expr{
		"exp":        func(x graph.Expr, _ graph.Draw) graph.Expr { return x.Exp() },
		"erf":        func(x graph.Expr, _ graph.Draw) graph.Expr { return x.Erf() },
		"pow":        func(x graph.Expr, _ graph.Draw) graph.Expr { return x.Pow(0.6) },
		"normal":     func(_ graph.Expr, d graph.Draw) graph.Expr { return d.Normal(n) },
		"student":    func(_ graph.Expr, d graph.Draw) graph.Expr { return d.StudentT(4, n) },
		"poisson-1":  func(x graph.Expr, d graph.Draw) graph.Expr { return d.Poisson(x, 1) },
		"poisson-99": func(x graph.Expr, d graph.Draw) graph.Expr { return d.Poisson(x.Mul(99), 99) },
	} {
		b.Run(name, func(b *testing.B) {
			m := graph.NewModule()
			x, y := m.Float("x", n), m.Float("y", n)
			fill := m.Program("fill", func(s *graph.Steps) {
				s.Block(func(b *graph.Block) { b.Set(x, b.Random("x", 0).Uniform(n)) })
			})
			apply := m.Program("apply", func(s *graph.Steps) {
				s.Block(func(b *graph.Block) { b.Set(y, f(b.Get(x), b.Random("y", 0))) })
			})
			session := must(must(cpu.New(1).Load(m)).Start(0, []int{0}))
			must(0, session.Run(fill, 1))
			b.ResetTimer()
			must(0, session.Run(apply, b.N))
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/element")
		})
	}
}

package exact

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

var standard = Market{Phi: 0.97, Shock: 1, Cost: 0.05}

func rule(m Market) Policy {
	s := m.deviation()
	return Thresholds{s, -0.4 * s, s, math.Inf(1)}.Policy()
}

func Example() {
	for _, t := range []Thresholds{standard.MostProfit(), standard.Best(Score.Sharpe)} {
		s := standard.Score(t.Policy())
		fmt.Printf("enter at %.2f, leave at %.2f: P&L %.5f, Sharpe %.4f\n", t.Enter, t.Leave, s.Mean, s.Sharpe())
	}
	// Output:
	// enter at 0.80, leave at 0.80: P&L 0.09369, Sharpe 1.4824
	// enter at 3.20, leave at -1.59: P&L 0.07855, Sharpe 1.6654
}

func near(t *testing.T, what any, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%+v: got %.9g; want %.9g within %.2g", what, got, want, tolerance)
	}
}

func TestRuleMatchesTheReference(t *testing.T) {
	s := standard.Score(rule(standard))
	near(t, "P&L", s.Mean, 0.071804, 1e-6)
	near(t, "Sharpe", s.Sharpe(), 1.6488, 5e-5)
}

// Fading the sign of the spread earns (1 − φ)·E|x|, and reverses with the chance acos(φ)/π.
func TestFadingHasItsClosedFormAtAnyPhi(t *testing.T) {
	for _, phi := range []float64{-0.99, -0.5, 0, 1e-9, 0.5, 0.97, 0.999, 0.99999, 1 - 1e-8, 1 - 1e-12} {
		m := Market{Phi: phi, Shock: 2, Cost: 0.1, Impact: 0.05}
		want := (1-phi)*m.deviation()*math.Sqrt(2/math.Pi) - (2*m.Cost+4*m.Impact)*math.Acos(phi)/math.Pi
		near(t, m, m.Score(Hysteresis(0).Policy()).Mean, want, 1e-5*math.Abs(want))
	}
}

func TestPositionsThatAreNeverLeft(t *testing.T) {
	holding := math.Sqrt(2 / (1 + standard.Phi))
	for name, c := range map[string]struct {
		p    Policy
		want Score
	}{
		"trades well, but never enters": {Policy{[]float64{0}, []Move{{1, 0, 1}, {-1, 0, -1}}}, Score{}},
		"stops after the first round":   {Policy{[]float64{-1, 1}, []Move{{0, 0, 1}, {0, 0, 1}, {0, 0, 0}}}, Score{}},
		"keeps whichever side is first": {Policy{[]float64{-1, 2}, []Move{{-1, 1, 1}, {-1, 0, 1}, {-1, -1, 1}}}, Score{0, holding}},
		"sticks after a rare spread":    {Policy{[]float64{0, 20}, []Move{{-1, 1, 1}, {-1, 0, 0}, {-1, -1, -1}}}, Score{0, holding}},
	} {
		got := standard.Score(c.p)
		near(t, name, got.Mean, c.want.Mean, 0)
		near(t, name, got.Deviation, c.want.Deviation, 1e-6)
	}
}

// Next to a random walk, a policy in stationary deviations earns in proportion to √(1 − φ).
func TestTheStartMayLieFarFromEveryEdge(t *testing.T) {
	scaled := func(phi, enter float64) float64 {
		m := Market{Phi: phi, Shock: 1}
		return m.Score(Hysteresis(enter*m.deviation()).Policy()).Mean / math.Sqrt(1-phi)
	}
	for _, enter := range []float64{0.5, 1, 2} {
		want := scaled(1-1e-6, enter)
		near(t, enter, scaled(1-1e-9, enter), want, 0.005*want)
	}
}

// An idle edge on one side makes the chain keep both halves of the mesh.
func TestMirroredStatesChangeNoScore(t *testing.T) {
	for _, phi := range []float64{-0.8, 0, 0.9, 0.9995} {
		m := Market{Phi: phi, Shock: 1, Cost: 0.05, Proportional: 0.01, Impact: 0.02}
		s := m.deviation()
		for _, thresholds := range []Thresholds{Hysteresis(0), Hysteresis(s), {s, -0.4 * s, 1.2 * s, 2 * s}} {
			p := thresholds.Policy()
			lopsided := Policy{append(slices.Clone(p.Edges), 100*s), append(slices.Clone(p.Moves), p.At(100*s))}
			if half, whole := len(newChain(m, p)), len(newChain(m, lopsided)); half > whole*6/10 {
				t.Errorf("%+v: %d states of %d are kept", thresholds, half, whole)
			}
			got, want := m.Score(p), m.Score(lopsided)
			near(t, thresholds, got.Mean, want.Mean, 1e-12)
			near(t, thresholds, got.Deviation, want.Deviation, 1e-12)
		}
	}
}

func randomPolicy(r *rand.Rand, m Market, edges int) Policy {
	var p Policy
	for range edges {
		p.Edges = append(p.Edges, 0.8*r.NormFloat64()*m.deviation())
	}
	slices.Sort(p.Edges)
	for range edges + 1 {
		p.Moves = append(p.Moves, Move{int8(r.IntN(3) - 1), int8(r.IntN(3) - 1), int8(r.IntN(3) - 1)})
	}
	return p
}

func TestScoresAgreeWithSimulation(t *testing.T) {
	const batches, days = 40, 25_000
	r := rand.New(rand.NewPCG(1, 2))
	for _, phi := range []float64{-0.9, 0, 0.6, 0.9, 0.97, 0.995, 0.999} {
		for range 3 {
			m := Market{Phi: phi, Shock: 0.5 + r.Float64(), Mean: 3, Cost: 0.1, Proportional: 0.002, Impact: 0.03}
			p := randomPolicy(r, m, 6)
			var means, squares []float64
			x, held := 0.0, 0
			for range batches + 1 {
				var sum, square float64
				for range days {
					next, move := p.At(x).From(held), (phi-1)*x+m.Shock*r.NormFloat64()
					traded := math.Abs(float64(next - held))
					pnl := float64(next)*move - traded*(m.Cost+m.Proportional*math.Abs(m.Mean+x)+m.Impact*traded)
					x, held, sum, square = x+move, next, sum+pnl, square+pnl*pnl
				}
				means, squares = append(means, sum/days), append(squares, square/days)
			}
			s := m.Score(p)
			mean, deviation := stat.MeanStdDev(means[1:], nil)
			near(t, m, s.Mean, mean, 4.5*deviation/math.Sqrt(batches))
			mean, deviation = stat.MeanStdDev(squares[1:], nil)
			near(t, m, s.Mean*s.Mean+s.Deviation*s.Deviation, mean, 4.5*deviation/math.Sqrt(batches))
		}
	}
}

// Idle edges change every panel, and leave no room for steps of many days.
func TestScoresDoNotDependOnTheMesh(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, phi := range []float64{-0.8, 0.3, 0.9, 0.97, 0.995, 0.9995} {
		for range 8 {
			m := Market{Phi: phi, Shock: 1, Cost: 0.05}
			p := randomPolicy(r, m, 1+r.IntN(6))
			fine := Policy{Edges: slices.Clone(p.Edges)}
			for x := -reach * m.deviation(); x < reach*m.deviation(); x += 1.1 {
				fine.Edges = append(fine.Edges, x)
			}
			slices.Sort(fine.Edges)
			for _, edge := range append(fine.Edges, math.Inf(1)) {
				fine.Moves = append(fine.Moves, p.At(edge))
			}
			got, want := m.Score(p), m.Score(fine)
			near(t, p, got.Mean, want.Mean, 1e-6)
			near(t, p, got.Deviation, want.Deviation, 3e-6)
		}
	}
}

// The search and value iteration share no code.
func TestSearchFindsTheMostProfit(t *testing.T) {
	for _, m := range []Market{standard, {Phi: 0, Shock: 1, Cost: 0.7}, {Phi: 0.85, Shock: 3, Cost: 1.5}, {Phi: 0.97, Shock: 1, Cost: 8}, {Phi: 0.9999, Shock: 1, Cost: 0.05}} {
		want := m.Score(m.MostProfit().Policy()).Mean
		near(t, m, m.Score(m.Best(func(s Score) float64 { return s.Mean }).Policy()).Mean, want, 1e-5*want)
	}
}

// With no memory and no cost, the best position for r − λr² is a matter of one day.
func TestRiskAversionAvoidsLargeMoves(t *testing.T) {
	const aversion = 0.4
	got := Market{Shock: 1}.Best(func(s Score) float64 { return s.Mean - aversion*(s.Mean*s.Mean+s.Deviation*s.Deviation) })
	// |x| − λ(1 + x²) is positive from 0.5 to 2.
	near(t, "the limit", got.Limit, 2, 0.01)
	for x, want := range map[float64]Move{-0.52: {1, 1, 1}, -0.48: {}, 0.48: {}, 0.52: {-1, -1, -1}} {
		if move := got.Policy().At(x); move != want {
			t.Errorf("at %v the move is %v; want %v", x, move, want)
		}
	}
}

func TestNoPolicyBeatsItsCeiling(t *testing.T) {
	averse := func(s Score) float64 { return s.Mean - 0.01*(s.Mean*s.Mean+s.Deviation*s.Deviation) }
	for _, m := range []Market{{Phi: -0.5, Shock: 1}, {Phi: 0.5, Shock: 2, Unforeseen: 3}, {Phi: 0.99, Shock: 1}} {
		for _, flat := range []float64{0, 0.6, 2, 4} {
			edge := flat * m.deviation()
			score := m.Score(Thresholds{edge, -edge, edge, math.Inf(1)}.Policy())
			for _, value := range []func(Score) float64{Score.Sharpe, averse} {
				if ceiling := m.ceiling(value, flat); value(score) > ceiling {
					t.Errorf("%+v, flat within %v: the value %v is above the ceiling %v", m, flat, value(score), ceiling)
				}
			}
		}
	}
}

// At a high cost the Sharpe ratio has two peaks, and the one that enters sooner is lower, at 1.13.
func TestSearchPassesTheNearerPeak(t *testing.T) {
	m := Market{Phi: 0.928, Shock: 0.853, Cost: 1.015}
	near(t, "the Sharpe ratio", m.Score(m.Best(Score.Sharpe).Policy()).Sharpe(), 1.286, 0.001)
}

// BenchmarkOptima solves a market for both of the optima that a study records.
func BenchmarkOptima(b *testing.B) {
	for _, phi := range []float64{0.97, 0.999, 0.9999} {
		m := Market{Phi: phi, Shock: 1, Cost: 0.05}
		b.Run(fmt.Sprint("phi=", phi), func(b *testing.B) {
			for b.Loop() {
				m.MostProfit()
				m.Best(Score.Sharpe)
			}
		})
	}
}

func BenchmarkScore(b *testing.B) {
	for _, phi := range []float64{0.97, 0.995, 1 - 1e-9} {
		for _, edges := range []int{6, 254} {
			m := Market{Phi: phi, Shock: 1, Cost: 0.05}
			p := randomPolicy(rand.New(rand.NewPCG(5, 6)), m, edges)
			b.Run(fmt.Sprint("phi=", phi, "/edges=", edges), func(b *testing.B) {
				for b.Loop() {
					m.Score(p)
				}
			})
		}
	}
}

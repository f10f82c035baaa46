package models_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/models"
)

func ExampleArchitecture() {
	a := models.Architecture{Hidden: []int{32, 16}, Activation: "relu", Init: "he"}
	network := a.New(graph.NewModule(), "net", models.Inputs{Width: 20}, 1)
	fmt.Println(models.Count(network.Params()), "parameters, the first in", network.Params()[0].Name)
	fmt.Println(models.Architecture{Hidden: []int{64, 32}, Activation: "relu"}.Count(models.Inputs{Width: 50}, 1), "in a 50-64-32-1 network")
	// Output:
	// 1217 parameters, the first in net.0.weight
	// 5377 in a 50-64-32-1 network
}

func TestForwardByHand(t *testing.T) {
	// The input (1, 2) reaches the hidden layer as (7.5, −10).
	for activation, want := range map[string]float64{"relu": 2*7.5 - 20, "tanh": 2*math.Tanh(7.5) + 3*math.Tanh(-10) - 20} {
		m := graph.NewModule()
		network := models.Architecture{Hidden: []int{2}, Activation: activation, Init: "he"}.New(m, "n", models.Inputs{Width: 2}, 1)
		p := testutil.Output(m, "y", func(b *graph.Block) graph.Expr { return network.Forward(b.Const([]float32{1, 2}, 1, 2)) })
		r := testutil.Start(t, graph.Reference(1), m, 0)
		r.Set("n.0.weight", 1, -2, 3, -4).Set("n.0.bias", 0.5, 0).Set("n.1.weight", 2, 3).Set("n.1.bias", -20)
		testutil.Near(t, activation, r.Run(p, 1).Get("y"), 1e-5, want)
	}
}

func draw(t *testing.T, init func(*graph.Steps, *graph.Buffer, float64), rows, columns, seed int) []float32 {
	m := graph.NewModule()
	w := m.Float("w", rows, columns)
	p := m.Program("init", func(s *graph.Steps) { init(s, w, 2) })
	return testutil.Start(t, graph.Reference(1), m, seed).Run(p, 1).Get("w")
}

func TestOrthogonalWeightsAreOrthogonal(t *testing.T) {
	for _, shape := range [][2]int{{1, 1}, {1, 5}, {5, 1}, {2, 64}, {64, 3}, {17, 17}, {64, 64}, {101, 101}, {70, 65}} {
		rows, columns := shape[0], shape[1]
		w := draw(t, models.Orthogonal, rows, columns, 0)
		at := func(vector, i int) float64 {
			if rows <= columns {
				return float64(w[vector*columns+i])
			}
			return float64(w[i*columns+vector])
		}
		for a := range min(rows, columns) {
			for b := range a + 1 {
				dot := 0.0
				for i := range max(rows, columns) {
					dot += at(a, i) * at(b, i)
				}
				if a == b {
					dot -= 4
				}
				if !(math.Abs(dot) < 1e-4) {
					t.Fatalf("%v: the product of vectors %d and %d is off by %v", shape, a, b, dot)
				}
			}
		}
	}
}

// In a uniformly random orthogonal 3×3 matrix, every entry is uniform on [−1, 1].
func TestOrthogonalWeightsFavourNoDirection(t *testing.T) {
	const seeds = 400
	means, squares := make([]float32, 9), make([]float32, 9)
	for seed := range seeds {
		for i, w := range draw(t, models.Orthogonal, 3, 3, seed) {
			means[i] += w / 2 / seeds
			squares[i] += w * w / 4 / seeds
		}
	}
	testutil.Near(t, "the mean", means, 4*0.577/20, make([]float64, 9)...)
	testutil.Near(t, "the mean square", squares, 4*0.298/20, slices.Repeat([]float64{1.0 / 3}, 9)...)
}

func TestHeWeightsScaleWithTheInputs(t *testing.T) {
	var square float32
	for _, w := range draw(t, models.He, 100, 200, 0) {
		square += w * w / 20000
	}
	testutil.Near(t, "the variance", []float32{square}, 0.002, 4.0/100)
}

func TestTargetNetworkStartsAsACopy(t *testing.T) {
	m := graph.NewModule()
	q := models.NewQNetwork(m, func(m *graph.Module, name string) models.Network {
		return models.Architecture{Hidden: []int{3}, Activation: "relu", Init: "he"}.New(m, name, models.Inputs{Width: 2}, 3)
	})
	p := m.Program("init", q.Initialise)
	r := testutil.Start(t, graph.Reference(1), m, 0).Run(p, 1)
	for _, name := range []string{".0.weight", ".1.weight"} {
		if online, target := r.Get("q"+name), r.Get("q-target"+name); !slices.Equal(online, target) || online[0] == 0 {
			t.Errorf("q%s is %v, and its target %v", name, online, target)
		}
	}
}

func TestDuelingHeadByHand(t *testing.T) {
	m := graph.NewModule()
	network := models.Dueling{Network: models.Architecture{Activation: "relu", Init: "he"}.New(m, "n", models.Inputs{Width: 1}, 4)}
	p := testutil.Output(m, "q", func(b *graph.Block) graph.Expr { return network.Forward(b.Zeros(1, 1)) })
	testutil.Near(t, "the values", testutil.Start(t, graph.Reference(1), m, 0).Set("n.0.bias", 1, 2, 6, 10).Run(p, 1).Get("q"), 1e-6, 8, 9, 13)
}

func TestDropoutKeepsTheMean(t *testing.T) {
	m := graph.NewModule()
	network := models.Architecture{Hidden: []int{1}, Activation: "relu", Init: "he", Dropout: 0.25}.New(m, "n", models.Inputs{Width: 1}, 1)
	p := testutil.Output(m, "y", func(b *graph.Block) graph.Expr {
		x := b.Zeros(20000, 1)
		y := network.Train(x, models.Dropout{Step: b.Int(0)})
		return graph.Stack(y.Eq(0).Mean(), y.Mean(), network.Forward(x).Eq(1).Mean())
	})
	got := testutil.Start(t, graph.Reference(1), m, 0).Set("n.0.bias", 1).Set("n.1.weight", 1).Run(p, 1).Get("y")
	testutil.Near(t, "the share dropped, the mean, and the share untouched in a test", got, 0.015, 0.25, 1, 1)
}

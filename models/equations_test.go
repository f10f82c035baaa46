package models_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/models"
)

type vector = []float64

// weights computes layers for one example, straight from their papers' equations.
type weights map[string]vector

func each(f func(i int) float64, n int) vector {
	y := make(vector, n)
	for i := range y {
		y[i] = f(i)
	}
	return y
}

func apply(f func(float64) float64, x vector) vector {
	return each(func(i int) float64 { return f(x[i]) }, len(x))
}

func add(x, y vector) vector { return each(func(i int) float64 { return x[i] + y[i] }, len(x)) }

func dot(x, y vector) (sum float64) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func gelu(x float64) float64 {
	return x / 2 * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x)))
}

func (w weights) dense(name string, x vector) vector {
	matrix := w[name+".weight"]
	y := make(vector, len(matrix)/len(x))
	copy(y, w[name+".bias"])
	for i, weight := range matrix {
		y[i%len(y)] += x[i/len(y)] * weight
	}
	return y
}

func (w weights) norm(name string, x vector) vector {
	n := float64(len(x))
	mean := dot(x, slices.Repeat(vector{1 / n}, len(x)))
	deviation := math.Sqrt(dot(x, x)/n - mean*mean + 1e-5)
	return each(func(i int) float64 { return (x[i]-mean)/deviation*w[name+".scale"][i] + w[name+".shift"][i] }, len(x))
}

func (w weights) readout(x vector) vector { return apply(gelu, w.dense("readout", x)) }

func (w weights) mlp(x vector, _ []vector) vector {
	x = apply(gelu, w.norm("0.norm", w.dense("0", x)))
	return add(x, apply(gelu, w.dense("1", w.norm("1.norm", x))))
}

func (w weights) conv(_ vector, steps []vector) (flat vector) {
	for _, layer := range []string{"0", "1"} {
		padded := append([]vector{make(vector, len(steps[0]))}, steps...)
		for t := range steps {
			steps[t] = apply(gelu, w.dense(layer, slices.Concat(padded[t], padded[t+1])))
		}
	}
	return w.readout(slices.Concat(steps...))
}

func (w weights) gru(_ vector, steps []vector) vector {
	for _, layer := range []string{"0", "1"} {
		h := make(vector, 4)
		for t, x := range steps {
			r, z := w.dense(layer+".reset", slices.Concat(x, h)), w.dense(layer+".update", slices.Concat(x, h))
			fresh := w.dense(layer+".candidate", slices.Concat(x, each(func(i int) float64 { return sigmoid(r[i]) * h[i] }, 4)))
			h = each(func(i int) float64 { return sigmoid(z[i]+1)*h[i] + (1-sigmoid(z[i]+1))*math.Tanh(fresh[i]) }, 4)
			if steps[t] = w.norm(layer+".norm", h); layer == "1" {
				steps[t] = add(steps[t], x)
			}
		}
	}
	return w.readout(steps[2])
}

func (w weights) lstm(_ vector, steps []vector) vector {
	for _, layer := range []string{"0", "1"} {
		h, c := make(vector, 4), make(vector, 4)
		for t, x := range steps {
			gate := func(name string, i int) float64 { return w.dense(layer+"."+name, slices.Concat(x, h))[i] }
			c = each(func(i int) float64 {
				return sigmoid(gate("forget", i)+1)*c[i] + sigmoid(gate("input", i))*math.Tanh(gate("candidate", i))
			}, 4)
			h = each(func(i int) float64 { return sigmoid(gate("output", i)) * math.Tanh(c[i]) }, 4)
			steps[t] = h
		}
	}
	return w.readout(steps[2])
}

func (w weights) transformer(_ vector, steps []vector) vector {
	for t, x := range steps {
		steps[t] = add(w.dense("embed", x), w["embed.position"][4*t:])
	}
	for _, block := range []string{"0.", "1."} {
		before := slices.Clone(steps)
		part := func(name string, t int) vector { return w.dense(block+name, w.norm(block+"norm1", before[t])) }
		for t, x := range before {
			attended := each(func(i int) float64 {
				head := i / 2 * 2
				odds := each(func(s int) float64 {
					return math.Exp(dot(part("query", t)[head:head+2], part("key", s)[head:]) / math.Sqrt2)
				}, 3)
				return dot(odds, each(func(s int) float64 { return part("value", s)[i] }, 3)) / dot(odds, vector{1, 1, 1})
			}, 4)
			x = add(x, w.dense(block+"mix", attended))
			steps[t] = add(x, w.dense(block+"contract", apply(gelu, w.dense(block+"expand", w.norm(block+"norm2", x)))))
		}
	}
	return w.readout(w.norm("norm", steps[2]))
}

func TestNetworksFollowTheirEquations(t *testing.T) {
	for kind, c := range map[string]struct {
		options bool // residual and normalised
		body    func(w weights, x vector, steps []vector) vector
	}{
		"mlp": {true, weights.mlp}, "conv": {false, weights.conv}, "gru": {true, weights.gru},
		"lstm": {false, weights.lstm}, "transformer": {false, weights.transformer},
	} {
		m, w, random := graph.NewModule(), weights{}, rand.New(rand.NewPCG(1, 2))
		network := architecture(func(a *models.Architecture) {
			a.Network, a.Hidden, a.Activation, a.Kernel, a.Residual, a.LayerNorm = kind, []int{4, 4}, "gelu", 2, c.options, c.options
		}).New(m, "n", history, 2)
		rows := m.Float("x", 3, 4)
		p := testutil.Output(m, "y", func(b *graph.Block) graph.Expr { return network.Forward(b.Get(rows)) })
		r := testutil.Start(t, cpu.New(1), m, 0)
		for _, buffer := range append(network.Params(), rows) {
			values := make([]float32, buffer.Size())
			for i := range values {
				values[i] = float32(0.7 * random.NormFloat64())
			}
			r.Set(buffer.Name, values...)
			w[strings.TrimPrefix(buffer.Name, "n.")] = each(func(i int) float64 { return float64(values[i]) }, len(values))
		}
		var want vector
		for x := range slices.Chunk(w["x"], 4) {
			want = append(want, w.dense("2", c.body(w, x, []vector{{x[3], x[1]}, {x[2], x[1]}, {x[0], x[1]}}))...)
		}
		testutil.Near(t, kind, r.Run(p, 1).Get("y"), 1e-4, want...)
	}
}

package graph_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/graph"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A bench builds a module of one block, with inputs that the host fills.
type bench struct {
	*graph.Block
	inputs map[*graph.Buffer][]float32
}

// input is a buffer's content, so that it is neither folded nor merged as a constant.
func (b bench) input(values []float32, shape ...int) graph.Expr {
	buffer := b.Module().Float(fmt.Sprint("input", len(b.inputs)), shape...)
	b.inputs[buffer] = values
	return b.Get(buffer)
}

func (b bench) vector(values ...float32) graph.Expr { return b.input(values, len(values)) }

// evaluate computes an expression for a seed.
func evaluate(e graph.Executor, seed int, build func(b bench) graph.Expr) ([]float32, error) {
	m, inputs := graph.NewModule(), map[*graph.Buffer][]float32{}
	program := m.Program("test", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) {
			x := build(bench{b, inputs}).Float()
			b.Set(m.Float("result", x.Shape()...), x)
		})
	})
	machine, err := e.Load(m)
	if err != nil {
		return nil, err
	}
	session := must(machine.Start(0, []int{seed}))
	for buffer, values := range inputs {
		must(0, session.Write(buffer, graph.Words(values)))
	}
	if err := session.Run(program, 1); err != nil {
		return nil, err
	}
	return graph.Floats(must(session.Read(m.Buffer("result")))), nil
}

// expect holds the reference, and the lowered form as the CPU runs it, to known values.
func expect(t *testing.T, want []float64, build func(b bench) graph.Expr) {
	t.Helper()
	for _, e := range []graph.Executor{graph.Reference(1), cpu.New(1)} {
		got, err := evaluate(e, 0, build)
		if err != nil {
			t.Fatalf("%s: %v", e.Name(), err)
		}
		ok := len(got) == len(want)
		for i := 0; ok && i < len(want); i++ {
			ok = math.Abs(float64(got[i])-want[i]) <= 1e-5*max(1, math.Abs(want[i])) || math.IsNaN(want[i]) && got[i] != got[i]
		}
		if !ok {
			t.Errorf("%s gives %v, want %v", e.Name(), got, want)
		}
	}
}

func mentions(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got the error %v, want one that mentions %q", err, word)
		}
	}
}

// refuse expects the building to fail, with an error that has all the words.
func refuse(t *testing.T, build func(b bench) graph.Expr, words ...string) {
	t.Helper()
	_, err := evaluate(graph.Reference(1), 0, build)
	mentions(t, err, words...)
}

func count(n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(i)
	}
	return values
}

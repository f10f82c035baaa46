package onnx

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/graph/ir"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func save(t *testing.T, m *Model) string {
	t.Helper()
	data, err := m.Marshal("test")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "model.onnx")
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func near(got, want float64) bool { return math.Abs(got-want) <= 2e-5*math.Abs(want)+1e-6 }

func TestEveryFunctionKeepsItsDefinition(t *testing.T) {
	m, inputs, want := New("functions"), testutil.Tensors{}, testutil.Tensors{}
	for fn := range ir.Threefry {
		values, argType := []float64{-3, -0.5, 0, 1e-35, 1e-4, 0.5, 2, 7}, Float32
		word := ir.Word
		switch {
		case fn >= ir.IntAdd && fn <= ir.ToFloat:
			values, argType = []float64{-7, -2, 0, 1, 2, 9}, Int32
			word = func(v float64) uint32 { return uint32(int32(v)) }
		case fn == ir.ToInt:
			values = []float64{-1e20, -2.7, 0.9, 2.7, 1e20}
		case fn == ir.Div || fn == ir.Pow || fn == ir.Sqrt || fn == ir.Log || fn == ir.Log1p:
			values = []float64{1e-4, 0.5, 2, 7}
		}
		var args []string
		for a := range fn.Arity() {
			args = append(args, m.Cast(m.Input(fmt.Sprint(fn, a), "", Float32), argType))
		}
		m.Output(fn.String(), "", m.apply(fn, args), Float64)
		for i := range 8 * 8 * 8 {
			var words [4]uint32
			for a := range fn.Arity() {
				v := values[i%len(values)]
				inputs[fmt.Sprint(fn, a)], words[a], i = append(inputs[fmt.Sprint(fn, a)], v), word(v), i/len(values)
			}
			result := fn.Eval(words[0], words[1], words[2], words[3])
			value := float64(math.Float32frombits(result))
			if fn.Result(ir.Float) == ir.Int {
				value = float64(int32(result))
			}
			want[fn.String()] = append(want[fn.String()], value)
		}
	}
	got := testutil.ONNXRuntime(t, testutil.Call{Path: save(t, m), Inputs: inputs})[0]
	for name, values := range want {
		for i, value := range values {
			if !near(got[name][i], value) {
				t.Errorf("%s, case %d: got %v; want %v", name, i, got[name][i], value)
			}
		}
	}
}

// Each takes two arrays of the shape [3, 4].
var expressions = map[string]func(x, y graph.Expr) graph.Expr{
	"broadcast":  func(x, y graph.Expr) graph.Expr { return x.Mul(y.Slice(0, 1, 2)).Add(y.Sum()) },
	"concat":     func(x, y graph.Expr) graph.Expr { return graph.Concat(1, x, y.Slice(1, 0, 1), x.Block().Zeros(3, 2)) },
	"reduce":     func(x, y graph.Expr) graph.Expr { return x.Sum(1).Add(y.MaxLast()).Add(x.Sum(0).Slice(0, 0, 3)) },
	"layer":      func(x, y graph.Expr) graph.Expr { return x.MatMul(y.Reshape(4, 3)).Add(x.Column(0)) },
	"transposed": func(x, y graph.Expr) graph.Expr { return x.MatMul(y.Transpose()).MatMul(y).Transpose().MatMul(x) },
	"batched":    func(x, y graph.Expr) graph.Expr { return x.Reshape(2, 3, 2).MatMul(y.Reshape(2, 2, 3)).Softmax() },
	"lookup":     func(x, y graph.Expr) graph.Expr { return x.At(y.Column(0).Mul(4).Int()) },
	"erf":        func(x, y graph.Expr) graph.Expr { return x.Mul(3).Erf().Add(y.Erf()) },
	"power":      func(x, y graph.Expr) graph.Expr { return x.ReLU().Pow(y.Abs()).Add(y.Pow(3)) },
	"argmax":     func(x, y graph.Expr) graph.Expr { return x.Pick(y.Floor().Argmax()) },
}

func TestOperationsWorkOnWeightsAndInputsAlike(t *testing.T) {
	const seeds, examples, size = 2, 5, 12
	random := rand.New(rand.NewPCG(1, 2))
	var data [2][]float32 // of x and of y, for each seed or example
	inputs := testutil.Tensors{}
	for i, name := range []string{"x", "y"} {
		for range examples * size {
			data[i] = append(data[i], float32(random.NormFloat64()))
			inputs[name] = append(inputs[name], float64(data[i][len(data[i])-1]))
		}
	}
	var calls []testutil.Call
	var names []string
	var want [][]float32
	for name, express := range expressions {
		module := graph.NewModule()
		buffers := []*graph.Buffer{module.Float("x", 3, 4), module.Float("y", 3, 4)}
		program := testutil.Output(module, "z", func(b *graph.Block) graph.Expr { return express(b.Get(buffers[0]), b.Get(buffers[1])) })
		reference := testutil.Start(t, graph.Reference(1), module, 0)
		for _, isInput := range [][2]bool{{true, true}, {true, false}, {false, true}} {
			translation := New(name).Translation()
			for i, b := range buffers {
				if isInput[i] {
					translation.BindInput(b, translation.Input(b.Name, "", Float32, size))
				} else {
					translation.BindWeights(b, graph.Words(data[i][:seeds*size]))
				}
			}
			stored, err := translation.Block(program.Steps[0].Block)
			if err != nil {
				t.Fatal(err)
			}
			z := stored[module.Buffer("z")]
			translation.Output("z", "", z.Name, Float32)
			var values []float32
			for at := range z.Seeds * examples {
				for i, b := range buffers {
					from := map[bool]int{true: at % examples, false: at / examples}[isInput[i]] * size
					reference.Set(b.Name, data[i][from:from+size]...)
				}
				values = append(values, reference.Run(program, 1).Get("z")...)
			}
			calls, names, want = append(calls, testutil.Call{Path: save(t, translation.Model), Inputs: inputs}), append(names, fmt.Sprint(name, isInput)), append(want, values)
		}
	}
	for i, got := range testutil.ONNXRuntime(t, calls...) {
		testutil.Near(t, names[i], want[i], 1e-4, got["z"]...)
	}
}

func TestRandomNumbersAreRefused(t *testing.T) {
	b, buffer := ir.NewBuilder(), &ir.Buffer{Name: "z", Shape: []int{2}}
	b.Store(buffer, b.Map(ir.Uniform, b.Iota(2)))
	if _, err := New("random").Translation().Block(b.Block()); err == nil || !strings.Contains(err.Error(), "random numbers") {
		t.Errorf("got %v", err)
	}
}

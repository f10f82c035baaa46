package graph_test

import (
	"math"
	"slices"
	"testing"

	"gorgonia.org/gorgonia"

	"github.com/shoal-rl/shoal/graph"
)

// runOnce runs a module's only program on the reference, and reads a buffer.
func runOnce(m *graph.Module, b *graph.Buffer, build func(s *graph.Steps)) []uint32 {
	program := m.Program("test", build)
	session := must(must(graph.Reference(1).Load(m)).Start(0, []int{0}))
	must(0, session.Run(program, 1))
	return must(session.Read(b))
}

func TestLoopsCountForwardsAndBackwards(t *testing.T) {
	m := graph.NewModule()
	digits := m.Int("digits")
	got := runOnce(m, digits, func(s *graph.Steps) {
		appendDigit := func(i *graph.Buffer) {
			s.Block(func(b *graph.Block) { b.Set(digits, b.Get(digits).Mul(10).Add(b.Get(i)).Add(1)) })
		}
		s.Loop(3, appendDigit)
		s.Loop(2, func(*graph.Buffer) { s.Reverse(2, appendDigit) })
	})
	if got[0] != 123_21_21 {
		t.Errorf("got %d", got[0])
	}
}

func TestWritesTakeEffectAtTheEndOfTheirBlock(t *testing.T) {
	m := graph.NewModule()
	x, y := m.Int("x"), m.Int("y")
	got := runOnce(m, y, func(s *graph.Steps) {
		s.Block(func(b *graph.Block) { b.Set(x, 1<<24+1) }) // a float32 would round this
		s.Block(func(b *graph.Block) {
			b.Set(x, b.Get(y))
			b.Set(y, b.Get(x))
		})
	})
	if got[0] != 1<<24+1 {
		t.Errorf("got %d", got[0])
	}
}

func TestScatterClampsIndicesAndLetsTheLastRowWin(t *testing.T) {
	m := graph.NewModule()
	table := m.Float("table", 4)
	got := runOnce(m, table, func(s *graph.Steps) {
		s.Block(func(b *graph.Block) {
			b.SetAt(table, b.Const([]float32{1, 9, 1, -3}, 4).Int(), b.Const([]float32{10, 20, 30, 40}, 4))
		})
	})
	if got := graph.Floats(got); !slices.Equal(got, []float32{40, 30, 0, 20}) {
		t.Errorf("got %v", got)
	}
}

func TestExpressionsHaveTheirDocumentedValues(t *testing.T) {
	nan := float32(math.NaN())
	for name, c := range map[string]struct {
		want  []float64
		build func(b bench) graph.Expr
	}{
		"select keeps NaN out": {[]float64{1, 2}, func(b bench) graph.Expr {
			return b.vector(1, 0).Select(b.vector(1, nan), b.vector(nan, 2))
		}},
		"relu lets NaN through": {[]float64{0, 2, math.NaN()}, func(b bench) graph.Expr { return b.vector(-1, 2, nan).ReLU() }},
		"argmax of NaN":         {[]float64{0}, func(b bench) graph.Expr { return b.vector(nan, nan).Argmax() }},
		"integer division":      {[]float64{-3, 2, 2, 1}, func(b bench) graph.Expr { x := b.vector(-7, 7).Int(); return graph.Concat(0, x.Div(3), x.Mod(3)) }},
		"flush":                 {[]float64{0, 1}, func(b bench) graph.Expr { return b.vector(1e-31, -1e-29).Flush().Ne(0) }},
		"broadcast":             {[]float64{10, 11, 12, 20, 21, 22}, func(b bench) graph.Expr { return b.vector(10, 20).Unsqueeze().Add(b.vector(0, 1, 2)) }},
		"transpose":             {[]float64{0, 3, 1, 4, 2, 5}, func(b bench) graph.Expr { return b.input(count(6), 2, 3).Transpose() }},
		"sum of rank four":      {[]float64{6, 9, 24, 27, 42, 45, 60, 63}, func(b bench) graph.Expr { return b.input(count(24), 2, 2, 3, 2).Sum(2) }},
		"gather":                {[]float64{4, 5, 0, 1}, func(b bench) graph.Expr { return b.input(count(6), 3, 2).At(b.vector(7, 0).Int()) }},
		"gradient of a repeated gather": {[]float64{0, 2, 1}, func(b bench) graph.Expr {
			x := b.vector(5, 6, 7)
			return b.Grad(x.At(b.vector(1, 2, 1).Int()).Sum(), x)[0]
		}},
	} {
		t.Run(name, func(t *testing.T) { expect(t, c.want, c.build) })
	}
}

func TestGorgoniaCanRunOurOperations(t *testing.T) {
	var op gorgonia.Op
	expect(t, []float64{3}, func(b bench) graph.Expr {
		x := b.Int(7).Mod(4)
		op = x.Node().Op()
		return x
	})
	if got := must(op.Do(gorgonia.NewI32(9), gorgonia.NewI32(4))).Data(); got != int32(1) {
		t.Errorf("9 mod 4 = %v", got)
	}
}

func TestAMistakeNamesItsCauseAndItsLine(t *testing.T) {
	var stray graph.Expr
	expect(t, []float64{1}, func(b bench) graph.Expr { stray = b.vector(1); return stray })
	for want, build := range map[string]func(b bench) graph.Expr{
		"[2] and [3] do not broadcast": func(b bench) graph.Expr { return b.vector(1, 2).Add(b.vector(1, 2, 3)) },
		"no matrix product":            func(b bench) graph.Expr { return b.Zeros(2, 3).MatMul(b.Zeros(2, 3)) },
		"cannot become":                func(b bench) graph.Expr { return b.Zeros(2, 3).Reshape(4, -1) },
		"has no axis 2":                func(b bench) graph.Expr { return b.Zeros(2, 3).Sum(2) },
		"is not a range":               func(b bench) graph.Expr { return b.Zeros(2, 3).Slice(1, 2, 4) },
		"not an order of the axes":     func(b bench) graph.Expr { return b.Zeros(2, 3).Transpose(0, 0) },
		"do not join":                  func(b bench) graph.Expr { return graph.Concat(0, b.Zeros(2, 3), b.Zeros(2, 4)) },
		"convert with Float or Int":    func(b bench) graph.Expr { return b.Iota(2).Add(b.Zeros(2)) },
		"0.5 (float64) is not":         func(b bench) graph.Expr { return b.Iota(2).Mul(0.5) },
		"another block":                func(b bench) graph.Expr { return b.vector(1).Add(stray) },
		"a loss is a scalar":           func(b bench) graph.Expr { x := b.vector(1, 2); return b.Grad(x, x)[0] },
		`no gradient by "input1"`:      func(b bench) graph.Expr { return b.Grad(b.vector(1).Sum(), b.vector(2))[0] },
		"written twice": func(b bench) graph.Expr {
			buffer := b.Module().Float("x")
			b.Set(buffer, 1)
			b.Set(buffer, 2)
			return b.Float(0)
		},
	} {
		refuse(t, build, want, "module_test.go:")
	}

	for want, build := range map[string]func(s *graph.Steps){
		"only the loop sets": func(s *graph.Steps) {
			s.Loop(1, func(i *graph.Buffer) { s.Block(func(b *graph.Block) { b.Set(i, 0) }) })
		},
		"cannot hold another block": func(s *graph.Steps) { s.Block(func(*graph.Block) { s.Block(func(*graph.Block) {}) }) },
		"must have from 1 to":       func(s *graph.Steps) { s.Module().Float("huge", 1<<20, 1<<20) },
	} {
		m := graph.NewModule()
		m.Program("test", build)
		_, err := graph.Reference(1).Load(m)
		mentions(t, err, want)
	}
}

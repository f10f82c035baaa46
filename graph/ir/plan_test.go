package ir_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/graph/ir"
	"github.com/shoal-rl/shoal/internal/testing/conformance"
)

func lower(t *testing.T, m *graph.Module) *ir.Module {
	t.Helper()
	lowered, err := m.Lower()
	if err != nil {
		t.Fatal(err)
	}
	return lowered
}

// The package's documentation promises these to executors.
func TestPlansKeepTheirGuarantees(t *testing.T) {
	for _, c := range conformance.Cases(300) {
		m := lower(t, c.Build().Module)
		for _, b := range m.Blocks() {
			if broken := brokenGuarantee(m, b); broken != "" {
				t.Errorf("%s: %s\n%v", c.Name, broken, b)
			}
		}
	}
}

func brokenGuarantee(m *ir.Module, b *ir.Block) string {
	done, writes := map[*ir.Node]bool{}, map[*ir.Buffer]*ir.Node{}
	for _, n := range b.Nodes {
		if n.IsWrite() {
			writes[n.Buffer] = n
		}
	}
	for _, stage := range b.Stages {
		for _, n := range stage.Nodes {
			if !n.SumsRows() && n.Size%stage.Rows != 0 {
				return n.String() + " has no whole rows"
			}
			for i, arg := range n.Args {
				within := m.OneRow || n.RowWise(i) && !arg.SumsRows()
				w := writes[arg.Buffer]
				switch {
				case w != nil && (done[w] || w.Stage.Level == stage.Level && (w.Stage != stage || !within)):
					return n.String() + " may read what was written"
				case arg.IsLeaf():
				case !done[arg]:
					return n.String() + " comes before its argument"
				case arg.Stage == stage && !within:
					return n.String() + " needs other rows of its stage"
				case arg.Stage != stage && (!arg.Kept || arg.Stage.Level >= stage.Level):
					return n.String() + " needs a value that is not stored"
				}
			}
			done[n] = true
		}
	}
	return ""
}

func block(t *testing.T, build func(m *graph.Module, b *graph.Block)) *ir.Block {
	t.Helper()
	m := graph.NewModule()
	m.Program("test", func(s *graph.Steps) { s.Block(func(b *graph.Block) { build(m, b) }) })
	return lower(t, m).Blocks()[0]
}

func TestATrainingStepStoresNoActivation(t *testing.T) {
	const rows = 512
	b := block(t, func(m *graph.Module, b *graph.Block) {
		buffers := []*graph.Buffer{m.Float("w1", 2, 24), m.Float("b1", 24), m.Float("w2", 24, 24), m.Float("w3", 24, 3)}
		var w []graph.Expr
		for _, buffer := range buffers {
			w = append(w, b.Get(buffer))
		}
		logp := b.Get(m.Float("x", rows, 2)).MatMul(w[0]).Add(w[1]).Tanh().MatMul(w[2]).ReLU().MatMul(w[3]).LogSoftmax()
		advantage := b.Get(m.Float("advantage", rows))
		b.Set(m.Float("metric"), logp.Mean())
		for i, g := range b.Grad(logp.Column(0).Mul(advantage.Sub(advantage.Mean())).Mean(), w...) {
			b.Set(buffers[i], w[i].Sub(g.Mul(0.1)))
		}
	})
	for _, n := range b.Nodes {
		if n.Kept && n.Size >= rows*3 {
			t.Errorf("%v is stored\n%v", n, b)
		}
	}
	for _, fused := range []string{"tanh_grad", "relu_grad", "mul_sub"} {
		if !strings.Contains(b.String(), fused) {
			t.Errorf("nothing became %s\n%v", fused, b)
		}
	}
	if !slices.ContainsFunc(b.Nodes, func(n *ir.Node) bool { return n.Op == ir.Dense && len(n.Args) == 3 }) {
		t.Errorf("the bias is not part of its product\n%v", b)
	}
}

func TestTheRowAxisIsFollowedThroughReshapes(t *testing.T) {
	b := block(t, func(m *graph.Module, b *graph.Block) {
		x := b.Get(m.Float("x", 32, 5, 4)).MatMul(b.Get(m.Float("w", 4, 4))).Tanh()
		b.Set(m.Float("y", 32, 4), x.MatMul(x.Transpose()).Softmax().MatMul(x).Mean(1))
	})
	if len(b.Stages) != 1 || b.Stages[0].Rows != 32 {
		t.Errorf("attention over 32 sequences is not one stage of 32 rows\n%v", b)
	}
}

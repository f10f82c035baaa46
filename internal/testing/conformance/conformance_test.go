package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/graph/ir"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// The reference's gradients are Gorgonia's. This holds them to the slope of the
// loss along a random direction in each input.
func TestGradientsMatchFiniteDifferences(t *testing.T) {
	cases := policyCases()
	for number := range uint64(150) {
		cases = append(cases, RandomCase(number))
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			k := c.Build()
			at := must(k.Run(graph.Reference(1), []int{0}, 1))
			for _, b := range k.Buffers() {
				if name, ok := strings.CutPrefix(b.Name, gradientPrefix); ok {
					checkSlope(t, k, k.Buffer(name), graph.Floats(at[b.Index]))
				}
			}
		})
	}
}

func checkSlope(t *testing.T, k *Kit, param *graph.Buffer, gradient []float32) {
	r := rand.New(rand.NewPCG(9, uint64(param.Index)))
	start, direction := graph.Floats(k.Input(param, 0)), make([]float64, param.Size())
	want, norm := 0.0, 0.0
	for i, g := range gradient {
		direction[i] = r.NormFloat64()
		want, norm = want+direction[i]*float64(g), math.Hypot(norm, float64(g))
	}
	original := k.inputs[param]
	defer func() { k.inputs[param] = original }()
	loss := func(step float64) float64 {
		k.inputs[param] = func(_ *rand.Rand, i int) uint32 { return ir.Word(float64(start[i]) + step*direction[i]) }
		return float64(graph.Floats(must(k.Run(graph.Reference(1), []int{0}, 1))[k.Buffer(lossName).Index])[0])
	}
	// A long step may cross a kink, and a short one drown in rounding.
	var slopes []float64
	for _, step := range []float64{1e-3, 1e-2, 1e-4} {
		slopes = append(slopes, (loss(step)-loss(-step))/(2*step))
		if math.Abs(slopes[len(slopes)-1]-want) <= 0.02*norm+3e-4 {
			return
		}
	}
	t.Errorf("by %s%v the gradient gives a slope of %v, and differences give %v", param.Name, param.Shape, want, slopes)
}

// faulty is the reference with one bit of every buffer flipped.
type faulty struct {
	graph.Executor
	graph.Machine
	graph.Session
}

func (f faulty) Load(m *graph.Module) (graph.Machine, error) {
	return faulty{Machine: must(f.Executor.Load(m))}, nil
}

func (f faulty) Start(worker int, seeds []int) (graph.Session, error) {
	return faulty{Session: must(f.Machine.Start(worker, seeds))}, nil
}

func (f faulty) Read(b *graph.Buffer) ([]uint32, error) {
	words := must(f.Session.Read(b))
	words[len(words)-1] ^= 1 << 20
	return words, nil
}

func (faulty) Close() error { return nil }

func TestEveryCasePassesTheReferenceAndFailsAFaultyExecutor(t *testing.T) {
	for _, c := range Cases(3) {
		if err := c.Check(graph.Reference(1)); err != nil {
			t.Errorf("%s: %v", c.Name, err)
		}
		if c.Check(faulty{Executor: graph.Reference(1)}) == nil {
			t.Errorf("%s accepts wrong results", c.Name)
		}
	}
}

func TestFixedCasesUseEveryOperationWithOneRowAndWithMany(t *testing.T) {
	var used []string
	for _, c := range Cases(0) {
		m := must(c.Build().Lower())
		for _, b := range m.Blocks() {
			for _, n := range b.Nodes {
				used = append(used, fmt.Sprint(n.Op, " ", m.OneRow), fmt.Sprint(n.Fn, " ", m.OneRow))
			}
		}
	}
	var want []string
	for fn := range ir.NumFns {
		want = append(want, fmt.Sprint(fn, " true"), fmt.Sprint(fn, " false"))
	}
	for op := range ir.Scatter + 1 {
		want = append(want, fmt.Sprint(op, " false"))
		if op != ir.Total && op != ir.Outer {
			want = append(want, fmt.Sprint(op, " true"))
		}
	}
	for _, name := range want {
		if !slices.Contains(used, name) {
			t.Errorf("no case has (operation, one row) = %s", name)
		}
	}
}

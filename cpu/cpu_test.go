package cpu_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/conformance"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestConformance(t *testing.T) {
	random := 150
	if testing.Short() {
		random = 10
	}
	for _, c := range conformance.Cases(random) {
		t.Run(c.Name, func(t *testing.T) {
			for _, e := range cpu.All(1) {
				if err := c.Check(e); err != nil {
					t.Errorf("%s: %v", e.Name(), err)
				}
			}
		})
	}
}

func sameBits(t *testing.T, k *conformance.Kit, got, want [][]uint32) {
	t.Helper()
	for i, b := range k.Buffers() {
		if err := (conformance.Case{}).Compare(b, got[i], want[i]); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAssemblySetsGiveTheSameBits(t *testing.T) {
	all := cpu.All(1)
	assembly := all[:len(all)-1]
	if len(assembly) < 2 {
		t.Skip("this processor runs fewer than two sets of assembly kernels")
	}
	for _, c := range conformance.Cases(30) {
		k := c.Build()
		sameBits(t, k, must(k.Run(assembly[0], []int{3}, 1)), must(k.Run(assembly[1], []int{3}, 1)))
	}
}

// Few rows have their features in the lanes, and so do those that are left over from whole vectors.
func TestARowsOutputsDoNotDependOnItsBatch(t *testing.T) {
	outputs := func(e graph.Executor, rows int) []float32 {
		m := graph.NewModule()
		m.Float("large", 1<<18) // so that even a single row is not run with seeds in the lanes
		p := testutil.Output(m, "outputs", func(b *graph.Block) graph.Expr {
			inputs := b.Random("inputs", 0).Normal(rows, 4)
			x := inputs
			for i, width := range []int{64, 20, 300, 3} {
				weights, bias := b.Random(fmt.Sprint("weights", i), 0), b.Random(fmt.Sprint("bias", i), 0)
				x = graph.Concat(1, x.ReLU(), inputs, x) // as a recurrent cell joins its inputs and its state
				x = x.MatMul(weights.Normal(x.Dim(1), width)).Add(bias.Normal(width))
			}
			return x
		})
		return testutil.Start(t, e, m, 0).Run(p, 1).Get("outputs")
	}
	for _, e := range cpu.All(1) {
		want := outputs(e, 128)
		for _, rows := range []int{1, 2, 3, 4, 7, 8, 9, 17, 100} {
			if got := outputs(e, rows); !slices.Equal(got, want[:3*rows]) {
				t.Errorf("%s: %d rows give %v, want %v", e.Name(), rows, got, want[:3*rows])
			}
		}
	}
}

func TestASeedIsTheSameInAWaveOfAnyWidth(t *testing.T) {
	seeds := make([]int, 300)
	for i := range seeds {
		seeds[i] = i
	}
	tried := 0
	for _, c := range conformance.Cases(30) {
		k := c.Build()
		if !must(k.Lower()).OneRow {
			continue
		}
		tried++
		sameBits(t, k, must(k.Run(cpu.New(1), seeds, 256)), must(k.Run(cpu.New(1), seeds, 7)))
	}
	if tried < 10 {
		t.Errorf("only %d cases put seeds in lanes", tried)
	}
}

func TestRunningAllocatesNothing(t *testing.T) {
	for _, e := range cpu.All(1) {
		for _, c := range conformance.Cases(5) {
			k := c.Build()
			session := must(must(e.Load(k.Module)).Start(0, []int{1}))
			for _, p := range must(k.Lower()).Programs {
				if n := testing.AllocsPerRun(2, func() { must(0, session.Run(p, 1)) }); n > 0 {
					t.Errorf("%s, %s: %v allocations", e.Name(), c.Name, n)
				}
			}
		}
	}
}

func counting() (*graph.Module, *graph.Program, *graph.Buffer) {
	m := graph.NewModule()
	count := m.Int("count")
	return m, m.Program("count", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) { b.Set(count, b.Get(count).Add(1)) })
	}), count
}

func TestWorkersRunAtOnceAndEachSessionStartsFromZero(t *testing.T) {
	m, program, count := counting()
	machine := must(cpu.New(4).Load(m))
	var workers sync.WaitGroup
	for worker := range 4 {
		workers.Go(func() {
			for range 3 {
				session := must(machine.Start(worker, []int{1, 2}))
				must(0, session.Run(program, 100+worker))
				if got, want := graph.Ints(must(session.Read(count))), int32(100+worker); !slices.Equal(got, []int32{want, want}) {
					t.Errorf("worker %d counted %v, want %d", worker, got, want)
				}
				must(0, session.Close())
			}
		})
	}
	workers.Wait()
}

func TestMisuseIsAnError(t *testing.T) {
	m, _, count := counting()
	_, otherProgram, otherCount := counting()
	machine := must(cpu.New(1).Load(m))
	session := must(machine.Start(0, []int{1}))
	_, tooMany := machine.Start(0, make([]int, machine.Wave()+1))
	_, noWorker := machine.Start(1, []int{1})
	_, foreign := session.Read(otherCount)
	for want, err := range map[string]error{
		"from 1 to 256 seeds":              tooMany,
		"no worker 1":                      noWorker,
		`buffer "count" belongs to`:        foreign,
		`program "count" belongs to`:       session.Run(otherProgram, 1),
		"holds 1 words for 1 seeds, not 2": session.Write(count, []uint32{1, 2}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

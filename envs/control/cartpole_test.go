package control

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"strconv"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// gymnasiumSteps reads what a script in testdata wrote with Gymnasium.
func gymnasiumSteps(t *testing.T, file string) (rows [][]float64) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records[1:] {
		row := make([]float64, len(record))
		for i, field := range record {
			if row[i], err = strconv.ParseFloat(field, 64); err != nil {
				t.Fatal(err)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// A balanced pole doubles any rounding error every few steps, so each step starts from Gymnasium's state.
func TestCartPoleStepsAsGymnasiumDoes(t *testing.T) {
	rows := gymnasiumSteps(t, "testdata/cartpole.csv")
	for _, executor := range []graph.Executor{graph.Reference(1), cpu.New(1)} {
		m, env := graph.NewModule(), testutil.With(func(*CartPole) {})
		v, action := envs.NewVector(m, "v", env, 1, envs.Testing), m.Float("action", 1)
		step := testutil.Output(m, "step", func(b *graph.Block) graph.Expr {
			s := v.Step(b, b.Get(action).Int())
			return graph.Stack(append(s.Next, b.Get(action), s.Reward, s.Terminated, s.Truncated)...)
		})
		r, endings := testutil.Start(t, executor, m, 0), [2]float64{}
		for i, row := range rows {
			if row[4] >= 0 {
				testutil.Near(t, fmt.Sprint("line ", i+2), r.Set("action", float32(row[4])).Run(step, 1).Get("step"), 1e-6, row...)
			}
			for entry, name := range env.Spec().State {
				r.Set("v.state."+name, float32(row[entry]))
			}
			endings = [2]float64{endings[0] + row[6], endings[1] + row[7]}
		}
		if endings != [2]float64{6, 1} {
			t.Errorf("the episodes that ended and were cut short are %v", endings)
		}
	}
}

func TestCartPoleStartsUniformlyAndIndependently(t *testing.T) {
	m := graph.NewModule()
	v := envs.NewVector(m, "v", testutil.With(func(*CartPole) {}), 20000, envs.Testing)
	reset := m.Program("reset", func(s *graph.Steps) { s.Block(v.Reset) })
	sizes := testutil.Output(m, "sizes", func(b *graph.Block) graph.Expr {
		start := graph.Stack(v.Observe(b)...)
		return graph.Stack(start.Mean(), start.Abs().Reshape(-1).MaxLast(), start.Sum(1).Square().Mean().Sqrt())
	})
	got := testutil.Start(t, cpu.New(1), m, 0).Run(reset, 1).Run(sizes, 1).Get("sizes")
	testutil.Near(t, "the mean, the largest entry and the deviation of their sum", got, 0.001, 0, 0.05, 0.1/math.Sqrt(3))
}

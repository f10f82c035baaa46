package graph_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/graph"
)

// A diary records its calls, and answers with ten times its argument.
type diary struct {
	entries []string
	failure error
}

func (d *diary) Call(function string, args, results [][]float32) error {
	d.entries = append(d.entries, fmt.Sprint(function, args))
	for i := range results {
		for j, v := range args[i] {
			results[i][j] = 10 * v
		}
	}
	return d.failure
}

func (d *diary) Close() error {
	d.entries = append(d.entries, "close")
	return nil
}

func callingSession(d *diary) (graph.Session, *graph.Program, *graph.Buffer) {
	m := graph.NewModule()
	service := m.Service("diary", func(seeds []int) (graph.Host, error) {
		d.entries = append(d.entries, fmt.Sprint("open", seeds))
		return d, nil
	})
	x := m.Float("x")
	program := m.Program("test", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) { b.Call(service, "reset", nil) })
		s.Loop(2, func(i *graph.Buffer) {
			s.Block(func(b *graph.Block) {
				b.Set(x, b.Call(service, "step", []graph.Expr{b.Get(x).Add(b.Get(i).Float()).Add(1)}, nil)[0].Add(b.Get(x)))
			})
		})
	})
	return must(must(graph.Reference(1).Load(m)).Start(0, []int{4, 7})), program, x
}

func TestABlockCallsItsHostOnceInTheMiddle(t *testing.T) {
	var d diary
	session, program, x := callingSession(&d)
	must(0, session.Run(program, 1))
	if got := graph.Floats(must(session.Read(x))); !slices.Equal(got, []float32{130, 130}) {
		t.Errorf("x = %v", got)
	}
	must(0, session.Close())
	if want := []string{"open[4 7]", "reset[]", "step[[1 1]]", "step[[12 12]]", "close"}; !slices.Equal(d.entries, want) {
		t.Errorf("the host saw %q, want %q", d.entries, want)
	}
}

func TestAHostsErrorEndsTheRun(t *testing.T) {
	d := diary{failure: errors.New("the simulator died")}
	session, program, _ := callingSession(&d)
	if err := session.Run(program, 5); !errors.Is(err, d.failure) || len(d.entries) != 2 {
		t.Errorf("got %v after %q", err, d.entries)
	}
}

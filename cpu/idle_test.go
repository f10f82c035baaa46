package cpu

import (
	"testing"

	"github.com/shoal-rl/shoal/graph"
)

func TestAWorkerKeepsFewLargeSessions(t *testing.T) {
	e := New(1)
	visit := func(machine graph.Machine) graph.Session {
		s, err := machine.Start(0, []int{0})
		if err != nil || s.Close() != nil {
			t.Fatal(err)
		}
		return s
	}
	var last graph.Machine
	for range 5 {
		m := graph.NewModule()
		m.Float("large", idleWords+1)
		m.Program("sum", func(s *graph.Steps) {
			s.Block(func(b *graph.Block) { b.Set(m.Float("sum", 64, 1), b.Get(m.Float("rows", 64, 1)).Mul(2)) })
		})
		var err error
		if last, err = e.Load(m); err != nil {
			t.Fatal(err)
		}
		if first := visit(last); visit(last) != first {
			t.Error("the session was not used again")
		}
	}
	if kept := len(e.idle[0].sessions); kept != 1 {
		t.Errorf("%d sessions are kept; want the last alone", kept)
	}
	if err := last.Close(); err != nil || len(e.idle[0].sessions) != 0 {
		t.Errorf("a closed machine's session is kept (%v)", err)
	}
}

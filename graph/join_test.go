package graph_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// A caller yields its loop's counter, logs each answer, and counts its whole runs.
type caller struct {
	*graph.Module
	said, heard *graph.Buffer
	program     *graph.Program
}

const loggedTurns = 6

func newCaller(turns int, reverse bool) caller {
	m := graph.NewModule()
	c := caller{Module: m, said: m.Float("said"), heard: m.Float("heard")}
	log, clock, runs := m.Float("log", loggedTurns), m.Int("clock"), m.Float("runs")
	c.program = m.Program("call", func(s *graph.Steps) {
		loop := s.Loop
		if reverse {
			loop = s.Reverse
		}
		loop(turns, func(counter *graph.Buffer) {
			s.Block(func(b *graph.Block) {
				b.Yield(c.said, b.Get(counter).Float())
				b.SetAt(log, b.Get(clock), b.Get(c.heard))
				b.Set(clock, b.Get(clock).Add(1))
			})
		})
		s.Block(func(b *graph.Block) { b.Set(runs, b.Get(runs).Add(1)) })
	})
	return c
}

// interleave tells each of two callers what the other said.
func interleave(first, second caller) (*graph.Module, *graph.Program) {
	m := graph.NewModule()
	m.Adopt("first.", first.Module)
	m.Adopt("second.", second.Module)
	return m, m.Program("both", func(s *graph.Steps) {
		s.Interleave([]*graph.Program{first.program, second.program}, func(s *graph.Steps) {
			s.Block(func(b *graph.Block) {
				b.Set(first.heard, b.Get(second.said))
				b.Set(second.heard, b.Get(first.said))
			})
		})
	})
}

func TestInterleavedProgramsKeepTheirOwnLoopsAndHearEachOtherAtOnce(t *testing.T) {
	for _, executor := range []graph.Executor{graph.Reference(1), cpu.New(1)} {
		m, both := interleave(newCaller(6, false), newCaller(3, true))
		s := testutil.Start(t, executor, m, 0).Run(both, 1)
		for name, want := range map[string][]float32{
			"first.log": {2, 1, 0, 2, 1, 0}, "second.log": {0, 1, 2, 3, 4, 5}, "first.runs": {1}, "second.runs": {2},
		} {
			if got := s.Get(name); !slices.Equal(got, want) {
				t.Errorf("%s: %s is %v; want %v", executor.Name(), name, got, want)
			}
		}
	}
}

func TestLoopsThatDoNotNestAreRefused(t *testing.T) {
	if m, _ := interleave(newCaller(6, false), newCaller(4, false)); !errors.Is(m.Err(), graph.ErrOutOfStep) {
		t.Error(m.Err())
	}
}

// Package testutil runs a module in a test, and fails the test on any error.
package testutil

import (
	"math"
	"testing"

	"github.com/shoal-rl/shoal/graph"
)

// A Session is an open session, which is closed with the test.
type Session struct {
	t       testing.TB
	module  *graph.Module
	session graph.Session
}

// Load compiles a module for as long as the test runs.
func Load(t testing.TB, executor graph.Executor, m *graph.Module) graph.Machine {
	t.Helper()
	machine, err := executor.Load(m)
	Must(t, err)
	t.Cleanup(func() { Must(t, machine.Close()) })
	return machine
}

// Start opens a session for one seed.
func Start(t testing.TB, executor graph.Executor, m *graph.Module, seed int) Session {
	t.Helper()
	session, err := Load(t, executor, m).Start(0, []int{seed})
	Must(t, err)
	t.Cleanup(func() { Must(t, session.Close()) })
	return Session{t, m, session}
}

// Eval computes one expression on the reference executor, for seed 0.
func Eval(t testing.TB, build func(b *graph.Block) graph.Expr) []float32 {
	t.Helper()
	m := graph.NewModule()
	p := Output(m, "result", build)
	return Start(t, graph.Reference(1), m, 0).Run(p, 1).Get("result")
}

// Output declares a program that stores an expression in a new float buffer.
// Both have the given name.
func Output(m *graph.Module, name string, build func(b *graph.Block) graph.Expr) *graph.Program {
	return m.Program(name, func(s *graph.Steps) {
		s.Block(func(b *graph.Block) {
			x := build(b).Float()
			b.Set(m.Float(name, x.Shape()...), x)
		})
	})
}

// Run runs a program.
func (r Session) Run(p *graph.Program, times int) Session {
	r.t.Helper()
	Must(r.t, r.session.Run(p, times))
	return r
}

// Get reads a float buffer by name.
func (r Session) Get(name string) []float32 {
	r.t.Helper()
	words, err := r.session.Read(r.buffer(name))
	Must(r.t, err)
	return graph.Floats(words)
}

// Set replaces a float buffer by name.
func (r Session) Set(name string, values ...float32) Session {
	r.t.Helper()
	Must(r.t, r.session.Write(r.buffer(name), graph.Words(values)))
	return r
}

func (r Session) buffer(name string) *graph.Buffer {
	r.t.Helper()
	b := r.module.Buffer(name)
	if b == nil {
		r.t.Fatalf("no buffer is named %q", name)
	}
	return b
}

// Near fails the test unless each value is within tolerance of the one wanted.
func Near(t testing.TB, what string, got []float32, tolerance float64, want ...float64) {
	t.Helper()
	near := len(got) == len(want)
	for i := 0; near && i < len(got); i++ {
		near = math.Abs(float64(got[i])-want[i]) <= tolerance
	}
	if !near {
		t.Errorf("%s is %v; want %v within %g", what, got, want, tolerance)
	}
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

package study_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

// A meddler is the CPU, with its work counted and with setbacks to order.
type meddler struct {
	graph.Executor
	name   string // in place of the CPU's
	wave   int    // the most seeds in a session, if not 0
	memory int    // the most seeds that fit, if not 0
	// mishap is called at the call of training that brings the count to this.
	after  int64
	mishap func() error
	onTest func() // unless nil, is called as each test or curve goes on

	iterations, testSteps atomic.Int64 // times seeds
}

func meddle(workers int) *meddler { return &meddler{Executor: cpu.New(workers)} }

func (m *meddler) Name() string { return cmp.Or(m.name, m.Executor.Name()) }

func (m *meddler) Load(module *graph.Module) (graph.Machine, error) {
	machine, err := m.Executor.Load(module)
	return meddledMachine{machine, m}, err
}

type meddledMachine struct {
	graph.Machine
	by *meddler
}

func (m meddledMachine) Wave() int { return min(m.Machine.Wave(), cmp.Or(m.by.wave, m.Machine.Wave())) }

func (m meddledMachine) Start(worker int, seeds []int) (graph.Session, error) {
	if m.by.memory > 0 && len(seeds) > m.by.memory {
		return nil, fmt.Errorf("allocating: %w", graph.ErrOutOfMemory)
	}
	session, err := m.Machine.Start(worker, seeds)
	return meddledSession{session, m.by, len(seeds)}, err
}

type meddledSession struct {
	graph.Session
	by    *meddler
	seeds int
}

func (s meddledSession) Run(p *graph.Program, times int) error {
	switch work := int64(times * s.seeds); p.Name {
	case "step":
		if s.by.testSteps.Add(work); s.by.onTest != nil {
			s.by.onTest()
		}
	case "iterate":
		if done := s.by.iterations.Add(work); done-work < s.by.after && s.by.after <= done {
			if err := s.by.mishap(); err != nil {
				return err
			}
		}
	}
	return s.Session.Run(p, times)
}

func placed(c *study.Config, dir string) *study.Config {
	there := *c
	there.Place.Out = dir
	return &there
}

// attempt is one command's work in a folder. It returns what it was given notice of.
func attempt(ctx context.Context, c *study.Config, dir string, shard study.Shard, e graph.Executor) (r *results.Run, notices string, err error) {
	var mu sync.Mutex
	folder, err := study.OpenFolder(placed(c, dir), shard, func(sentence string) {
		mu.Lock()
		defer mu.Unlock()
		notices += sentence + "\n"
	})
	if err != nil {
		return nil, "", err
	}
	if r, err = folder.Run(ctx, e, nil); r != nil {
		err = folder.Save(r, nil)
	}
	return r, notices, errors.Join(err, folder.Close())
}

// finish runs the whole study, which must meet no setback.
func finish(t testing.TB, c *study.Config, dir string, e graph.Executor) *results.Run {
	t.Helper()
	r, notices, err := attempt(t.Context(), c, dir, study.Shard{}, e)
	if err != nil || notices != "" {
		t.Fatal(err, notices)
	}
	return r
}

// interrupt cancels a run once it has done so many iterations.
func interrupt(t *testing.T, c *study.Config, dir string, e *meddler, after int64) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	e.after, e.mishap = after, func() error { cancel(); return nil }
	if _, notices, err := attempt(ctx, c, dir, study.Shard{}, e); !errors.Is(err, context.Canceled) || notices != "" {
		t.Fatal(err, notices)
	}
}

// same fails unless a folder has the bytes of a run, in all files that hold no times.
func same(t *testing.T, dir string, want *results.Run) {
	t.Helper()
	for _, name := range results.Names()[1:] {
		var text strings.Builder
		if err := want.WriteFile(&text, name); err != nil {
			t.Fatal(err)
		}
		if got := read(t, dir, name); got != text.String() {
			t.Fatalf("%s differs:\n%.600s\nwant:\n%.600s", name, got, &text)
		}
	}
}

func status(t *testing.T, dir string) *study.Status {
	t.Helper()
	s, err := study.Inspect(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

package cpu

import (
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/shoal-rl/shoal/cpu/internal/kernel"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/graph/ir"
)

// An Executor runs modules on the processor with one set of kernels.
type Executor struct {
	kernels *kernel.Set
	idle    []idlePool // one for each worker
}

// New returns an executor with the fastest kernels that this processor has. With
// workers of 0 or less it has one for each core that the process may use.
func New(workers int) *Executor { return All(workers)[0] }

// All returns an executor for each set of kernels that this processor can run,
// the fastest first.
func All(workers int) []*Executor {
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	var all []*Executor
	for _, kernels := range kernel.Sets() {
		all = append(all, &Executor{kernels, make([]idlePool, workers)})
	}
	return all
}

// Name is "cpu" and the set of kernels: avx512, avx2, neon or go.
func (e *Executor) Name() string { return fmt.Sprintf("cpu (%s)", e.kernels.Name) }

// Workers is the number of sessions to run at once.
func (e *Executor) Workers() int { return len(e.idle) }

// Peak measures the floating-point operations a second that one core reaches with
// this executor's instructions and nothing else to do. It is 0 for plain Go.
func (e *Executor) Peak() float64 {
	if e.kernels.Burn == nil {
		return 0
	}
	call := kernel.Call{K: 1 << 22}
	best := time.Duration(math.MaxInt64)
	for range 20 {
		began := time.Now()
		e.kernels.Burn(&call, 0)
		best = min(best, time.Since(began))
	}
	return kernel.BurnFLOPs * float64(call.K) / best.Seconds()
}

// Load prepares a module. Each worker compiles it when it first starts a session.
func (e *Executor) Load(m *graph.Module) (graph.Machine, error) {
	lowered, err := m.Lower()
	if err != nil {
		return nil, err
	}
	return m.Serve(&machine{Executor: e, module: lowered, tables: findTables(lowered)}), nil
}

// Memory estimates the bytes that a worker needs to run a module for one seed: its
// buffers, and the most that a block passes between its stages.
func Memory(m *graph.Module) (int64, error) {
	module, err := m.Lower()
	if err != nil {
		return 0, err
	}
	passed := 0
	for _, block := range module.Blocks() {
		passed = max(passed, block.KeptWords())
	}
	bytes := 4 * int64(module.Words()+passed)
	if module.OneRow {
		bytes *= kernel.Lanes
	}
	return bytes, nil
}

type machine struct {
	*Executor
	module *ir.Module
	tables map[*ir.Buffer]bool
}

const (
	// mostSeeds is where the cost of a kernel call stops mattering.
	mostSeeds = 256
	// waveWords keeps the buffers of a wave in a core's own cache.
	waveWords = 1 << 16
)

func (m *machine) Wave() int {
	if !m.module.OneRow {
		return 1
	}
	return lanesWithin(waveWords/m.busyWords(), kernel.Lanes, mostSeeds)
}

// lanesWithin is the largest power of two from low to high that is at most n, or low.
func lanesWithin(n, low, high int) int {
	for low < high && 2*low <= n {
		low *= 2
	}
	return low
}

func (m *machine) Start(worker int, seeds []int) (graph.Session, error) {
	if len(seeds) == 0 || len(seeds) > m.Wave() {
		return nil, fmt.Errorf("a session holds from 1 to %d seeds, not %d", m.Wave(), len(seeds))
	}
	if worker < 0 || worker >= len(m.idle) {
		return nil, fmt.Errorf("there is no worker %d among %d", worker, len(m.idle))
	}
	width := 1
	if m.module.OneRow {
		width = lanesWithin(2*len(seeds)-1, kernel.Lanes, mostSeeds)
	}
	s := m.idle[worker].take(m, width)
	if s == nil {
		s = newSession(m, worker, width)
	} else {
		for _, words := range s.buffers {
			clear(words)
		}
	}
	s.seeds = len(seeds)
	for i, seed := range seeds {
		s.numbers[i] = uint32(seed)
	}
	return s, nil
}

func (m *machine) Close() error {
	for worker := range m.idle {
		m.idle[worker].forget(m)
	}
	return nil
}

package graph

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/shoal-rl/shoal/graph/ir"
)

type (
	// A Buffer is a named array that each seed has of its own. It starts as zeros.
	Buffer = ir.Buffer
	// A Program is a sequence of loops and blocks, which a [Session] runs.
	Program = ir.Program
)

// maxElements is the size of the largest array: its indices are int32.
const maxElements = math.MaxInt32

// A Module is a set of buffers and of programs over them, written for one seed.
// One goroutine builds it; once it is lowered, any number may share it.
type Module struct {
	lowered    ir.Module
	walks      map[*ir.Block]*walk
	calls      map[*ir.Block]call // to be made after the block
	scripts    map[*Program][]action
	programs   map[string]bool
	counters   map[*Buffer]bool
	scratch    map[*Buffer]bool
	purposes   map[uint32]string
	yields     map[*ir.Block]bool // see [Block.Yield]
	drawPrefix string
	err        error
	plan       sync.Once
	planned    bool
}

// NewModule returns an empty module.
func NewModule() *Module {
	return &Module{
		walks: map[*ir.Block]*walk{}, calls: map[*ir.Block]call{}, scripts: map[*Program][]action{},
		programs: map[string]bool{}, counters: map[*Buffer]bool{}, purposes: map[uint32]string{},
		scratch: map[*Buffer]bool{}, yields: map[*ir.Block]bool{},
	}
}

// Err returns the first mistake made in building the module.
func (m *Module) Err() error { return m.err }

func (m *Module) failf(format string, args ...any) {
	if m.err == nil {
		m.err = fmt.Errorf(format, args...)
	}
}

func (m *Module) mustBeOpen() {
	if m.planned {
		panic("graph: a module cannot change once it has been loaded")
	}
}

// Float declares a buffer of float32 values. With no shape it is a scalar.
func (m *Module) Float(name string, shape ...int) *Buffer { return m.declare(name, ir.Float, shape) }

// Int declares a buffer of int32 values. With no shape it is a scalar.
func (m *Module) Int(name string, shape ...int) *Buffer { return m.declare(name, ir.Int, shape) }

// Scratch is [Module.Float] for a buffer that each program writes before it reads it. A checkpoint leaves it out.
func (m *Module) Scratch(name string, shape ...int) *Buffer {
	b := m.Float(name, shape...)
	m.scratch[b] = true
	return b
}

func (m *Module) declare(name string, t ir.Type, shape []int) *Buffer {
	m.mustBeOpen()
	if err := checkShape(shape); err != nil {
		m.failf("buffer %q: %w", name, err)
	}
	return m.add(&Buffer{Name: name, Type: t, Shape: slices.Clone(shape)})
}

func (m *Module) add(b *Buffer) *Buffer {
	if m.Buffer(b.Name) != nil {
		m.failf("two buffers are named %q", b.Name)
	}
	b.Index = len(m.lowered.Buffers)
	m.lowered.Buffers = append(m.lowered.Buffers, b)
	return b
}

func checkShape(shape []int) error {
	size := 1
	for _, n := range shape {
		if n < 1 || n > maxElements/size {
			return fmt.Errorf("shape %v must have from 1 to %d elements", shape, maxElements)
		}
		size *= n
	}
	return nil
}

// State lists the buffers whose content matters between programs: all but scratch and the loops' counters.
func (m *Module) State() []*Buffer {
	return slices.DeleteFunc(slices.Clone(m.Buffers()), func(b *Buffer) bool { return m.counters[b] || m.scratch[b] })
}

// Buffers lists the buffers in the order of their declaration. They are all the
// state that a seed has.
func (m *Module) Buffers() []*Buffer { return slices.Clone(m.lowered.Buffers) }

// Flow says which buffers feed which, in the blocks that have been built so far.
func (m *Module) Flow() ir.Flow { return ir.NewFlow(slices.Collect(maps.Keys(m.walks))) }

// Buffer returns the buffer of that name, or nil.
func (m *Module) Buffer(name string) *Buffer {
	if i := slices.IndexFunc(m.lowered.Buffers, func(b *Buffer) bool { return b.Name == name }); i >= 0 {
		return m.lowered.Buffers[i]
	}
	return nil
}

// Program declares a program, whose steps build adds in order.
func (m *Module) Program(name string, build func(s *Steps)) *Program {
	m.mustBeOpen()
	if m.programs[name] {
		m.failf("two programs are named %q", name)
	}
	m.programs[name] = true
	p := &Program{Name: name, Index: -1}
	build(&Steps{module: m, program: p, into: &p.Steps})
	if m.callsHosts(p.Steps) {
		m.scripts[p] = m.script(name, p.Steps)
	} else {
		m.addProgram(p)
	}
	return p
}

func (m *Module) addProgram(p *Program) {
	p.Index = len(m.lowered.Programs)
	m.lowered.Programs = append(m.lowered.Programs, p)
}

// Lower returns the form that executors compile. After it the module cannot change.
func (m *Module) Lower() (*ir.Module, error) {
	m.plan.Do(func() {
		m.planned = true
		if m.err == nil {
			m.lowered.Plan()
		}
	})
	if m.err != nil {
		return nil, m.err
	}
	return &m.lowered, nil
}

// Steps adds steps to the program being declared.
type Steps struct {
	module  *Module
	program *Program
	into    *[]ir.Step // the innermost open loop's body
	loops   int
}

// Module returns the module that the program belongs to.
func (s *Steps) Module() *Module { return s.module }

// Block adds a block. Its expressions live only until build returns: values
// reach other blocks through buffers. Blocks do not nest.
func (s *Steps) Block(build func(b *Block)) {
	m := s.module
	m.mustBeOpen()
	if m.err != nil {
		return
	}
	if s.into == nil {
		m.failf("program %q: %w", s.program.Name, errNested)
		return
	}
	into := s.into
	s.into = nil
	steps, err := buildBlock(m, build)
	s.into = into
	if err != nil {
		m.failf("program %q: %w", s.program.Name, err)
	}
	*into = append(*into, steps...)
}

var errNested = errors.New("a block cannot hold another block or a loop")

// Loop repeats the steps that body adds to s. The counter is an integer scalar
// that runs from 0 to count-1, and that blocks only read.
func (s *Steps) Loop(count int, body func(counter *Buffer)) { s.loop(count, false, body) }

// Reverse is [Steps.Loop] with the counter running from count-1 down to 0.
func (s *Steps) Reverse(count int, body func(counter *Buffer)) { s.loop(count, true, body) }

func (s *Steps) loop(count int, reverse bool, body func(counter *Buffer)) {
	m := s.module
	if s.into == nil {
		m.failf("program %q: %w", s.program.Name, errNested)
		return
	}
	if count < 0 || count > math.MaxInt32 {
		m.failf("program %q: a loop runs from 0 to %d times, not %d", s.program.Name, math.MaxInt32, count)
	}
	loop := &ir.Loop{Count: count, Reverse: reverse, Counter: m.Int(fmt.Sprintf("%s.loop%d", s.program.Name, s.loops))}
	m.counters[loop.Counter] = true
	s.loops++
	outer := s.into
	s.into = &loop.Body
	body(loop.Counter)
	s.into = outer
	*outer = append(*outer, ir.Step{Loop: loop})
}

package cpu

import (
	"github.com/shoal-rl/shoal/cpu/internal/kernel"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/graph/ir"
)

// A session is a module's memory, and its programs compiled for that memory.
type session struct {
	machine *machine
	worker  int
	// width is the number of seeds that lie side by side: element i of seed s is
	// word i*width + s of a buffer, unless that is a table: see [findTables].
	width    int
	seeds    int
	numbers  []uint32
	buffers  [][]uint32
	programs [][]step
}

// A step runs its calls for each tile, or is a loop.
type step struct {
	calls []kernel.Call
	tiles int

	loop    *ir.Loop
	counter []uint32
	body    []step
}

func newSession(m *machine, worker, width int) *session {
	s := &session{machine: m, worker: worker, width: width, numbers: kernel.Aligned(width)}
	for _, b := range m.module.Buffers {
		s.buffers = append(s.buffers, kernel.Aligned(b.Size()*width))
	}
	c := newCompiler(s)
	for _, p := range m.module.Programs {
		s.programs = append(s.programs, c.compile(p.Steps))
	}
	return s
}

func (s *session) Run(p *graph.Program, times int) error {
	if err := s.machine.module.CheckProgram(p); err != nil {
		return err
	}
	for range times {
		run(s.programs[p.Index])
	}
	return nil
}

func run(steps []step) {
	for i := range steps {
		s := &steps[i]
		for tile := range s.tiles {
			for j := range s.calls {
				call := &s.calls[j]
				call.Run(call, tile)
			}
		}
		if s.loop == nil {
			continue
		}
		for pass := range s.loop.Count {
			value := uint32(s.loop.At(pass))
			for lane := range s.counter {
				s.counter[lane] = value
			}
			run(s.body)
		}
	}
}

func (s *session) Read(b *graph.Buffer) ([]uint32, error) {
	if err := s.machine.module.CheckBuffer(b); err != nil {
		return nil, err
	}
	size := b.Size()
	memory := s.buffers[b.Index]
	words := make([]uint32, s.seeds*size)
	elementStride, seedStride := s.strides(b)
	for seed := range s.seeds {
		for i := range size {
			words[seed*size+i] = memory[i*elementStride+seed*seedStride]
		}
	}
	return words, nil
}

func (s *session) Write(b *graph.Buffer, words []uint32) error {
	if err := s.machine.module.CheckWrite(b, len(words), s.seeds); err != nil {
		return err
	}
	size := b.Size()
	memory := s.buffers[b.Index]
	elementStride, seedStride := s.strides(b)
	for seed := range s.seeds {
		for i := range size {
			memory[i*elementStride+seed*seedStride] = words[seed*size+i]
		}
	}
	return nil
}

func (s *session) Close() error {
	s.machine.idle[s.worker].put(s)
	return nil
}

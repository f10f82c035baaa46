package graph

import (
	"fmt"
	"runtime"
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/shoal-rl/shoal/graph/ir"
)

// Reference returns the executor that defines what programs mean. It walks each
// Gorgonia graph and calls every operation's Do on copies of its arguments, so
// it shares neither lowering nor kernels with the others, and is slow.
//
// It does not use Gorgonia's tape machine, which reuses memory that reshaped
// tensors still refer to and then gives wrong gradients.
func Reference(workers int) Executor { return reference(max(workers, 1)) }

type reference int

func (reference) Name() string   { return "gorgonia" }
func (r reference) Workers() int { return int(r) }

func (reference) Load(m *Module) (Machine, error) {
	if _, err := m.Lower(); err != nil {
		return nil, err
	}
	return m.Serve(referenceMachine{m}), nil
}

type referenceMachine struct{ module *Module }

func (referenceMachine) Wave() int    { return 1 }
func (referenceMachine) Close() error { return nil }

func (r referenceMachine) Start(_ int, seeds []int) (Session, error) {
	s := &referenceSession{module: r.module}
	for _, number := range seeds {
		seed := referenceSeed{walks: r.module.walks, number: uint32(number)}
		for _, b := range r.module.lowered.Buffers {
			seed.buffers = append(seed.buffers, make([]uint32, b.Size()))
		}
		s.seeds = append(s.seeds, seed)
	}
	return s, nil
}

type referenceSession struct {
	module *Module
	seeds  []referenceSeed
}

func (s *referenceSession) Close() error { return nil }

func (s *referenceSession) Run(p *Program, times int) error {
	if err := s.module.lowered.CheckProgram(p); err != nil {
		return err
	}
	for _, seed := range s.seeds {
		for range times {
			if err := seed.run(p.Steps); err != nil {
				return fmt.Errorf("program %q: %w", p.Name, err)
			}
		}
	}
	return nil
}

func (s *referenceSession) Read(b *Buffer) ([]uint32, error) {
	if err := s.module.lowered.CheckBuffer(b); err != nil {
		return nil, err
	}
	var words []uint32
	for _, seed := range s.seeds {
		words = append(words, seed.buffers[b.Index]...)
	}
	return words, nil
}

func (s *referenceSession) Write(b *Buffer, words []uint32) error {
	if err := s.module.lowered.CheckWrite(b, len(words), len(s.seeds)); err != nil {
		return err
	}
	for i, seed := range s.seeds {
		copy(seed.buffers[b.Index], words[i*b.Size():])
	}
	return nil
}

type referenceSeed struct {
	walks   map[*ir.Block]*walk
	number  uint32
	buffers [][]uint32
}

func (s referenceSeed) run(steps []ir.Step) error {
	for _, step := range steps {
		if step.Block != nil {
			if err := s.runBlock(s.walks[step.Block]); err != nil {
				return err
			}
			continue
		}
		for pass := range step.Loop.Count {
			s.buffers[step.Loop.Counter.Index][0] = uint32(step.Loop.At(pass))
			if err := s.run(step.Loop.Body); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s referenceSeed) runBlock(w *walk) error {
	values := make([][]uint32, len(w.visits))
	for i, v := range w.visits {
		var err error
		if v.leaf != nil {
			values[i] = s.leaf(v)
		} else if values[i], err = w.do(v, values); err != nil {
			return fmt.Errorf("%v: %w", v.op, err)
		}
	}
	// A written value may be another written buffer, so all are copied first.
	staged := make([][2][]uint32, len(w.writes))
	for i, c := range w.writes {
		staged[i] = [2][]uint32{slices.Clone(values[c.value]), {0}}
		if c.index >= 0 {
			staged[i][1] = slices.Clone(values[c.index])
		}
	}
	for i, c := range w.writes {
		value, indices := staged[i][0], staged[i][1]
		inner := len(value) / len(indices)
		for j, index := range indices {
			copy(entry(s.buffers[c.buffer.Index], index, inner), value[j*inner:])
		}
	}
	return nil
}

func (s referenceSeed) leaf(v visit) []uint32 {
	switch v.leaf.op {
	case ir.Load:
		return s.buffers[v.leaf.buffer.Index]
	case ir.Seed:
		return []uint32{s.number}
	case ir.Iota:
		counts := make([]uint32, ir.Size(v.shape))
		for i := range counts {
			counts[i] = uint32(i)
		}
		return counts
	default:
		return v.leaf.data
	}
}

// do runs one operation. Values are kept as bare words and take their shapes from
// the graph, because Gorgonia's operations change their arguments and drop axes
// of length one from their results.
func (w *walk) do(v visit, values [][]uint32) ([]uint32, error) {
	if o, ok := v.op.(*op); ok { // Do without its copies: a replay buffer is large
		args := make([][]uint32, len(v.args))
		for i, arg := range v.args {
			args[i] = values[arg]
		}
		return o.run(args), nil
	}
	if kindOf(v.op) == "reshapeOp" {
		return values[v.args[0]], nil
	}
	args := make([]gorgonia.Value, len(v.args))
	for i, arg := range v.args {
		args[i] = valueOf(values[arg], w.visits[arg].result, w.visits[arg].shape)
	}
	out, err := v.op.Do(args...)
	runtime.KeepAlive(args) // see tensorOf
	if err != nil {
		return nil, err
	}
	words := wordsOf(out)
	if len(words) != ir.Size(v.shape) {
		return nil, fmt.Errorf("it gave %d elements for the shape %v", len(words), v.shape)
	}
	return words, nil
}

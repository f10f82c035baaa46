package cuda

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/cuda/internal/driver"
	"github.com/shoal-rl/shoal/graph"
)

// A session is one wave of seeds on one card.
type session struct {
	machine        *machine
	card           *loaded
	seeds          int
	groups         int // of Layout.Lanes seeds, the last of them padded
	state, scratch allocation
}

func (m *machine) Start(worker int, seeds []int) (graph.Session, error) {
	if worker < 0 || worker >= len(m.cards) || len(seeds) == 0 || len(seeds) > m.wave {
		return nil, fmt.Errorf("a session has a worker from 0 to %d and 1 to %d seeds, not worker %d and %d seeds",
			len(m.cards)-1, m.wave, worker, len(seeds))
	}
	s := &session{machine: m, card: m.cards[worker], seeds: len(seeds), groups: (len(seeds)-1)/m.layout.Lanes + 1}
	s.announce(1)
	if err := s.start(seeds); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// announce tells the kernels to wait for one session more, or less. Nobody waits for a
// session that calls hosts, since it comes back for every step of its environment.
func (s *session) announce(sessions int) {
	if s.machine.callsHosts {
		return
	}
	for _, l := range s.card.programs {
		l.expect(sessions, s.groups)
	}
}

func (s *session) start(seeds []int) (err error) {
	layout := s.machine.layout
	padded := s.groups * layout.Lanes
	if s.state, err = s.card.memory.take(padded * layout.Words); err != nil {
		return err
	}
	if s.scratch, err = s.card.memory.take(padded * s.card.scratch); err != nil {
		return err
	}
	if err := s.card.device.Zero(s.state.address, s.state.words); err != nil {
		return err
	}
	numbers := make([]uint32, len(seeds))
	for i, seed := range seeds {
		numbers[i] = uint32(seed)
	}
	if err := s.upload(layout.Seed, numbers); err != nil || len(layout.InputValues) == 0 {
		return err
	}
	return s.upload(layout.Inputs, slices.Repeat(layout.InputValues, len(seeds)))
}

// Run is one launch, however many times the program runs, unless the card has a
// watchdog. Other sessions of the same kernel may be in that launch too.
func (s *session) Run(p *graph.Program, times int) error {
	if err := s.machine.module.CheckProgram(p); err != nil || times <= 0 {
		return err
	}
	for left := times; left > 0; left -= math.MaxInt32 {
		err := s.card.programs[p.Index].run(request{
			state: s.state.address, scratch: s.scratch.address, constants: s.card.constants.address,
			blocks: s.groups, times: min(left, math.MaxInt32),
		})
		if err != nil {
			return fmt.Errorf("program %q: %w", p.Name, err)
		}
	}
	return nil
}

// Chunk implements [graph.Paced].
func (s *session) Chunk(p *graph.Program) int {
	if s.machine.module.CheckProgram(p) != nil {
		return 1
	}
	return s.card.programs[p.Index].chunk()
}

func (s *session) Read(b *graph.Buffer) ([]uint32, error) {
	if err := s.machine.module.CheckBuffer(b); err != nil {
		return nil, err
	}
	region := s.region(b)
	lanes := s.machine.layout.Lanes
	words := make([]uint32, region.Rows*region.Width)
	if err := s.card.device.Download(words, region); err != nil {
		return nil, err
	}
	return transpose(words, b.Size(), lanes)[:s.seeds*b.Size()], nil
}

func (s *session) Write(b *graph.Buffer, words []uint32) error {
	if err := s.machine.module.CheckWrite(b, len(words), s.seeds); err != nil {
		return err
	}
	return s.upload(b, words)
}

func (s *session) upload(b *graph.Buffer, words []uint32) error {
	return s.card.device.Upload(s.region(b), transpose(words, s.machine.layout.Lanes, b.Size()))
}

// region is where a buffer lies in each group.
func (s *session) region(b *graph.Buffer) driver.Region {
	l := s.machine.layout
	return driver.Region{
		Start: s.state.address + driver.Address(4*l.Offsets[b]*l.Lanes),
		Rows:  s.groups, Width: b.Size() * l.Lanes, Pitch: l.Words * l.Lanes,
	}
}

// transpose reads words as a series of matrices, the last of them padded with
// zeros, and transposes each.
func transpose(words []uint32, rows, columns int) []uint32 {
	size := rows * columns
	if len(words)%size == 0 && (rows == 1 || columns == 1) {
		return words
	}
	out := make([]uint32, (len(words)+size-1)/size*size)
	for i, w := range words {
		within := i % size
		out[i-within+within%columns*rows+within/columns] = w
	}
	return out
}

func (s *session) Close() error {
	s.announce(-1)
	return errors.Join(s.card.memory.release(&s.state), s.card.memory.release(&s.scratch))
}

package cuda

import (
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/shoal-rl/shoal/cuda/internal/kernel"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/graph/ir"
)

// maxWave fills any card many times over, and bounds what the host holds of a wave.
const maxWave = 1 << 16

// A machine is a module loaded on every card.
type machine struct {
	module *ir.Module
	layout *kernel.Layout
	cards  []*loaded
	wave   int

	callsHosts bool
}

// loaded is a machine's part of one card.
type loaded struct {
	*card
	programs  []*launcher // by ir.Program.Index
	constants allocation
	scratch   int // words for each seed
	wave      int
}

// Load compiles a module's programs, side by side, and loads them on every card.
func (e *Executor) Load(m *graph.Module) (graph.Machine, error) {
	module, layout, err := lower(m)
	if err != nil {
		return nil, err
	}
	mc := &machine{module: module, layout: layout, wave: maxWave, callsHosts: m.CallsHosts()}
	var loading errgroup.Group
	for _, c := range e.cards {
		l := &loaded{card: c}
		mc.cards = append(mc.cards, l)
		loading.Go(func() error {
			if err := e.load(l, module, layout); err != nil {
				return fmt.Errorf("%s: %w", c.Name, err)
			}
			return nil
		})
	}
	if err := loading.Wait(); err != nil {
		return nil, errors.Join(err, mc.Close())
	}
	for _, l := range mc.cards {
		mc.wave = min(mc.wave, l.wave)
	}
	return m.Serve(mc), nil
}

func lower(m *graph.Module) (*ir.Module, *kernel.Layout, error) {
	module, err := m.Lower()
	if err != nil {
		return nil, nil, err
	}
	layout, err := kernel.NewLayout(module)
	return module, layout, err
}

// load puts the code and the constants on a card, and finds the wave that fits it.
func (e *Executor) load(l *loaded, module *ir.Module, layout *kernel.Layout) (err error) {
	kernels, err := layout.Kernels(module, target(l.Card, e.precision))
	if err != nil {
		return err
	}
	for _, k := range kernels {
		l.scratch = max(l.scratch, k.Scratch)
	}
	group := 4 * int64(layout.Lanes) * int64(layout.Words+l.scratch)
	if group > l.free {
		return fmt.Errorf("%w: one seed needs %d MB, and %d MB are free", graph.ErrOutOfMemory, group>>20, l.free>>20)
	}
	// The rest is left for sessions of other modules, such as a trained agent's
	// tests, and for the driver.
	l.wave = int(max(l.free*2/5/group, 1)) * layout.Lanes

	l.programs = make([]*launcher, len(kernels))
	var compiling errgroup.Group
	for i, k := range kernels {
		compiling.Go(func() (err error) {
			if l.programs[i], err = l.launcher(e.compiler, k); err != nil {
				return fmt.Errorf("program %q: %w", module.Programs[i].Name, err)
			}
			return nil
		})
	}
	if err := compiling.Wait(); err != nil || len(layout.Constants) == 0 {
		return err
	}
	if l.constants, err = l.memory.take(len(layout.Constants)); err != nil {
		return err
	}
	return l.device.Upload(wholeOf(l.constants.address, l.constants.words), layout.Constants)
}

func (m *machine) Wave() int { return m.wave }

// Close leaves the kernels loaded, for other modules that have the same.
func (m *machine) Close() (err error) {
	for _, l := range m.cards {
		err = errors.Join(err, l.memory.release(&l.constants))
	}
	m.cards = nil
	return err
}

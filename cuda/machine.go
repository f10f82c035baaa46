package cuda

import (
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/shoal-rl/shoal/cuda/internal/driver"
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
}

// loaded is a machine's part of one card.
type loaded struct {
	device    driver.Device
	programs  []program // by ir.Program.Index
	constants driver.Address
	scratch   int // words for each seed
}

type program struct {
	driver.Kernel
	threads int
}

// A target is all that the code for a card depends on.
type target struct{ arch, sharedLimit int }

func (c *card) target() target { return target{c.Arch, c.SharedPerBlock} }

// A binary is a compiled program.
type binary struct {
	*kernel.Kernel
	image []byte
}

// Load compiles a module's programs, side by side, and loads them on every card.
func (e *Executor) Load(m *graph.Module) (graph.Machine, error) {
	module, layout, err := lower(m)
	if err != nil {
		return nil, err
	}
	var opening, compiling errgroup.Group
	compiling.SetLimit(runtime.GOMAXPROCS(0))
	for _, c := range e.cards {
		opening.Go(func() error { _, err := c.open(); return err })
	}
	binaries := map[target][]binary{}
	for _, c := range e.cards {
		if _, done := binaries[c.target()]; done {
			continue
		}
		compiled := make([]binary, len(module.Programs))
		binaries[c.target()] = compiled
		for i, p := range module.Programs {
			compiling.Go(func() (err error) {
				compiled[i], err = e.compile(layout, p, c.target())
				return err
			})
		}
	}
	if err := errors.Join(opening.Wait(), compiling.Wait()); err != nil {
		return nil, err
	}

	mc := &machine{module: module, layout: layout, wave: maxWave}
	for _, c := range e.cards {
		if err := mc.load(c, binaries[c.target()]); err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", c.Name, err), mc.Close())
		}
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

func (e *Executor) compile(layout *kernel.Layout, p *ir.Program, t target) (binary, error) {
	k, err := layout.Kernel(p, t.sharedLimit)
	if err != nil {
		return binary{}, err
	}
	key := fmt.Sprintln(e.compiler.Version, t.arch, kernel.Options, k.Source)
	image, err := e.cache.get(key, func() ([]byte, error) {
		image, _, err := e.compiler.Compile(k.Source, t.arch, kernel.Options)
		return image, err
	})
	if err != nil {
		return binary{}, fmt.Errorf("compiling program %q: %w", p.Name, err)
	}
	return binary{k, image}, nil
}

// load puts the code and the constants on a card, and shortens the wave to fit it.
func (m *machine) load(c *card, binaries []binary) error {
	device, err := c.open()
	if err != nil {
		return err
	}
	l := &loaded{device: device}
	m.cards = append(m.cards, l)
	for _, b := range binaries {
		k, err := device.LoadKernel(b.image, kernel.Name, b.Shared)
		if err != nil {
			return err
		}
		l.programs = append(l.programs, program{k, b.Threads})
		l.scratch = max(l.scratch, b.Scratch)
	}
	if words := len(m.layout.Constants); words > 0 {
		if l.constants, err = device.Alloc(words); err != nil {
			return err
		}
		if err := device.Upload(driver.Region{Start: l.constants, Rows: 1, Width: words, Pitch: words}, m.layout.Constants); err != nil {
			return err
		}
	}

	free, err := device.FreeMemory()
	if err != nil {
		return err
	}
	group := 4 * int64(m.layout.Lanes) * int64(m.layout.Words+l.scratch)
	if group > free {
		return fmt.Errorf("%w: one seed needs %d MB, and %d MB are free", graph.ErrOutOfMemory, group>>20, free>>20)
	}
	// The rest is left for a session of another module, such as a trained agent's
	// tests, and for the driver.
	m.wave = min(m.wave, int(max(free*2/5/group, 1))*m.layout.Lanes)
	return nil
}

func (m *machine) Wave() int { return m.wave }

func (m *machine) Close() error {
	var err error
	for _, l := range m.cards {
		for _, p := range l.programs {
			err = errors.Join(err, p.Unload())
		}
		err = errors.Join(err, free(l.device, &l.constants))
	}
	m.cards = nil
	return err
}

// free releases memory, if there is any, and forgets its address.
func free(device driver.Device, address *driver.Address) error {
	if *address == 0 {
		return nil
	}
	err := device.Free(*address)
	*address = 0
	return err
}

package cuda

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"

	"github.com/shoal-rl/shoal/cuda/internal/driver"
	"github.com/shoal-rl/shoal/cuda/internal/kernel"
	"github.com/shoal-rl/shoal/graph"
)

const (
	// leastFree is the memory below which a card is full. Waves would be so small
	// there that they held up the other cards.
	leastFree = 256 << 20
	// tensorArch is the first compute capability whose tensor cores have TF32.
	tensorArch = 80
)

// HasTensorCores reports whether a card can compute at [graph.TF32].
func HasTensorCores(c Card) bool { return c.Arch >= tensorArch }

// A card is an open GPU, with the kernels that are loaded on it.
type card struct {
	driver.Card
	device driver.Device
	memory *memory
	free   int64 // bytes, when it was opened
	// sliceWork is how much one launch may start, if the card has a watchdog.
	sliceWork int64

	mu        sync.Mutex
	launchers map[[sha256.Size]byte]func() (*launcher, error) // by source
}

// openCard returns a card that is fit for use, or why it is not.
func (e *Executor) openCard(d driver.Driver, index int) (*card, error) {
	c := &card{Card: d.Cards[index], sliceWork: kernel.SliceWork, launchers: map[[sha256.Size]byte]func() (*launcher, error){}}
	if err := e.compiler.Check(c.Card); err != nil {
		return nil, err
	}
	if e.precision == graph.TF32 && !HasTensorCores(c.Card) {
		return nil, fmt.Errorf("precision tf32 needs sm_%d or later, and it is sm_%d", tensorArch, c.Arch)
	}
	var err error
	if c.device, err = driver.OpenDevice(index); err != nil {
		return nil, err
	}
	c.free, err = c.device.FreeMemory()
	c.memory = newMemory(c.device, c.free)
	if err == nil && c.free < leastFree {
		err = fmt.Errorf("it is full, with %d of %d MB free", c.free>>20, c.Memory>>20)
	}
	if err == nil {
		err = e.selfCheck(c, fmt.Sprint(d.Version, index))
	}
	if err != nil {
		_ = c.close() // which fails too on a card that has failed
		return nil, err
	}
	return c, nil
}

func target(c Card, precision graph.Precision) kernel.Target {
	return kernel.Target{SharedLimit: c.SharedPerBlock, TensorCores: precision == graph.TF32, Sliced: c.Watchdog}
}

// launcher compiles and loads a kernel, unless the card has one with the same source.
func (c *card) launcher(compiler *compiler, k *kernel.Kernel) (*launcher, error) {
	key := sha256.Sum256([]byte(k.Source))
	c.mu.Lock()
	load := c.launchers[key]
	if load == nil {
		load = sync.OnceValues(func() (*launcher, error) {
			image, err := compiler.compile(k.Source, c.Arch)
			if err != nil {
				return nil, err
			}
			return newLauncher(c, k, image)
		})
		c.launchers[key] = load
	}
	c.mu.Unlock()
	return load()
}

func (c *card) close() error { return errors.Join(c.memory.close(), c.device.Close()) }

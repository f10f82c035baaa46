package cuda

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/shoal-rl/shoal/cuda/internal/driver"
)

// An Executor runs modules on every visible GPU. Worker i is card i.
type Executor struct {
	cards    []*card
	compiler *driver.Compiler
	cache    cache
}

// A card is opened when it is first used: a context takes a good part of a
// second to make, and the workers can make theirs side by side.
type card struct {
	driver.Card

	mu     sync.Mutex
	index  int
	device driver.Device
}

// Open finds the driver, the cards and NVRTC. Its error is one line that says
// why there is no GPU to use and what to do about it.
func Open() (*Executor, error) {
	d, err := driver.Load()
	if err != nil {
		return nil, explain(err)
	}
	compiler, err := driver.FindCompiler(d)
	if err != nil {
		return nil, explain(err)
	}
	e := &Executor{compiler: compiler, cache: defaultCache()}
	for i, c := range d.Cards {
		e.cards = append(e.cards, &card{Card: c, index: i})
	}
	return e, nil
}

// Name lists the cards, as in "cuda (2 × NVIDIA H100 80GB HBM3)".
func (e *Executor) Name() string {
	var names []string
	count := map[string]int{}
	for _, c := range e.cards {
		if count[c.Name]++; !slices.Contains(names, c.Name) {
			names = append(names, c.Name)
		}
	}
	for i, name := range names {
		if count[name] > 1 {
			names[i] = fmt.Sprintf("%d × %s", count[name], name)
		}
	}
	return "cuda (" + strings.Join(names, ", ") + ")"
}

// Workers is the number of visible cards.
func (e *Executor) Workers() int { return len(e.cards) }

// Close releases the cards. Close every machine first.
func (e *Executor) Close() error {
	var err error
	for _, c := range e.cards {
		c.mu.Lock()
		if c.device != nil {
			err = errors.Join(err, c.device.Close())
			c.device = nil
		}
		c.mu.Unlock()
	}
	return err
}

func (c *card) open() (driver.Device, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var err error
	if c.device == nil {
		c.device, err = driver.OpenDevice(c.index)
	}
	return c.device, err
}

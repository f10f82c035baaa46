package cuda

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/shoal-rl/shoal/cuda/internal/driver"
	"github.com/shoal-rl/shoal/graph"
)

// An Executor runs modules on every usable GPU, each of which is one worker.
type Executor struct {
	cards     []*card
	compiler  *compiler
	precision graph.Precision

	// PassedOver says why each of the other visible cards is not used.
	PassedOver []error
}

// OpenAt finds the driver and NVRTC, and opens the cards that have room and compute
// rightly at a precision. If there is none, its error is one line that says why, and
// what to do about it.
func OpenAt(precision graph.Precision) (*Executor, error) {
	d, err := driver.Load()
	if err != nil {
		return nil, explain(err)
	}
	nvrtc, err := driver.FindCompiler(d)
	if err != nil {
		return nil, explain(err)
	}
	e := &Executor{compiler: newCompiler(nvrtc), precision: precision}

	// A context takes a good part of a second to make, so all are made side by side.
	cards := make([]*card, len(d.Cards))
	failures := make([]error, len(d.Cards))
	var opening sync.WaitGroup
	for i := range cards {
		opening.Go(func() { cards[i], failures[i] = e.openCard(d, i) })
	}
	opening.Wait()
	for i, err := range failures {
		if err != nil {
			e.PassedOver = append(e.PassedOver, fmt.Errorf("card %d (%s) is passed over: %w", i, d.Cards[i].Name, err))
		} else {
			e.cards = append(e.cards, cards[i])
		}
	}
	if len(e.cards) == 0 {
		return nil, noCardLeft(e.PassedOver)
	}
	return e, nil
}

// Name lists the cards, as in "cuda (2 × NVIDIA H100 80GB HBM3)", and any precision but float32.
func (e *Executor) Name() string {
	var names []string
	count := map[string]int{}
	for _, c := range e.cards {
		count[c.Name]++
		if count[c.Name] == 1 {
			names = append(names, c.Name)
		}
	}
	for i, name := range names {
		if count[name] > 1 {
			names[i] = fmt.Sprintf("%d × %s", count[name], name)
		}
	}
	if e.precision != graph.Float32 {
		names = append(names, string(e.precision))
	}
	return "cuda (" + strings.Join(names, ", ") + ")"
}

// Workers is the number of cards in use.
func (e *Executor) Workers() int { return len(e.cards) }

// Sessions implements [graph.Concurrent].
func (e *Executor) Sessions() int { return maxSessions }

// Precision is that of the matrix products.
func (e *Executor) Precision() graph.Precision { return e.precision }

// Close releases the cards. Close every machine first.
func (e *Executor) Close() (err error) {
	for _, c := range e.cards {
		err = errors.Join(err, c.close())
	}
	e.cards = nil
	return err
}

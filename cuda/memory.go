package cuda

import (
	"errors"
	"sync"

	"github.com/shoal-rl/shoal/cuda/internal/driver"
	"github.com/shoal-rl/shoal/graph"
)

// An allocation is some of a card's memory. The zero value is none.
type allocation struct {
	address driver.Address
	words   int
}

// memory hands out a card's memory, and keeps some that comes back for the next
// request of the same size. The driver frees memory only when the whole card is
// idle, so every test that ended would wait for every training.
type memory struct {
	device driver.Device
	limit  int // of spareWords

	mu         sync.Mutex
	spare      map[int][]driver.Address // by size
	spareWords int
	used       map[driver.Address]bool
}

// newMemory keeps up to a sixteenth of the free bytes spare.
func newMemory(device driver.Device, free int64) *memory {
	return &memory{device: device, limit: int(free / 4 / 16), spare: map[int][]driver.Address{}, used: map[driver.Address]bool{}}
}

// take returns memory that is not cleared.
func (m *memory) take(words int) (allocation, error) {
	if words == 0 {
		return allocation{}, nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	address, err := m.find(words)
	if err != nil {
		return allocation{}, err
	}
	m.used[address] = true
	return allocation{address, words}, nil
}

func (m *memory) find(words int) (driver.Address, error) {
	if spare := m.spare[words]; len(spare) > 0 {
		m.spare[words] = spare[1:]
		m.spareWords -= words
		return spare[0], nil
	}
	address, err := m.device.Alloc(words)
	if errors.Is(err, graph.ErrOutOfMemory) && m.spareWords > 0 {
		if err := m.freeSpare(); err != nil {
			return 0, err
		}
		return m.device.Alloc(words)
	}
	return address, err
}

// release takes an allocation back, and empties it.
func (m *memory) release(a *allocation) error {
	address, words := a.address, a.words
	*a = allocation{}
	if words == 0 {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.used, address)
	if words > m.limit {
		return m.device.Free(address)
	}
	var err error
	if m.spareWords+words > m.limit {
		err = m.freeSpare()
	}
	m.spare[words] = append(m.spare[words], address)
	m.spareWords += words
	return err
}

func (m *memory) freeSpare() (err error) {
	for _, addresses := range m.spare {
		for _, address := range addresses {
			err = errors.Join(err, m.device.Free(address))
		}
	}
	clear(m.spare)
	m.spareWords = 0
	return err
}

// close frees everything, in use or not.
func (m *memory) close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	err := m.freeSpare()
	for address := range m.used {
		err = errors.Join(err, m.device.Free(address))
	}
	clear(m.used)
	return err
}

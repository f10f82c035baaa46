package cpu

import (
	"slices"
	"sync"
)

// idleWords bounds the buffers of the sessions that a worker keeps for later.
const idleWords = 1 << 22

// An idlePool holds a worker's closed sessions, whose memory and code its next ones reuse.
type idlePool struct {
	mu       sync.Mutex // since any goroutine may close a machine
	sessions []*session // the last to close comes last
}

// take returns an idle session of the machine. If there is none, it drops old ones to make room and returns nil.
func (d *idlePool) take(m *machine, width int) *session {
	d.mu.Lock()
	defer d.mu.Unlock()
	if i := slices.IndexFunc(d.sessions, func(s *session) bool { return s.machine == m && s.width == width }); i >= 0 {
		s := d.sessions[i]
		d.sessions = slices.Delete(d.sessions, i, i+1)
		return s
	}
	words := 0
	for i, s := range slices.Backward(d.sessions) {
		words += s.width * s.machine.module.Words()
		if words > idleWords {
			d.sessions = slices.Delete(d.sessions, 0, i+1)
			break
		}
	}
	return nil
}

func (d *idlePool) put(s *session) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sessions = append(d.sessions, s)
}

func (d *idlePool) forget(m *machine) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sessions = slices.DeleteFunc(d.sessions, func(s *session) bool { return s.machine == m })
}

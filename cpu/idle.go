package cpu

import (
	"slices"
	"sync"
)

// idleWords bounds the buffers of the sessions that a worker keeps for later.
const idleWords = 1 << 22

// An idle holds a worker's closed sessions, whose memory and code its next ones reuse.
type idle struct {
	mu       sync.Mutex // since any goroutine may close a machine
	sessions []*session // the last to close comes last
}

// take returns the machine's session, or nil. It then makes room for a new one.
func (d *idle) take(m *machine, width int) *session {
	d.mu.Lock()
	defer d.mu.Unlock()
	if i := slices.IndexFunc(d.sessions, func(s *session) bool { return s.machine == m && s.width == width }); i >= 0 {
		s := d.sessions[i]
		d.sessions = slices.Delete(d.sessions, i, i+1)
		return s
	}
	words := 0
	for i, s := range slices.Backward(d.sessions) {
		if words += s.width * s.machine.module.Words(); words > idleWords {
			d.sessions = slices.Delete(d.sessions, 0, i+1)
			break
		}
	}
	return nil
}

func (d *idle) put(s *session) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sessions = append(d.sessions, s)
}

func (d *idle) forget(m *machine) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sessions = slices.DeleteFunc(d.sessions, func(s *session) bool { return s.machine == m })
}

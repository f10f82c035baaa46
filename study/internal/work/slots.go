package work

import (
	"slices"
	"sync"

	"github.com/shoal-rl/shoal/graph"
)

// slots decides when a wave may run, and on which worker. A core has one slot. A GPU has
// many, for waves that together are no more than one full wave. Of those who wait
// for a slot, the earliest task is served first.
type slots struct {
	perWorker int

	mu      sync.Mutex
	changed *sync.Cond
	taken   []*slot // by index; nil where free
	waiting []*ticket
	// single gives each worker one wave at a time, after a device has run out of memory.
	single bool
}

func newSlots(e graph.Executor) *slots {
	s := &slots{perWorker: 1}
	if e, ok := e.(graph.Concurrent); ok {
		s.perWorker = e.Sessions()
	}
	s.changed = sync.NewCond(&s.mu)
	s.taken = make([]*slot, e.Workers()*s.perWorker)
	return s
}

// A slot is a wave's right to run on a worker.
type slot struct {
	slots         *slots
	index, worker int
	share         float64 // of a full wave
	alone         bool    // whether no other wave can be on its worker
}

// A ticket is a task's place in the queue. It holds back all later tasks until it leaves.
type ticket struct {
	slots *slots
	task  int
}

func (s *slots) queue(task int) *ticket {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &ticket{s, task}
	s.waiting = append(s.waiting, p)
	slices.SortStableFunc(s.waiting, func(a, b *ticket) int { return a.task - b.task })
	return p
}

func (p *ticket) leave() {
	s := p.slots
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = slices.DeleteFunc(s.waiting, func(other *ticket) bool { return other == p })
	s.changed.Broadcast()
}

// take waits for a slot on the worker with least to do.
func (p *ticket) take(share float64) *slot {
	s := p.slots
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		if s.waiting[0] == p {
			if found := s.find(share); found != nil {
				s.taken[found.index] = found
				return found
			}
		}
		s.changed.Wait()
	}
}

// take queues for one slot.
func (s *slots) take(task int, share float64) *slot {
	p := s.queue(task)
	defer p.leave()
	return p.take(share)
}

// find returns nil if no worker has room. An idle worker has room for any wave.
func (s *slots) find(share float64) (best *slot) {
	alone := s.single || s.perWorker == 1
	least := 0.0 // the load of the best slot's worker
	for first := 0; first < len(s.taken); first += s.perWorker {
		own := s.taken[first:][:s.perWorker]
		waves, load := 0, 0.0
		for _, other := range own {
			if other != nil {
				waves++
				load += other.share
			}
		}
		fits := waves == 0 || !alone && waves < s.perWorker && load+share <= 1
		if fits && (best == nil || load < least) {
			best = &slot{slots: s, index: first + slices.Index(own, nil), worker: first / s.perWorker, share: share, alone: alone}
			least = load
		}
	}
	return best
}

func (t *slot) release() {
	s := t.slots
	s.mu.Lock()
	defer s.mu.Unlock()
	s.taken[t.index] = nil
	s.changed.Broadcast()
}

// takeAlone swaps the slot for one that has its worker to itself, as all later ones
// then have. It reports false if it was such a slot already.
func (t *slot) takeAlone(task int) bool {
	if t.alone {
		return false
	}
	s := t.slots
	s.mu.Lock()
	s.single = true
	s.mu.Unlock()
	t.release()
	fresh := s.take(task, t.share)
	t.index, t.worker, t.alone = fresh.index, fresh.worker, true
	return true
}

package work

import (
	"slices"
	"sync"

	"github.com/shoal-rl/shoal/graph"
)

// seats says when a wave may run, and on which worker. A core has one seat. A GPU has
// many, for waves that together are no more than one full wave. Of those who wait
// for a seat, the earliest task is served first.
type seats struct {
	perWorker int

	mu      sync.Mutex
	changed *sync.Cond
	taken   []*seat // by index; nil where free
	waiting []*place
	// single gives each worker one wave at a time, after a device has run out of memory.
	single bool
}

func newSeats(e graph.Executor) *seats {
	s := &seats{perWorker: 1}
	if e, ok := e.(graph.Concurrent); ok {
		s.perWorker = e.Sessions()
	}
	s.changed = sync.NewCond(&s.mu)
	s.taken = make([]*seat, e.Workers()*s.perWorker)
	return s
}

func (s *seats) count() int { return len(s.taken) }

// A seat is a wave's right to run on a worker.
type seat struct {
	seats         *seats
	index, worker int
	share         float64 // of a full wave
	alone         bool    // whether no other wave can be on its worker
}

// A place in the queue holds back all later tasks, until it is left.
type place struct {
	seats *seats
	task  int
}

func (s *seats) queue(task int) *place {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &place{s, task}
	s.waiting = append(s.waiting, p)
	slices.SortStableFunc(s.waiting, func(a, b *place) int { return a.task - b.task })
	return p
}

func (p *place) leave() {
	s := p.seats
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = slices.DeleteFunc(s.waiting, func(other *place) bool { return other == p })
	s.changed.Broadcast()
}

// take waits for a seat on the worker with least to do.
func (p *place) take(share float64) *seat {
	s := p.seats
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

// take queues for one seat.
func (s *seats) take(task int, share float64) *seat {
	p := s.queue(task)
	defer p.leave()
	return p.take(share)
}

// find returns nil if no worker has room. An idle worker has room for any wave.
func (s *seats) find(share float64) (best *seat) {
	alone, least := s.single || s.perWorker == 1, 0.0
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
			best = &seat{seats: s, index: first + slices.Index(own, nil), worker: first / s.perWorker, share: share, alone: alone}
			least = load
		}
	}
	return best
}

func (t *seat) release() {
	s := t.seats
	s.mu.Lock()
	defer s.mu.Unlock()
	s.taken[t.index] = nil
	s.changed.Broadcast()
}

// takeAlone swaps the seat for one that has its worker to itself, as all later ones
// then have. It reports false if it was such a seat already.
func (t *seat) takeAlone(task int) bool {
	if t.alone {
		return false
	}
	s := t.seats
	s.mu.Lock()
	s.single = true
	s.mu.Unlock()
	t.release()
	fresh := s.take(task, t.share)
	t.index, t.worker, t.alone = fresh.index, fresh.worker, true
	return true
}

package cuda

import (
	"slices"
	"sync"
	"time"

	"github.com/shoal-rl/shoal/cuda/internal/driver"
	"github.com/shoal-rl/shoal/cuda/internal/kernel"
	"github.com/shoal-rl/shoal/graph"
)

const (
	// maxSessions is the most that share one launch.
	maxSessions = 128
	// sessionWords is the size of a Session in kernel.cu.
	sessionWords = 10
	// A launch waits for open sessions that have not yet asked to be in it: for this
	// share of the last launch's time, and at least for leastWait.
	waitShare = 0.05
	leastWait = 5 * time.Millisecond
)

// A request is one session's part of a launch.
type request struct {
	state, scratch, constants driver.Address
	blocks, times             int
	done                      chan error
}

// A launcher is one kernel on one card. It has one launch under way at a time, which
// serves all the sessions that were waiting when it began. Seeds never meet in a
// kernel, so no result depends on who shared a launch.
type launcher struct {
	card     *card
	kernel   driver.Kernel
	threads  int
	resident int   // blocks on a multiprocessor
	work     int64 // see kernel.Kernel.Work

	table    allocation // of the sessions in a launch
	uploaded []uint32   // what the table holds
	arrived  chan struct{}

	mu         sync.Mutex
	open       int // sessions
	openBlocks int // of those
	waiting    []request
	serving    bool
	last       launch
}

// A launch is the size of one that has ended.
type launch struct {
	blocks int
	runs   int // the most of any session
	took   time.Duration
}

func newLauncher(c *card, k *kernel.Kernel, image []byte) (*launcher, error) {
	l := &launcher{card: c, threads: k.Threads, resident: k.Resident, work: k.Work, arrived: make(chan struct{}, 1)}
	var err error
	if l.kernel, err = c.device.LoadKernel(image, kernel.Name, k.Shared); err != nil {
		return nil, err
	}
	l.table, err = c.memory.take(maxSessions * sessionWords)
	return l, err
}

// expect counts more open sessions, or fewer, of so many blocks each.
func (l *launcher) expect(sessions, blocks int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open += sessions
	l.openBlocks += sessions * blocks
	l.wake()
}

func (l *launcher) wake() {
	select {
	case l.arrived <- struct{}{}:
	default:
	}
}

// chunk allows for the sessions that were not in the last launch.
func (l *launcher) chunk() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	growth := max(1, float64(l.openBlocks)/float64(max(l.last.blocks, 1)))
	return graph.NextChunk(l.last.runs, time.Duration(growth*float64(l.last.took)))
}

// run returns when a launch has served the request.
func (l *launcher) run(r request) error {
	r.done = make(chan error, 1)
	l.mu.Lock()
	l.waiting = append(l.waiting, r)
	if !l.serving {
		l.serving = true
		go l.serve()
	}
	l.wake()
	l.mu.Unlock()
	return <-r.done
}

// serve launches until nobody is waiting.
func (l *launcher) serve() {
	for more := true; more; {
		batch := l.gather()
		var size launch
		for _, r := range batch {
			size.blocks += r.blocks
			size.runs = max(size.runs, r.times)
		}
		began := time.Now()
		err := l.launch(batch, size.blocks, size.runs)
		size.took = time.Since(began)

		l.mu.Lock()
		l.last = size
		more = len(l.waiting) > 0
		l.serving = more
		l.mu.Unlock()
		for _, r := range batch {
			r.done <- err
		}
	}
}

// gather takes the waiting requests, once all open sessions have made one or it has waited long enough.
func (l *launcher) gather() []request {
	l.mu.Lock()
	defer l.mu.Unlock()
	timeout := time.After(max(time.Duration(waitShare*float64(l.last.took)), leastWait))
	for late := false; !late && len(l.waiting) < min(l.open, maxSessions); {
		l.mu.Unlock()
		select {
		case <-l.arrived:
		case <-timeout:
			late = true
		}
		l.mu.Lock()
	}
	n := min(len(l.waiting), maxSessions)
	batch := l.waiting[:n:n]
	l.waiting = l.waiting[n:]
	return batch
}

func (l *launcher) launch(batch []request, blocks, runs int) error {
	if l.card.Watchdog {
		return l.launchInSlices(batch, blocks, runs)
	}
	if err := l.upload(batch, 0, runs); err != nil {
		return err
	}
	return l.kernel.Launch(blocks, l.threads, uint64(l.table.address), 0, 0, 0)
}

// launchInSlices gives each launch no more blocks than the card runs at once, and
// no more of their work than is safe from the watchdog.
func (l *launcher) launchInSlices(batch []request, blocks, runs int) error {
	together := l.card.Multiprocessors * l.resident
	for first := 0; first < blocks; first += together {
		// So many runs are done, and so much of the next.
		done := 0
		from := int64(0)
		for done < runs {
			until := from + l.card.sliceWork
			if err := l.upload(batch, done, int((until-1)/l.work+1)); err != nil {
				return err
			}
			count := min(together, blocks-first)
			err := l.kernel.Launch(count, l.threads, uint64(l.table.address), uint64(first), uint64(from), uint64(until))
			if err != nil {
				return err
			}
			done += int(until / l.work)
			from = until % l.work
		}
	}
	return nil
}

// upload fills the table for a launch of at most so many runs, after some are done.
func (l *launcher) upload(batch []request, done, runs int) error {
	var words []uint32
	for _, r := range batch {
		times := min(max(r.times-done, 0), runs)
		for _, field := range []uint64{uint64(r.state), uint64(r.scratch), uint64(r.constants), uint64(r.blocks), uint64(times)} {
			words = append(words, uint32(field), uint32(field>>32))
		}
	}
	if slices.Equal(words, l.uploaded) {
		return nil
	}
	l.uploaded = nil
	if err := l.card.device.Upload(wholeOf(l.table.address, len(words)), words); err != nil {
		return err
	}
	l.uploaded = words
	return nil
}

func wholeOf(start driver.Address, words int) driver.Region {
	return driver.Region{Start: start, Rows: 1, Width: words, Pitch: words}
}

package kernel

import (
	"fmt"
	"time"
)

// These bound the time that a slow card takes, with its multiprocessors full. They
// are guesses on the safe side: an H100 should be some twenty times as fast.
const (
	operationTime = 20   // nanoseconds for one thread's arithmetic on a word, or its move
	passTime      = 2000 // nanoseconds for a pass over one tile, whatever it does
)

// A display's watchdog allows two seconds on Windows, and more under X. A sliced
// launch runs the blocks that start within SliceWork, so it can take that and longestBlock.
const (
	SliceWork    = int64(200 * time.Millisecond)
	longestBlock = int64(1500 * time.Millisecond)
)

// slice counts the work of steps that leave all their results in buffers. In a
// sliced kernel, they run only in the launch whose turn it is.
func (g *generator) slice(steps ...*step) []*step {
	work := 1 + int64(g.estimate(steps, 1))
	g.work += int64(g.runs) * work
	g.longest = max(g.longest, work)
	if !g.target.Sliced {
		return steps
	}
	return []*step{enclose(fmt.Sprintf("if (slice.takes(%d)) {", work), 1, steps)}
}

func (g *generator) estimate(steps []*step, tiles int) (nanoseconds float64) {
	for _, s := range steps {
		if s.trips > 0 {
			nanoseconds += g.estimate(s.body, max(s.tiles, 1))
		} else if s.code != "" {
			operations := s.flops
			for _, u := range s.uses {
				operations += u.words
			}
			nanoseconds += passTime*float64(tiles) + operationTime*operations/float64(g.class.threads)
		}
	}
	return nanoseconds
}

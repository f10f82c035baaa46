package work

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
)

// A crew is goroutines that stop together.
type crew struct {
	ctx    context.Context
	cancel context.CancelFunc
	mu     sync.Mutex
	err    error
}

func newCrew(ctx context.Context) *crew {
	ctx, cancel := context.WithCancel(ctx)
	return &crew{ctx: ctx, cancel: cancel}
}

// fail cancels the others, and keeps the first error that says more than that they
// were cancelled: a disk may turn out to be full after Ctrl-C.
func (c *crew) fail(err error) {
	if err == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cancel(); c.err == nil || errors.Is(c.err, context.Canceled) {
		c.err = err
	}
}

// stopped reports whether the crew has been cancelled, which is then its error if it has no other.
func (c *crew) stopped() bool {
	err := c.ctx.Err()
	c.fail(err)
	return err != nil
}

// share hands the tasks 0 to n−1, in order, to whichever worker is free. The
// first error cancels the others and is returned, once all have stopped.
func share(ctx context.Context, workers, n int, do func(ctx context.Context, worker, task int) error) error {
	c := newCrew(ctx)
	defer c.cancel()
	var (
		next  atomic.Int64
		group sync.WaitGroup
	)
	for worker := range min(workers, n) {
		group.Go(func() {
			for task := int(next.Add(1)) - 1; task < n; task = int(next.Add(1)) - 1 {
				err := c.ctx.Err()
				if err == nil {
					err = do(c.ctx, worker, task)
				}
				if err != nil {
					c.fail(err)
					return
				}
			}
		})
	}
	group.Wait()
	return c.err
}

package work

import (
	"context"
	"sync"
	"sync/atomic"
)

// share hands the tasks 0 to n−1, in order, to whichever worker is free. The
// first error cancels the others and is returned, once all have stopped.
func share(ctx context.Context, workers, n int, do func(ctx context.Context, worker, task int) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var (
		next  atomic.Int64
		group sync.WaitGroup
	)
	for worker := range min(workers, n) {
		group.Go(func() {
			for task := int(next.Add(1)) - 1; task < n && ctx.Err() == nil; task = int(next.Add(1)) - 1 {
				if err := do(ctx, worker, task); err != nil {
					cancel(err)
				}
			}
		})
	}
	group.Wait()
	return context.Cause(ctx)
}

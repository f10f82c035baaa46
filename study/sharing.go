package study

import (
	"context"
	"slices"
	"time"

	"github.com/shoal-rl/shoal/graph"
)

const (
	// A shard that waits for others looks again after a tenth of the time that it has waited, within these bounds.
	shortestPause = 50 * time.Millisecond
	longestPause  = 10 * time.Second
	// leastPatience is how long a shard waits with no news before it does the work of those that seem to be running.
	leastPatience = 2 * time.Minute
)

// finish computes this process's part of a round, and returns when all of the round is known.
//
// A shard needs every score of a round before it can begin the next. It waits only for shards that are running,
// and shares with them the work of those that are not. So shards may run in any order, or one at a time. If two
// do the same work they only lose time, since a seed's rows are the same whoever computes them.
func (r *round) finish(ctx context.Context, executor graph.Executor, progress Progress) error {
	began := time.Now()
	if err := r.train(ctx, executor, r.shard, progress); err != nil || r.shard.Whole() {
		return err
	}
	patience := leastPatience + 2*time.Since(began)
	lastNews, lastCounts := time.Now(), []Count(nil)
	for {
		saved, err := r.read(ctx, r.shard.Count)
		if err != nil || !slices.Contains(saved.Unfinished, true) {
			return err
		}
		if !slices.Equal(saved.Agents, lastCounts) {
			lastNews, lastCounts = time.Now(), saved.Agents
		}
		running := r.dir.Running()
		if time.Since(lastNews) > patience {
			running = nil
		}
		if next, ok := adopt(r.shard, saved.Unfinished, running); ok {
			err = r.train(ctx, executor, next, nil)
		} else {
			err = pause(ctx, min(max(time.Since(lastNews)/10, shortestPause), longestPause))
		}
		if err != nil {
			return err
		}
	}
}

// adopt returns an unfinished shard that falls to this one. Those that are not running are dealt in turn to those that are.
func adopt(own Shard, unfinished []bool, running []Shard) (Shard, bool) {
	present := []int{own.Index}
	for _, other := range running {
		if other.Count == own.Count && other != own {
			present = append(present, other.Index)
		}
	}
	slices.Sort(present)
	dealt := 0
	for index, left := range unfinished {
		owner := index
		if !slices.Contains(present, index) {
			owner = present[dealt%len(present)]
			dealt++
		}
		if left && owner == own.Index {
			return Shard{Index: index, Count: own.Count}, true
		}
	}
	return Shard{}, false
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}

package work

import (
	"context"
	"sync"

	"github.com/shoal-rl/shoal/study/internal/store"
)

// A Count says where one agent's seeds stand. A seed counts once for each job.
type Count struct {
	Done, Failed int
	Begun        int // with a checkpoint, or trained and not yet tested
	Left         int
}

// A Census is what a folder holds of a study.
type Census struct {
	Agents []Count
	// Unfinished says for each shard whether it has seeds begun or left.
	Unfinished []bool
}

// TakeCensus checks every piece of the jobs, and computes nothing.
func TakeCensus(ctx context.Context, agents []Agent, dir *store.Dir, seeds, shards, cores int) (Census, error) {
	c := Census{Agents: make([]Count, len(agents)), Unfinished: make([]bool, max(1, shards))}
	var (
		mu     sync.Mutex
		jobs   []Job
		counts []*Count
	)
	for i, agent := range agents {
		for _, job := range agent.Jobs {
			jobs, counts = append(jobs, job), append(counts, &c.Agents[i])
		}
	}
	return c, share(ctx, cores, len(jobs), func(_ context.Context, _, job int) error {
		l, err := openLedger(jobs[job], dir, seeds, func(seed int) bool { return seed < seeds })
		if jobs[job] = nil; err != nil {
			return err
		}
		if l.layout.Training == nil && len(l.layout.Trials) == 0 {
			return nil // a fixed rule that is only drawn has nothing to compute
		}
		v, err := openVault(dir, l)
		if err != nil {
			return err
		}
		untrained, untested, done := l.left()
		fresh := untrained
		if v != nil {
			_, fresh = v.Group(untrained)
		}

		mu.Lock()
		defer mu.Unlock()
		count := counts[job]
		count.Done, count.Failed = count.Done+done-l.failed(), count.Failed+l.failed()
		count.Begun, count.Left = count.Begun+seeds-done-len(fresh), count.Left+len(fresh)
		for _, seed := range append(untrained, untested...) {
			c.Unfinished[shardOf(job, seed, shards)] = true
		}
		return nil
	})
}

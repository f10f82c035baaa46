package work

import (
	"context"
	"slices"
	"sync"

	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/results"
)

// A Count says where one agent's seeds stand. A seed counts once for each job.
type Count struct {
	Done, Failed int
	Begun        int // with a checkpoint, or trained and not yet tested
	Left         int
}

// Plus adds two counts.
func (c Count) Plus(other Count) Count {
	return Count{c.Done + other.Done, c.Failed + other.Failed, c.Begun + other.Begun, c.Left + other.Left}
}

// A Status says how much of a study a run folder holds.
type Status struct {
	Agents []Count
	// Unfinished says for each shard whether it has seeds begun or left.
	Unfinished []bool
	Found      []results.Interim // of the jobs that have any, in their order
}

// ReadStatus checks every saved piece of the jobs and their optima, and computes nothing.
func ReadStatus(ctx context.Context, agents []Agent, dir *store.Dir, seeds, shards, cores int) (Status, error) {
	status := Status{Agents: make([]Count, len(agents)), Unfinished: make([]bool, max(1, shards))}
	if err := checkOptima(dir, solversOf(agents)); err != nil {
		return status, err
	}
	var (
		mu     sync.Mutex
		jobs   []Job
		counts []*Count // by job
		found  []results.Interim
	)
	for i, agent := range agents {
		for n, job := range agent.Jobs {
			found = append(found, results.Interim{Agent: agent.Name, Label: agent.label(n)})
			jobs = append(jobs, job)
			counts = append(counts, &status.Agents[i])
		}
	}
	err := parallel(ctx, cores, len(jobs), func(job int) error {
		rows, err := readRows(jobs[job], dir, seeds, func(seed int) bool { return seed >= 0 && seed < seeds })
		jobs[job] = nil // so that it can be collected
		if err != nil {
			return err
		}
		if rows.layout.Training == nil && len(rows.layout.Trials) == 0 {
			return nil // A baseline that appears only in pictures has nothing to compute.
		}
		checkpoints, err := openCheckpoints(dir, rows)
		if err != nil {
			return err
		}
		rows.showBegun(checkpoints)
		found[job] = rows.interim(found[job].Agent, found[job].Label)
		untrained, untested, done := rows.left()
		fresh := untrained
		if checkpoints != nil {
			_, fresh = checkpoints.Group(untrained)
		}

		mu.Lock()
		defer mu.Unlock()
		count := counts[job]
		count.Done += done - rows.failed()
		count.Failed += rows.failed()
		count.Begun += seeds - done - len(fresh)
		count.Left += len(fresh)
		for _, seed := range append(untrained, untested...) {
			status.Unfinished[shardOf(job, seed, shards)] = true
		}
		return nil
	})
	status.Found = slices.DeleteFunc(found, isEmpty)
	return status, err
}

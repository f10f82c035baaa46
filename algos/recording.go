package algos

import (
	"context"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A Recording is the module that keeps every step of a policy's trading. Load
// its Module, and call Run.
type Recording struct {
	walk
	days *graph.Buffer
}

// A Day is one step of a traded episode.
type Day struct {
	Price    float32 // that the agent traded at
	Position float32 // that it then held
	PnL      float32 // of this step alone, after costs
}

// NewRecording records the first steps of the first path that an [Evaluation] of
// the same name follows, and closes the position after them. The environment must be a market.
func NewRecording(policy Policy, env envs.Env, name string, steps int) *Recording {
	r := &Recording{walk: newWalk(policy, env, name, 1, steps)}
	r.days = r.Module.Float("days", steps, 1, 3)
	r.onStep(func(_ graph.Expr, step envs.Step) {
		b := step.Reward.Block()
		b.SetAt(r.days, r.path.Clock(b), graph.Stack(step.Trade.Price.Broadcast(1), step.Trade.Position.Broadcast(1), step.Reward))
	})
	return r
}

// Run records one seed on the machine that the module was loaded as.
func (r *Recording) Run(ctx context.Context, machine graph.Machine, worker int, seed Trained) (days []Day, err error) {
	err = r.with(machine, worker, []Trained{seed}, func(session graph.Session) error {
		read := reader{session, r.follow(ctx, session, nil)}
		for day := range slices.Chunk(read.floats(r.days), 3) {
			days = append(days, Day{day[0], day[1], day[2]})
		}
		return read.err
	})
	return days, err
}

package evaluation

import (
	"context"
	"maps"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A Recording is the module that keeps every step of a policy's paths.
type Recording struct {
	rollout
	info []string
	rows *graph.Buffer // [steps, paths, columns]: the reward, and then the info
}

// NewRecording records the first steps of the first paths that a [Test] of the same name follows.
func NewRecording(policy algos.Policy, env envs.Env, name string, paths, steps int) *Recording {
	r := &Recording{rollout: newRollout(policy, env, name, paths, steps)}
	r.onStep(func(_ graph.Expr, step envs.Step, _ graph.Expr) {
		b, info := step.Reward.Block(), step.Info()
		columns := []graph.Expr{step.Reward}
		r.info = slices.Sorted(maps.Keys(info))
		for _, name := range r.info {
			columns = append(columns, info[name].Broadcast(paths))
		}
		r.rows = r.Module.Float("recording", steps, paths, len(columns))
		b.SetAt(r.rows, r.vector.Clock(b), graph.Stack(columns...))
	})
	return r
}

// Run records a wave of one seed.
func (r *Recording) Run(ctx context.Context, wave Wave) ([]envs.Path, error) {
	paths := make([]envs.Path, r.rows.Shape[1])
	for i := range paths {
		paths[i].Info = map[string][]float32{}
	}
	return paths, r.with(ctx, wave, func(s *session) {
		r.play(s)
		for i, row := range slices.Collect(slices.Chunk(s.Floats(r.rows), r.rows.Shape[2])) {
			path := &paths[i%len(paths)]
			path.Reward = append(path.Reward, row[0])
			for column, name := range r.info {
				path.Info[name] = append(path.Info[name], row[1+column])
			}
		}
	})
}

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
	obs, action, info []string
	rows              *graph.Buffer // [steps, paths, columns]: the reward, the ending, and then those three
}

// NewRecording records the first steps of the first paths that a [Test] of the same name follows.
func NewRecording(policy algos.Policy, env envs.Env, name string, paths, steps int) *Recording {
	spec := env.Spec()
	r := &Recording{rollout: newRollout(policy, env, name, paths, steps), obs: columnNames(spec.Features), action: spec.ActionNames()}
	r.onStep(func(obs envs.Observation, action graph.Expr, step envs.Step, _ graph.Expr) {
		b, info := step.Reward.Block(), step.Info()
		columns := append([]graph.Expr{step.Reward, step.Ended()}, envs.Flatten(spec.Features, obs)...)
		parts := []graph.Expr{graph.Stack(columns...), spec.ActionRows(spec.Bounded(action)).Broadcast(paths, spec.ActionWidth())}
		for _, name := range slices.Sorted(maps.Keys(info)) {
			x, width := info[name], 0
			if len(x.Shape()) == 2 {
				width = x.Dim(1)
			}
			r.info = append(r.info, columnNames([]envs.Feature{{Name: name, Width: width}})...)
			parts = append(parts, x.Reshape(-1, max(1, width)).Broadcast(paths, max(1, width)))
		}
		row := graph.Concat(1, parts...)
		r.rows = r.Module.Float("recording", steps, paths, row.Dim(1))
		b.SetAt(r.rows, r.vector.Clock(b), row)
	})
	return r
}

func columnNames(features []envs.Feature) (names []string) {
	for _, f := range envs.Columns(features) {
		names = append(names, f.Name)
	}
	return names
}

// Run records a wave of one seed.
func (r *Recording) Run(ctx context.Context, wave Wave) (paths []envs.Path, err error) {
	var rows []float32
	err = r.with(ctx, wave, func(s *session) {
		r.play(s)
		rows = s.Floats(r.rows)
	})
	if err != nil {
		return nil, err
	}
	for i := range r.rows.Shape[1] {
		paths = append(paths, r.path(rows[i*r.rows.Shape[2]:]))
	}
	return paths, nil
}

// path reads one path's columns, in their order, given the rows from its first on.
func (r *Recording) path(rows []float32) envs.Path {
	stride := r.rows.Size() / r.steps
	next := func() []float32 {
		values := make([]float32, r.steps)
		for step := range values {
			values[step] = rows[step*stride]
		}
		rows = rows[1:]
		return values
	}
	named := func(names []string) map[string][]float32 {
		series := map[string][]float32{}
		for _, name := range names {
			series[name] = next()
		}
		return series
	}
	return envs.Path{Reward: next(), Ended: next(), Obs: named(r.obs), Action: named(r.action), Info: named(r.info)}
}
